"""A warning for each script, picture, font or style that the site would load from another host."""

import re
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util import logging

LOADS = (
    r"""(?:<\w[^<>]*\bsrc=|<link\b[^<>]*\bhref=|url\(|@import )["']?((?:https?:)?//[^"')\s>]+)"""
)


def check(app: Sphinx, error: Exception | None) -> None:
    site = Path(app.outdir)
    for file in [*site.rglob("*.html"), *site.rglob("*.css")]:
        for address in re.findall(LOADS, file.read_text("utf-8")):
            logging.getLogger(__name__).warning("%s loads %s", file.relative_to(site), address)


def setup(app: Sphinx) -> None:
    app.connect("build-finished", check)
