"""Every public function, task and command, on a hand-sized input, a usual one and ten times it."""

import os

from benchmarks.harness import duration, markdown, peak_bytes, publish, publish_machine, race
from benchmarks.scaling import GROUPS, cascades, chains, jobs, meshes, scenes  # noqa: F401


def measure(entry):
    """Our best time, and the peer's name and best time if there is one."""
    ours, name, *theirs = entry if isinstance(entry, tuple) else (entry, None)
    times, _ = race(ours, *theirs, seconds=0.3, least=1)
    return ours, times[0], name, times[-1]


def table(group):
    by_size = [{name: measure(e) for name, e in group.calls(n).items()} for n in group.sizes]
    rows = []
    for name, (call, large, peer, _) in by_size[-1].items():
        cells = [each[name] for each in by_size]
        memory = getattr(call, "peak_bytes", None) or peak_bytes(call)
        ratios = " / ".join(f"{float(f'{theirs / ours:.2g}'):g}" for _, ours, _, theirs in cells)
        function, comma, rest = name.partition(", ")
        rows.append(
            [
                f"`{function}`{comma}{rest}",
                *(duration(cell[1]) for cell in cells),
                f"{large / cells[1][1]:.1f}",
                f"{memory / 1e6:,.0f}" if memory >= 1e6 else "< 1",
                f"{peer}: {ratios}" if peer else "",
            ]
        )
        print(*rows[-1], sep=" | ", flush=True)
    sizes = [f"{n:,}" for n in group.sizes]
    headings = ["Call", f"{sizes[0]} {group.unit}", *sizes[1:], "Growth", "MB", "Peer"]
    width = len(headings) - (not any(row[-1] for row in rows))
    return f"{group.calls.__doc__}\n\n{markdown(headings[:width], [row[:width] for row in rows])}"


def run(_data):
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the commands
    publish_machine("scaling-machine", "hmmlearn", "opencv-python-headless", "scikit-learn")
    for group in GROUPS:
        publish(f"scaling-{group.calls.__name__}", table(group))
