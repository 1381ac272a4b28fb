"""The tests on unmutated code: they must pass, and we note their times and the lines they reach."""

import hashlib
import json
import sys
import time
from contextlib import suppress
from functools import partial
from importlib import import_module
from itertools import groupby
from typing import NamedTuple

import pytest
from coverage import Coverage

from mutation.forks import in_fork, run_tests
from mutation.scope import CACHE, LIBRARY, MODULES, ROOT


class Test(NamedTuple):
    item: pytest.Item
    seconds: float
    lines: dict[str, set[int]]


def digest(*paths):
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]


def trace(items, answer):
    coverage = Coverage(data_file=None, config_file=False, include=[f"{LIBRARY}/*"])
    clock, loaded = [], set(sys.modules)

    def before(item):
        coverage.switch_context(item.nodeid)
        clock.append(time.process_time())

    with coverage.collect():
        run_tests(items, answer, before)
    clock.append(time.process_time())
    tests = {item.nodeid: [clock[k + 1] - clock[k], {}] for k, item in enumerate(items)}
    for module in MODULES:
        for line, names in coverage.get_data().contexts_by_lineno(str(LIBRARY / module)).items():
            for name in tests.keys() & names:
                tests[name][1].setdefault(module, []).append(line)
    return {"tests": tests, "imports": [name for name in sys.modules if name not in loaded]}


def baseline(items):
    """A `Test` for each item. A file is run again only if it, an oracle or the library changed."""
    library = digest(*sorted(LIBRARY.rglob("*.py")), ROOT / "mutation" / "scope.py")
    for path, group in groupby(items, lambda item: item.path):
        group = list(group)
        stored = CACHE / f"{library}-{digest(path, *path.parent.glob('oracle.py'))}.json"
        if not stored.exists():
            result = in_fork(partial(trace, group))
            if "tests" not in result:
                pytest.exit(f"{path.name} fails without a mutant: {result}", returncode=1)
            print(f"{path.relative_to(ROOT)} passes in {result['seconds']:.1f} s", flush=True)
            stored.write_text(json.dumps(result))
        result = json.loads(stored.read_text())
        for name in result["imports"]:  # so that no fork has to load them
            with suppress(ImportError):
                import_module(name)
        for item in group:
            seconds, lines = result["tests"][item.nodeid]
            yield Test(item, seconds, {module: set(some) for module, some in lines.items()})
