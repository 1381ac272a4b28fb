"""What every benchmark shares: timing, agreement, and writing a table into the docs."""

import gc
import re
import time
import tracemalloc
from pathlib import Path

import numpy as np

PAGE = Path(__file__).parent.parent / "docs" / "benchmarks.md"


def race(*contenders, seconds=0.5, least=3):
    """The best time and the result of each function. They take turns, so noise hits all alike."""
    best, results = [np.inf] * len(contenders), [None] * len(contenders)
    deadline, rounds = time.perf_counter() + seconds, 0
    gc.collect()
    while rounds < least or time.perf_counter() < deadline:
        for k, contender in enumerate(contenders):
            results[k] = None
            start = time.perf_counter()
            results[k] = contender()
            best[k] = min(best[k], time.perf_counter() - start)
        rounds += 1
    return best, results


def peak_bytes(function):
    """The most memory that a call holds at once, by tracemalloc, which sees NumPy's arrays."""
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def markdown(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def publish(name, text):
    """Replace what stands between the page's two markers for `name`."""
    print(f"\n{name}\n{text}", flush=True)
    opening, closing = f"<!-- {name} -->", f"<!-- /{name} -->"
    pattern = re.compile(f"{opening}.*?{closing}", re.DOTALL)
    page, found = pattern.subn(lambda _: f"{opening}\n{text}\n{closing}", PAGE.read_text("utf-8"))
    if found != 1:
        raise LookupError(f"{PAGE.name} needs exactly one pair of markers for {name}")
    PAGE.write_text(page, "utf-8")
