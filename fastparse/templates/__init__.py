"""Private: template text → checked templates → integer program → feature keys."""

__all__: list[str] = []
