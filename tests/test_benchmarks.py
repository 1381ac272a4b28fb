import inspect
import re
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGES = "boosting", "features", "hmm", "hmm2d", "labeling", "regions", "semantic", "tasks"


def test_every_public_function_is_in_the_scaling_benchmark():
    cases = "".join(path.read_text("utf-8") for path in ROOT.glob("benchmarks/scaling/*.py"))
    modules = [import_module(f"textbook_vision.{package}") for package in PACKAGES]
    names = {n for m in modules for n in m.__all__ if inspect.isfunction(getattr(m, n))}
    untimed = {name for name in names if not re.search(rf"\b{name}\b", cases)}
    assert {name for name in untimed if not name.endswith("_steps")} == set()


def test_the_readmes_figures_stand_on_the_benchmark_pages():
    def page(name):
        return (ROOT / "docs" / "benchmarks" / f"{name}.md").read_text("utf-8")

    table = (ROOT / "README.md").read_text("utf-8").split("## Results")[1].split("\n## ")[0]
    rows = [line for line in table.splitlines() if line.startswith("| ")][2:]
    for row, name in zip(rows, ["boosting", "semantic", "hmm2d", "annotation", "hmm"], strict=True):
        for figure, percent in re.findall(r"(\d+\.\d+)(%?)", row):
            as_share = f"{float(figure) / 100:.3f}" if percent and name == "hmm2d" else figure
            assert as_share in page(name), row
