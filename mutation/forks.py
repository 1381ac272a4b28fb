"""Running tests in a fork of this process, within limits of memory and time."""

import json
import math
import os
import resource
import signal
import time
import traceback

import pytest

MEMORY = 4 << 30  # bytes of address space
IDLE_SECONDS = 600  # ends a fork that waits without computing


def in_fork(job):
    """What `job` returns or passes to its argument, as JSON; the signal, if one ends it first."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:

        def answer(result):
            with open(writing, "w") as pipe:
                json.dump(result, pipe)
            os._exit(0)

        try:
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            signal.alarm(IDLE_SECONDS)
            answer(job(answer))
        except BaseException:
            answer({"fault": traceback.format_exc()})
        finally:
            os._exit(1)
    os.close(writing)
    with open(reading) as pipe:
        text = pipe.read()
    _, status, usage = os.wait4(child, 0)
    seconds = round(usage.ru_utime + usage.ru_stime, 3)
    if os.WIFSIGNALED(status):
        return {"signal": signal.Signals(os.WTERMSIG(status)).name, "seconds": seconds}
    result = json.loads(text)
    if "fault" in result:
        raise RuntimeError(f"the runner itself failed in a fork:\n{result['fault']}")
    return result | {"seconds": seconds}


def allow(seconds):
    """End this process with SIGXCPU if it computes for so much longer."""
    limit = math.ceil(time.process_time() + seconds)
    resource.setrlimit(resource.RLIMIT_CPU, (limit, resource.getrlimit(resource.RLIMIT_CPU)[1]))


class StopAtFailure:
    """A pytest plugin that answers at the first failure, before pytest writes a slow report."""

    def __init__(self, answer):
        self.answer = answer

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item, call):
        if call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception):
            self.answer({"test": item.nodeid, "error": call.excinfo.typename})


def run_tests(items, answer, before):
    """Run pytest's items in order, calling `before` with each."""
    for stream in (1, 2):  # what pytest and the tests print
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    items[0].config.pluginmanager.register(StopAtFailure(answer))
    for item, following in zip(items, [*items[1:], None], strict=True):
        before(item)
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
