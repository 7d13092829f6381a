from collections.abc import Sequence

from fastparse.learners.scorer import Scorer
from fastparse.templates.atoms import Attribute
from fastparse.templates.part_kinds import PartKind

class PartScorer:
    def __init__(self, scorer: Scorer, kind: PartKind, attributes: Sequence[Attribute]) -> None: ...
