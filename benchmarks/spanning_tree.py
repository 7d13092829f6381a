"""Times fastparse.decode.mst beside ufal.chu_liu_edmonds on random 100-word graphs."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from ufal.chu_liu_edmonds import chu_liu_edmonds

from fastparse.decode import mst

ROUNDS = 9
DECODERS: dict[str, Callable[[Any], Any]] = {
    "ufal.chu_liu_edmonds": lambda scores: chu_liu_edmonds(scores)[0],
    "mst, any number of roots": lambda scores: mst(scores, single_root=False),
    "mst, one root": mst,
}


def main() -> None:
    graphs = np.random.default_rng(1).random((200, 101, 101))
    peer, ours = list(DECODERS.values())[:2]
    same = sum(list(ours(graph)) == peer(graph) for graph in graphs)
    print(f"the same tree in {same} of {len(graphs)} graphs")
    times: dict[str, list[float]] = {name: [] for name in DECODERS}
    for _ in range(ROUNDS):
        for name, decoder in DECODERS.items():
            started = time.perf_counter()
            for graph in graphs:
                decoder(graph)
            times[name].append((time.perf_counter() - started) / len(graphs))
    medians = [statistics.median(each) for each in times.values()]
    for name, median in zip(times, medians, strict=True):
        print(f"{name:<26}{median * 1e6:6.0f} µs{medians[0] / median:6.1f} times as fast")


if __name__ == "__main__":
    main()
