"""Adapts a model to a user's text: a teacher learns from the treebank and labels the text for a student.

Each stage leaves its result in a folder, under a name that stands for all it was made from. So a second run
goes on where the first was stopped, and one with other data or settings takes over only what still holds.
"""

import contextlib
import hashlib
import itertools
import logging
import re
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, cast

from fastparse.analysis.evaluation import scores_from_raw_text
from fastparse.components.component import ADAPTATION, Plan, reannotated
from fastparse.components.dependencies.bilstm_parser import BiLSTMParser
from fastparse.components.pipeline import Pipeline, check_plans
from fastparse.drawing.text import columns
from fastparse.errors import FastparseError
from fastparse.files.folders import files_among, files_below, is_folder
from fastparse.files.places import is_file, place
from fastparse.files.streams import STANDARD_STREAM, FilePath, display_name, open_input, replace_atomically
from fastparse.recipes.request import Request
from fastparse.recipes.silver_text import rough_count
from fastparse.recipes.sources import Sources, held_back, read_silver, unlabelled_files, with_punctuation
from fastparse.recipes.teacher import Teacher, label, require_teacher, split_off_teacher, write_text_to_label
from fastparse.resources.resources import Resources
from fastparse.runner.parser import Parser
from fastparse.sentence import Given, Sentence, as_sentences
from fastparse.storage.model_file import read_model, write_model
from fastparse.training.data import Splits, TrainingData, TrainingOptions
from fastparse.training.silver import Mixture, Silver
from fastparse.training.tree_examples import usable_spans
from fastparse.trees.treebank import Treebank

ALONE, TEACHER, STUDENT = "the treebank alone", "the teacher", "the student"
_STUDENT, _USUAL = "bilstm", "beam"
_FOR_A_BILSTM = Mixture(silver_passes=6, gold_share=0.07)
_OF_A_STAGE = re.compile(r"(alone|teacher|text|silver|student)-[0-9a-f]{12}\b")
_SHOWN_SCORES = "UPOS", "UFeats", "UAS", "LAS"
# What a word costs to teach, to label and to study, in operations at the speed at which PyTorch multiplies
# large matrices. bfloat16 speeds those up far more than it does the rest.
_COSTS_IN_BFLOAT16, _COSTS_IN_FLOAT32 = (1.9e9, 3.7e8, 4.8e7), (7.5e8, 9e7, 2e7)

log = logging.getLogger(__name__)


def planned_adaptation(
    request: Request,
    texts: Sequence[FilePath],
    is_prose: bool,
    sources: Sources,
    device: str,
    folder: FilePath | None,
) -> "Adaptation":
    """Return what is to be done, or refuse it before any work."""
    require_teacher()
    files = [unlabelled_files(_files_of(text, folder), is_prose, "--adapt") for text in texts]
    sources = sources._replace(unlabelled=[*sources.unlabelled, *itertools.chain(*files)])
    for path in sources.files:
        if path == STANDARD_STREAM or not (place(path).stat() and is_file(path)):
            raise FastparseError(
                f"{display_name(path)}: --adapt reads its files several times; save it first"
            )

    others, of_teacher = split_off_teacher(request.chosen)
    request = request._replace(chosen=others, text=True)
    if request.preset is None and not others.keys() & {"decoder", "learner", "beam"}:
        templates, _ = request.templates_by_component()
        request = request._replace(preset=_STUDENT if not templates or templates.family == "lstm" else None)
    is_bilstm = any(plan.component.kind == "bilstm-parser" for plan in request.plans(None, Mixture())[0])
    student, mixture = request.plans(None, _FOR_A_BILSTM if is_bilstm else Mixture())
    # A BiLSTM must beat the usual model, and any other student the same model without a teacher.
    kept = {name: others[name] for name in others if name in ("seed", "multi_root")}
    own = {name: others[name] for name in others if name not in mixture.settings()}
    alone = Request(_USUAL, [], kept, True) if is_bilstm else request._replace(chosen=own)
    teacher = Teacher(student, kept | of_teacher)
    check_plans([*student, *teacher.plans(1)], device)
    teacher.silver_words(1)  # refuses a bad number
    return Adaptation(
        alone.plans()[0], teacher, student, mixture, files, sources, request.seed, device, folder
    )


def remove_stages(folder: FilePath) -> None:
    """Remove what an adaptation has left in a folder, and the folder too if it holds nothing else."""
    for path in Path(folder).iterdir():
        if _OF_A_STAGE.search(path.name):
            (shutil.rmtree if path.is_dir() else Path.unlink)(path)
    with contextlib.suppress(OSError):
        Path(folder).rmdir()


