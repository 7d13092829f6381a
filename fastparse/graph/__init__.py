"""Private: graph-based parsing. Arcs are pruned, parts are scored, and a search finds the best tree."""

__all__: list[str] = []
