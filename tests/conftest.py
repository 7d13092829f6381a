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
