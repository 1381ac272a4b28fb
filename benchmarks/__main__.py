"""Run the benchmarks and rewrite the tables in docs/benchmarks/."""

import argparse
from importlib import import_module
from pathlib import Path

from threadpoolctl import threadpool_limits

HERE = Path(__file__).parent
NAMES = sorted(p.stem for p in HERE.glob("*.py") if p.stem.endswith(("_speed", "_accuracy")))

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", help=f"any of {', '.join(NAMES)}; all by default")
parser.add_argument("--data", type=Path, help="the folder of data sets, for the accuracy tables")
options = parser.parse_args()
if unknown := set(options.names) - set(NAMES):
    parser.error(f"there is no benchmark called {min(unknown)}")

for name in options.names or NAMES:
    if name.endswith("_accuracy") and options.data is None:
        print(f"Skipped {name}: it needs --data.")
        continue
    module = import_module(f"benchmarks.{name}")
    with threadpool_limits(1):
        module.run(options.data)
