"""Exercises on the site: solutions are folded away, and hints may hold formulas."""

import json

from sphinx.application import Sphinx

PROMPTS = {"code_prompt_show": "Show the solution", "code_prompt_hide": "Hide the solution"}


def prepare(app: Sphinx, page: str, source: list[str]) -> None:
    if not page.startswith("notebooks/"):
        return
    notebook = json.loads(source[0])
    for cell in notebook["cells"]:
        text = "".join(cell["source"])
        if cell["cell_type"] == "markdown":  # within HTML, Markdown needs blank lines around it
            text = text.replace("</summary>", "</summary>\n\n")
            cell["source"] = text.replace("</details>", "\n\n</details>")
        elif "### BEGIN SOLUTION" in text:
            cell["metadata"] |= {"tags": ["hide-cell"], "mystnb": PROMPTS}
    source[0] = json.dumps(notebook)


def setup(app: Sphinx) -> None:
    app.connect("source-read", prepare)
