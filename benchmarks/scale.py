"""Prints memory by size, the gain of a second thread, and the wait after Ctrl-C: scale.py CONLLU MODEL"""

import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from fastparse.benchmark.report import markdown_table
from fastparse.benchmark.stopwatch import Usage, measure
from fastparse.corpus.treebank import Treebank

RUNS = [(1_000_000, 1), (10_000_000, 1), (10_000_000, 2)]  # words, and threads
TRIALS = 5


def main(conllu: str, model: str) -> None:
    sample = Treebank.read([conllu]).joined()
    with tempfile.TemporaryDirectory() as scratch:

        def command(words: int, threads: int) -> list[str]:
            if not (source := Path(scratch, str(words))).exists():
                source.write_bytes(sample.conllu() * round(words / sample.n_words))
            (target := Path(scratch, "parsed")).unlink(missing_ok=True)
            flags = ["-m", model, "-o", str(target), "--threads", str(threads)]
            return [sys.executable, "-m", "fastparse", "parse", str(source), *flags]

        usages: dict[tuple[int, int], list[Usage]] = {run: [] for run in RUNS}
        for run in RUNS * TRIALS:  # in turn, so that a slow spell of the machine hits all
            usages[run].append(measure(command(*run), {}))
        with subprocess.Popen(
            command(*RUNS[-1]), preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        ) as process:
            time.sleep(1)
            process.send_signal(signal.SIGINT)
            pressed = time.perf_counter()
        waited = time.perf_counter() - pressed
    rows = [
        [
            f"{words:,}",
            str(threads),
            f"{statistics.median(u.seconds for u in own):.2f}",
            f"{max(u.megabytes for u in own):.0f}",
        ]
        for (words, threads), own in usages.items()
    ]
    print(markdown_table(["Words", "Threads", "Seconds", "Peak memory, MB"], rows))
    print(f"Ctrl-C ends it in {waited:.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