class Adaptation(NamedTuple):
    alone: list[Plan]  # of the model that the student must beat
    teacher: Teacher
    student: list[Plan]
    mixture: Mixture
    texts: list[list[FilePath]]  # the files of each --adapt
    sources: Sources
    seed: int
    device: str
    folder: FilePath | None  # for the stages' results. Without one, it cannot resume

    def best_model(
        self,
        train: Treebank,
        dev: Treebank | None,
        test: Treebank | None,
        silver: Treebank | None,
        skip_invalid: bool,
    ) -> Pipeline:
        """Return the student or, if that is no better, the model of the treebank alone."""
        for plan in self.student:
            plan.component.check_data(plan, TrainingData.of(train, dev, skip_invalid))
        if not (test := test or dev):
            log.info("there is no --dev, so a tenth of the treebank is held back, to score the models on")
            train, test = (Given.of(part).treebank("utf-8") for part in held_back(_sentences(train)))
        data = TrainingData.of(*with_punctuation(Splits(train, dev)), skip_invalid)
        data = data._replace(silver=Silver(silver, self.mixture) if silver else None)
        with contextlib.nullcontext(self.folder) if self.folder else tempfile.TemporaryDirectory() as path:
            return _Stages(self, data, _whole_trees(test), Path(path)).best_model()


@dataclass
class _Stages:
    """Runs an adaptation. `data` has no resources yet, and of silver only what the user gave."""

    planned: Adaptation
    data: TrainingData
    test: list[Sentence]
    folder: Path

    def best_model(self) -> Pipeline:
        if not self._path_of("teacher", self._teacher).exists():
            self._teacher[-1].component.check_data(self._teacher[-1], self.data._replace(silver=None))
        self._announce()
        self.folder.mkdir(parents=True, exist_ok=True)
        log.info("stage 1 of 4: a model of the treebank alone")
        alone = self._model("alone", self.planned.alone, self._without_text)
        log.info("stage 2 of 4: the teacher")
        teacher = self._model("teacher", self._teacher, lambda: self._data._replace(silver=None))
        scores = {ALONE: self._scores(alone), TEACHER: self._scores(teacher)}
        log.info("stage 3 of 4: the teacher, with LAS %.2f, labels the text", scores[TEACHER]["LAS"])
        silver = self._silver(teacher)
        del teacher  # it takes a gigabyte
        log.info("stage 4 of 4: the student")
        made_from = silver.name, self.planned.mixture.settings(), self._given_silver
        student = self._model("student", self.planned.student, lambda: self._with_silver(silver), made_from)
        self._calibrate(student)
        scores[STUDENT] = self._scores(student)
        best = student if scores[STUDENT]["LAS"] > scores[ALONE]["LAS"] else alone
        best.parser.metadata[ADAPTATION] = {name: own["LAS"] for name, own in scores.items()}
        _report(scores, is_better=best is student)
        return best

    def _announce(self) -> None:
        import torch

        from fastparse.neural.bfloat16 import has_bfloat16, operations_per_second

        n_silver = rough_count([file for files in self.planned.texts for file in files], self._n_silver_words)
        epochs = self._teacher[-1].config.settings()["epochs"]
        n_studied = n_silver * self.planned.mixture.silver_passes / (1 - self.planned.mixture.gold_share)
        in_bfloat16 = has_bfloat16(torch.device(self.planned.device))
        to_teach, to_label, to_study = _COSTS_IN_BFLOAT16 if in_bfloat16 else _COSTS_IN_FLOAT32
        costs = to_teach * epochs * self._n_gold_words, to_label * n_silver, to_study * n_studied
        speed = operations_per_second(self.planned.device)
        minutes = [1 + round(cost / speed / 60) for cost in costs]
        log.info(
            "this takes about %d minutes: %d for the teacher's %d epochs, %d to label %s words, and %d "
            "for the student; if it is stopped, the same command goes on",
            *(
                sum(minutes),
                minutes[0],
                epochs,
                minutes[1],
                f"{round(n_silver, -3) or n_silver:,}",
                minutes[2],
            ),
        )

    def _model(
        self, name: str, plans: list[Plan], data: Callable[[], TrainingData], made_from: object = None
    ) -> Pipeline:
        """Return a model from the folder, after training it if it is not there."""
        path = self._path_of(name, plans, made_from)
        checkpoint = path.with_suffix(".checkpoint")
        if path.exists():
            log.info("it is trained already")
        else:
            own = data()
            pipeline = Pipeline.fit(plans, own._replace(options=own.options._replace(checkpoint=checkpoint)))
            with replace_atomically(path) as stream:
                write_model(pipeline, stream)
            del pipeline
        checkpoint.unlink(missing_ok=True)
        return read_model(path)

    def _path_of(self, name: str, plans: list[Plan], made_from: object = None) -> Path:
        return self.folder / f"{name}-{self._name_for(_described(plans), made_from)}.model"

    def _silver(self, teacher: Pipeline) -> Path:
        """Return the folder with the teacher's trees."""
        name = self._name_for(_described(self._teacher), self._n_silver_words)
        text, silver = self.folder / f"text-{name}", self.folder / f"silver-{name}"
        if not text.exists():
            write_text_to_label(teacher, self.planned.texts, self.data.gold.train, self._n_silver_words, text)
        if not any(text.iterdir()):
            raise FastparseError("--adapt: the text has no sentence that the teacher could label")
        label(teacher, text, silver)
        return silver

    def _calibrate(self, student: Pipeline) -> None:
        """Without dev, a clone would calibrate a BiLSTM, but one of gold alone is far less sure of itself."""
        if isinstance(parser := student.parser, BiLSTMParser) and not self.data.gold.dev:
            earlier = student.components[: student.components.index(parser)]
            if parser.config.has_probabilities:
                parser.calibrate_on(reannotated(earlier, Given.of(self.test).treebank("utf-8")))

    def _scores(self, pipeline: Pipeline) -> dict[str, float]:
        if any(each.kind == "transformer" for each in pipeline.components):
            pipeline.move_to(self.planned.device)
        parser = Parser(pipeline)
        parser._warned.add("unseen words")  # it would advise --adapt
        return scores_from_raw_text(self.test, parser.parse_text)

    def _without_text(self) -> TrainingData:
        return self._data._replace(resources=Resources(self._data.resources.lexicon), silver=None)

    def _with_silver(self, folder: Path) -> TrainingData:
        given = self.data.silver.treebank if self.data.silver else None
        return self._data._replace(
            silver=Silver(read_silver(Given(files_among([folder])), given), self.planned.mixture)
        )

    @cached_property
    def _data(self) -> TrainingData:
        vectors, resources = self.planned.sources.read(
            [*self._teacher, *self.planned.student], None, self.planned.seed
        )
        return self.data._replace(
            options=TrainingOptions(vectors, self.planned.device, may_clone=False), resources=resources
        )

    @cached_property
    def _teacher(self) -> list[Plan]:
        return self.planned.teacher.plans(self._n_gold_words)

    @property
    def _n_gold_words(self) -> int:
        return len(self.data.gold.train.heads)

    @property
    def _n_silver_words(self) -> int:
        return self.planned.teacher.silver_words(self._n_gold_words)

    @property
    def _given_silver(self) -> list[bytes]:
        batches = self.data.silver.treebank.batches if self.data.silver else []
        return [hashlib.sha256(batch.conllu()).digest() for batch in batches]

    @cached_property
    def _checksum_of_data(self) -> str:
        checksum = hashlib.sha256(repr([len(files) for files in self.planned.texts]).encode())
        for treebank in filter(None, self.data.gold):
            for batch in treebank.batches:
                checksum.update(batch.conllu())
        for file in self.planned.sources.files:
            with open_input(file) as stream:
                checksum.update(hashlib.file_digest(cast(Any, stream), "sha256").digest())
        return checksum.hexdigest()

    def _name_for(self, *described: object) -> str:
        return hashlib.sha256(repr((self._checksum_of_data, described)).encode()).hexdigest()[:12]


