import json
from pathlib import Path
from typing import NamedTuple

import pytest

from textbook_vision.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def errors(self):
        return [line for line in self.err.splitlines() if line.startswith("textbook-vision: ")]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in a new, empty folder."""
    monkeypatch.chdir(tmp_path)

    def command(line, *more):
        return Outcome(main([*line.split(), *map(str, more)]), *capsys.readouterr())

    return command


@pytest.fixture
def put():
    """Saves an array or a Pillow image, making its folder."""
    from PIL import Image

    def save(image, path, **options):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(path, **options)

    return save
