import inspect
import itertools

import numpy as np
import pytest

from textbook_vision import hmm
from textbook_vision.course import WrongAnswer, show_source, step_player
from textbook_vision.course.exercises import hmm as exercises
from textbook_vision.course.exercises import labeling, semantic
from textbook_vision.hmm.recursions import forward_recursion


def test_the_viewer_shows_the_code_that_runs():
    assert (
        inspect.getsource(forward_recursion).strip()
        in show_source(forward_recursion)._repr_markdown_()
    )
    shown = repr(show_source(hmm.viterbi))
    assert ">>>" not in shown
    compile(shown, "shown", "exec")


def test_the_player_holds_every_frame_and_captions_stay_text():
    def draw(step, ax):
        ax.plot([0, step])
        return f"<i>{step}"

    player = step_player([1, -1], draw, size=(2, 1))
    html = player._repr_html_()
    assert player.frames[0] != player.frames[1]
    assert (html.count("<img"), "<i>" in html, "&lt;i&gt;-1" in html) == (2, False, True)
    with pytest.raises(ValueError, match="islice"):
        step_player(itertools.count(), draw)


def rows(table):
    return table / table.sum(axis=1, keepdims=True)


SOLUTIONS = [
    (
        labeling.supported,
        lambda mine, theirs, allowed: {k for k, m in allowed if k in mine and m in theirs},
        [lambda mine, theirs, allowed: {k for m, k in allowed if k in mine and m in theirs}],
    ),
    (
        labeling.relaxation_step,
        lambda P, r, c: rows(P * (c @ P @ r.T)),
        [lambda P, r, c: rows(P * (c @ P @ r)), lambda P, r, c: P * (c @ P @ r.T)],
    ),
    (
        semantic.false_boundary,
        lambda p, q, B: (p * q) @ B.diagonal() / (p @ B @ q),
        [lambda p, q, B: (p * q) @ B.diagonal() / (q @ B @ p)],
    ),
    (
        exercises.forward_step,
        lambda alpha, A, b: (alpha @ A) * b,
        [lambda alpha, A, b: (A @ alpha) * b, lambda alpha, A, b: (alpha * b) @ A],
    ),
    (
        exercises.viterbi_step,
        lambda theta, d: (theta[:, None] + d).min(axis=0),
        [lambda theta, d: (theta + d).min(axis=1), lambda theta, d: (theta + d.T).max(axis=1)],
    ),
    (
        exercises.transition_update,
        lambda xi: xi.sum(axis=0) / xi.sum(axis=(0, 2))[:, None],
        [lambda xi: xi.sum(axis=0), lambda xi: xi.sum(axis=0) / xi.sum(axis=(0, 2))],
    ),
]


@pytest.mark.parametrize(("exercise", "right", "wrong"), SOLUTIONS)
def test_checks_accept_the_solution_and_answer_slips_with_a_small_case(exercise, right, wrong):
    assert exercise.feedback(right) is None
    for attempt in [*wrong, lambda *_: None, lambda *_: 1 / 0, lambda *_: np.nan]:
        with pytest.raises(WrongAnswer, match="should be") as failure:
            exercise.check(attempt)
        assert len(str(failure.value)) < 320


def test_a_question_recognises_a_typical_slip():
    exercises.two_day_likelihood.check(0.0681)
    with pytest.raises(WrongAnswer, match="transposed"):
        exercises.two_day_likelihood.check(0.0708)
    with pytest.raises(WrongAnswer, match="hint"):
        exercises.two_day_likelihood.check("soon")
