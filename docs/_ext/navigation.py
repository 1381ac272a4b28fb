"""The sidebar, made from the front page, so that no page shows Sphinx's markup on GitHub.

Each section of the front page is a group, and each table row that starts with a link is an entry.
The link to the first notebook stands for them all.
"""

import re

from sphinx.application import Sphinx

CHILDREN = {"docs/api": "api/*", "docs/benchmarks/README": "*"}
FIRST_NOTEBOOK, ALL_NOTEBOOKS = "../notebooks/00_start_here.ipynb", "/notebooks/*"


def toctree(entries: list[str], *options: str) -> str:
    return "\n".join(["", "```{toctree}", ":hidden:", ":glob:", *options, "", *entries, "```", ""])


def sidebar(front_page: str) -> str:
    groups = []
    for section in front_page.split("\n## ")[1:]:
        links = re.findall(r"^\| \[(.+?)\]\((.+?)\)", section, flags=re.MULTILINE)
        entries = [
            ALL_NOTEBOOKS if to == FIRST_NOTEBOOK else f"{text} <{to}>" for text, to in links
        ]
        groups.append(toctree(entries, f":caption: {section.splitlines()[0]}"))
    return "".join(groups)


def add_toctrees(app: Sphinx, page: str, source: list[str]) -> None:
    if page == app.config.root_doc:
        source[0] += sidebar(source[0])
    elif page in CHILDREN:
        source[0] += toctree([CHILDREN[page]])


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_toctrees)
