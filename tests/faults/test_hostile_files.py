"""Files made to break `load` and `Cascade.from_opencv`."""

import io
import json
import os
import subprocess
import sys
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest

from tests.boosting.saved_models import CASCADE
from textbook_vision import load, save
from textbook_vision.boosting import Cascade, HaarFeatures, Stage
from textbook_vision.emissions import Poisson

RATES = {"kind": "Poisson", "fields": {"rates": {"array": "a"}}}


def npy(shape, data=b"", kind="<f8"):
    file = io.BytesIO()
    description = {"descr": kind, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, description)
    return file.getvalue() + data


def archive(model=RATES, a=None, version=1, packing=zipfile.ZIP_STORED, text=None, listed=1):
    text = text or json.dumps({"format": "textbook_vision", "version": version, "model": model})
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", packing) as entries:
        entries.writestr("header.npy", npy((len(text),), text.encode(), "|u1"))
        entries.writestr("a.npy", a or npy((1000,), bytes(8000)))
        entries.filelist += entries.filelist[-1:] * (listed - 1)
    return file.getvalue()


MODEL_FILES = {
    "empty": lambda: b"",
    "a bare array": lambda: npy((1,), bytes(8)),
    "compressed": lambda: archive(packing=zipfile.ZIP_DEFLATED),
    "a huge shape": lambda: archive(a=npy((10**15,))),
    "a huge shape of nothing": lambda: archive(a=npy((10**9, 0))),
    "items of no size": lambda: archive(a=npy((10**9,), kind="|V0")),
    "an unclosed description": lambda: archive(a=npy((1,), bytes(8)).replace(b"}", b"(")),
    "one array used many times": lambda: archive([RATES] * 1000),
    "one entry listed many times": lambda: archive(listed=1000),
    "deep nesting": lambda: archive(text="[" * 100_000),
    "no model": lambda: archive(3),
    "a version that is no number": lambda: archive(version=[1]),
    "a number beyond floats": lambda: archive({"kind": "Scan", "fields": {"min_score": 10**400}}),
    "a huge step": lambda: archive({"kind": "Scan", "fields": {"step": 10**6}}),
    "a long name": lambda: archive({"kind": "x" * 100_000}),
}
XML_FILES = {
    "entities": lambda: b'<!DOCTYPE a [<!ENTITY b "bb"><!ENTITY c "&b;&b;">]><a>&c;</a>',
    "deep nesting": lambda: b"<a>" * 20_000 + b"</a>" * 20_000,
    "countless elements": lambda: b"<a>" + b"<b/>" * 1_100_000 + b"</a>",
    "no stages": lambda: b"<opencv_storage><a><size>4 4</size><stages/></a></opencv_storage>",
    "an unknown encoding": lambda: b'<?xml version="1.0" encoding="x"?><a/>',
    "a model file": archive,
}


@pytest.mark.parametrize(
    ("read", "make"),
    [pytest.param(load, make, id=name) for name, make in MODEL_FILES.items()]
    + [pytest.param(Cascade.from_opencv, make, id=name) for name, make in XML_FILES.items()],
)
def test_a_hostile_file_is_refused_by_name(read, make, tmp_path):
    (tmp_path / "hostile").write_bytes(make())
    with pytest.raises(ValueError, match=r"(?s)^(cannot read )?\S*/hostile.{9,400}$"):
        read(tmp_path / "hostile")


def test_the_hostile_archives_start_from_a_sound_one(tmp_path):
    (tmp_path / "sound").write_bytes(archive())
    assert load(tmp_path / "sound").n_states == 1000


def test_a_damaged_shape_does_not_load_as_a_smaller_model(tmp_path):
    path = tmp_path / "m"
    save(Poisson(np.ones(9000)), path)
    path.write_bytes(path.read_bytes().replace(b"(9000,)", b"(1000,)"))
    with pytest.raises(ValueError, match="is damaged"):
        load(path)


def test_a_stage_of_countless_stumps_runs_in_bounded_memory():
    n, examples = 20_000, np.zeros((4000, *CASCADE.window), np.uint8)
    features = HaarFeatures(CASCADE.window, np.tile([0, 0, 2, 3, 1], (n, 1, 1)))
    cascade = Cascade(CASCADE.window, (Stage(features, np.ones(n), np.ones((n, 2)), 0),))
    tracemalloc.start()
    totals, (_, peak) = cascade.totals(examples), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (totals == n).all()
    assert peak < 150e6


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
def test_fuzzed_files_are_refused_or_work(tmp_path):
    command = [sys.executable, "-m", "tests.faults.fuzzing", "0", "900", tmp_path]
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each would reserve memory
    root = Path(__file__).parents[2]
    child = subprocess.run(command, cwd=root, env=one_thread, capture_output=True, text=True)
    assert child.returncode == 0, child.stdout + child.stderr
    counts = json.loads(child.stdout)
    assert min(counts["loaded"], counts["refused"]) > 50
