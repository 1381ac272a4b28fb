"""What every benchmark shares: timing, agreement, and writing a table into the docs."""

import gc
import platform
import re
import time
import tracemalloc
from importlib.metadata import version
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info

PAGES = Path(__file__).parent.parent / "docs" / "benchmarks"


def race(*contenders, seconds=0.5, least=3):
    """The best time and the result of each function. They take turns, so noise hits all alike."""
    best, results = [np.inf] * len(contenders), [None] * len(contenders)
    gc.collect()
    deadline, rounds = time.perf_counter() + seconds, 0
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
    """Replace what stands between the two markers for `name`, on the page that has them."""
    print(f"\n{name}\n{text}", flush=True)
    opening, closing = f"<!-- {name} -->", f"<!-- /{name} -->"
    (page,) = (path for path in PAGES.glob("*.md") if opening in path.read_text("utf-8"))
    before, _, rest = page.read_text("utf-8").partition(opening)
    page.write_text(f"{before}{opening}\n{text}\n{rest[rest.index(closing) :]}", "utf-8")


def publish_machine(name, *peers):
    """Say what a page's timings were measured on."""
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    blas = next((p for p in threadpool_info() if "numpy" in p["filepath"]), {})  # not OpenCV's
    packages = ", ".join(f"{package} {version(package)}" for package in ("numpy", "scipy", *peers))
    publish(
        name,
        f"Measured on {named[1] if named else platform.processor()} ({platform.machine()}), one "
        f"thread, BLAS kernel {blas.get('architecture', 'unknown')}; Python "
        f"{platform.python_version()}, {packages}.",
    )
