from fastparse.templates.program import Program

class Extractor:
    def __init__(self, program: Program) -> None: ...
