from collections.abc import Sequence

from fastparse.transition.state import Action

ACTION_NAMES: tuple[str, ...]

def derivation(
    heads: Sequence[int], swap: bool = True, multi_root: bool = False
) -> list[tuple[Action, int | None, int | None]]: ...
