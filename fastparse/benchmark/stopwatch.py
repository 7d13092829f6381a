"""Measures a command. It is started by a bare Python, as a child's peak memory includes its parent's."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(command: Sequence[str], environment: Mapping[str, str]) -> Usage:
    one_thread = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    finished = subprocess.run(
        [sys.executable, "-I", "-S", __file__, *command],
        env={**os.environ, **one_thread, **environment},
        capture_output=True,
        text=True,
        check=True,
    )
    return Usage(*json.loads(finished.stdout.splitlines()[-1]))


def _main() -> None:
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps([time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak / 1e6]))
    sys.exit(status != 0)


if __name__ == "__main__":
    _main()
