"""Private: tools for people who edit templates and study a parser's decisions."""

__all__: list[str] = []
