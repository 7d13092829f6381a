"""What `import fastparse` alone offers."""

import subprocess
import sys
import tomllib

import pytest
from support import ROOT, run

import fastparse


@pytest.mark.parametrize("name", ["decode.mst", "scikit.Instances"])
def test_public_modules_need_no_import_of_their_own(name):
    subprocess.run([sys.executable, "-c", f"import fastparse; fastparse.{name}"], check=True)


def test_the_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert fastparse.__version__ == project["version"]
    assert run("--version").stdout.split()[-1] == fastparse.__version__
    assert {"__version__", "decode", "scikit"} < set(dir(fastparse))
