"""Section 10.8: the ball on the lawn."""

from collections.abc import Iterator
from itertools import product

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from textbook_vision.course.reproduce.results import (
    Chapter,
    Result,
    calibrated,
    reproduced,
    unprinted,
)
from textbook_vision.examples.ball import PRINTED, ball_on_lawn, book_generations
from textbook_vision.plotting import draw_hypotheses
from textbook_vision.semantic import genetic_interpretation

REBUILT = "on a reconstructed scene"
BOOK_CHILDREN = ["BLLBL LLBLB", "LLBBL LLLLB", "LLBBB LLBLL"]


def results() -> Iterator[Result]:
    scene = ball_on_lawn()
    yield calibrated(
        f"Equations 10.46 and 10.47: C_image of {', '.join(PRINTED)}",
        list(PRINTED.values()),
        [round(scene.confidence(code), 3) for code in PRINTED],
        "the scene is reconstructed, with its strips and the ball's colour tuned to these values",
        within=0.02,
    )
    other, remark = ball_on_lawn("fraction"), f"{REBUILT}, with greenness as the green fraction"
    values = {code: other.confidence(code) for code in PRINTED}
    yield unprinted(
        "The same strings, without the tuned colour", [round(v, 3) for v in values.values()], remark
    )
    printed, ours = ([code for code in table if table[code] == 0] for table in (PRINTED, values))
    yield reproduced("The strings that score 0", printed, ours, remark)
    yield reproduced(
        "The strings from worst to best",
        sorted(PRINTED, key=PRINTED.__getitem__),
        sorted(values, key=values.__getitem__),
        remark,
    )
    children = [" ".join(sorted(codes[2:])) for _, codes, _ in book_generations(scene)]
    yield reproduced(
        "Figures 10.37 to 10.39: each generation's children", BOOK_CHILDREN, children, REBUILT
    )
    everything = {code: scene.confidence(code) for code in map("".join, product("BL", repeat=5))}
    best = [code for code, value in everything.items() if value == max(everything.values())]
    yield reproduced("The best of all 32 strings", ["LLBBB"], best, REBUILT)
    found = sum(
        "".join(genetic_interpretation(scene, rng=seed).labels) == "LLBBB" for seed in range(100)
    )
    yield unprinted(
        "Algorithm 10.16: free runs, of 100, that find LLBBB", found, REBUILT, at_least=95
    )


def ball_figure() -> Figure:
    scene = ball_on_lawn()
    figure, axes = plt.subplots(3, figsize=(8, 6.8))
    for ax, (cut, codes, _) in zip(axes, book_generations(scene), strict=True):
        draw_hypotheses(scene, codes, ax).set_title(
            f"Two parents, and their children by a cut after position {cut}", weight="bold"
        )
    figure.supxlabel("A reconstructed scene, calibrated to the book's confidences", fontsize=9)
    return figure


CHAPTER = Chapter(
    "Genetic interpretation (section 10.8)", results, {"ball_on_lawn.png": ball_figure}
)
