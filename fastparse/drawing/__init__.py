"""Private: pictures of trees, and text that lines up."""

__all__: list[str] = []
