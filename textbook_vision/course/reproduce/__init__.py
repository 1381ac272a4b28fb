"""`textbook-vision reproduce`: compute every worked example and redraw the figures."""

from pathlib import Path

import matplotlib.pyplot as plt

from textbook_vision.course.reproduce import boosting, hmm, hmm2d, labeling, semantic
from textbook_vision.course.reproduce.results import FAILED, Chapter
from textbook_vision.plotting.style import STYLE

CHAPTERS: list[Chapter] = [
    boosting.CHAPTER,
    labeling.CHAPTER,
    semantic.CHAPTER,
    hmm.CHAPTER,
    hmm2d.CHAPTER,
]


def reproduce(figures: Path) -> int:
    """Print each chapter's results, draw into `figures`, and return how many claims failed."""
    figures.mkdir(parents=True, exist_ok=True)
    failures = 0
    for chapter in CHAPTERS:
        print(f"\n{chapter.title}\n{'=' * len(chapter.title)}")
        for result in chapter.results():
            print(result, flush=True)
            failures += result.verdict == FAILED
        for name, draw in chapter.figures.items():
            with plt.rc_context(STYLE):
                figure = draw()
                figure.savefig(figures / name, dpi=110, metadata={"Software": None})
            plt.close(figure)
            print(f"Drew {figures / name}")
    print(f"\n{failures} of the claims failed." if failures else "\nEvery claim holds.")
    return failures
