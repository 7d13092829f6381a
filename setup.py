"""Builds the Cython extensions. Everything else is in pyproject.toml."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

CHECKED = os.environ.get("FASTPARSE_CHECKED") == "1"
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"] if CHECKED else []
FLAGS = [
    *(["-O1", "-g1", *SANITIZERS] if CHECKED else ["-O3", "-g0"]),
    "-ffp-contract=off",  # no fused multiply-adds, so that every vector tier rounds alike
    "-fno-math-errno",
    "-fno-trapping-math",
    "-Wno-unused-function",
]
HEADERS = [str(path) for path in Path("fastparse/simd").glob("*.h")]
# Cython's memoryview code is compiled once here, not once in each module.
SHARED = "fastparse._cython"


def extension(name: str, source: str) -> Extension:
    return Extension(
        name,
        [source],
        include_dirs=["fastparse/simd"],
        depends=HEADERS,
        extra_compile_args=FLAGS,
        extra_link_args=SANITIZERS,
    )


setup(
    ext_modules=cythonize(
        [extension("*", "fastparse/**/*.pyx"), extension(SHARED, "fastparse/_cython.c")],
        build_dir="build/checked" if CHECKED else "build/cython",
        shared_utility_qualified_name=SHARED,
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