def _files_of(text: FilePath, work: FilePath | None) -> list[FilePath]:
    """Return the files of one --adapt. The folder of a run that was stopped may lie among them."""
    return (
        [file for file, _ in files_below(text, Path(work) if work else None)] if is_folder(text) else [text]
    )


def _sentences(treebank: Treebank) -> list[Sentence]:
    return [sentence for batch in treebank.batches for sentence in as_sentences(batch)]


def _whole_trees(treebank: Treebank) -> list[Sentence]:
    """Return the sentences that can be scored."""
    firsts = set(usable_spans(treebank, multi_root=True, skip_invalid=True, quiet=True)[:, 0].tolist())
    pairs = zip(_sentences(treebank), treebank.spans[:, 0].tolist(), strict=True)
    return [sentence for sentence, first in pairs if first in firsts]


def _described(plans: Sequence[Plan]) -> list[Any]:
    everyone = [each for plan in plans for each in plan.with_members()]
    return [(each.config.settings(), each.templates and each.templates.source) for each in everyone]


def _report(scores: dict[str, dict[str, float]], is_better: bool) -> None:
    shown = [name for name in _SHOWN_SCORES if name in scores[ALONE]]
    rows = [[title, *(f"{own[name]:.2f}" for name in shown)] for title, own in scores.items()]
    for line in columns([["from raw text", *shown], *rows], right=range(1, len(shown) + 1)):
        log.info("%s", line)
    if not is_better:
        log.warning("the student is no better, so you get the model of the treebank alone")
