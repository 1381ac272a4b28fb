import doctest
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
TABLE = (ROOT / "docs" / "algorithms.md").read_text("utf-8")
ROWS = [re.findall("`(.+?)`", line) for line in TABLE.splitlines() if ".ipynb" in line]


def text_of(path):
    text = path.read_text("utf-8")
    if path.suffix == ".ipynb":
        return "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    return text


@pytest.mark.parametrize(("function", "module", "notebook", "tests"), ROWS)
def test_a_row_of_the_algorithm_table_is_true(function, module, notebook, tests):
    assert re.search(rf"(def|class) {function}\b", text_of(ROOT / "textbook_vision" / module))
    assert re.search(rf"\b{function}\b", text_of(ROOT / "tests" / tests))
    lesson = text_of(ROOT / "notebooks" / notebook)
    assert all(word in lesson for word in (function, Path(module).name, Path(tests).name))


def test_every_notebook_is_in_the_table_and_on_the_map():
    start, *lessons = NOTEBOOKS
    assert {row[2] for row in ROWS} == {path.name for path in lessons}
    assert all(path.name in text_of(start) for path in lessons)


@pytest.mark.parametrize("page", PAGES + NOTEBOOKS, ids=lambda path: str(path.relative_to(ROOT)))
def test_links_lead_somewhere_and_examples_run(page):
    links = re.findall(r"\]\(([\w./-]+\.(?:md|png|ipynb))[#)]", text_of(page))
    assert [link for link in links if not (page.parent / link).exists()] == []
    if page.suffix == ".md":
        assert doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed == 0


def test_the_hmm_package_loads_no_plotting_or_imaging_library():
    code = "import sys, textbook_vision.hmm; print(*{'matplotlib', 'skimage'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
