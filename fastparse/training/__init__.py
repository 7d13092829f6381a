"""Private: the training loop, its examples and its learners, which every component shares."""

__all__: list[str] = []
