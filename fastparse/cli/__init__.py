"""Private: the command line, one command a file."""

__all__: list[str] = []
