"""Imports point one way, in the order of the architecture page."""

import re

from support import ROOT

PACKAGE = ROOT / "fastparse"


def test_no_import_points_up():
    rows = re.findall(r"^\| \d+ \| (.*?) \|", (ROOT / "docs" / "architecture.md").read_text(), re.MULTILINE)
    layers = [name for row in reversed(rows) for name in re.findall(r"`(\w+)", row)]
    upward = []
    for path in [*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.pyx"), *PACKAGE.rglob("*.pxd")]:
        if not (own := path.relative_to(PACKAGE).parts[0].removesuffix(".py")).startswith("__"):
            imported = re.findall(r"^ *from fastparse(?:\.| import )(\w+)", path.read_text(), re.MULTILINE)
            upward += [(path.name, name) for name in imported if layers.index(name) > layers.index(own)]
    assert upward == []
