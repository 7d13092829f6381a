"""Private: arc-standard and SWAP transitions, their oracles, greedy and beam search."""

__all__: list[str] = []
