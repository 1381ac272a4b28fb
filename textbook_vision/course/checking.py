"""Exercise checks. A wrong solution gets a small case on which it fails, or a pointed remark.

The classes keep their references in private attributes, so that neither printing a check nor
completing its name in Jupyter shows an answer.
"""

from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import cache
from typing import Any

import numpy as np

SIZES, CASES_PER_SIZE = (2, 3, 4, 6), 10
THREE_FIGURES, ROUGHLY = 5e-3, 2e-2  # relative errors


class WrongAnswer(AssertionError):
    """A check failed. In Jupyter only the message is shown, without a traceback."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


class Exercise:
    """A function to write. case(size, rng) makes its arguments, by name and in order.

    >>> double = Exercise(lambda x: 2 * x, case=lambda size, rng: {"x": size + 1})
    >>> print(double.feedback(lambda x: x * x))
    Not yet. With
      x = 3
    the result should be 6
    but yours is 9
    """

    def __init__(
        self,
        reference: Callable[..., Any],
        case: Callable[[int, np.random.Generator], dict[str, Any]],
    ) -> None:
        self._reference, self._case = reference, case

    def feedback(self, solution: Callable[..., Any]) -> str | None:
        """A counter-example to `solution`, trying small cases first; None if there is none."""
        rng = np.random.default_rng(0)
        for k, size in enumerate(np.repeat(SIZES, CASES_PER_SIZE).tolist()):
            arguments = self._case(size, rng)
            expected = self._reference(*deepcopy(arguments).values())
            try:
                result = solution(*deepcopy(arguments).values())
            except NotImplementedError:
                return "Not answered yet: write the function above, run its cell, and check again."
            except Exception as error:
                outcome = f"raised {type(error).__name__}: {error}"
            else:
                if result is None and k == 0:
                    return "Not answered yet: your function returns nothing."
                if same(result, expected):
                    continue
                outcome = f"is {shown(result)}"
            given = "".join(f"  {name} = {shown(value)}\n" for name, value in arguments.items())
            wanted = f"the result should be {shown(expected)}"
            return f"Not yet. With\n{given}{wanted}\nbut yours {outcome}"
        return None

    def check(self, solution: Callable[..., Any]) -> None:
        """Print that `solution` is right, or raise `WrongAnswer` with a counter-example."""
        if message := self.feedback(solution):
            raise WrongAnswer(message)
        print(f"Right on all {len(SIZES) * CASES_PER_SIZE} cases.")


class Question:
    """An answer to find by experiment.

    `slips` maps a remark to the wrong answer that earns it, as a function of the right one.
    Any other wrong answer gets `advice`.

    >>> third = Question(lambda: 1 / 3, "Divide.", {"Upside down.": lambda right: 1 / right})
    >>> third.check(0.333)
    Right.
    >>> third.check(3)
    Traceback (most recent call last):
    textbook_vision.course.checking.WrongAnswer: Not yet: 3 is wrong. Upside down.
    """

    def __init__(
        self, answer: Callable[[], Any], advice: str, slips: Mapping[str, Callable[[Any], Any]]
    ) -> None:
        self._answer, self._advice, self._slips = cache(answer), advice, slips

    def check(self, answer: Any) -> None:
        """Print that `answer` is right, or raise `WrongAnswer` with a remark."""
        right = self._answer()
        judge(answer, right, {text: f(right) for text, f in self._slips.items()}, self._advice)


def judge(answer: Any, right: Any, slips: Mapping[str, Any], advice: str) -> None:
    """Print that `answer` is right, or raise `WrongAnswer` with the remark that fits it best.

    Counts must be exact, and other numbers right to three figures.

    >>> judge(0.667, 2 / 3, slips={}, advice="Divide.")
    Right.
    """
    if answer is None or answer is ...:
        raise WrongAnswer("Not answered yet: fill in the cell above, run it, and check again.")
    if same(answer, right, THREE_FIGURES):
        print("Right.")
        return
    remarks = [text for text, slip in slips.items() if same(answer, slip, THREE_FIGURES)]
    if _form(answer) != _form(right):
        remarks.append(f"The answer is {_form(right)}.")
    if same(answer, right, ROUGHLY):
        remarks.append("It is close: keep three significant figures, and round only at the end.")
    raise WrongAnswer(f"Not yet: {shown(answer)} is wrong. {[*remarks, advice][0]}")


def same(result: Any, expected: Any, tolerance: float = 1e-7) -> bool:
    """Whether two values agree. The relative `tolerance` applies only if floats are expected.

    >>> same([0.501], np.array([0.5]), 0.01), same(501, 500, 0.01)
    (True, False)
    """
    if isinstance(expected, set | frozenset | dict | str):
        return type(result) is not np.ndarray and bool(result == expected)
    try:
        got, wanted = np.asarray(result), np.asarray(expected)
        if wanted.dtype.kind not in "fiu" or got.dtype.kind in "US":
            return bool(got.tolist() == wanted.tolist())
        return got.shape == wanted.shape and np.allclose(
            got.astype(float), wanted, tolerance if wanted.dtype.kind == "f" else 0, 1e-12
        )
    except (TypeError, ValueError):
        return False


def _form(value: Any) -> str:
    if isinstance(value, set | frozenset):
        return "a set, written in braces"
    try:
        array = np.asarray(value)
    except ValueError:
        return "something else"
    if array.dtype.kind not in "fiu" or array.ndim > 1:
        return "something else"
    return f"a list of {len(array)} numbers" if array.ndim else "a single number"


def shown(value: Any) -> str:
    """A value as a student would type it.

    >>> shown({"p": np.array([1 / 3, 2])})
    "{'p': [0.333333, 2]}"
    """
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list):
        return f"[{', '.join(map(shown, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(shown, value))})"
    if isinstance(value, set | frozenset) and value:
        return f"{{{', '.join(sorted(map(shown, value)))}}}"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{shown(k)}: {shown(v)}' for k, v in value.items())}}}"
    return f"{value:.6g}" if isinstance(value, float) else repr(value)


def tenths(rng: np.random.Generator, *shape: int) -> Any:
    """A probability table in round tenths with no zeros, so that a case can be done by hand."""
    n = shape[-1]
    return (1 + rng.multinomial(10 - n, rng.dirichlet(np.ones(n), shape[:-1] or None))) / 10
