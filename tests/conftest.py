import matplotlib
import matplotlib.pyplot as plt
import pytest
from hypothesis import HealthCheck, settings

matplotlib.use("agg")

# The same examples on every run. `--hypothesis-profile=thorough` searches afresh, for longer.
RELAXED = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("seeded", max_examples=80, derandomize=True, **RELAXED)
settings.register_profile("thorough", max_examples=1500, derandomize=False, **RELAXED)


def pytest_configure(config):
    settings.load_profile(config.getoption("--hypothesis-profile") or "seeded")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")
