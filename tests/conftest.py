import itertools
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support import SAMPLE

import fastparse

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
_numbers = itertools.count()
# Containers often set this. It would hide the faults that users meet when a command's output is buffered.
os.environ.pop("PYTHONUNBUFFERED", None)


def pytest_terminal_summary(terminalreporter, config):
    """List the skipped tests, so that `pytest @FILE` can run them once the extras are installed."""
    if cache := getattr(config, "cache", None):
        skipped = dict.fromkeys(report.nodeid for report in terminalreporter.stats.get("skipped", []))
        (cache.mkdir("skipped") / "tests.txt").write_text("".join(f"{name}\n" for name in skipped))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test sees the user's own models, and none can reach the default mirror."""
    folder = tmp_path_factory.getbasetemp() / "homes" / str(next(_numbers))
    monkeypatch.setenv("FASTPARSE_HOME", str(folder))
    monkeypatch.setenv("FASTPARSE_UD_MIRROR", str(folder / "no mirror"))
    return folder


@pytest.fixture(scope="session")
def treebanks():
    if not (folder := os.environ.get("FASTPARSE_TREEBANKS")):
        pytest.skip("FASTPARSE_TREEBANKS does not name a folder of treebanks")
    return Path(folder)


@pytest.fixture(scope="session")
def parser():
    return fastparse.train(SAMPLE)


@pytest.fixture(scope="session")
def model(parser, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "sample.model"
    parser.save(path)
    return path


@pytest.fixture
def write(tmp_path):
    def write(content, name="input.conllu"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write
