from fastparse.learners.guide import Guide
from fastparse.templates.program import Program

class Scorer:
    def __init__(self, program: Program, guide: Guide, margin: float, softmax: bool) -> None: ...
