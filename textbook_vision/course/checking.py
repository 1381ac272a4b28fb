"""Exercise checks. A wrong solution is answered with the smallest case found on which it fails."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

SIZES, CASES_PER_SIZE = (2, 3, 4, 6), 10


class WrongAnswer(AssertionError):
    """A check failed. In Jupyter only the message is shown, without a traceback."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


@dataclass(frozen=True)
class Exercise:
    """A function to write. case(size, rng) makes its arguments, by name and in order.

    >>> double = Exercise(lambda x: 2 * x, case=lambda size, rng: {"x": size + 1})
    >>> print(double.feedback(lambda x: x * x))
    Not yet. With
      x = 3
    the result should be 6
    but yours is 9
    """

    reference: Callable[..., Any]
    case: Callable[[int, np.random.Generator], dict[str, Any]]

    def feedback(self, solution: Callable[..., Any]) -> str | None:
        """A counter-example to `solution`, trying small cases first; None if there is none."""
        rng = np.random.default_rng(0)
        for size in np.repeat(SIZES, CASES_PER_SIZE).tolist():
            arguments = self.case(size, rng)
            expected = self.reference(*deepcopy(arguments).values())
            try:
                result = solution(*deepcopy(arguments).values())
            except Exception as error:
                outcome = f"raised {type(error).__name__}: {error}"
            else:
                if _same(result, expected):
                    continue
                outcome = f"is {_shown(result)}"
            given = "".join(f"  {name} = {_shown(value)}\n" for name, value in arguments.items())
            wanted = f"the result should be {_shown(expected)}"
            return f"Not yet. With\n{given}{wanted}\nbut yours {outcome}"
        return None

    def check(self, solution: Callable[..., Any]) -> None:
        """Print that `solution` is right, or raise `WrongAnswer` with a counter-example."""
        if message := self.feedback(solution):
            raise WrongAnswer(message)
        print(f"Right on all {len(SIZES) * CASES_PER_SIZE} cases.")


@dataclass(frozen=True)
class Question:
    """An answer to work out. `slips` maps a remark to the wrong answer that earns it.

    >>> Question(lambda: 1 / 3).check(0.333)
    Right.
    """

    answer: Callable[[], Any]
    slips: Mapping[str, Callable[[], Any]] = field(default_factory=dict)

    def check(self, answer: Any) -> None:
        """Print that `answer` is right to three figures, or raise `WrongAnswer`."""
        if not _same(answer, self.answer(), tolerance=5e-3):
            remarks = [text for text, slip in self.slips.items() if _same(answer, slip(), 5e-3)]
            raise WrongAnswer(
                f"Not yet: {_shown(answer)} is wrong. {(remarks or ['Try the hint.'])[0]}"
            )
        print("Right.")


def _same(result: Any, expected: Any, tolerance: float = 1e-7) -> bool:
    if isinstance(expected, set | frozenset | dict | str):
        return type(result) is not np.ndarray and bool(result == expected)
    try:
        got, wanted = np.asarray(result), np.asarray(expected)
        if wanted.dtype.kind not in "fiu":
            return bool(got.tolist() == wanted.tolist())
        return got.shape == wanted.shape and np.allclose(
            got.astype(float), wanted, tolerance, 1e-12
        )
    except (TypeError, ValueError):
        return False


def _shown(value: Any) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    if isinstance(value, set | frozenset) and value:
        return f"{{{', '.join(sorted(map(_shown, value)))}}}"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_shown(k)}: {_shown(v)}' for k, v in value.items())}}}"
    return f"{value:.6g}" if isinstance(value, float) else repr(value)


def tenths(rng: np.random.Generator, *shape: int) -> Any:
    """A probability table in round tenths with no zeros, so that a case can be done by hand."""
    n = shape[-1]
    return (1 + rng.multinomial(10 - n, rng.dirichlet(np.ones(n), shape[:-1] or None))) / 10
