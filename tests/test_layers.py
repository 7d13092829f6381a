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
            source = path.read_text()
            imported = re.findall(r"^ *(?:from|c?import) fastparse\.(\w+)", source, re.MULTILINE)
            for names in re.findall(r"^ *from fastparse import (.*)", source, re.MULTILINE):
                imported += [name.split()[0] for name in names.split(",")]
            upward += [(path.name, name) for name in imported if layers.index(name) > layers.index(own)]
    assert upward == []
