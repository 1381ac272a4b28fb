"""A pytest plugin that collects the tests once, and then tries each mutant in a fork."""

import gc
from collections import Counter
from functools import partial

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from mutation.baseline import baseline
from mutation.forks import allow, in_fork, run_tests
from mutation.mutants import install, live_functions
from mutation.scope import ROOT, test_folders

OPTIONS = "-qq -s -o addopts= --import-mode=importlib -p no:cacheprovider --disable-warnings"


class Runner:
    def __init__(self, mutants, results):
        self.mutants, self.results, self.kills = mutants, results, Counter()
        for entry in results.latest.values():
            self.note_killer(entry)

    def run(self):
        folders = {folder for mutant in self.mutants for folder in test_folders(mutant.module)}
        return pytest.main([*OPTIONS.split(), *(str(ROOT / f) for f in sorted(folders))], [self])

    def pytest_sessionstart(self):
        phases = [Phase.explicit, Phase.generate]  # no shrinking
        settings.register_profile("mutation", settings(), phases=phases, report_multiple_bugs=False)
        settings.load_profile("mutation")

    def pytest_runtestloop(self, session):
        if session.testsfailed:
            pytest.exit("the tests could not be collected", returncode=1)
        self.functions = live_functions(sorted({mutant.module for mutant in self.mutants}))
        self.tests = list(baseline(session.items))
        given(st.integers())(lambda _: None)()  # hypothesis is slow on its first call
        gc.freeze()
        for done, mutant in enumerate(self.mutants, start=1):
            tests = self.tests_for(mutant)
            result = in_fork(partial(self.attempt, mutant, tests)) if tests else {"passed": []}
            self.results.add(mutant, result)
            self.note_killer(self.results.of(mutant))
            fate = self.results.fate(mutant)
            print(f"{done}/{len(self.mutants)} {fate}: {mutant.key}", flush=True)
        return True

    def note_killer(self, entry):
        scope = entry["key"].partition(":")[0]
        self.kills.update((where, entry.get("test")) for where in (scope, scope.split()[0]))

    def tests_for(self, mutant):
        """The tests that reach the mutant, those first that promise most kills for their time."""
        folders = tuple(test_folders(mutant.module))
        passed = set(self.results.of(mutant).get("passed", []))

        def rank(test):
            name = test.item.nodeid
            near, far = self.kills[mutant.scope, name], self.kills[mutant.module, name]
            return name in passed, (test.seconds + 0.1) / (0.3 + 5 * near + far)

        reaching = (
            test
            for test in self.tests
            if test.item.nodeid.startswith(folders)
            and not test.lines.get(mutant.module, set()).isdisjoint(mutant.lines)
        )
        return sorted(reaching, key=rank)

    def attempt(self, mutant, tests, answer):
        install(mutant, self.functions[mutant.module])
        seconds = {test.item.nodeid: test.seconds for test in tests}
        items = [test.item for test in tests]
        run_tests(items, answer, before=lambda item: allow(2 + 4 * seconds[item.nodeid]))
        return {"passed": list(seconds)}
