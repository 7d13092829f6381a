"""Defines the parser in which a BiLSTM scores all arcs, and may also tag the words."""

from collections.abc import Collection
from dataclasses import field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np
from numpy.typing import NDArray

from fastparse.components.component import Annotation, Plan, Workspace
from fastparse.components.dependencies.arcs import ArcConfig, checked_temperatures, fitted_temperatures
from fastparse.components.dependencies.dependency_parser import TREE, DependencyParser
from fastparse.components.dependencies.joint_tags import TAG_OPTIONS, JointTags, add_right_tags, tags_to_learn
from fastparse.components.recurrent_model import LSTM_FAMILY, RecurrentModel
from fastparse.components.text.tagging import parts_of_tag
from fastparse.components.text.unseen import count_unseen, measured_unseen_share
from fastparse.data.batch import Batch, Column
from fastparse.decoders.graph.network_search import NetworkSearch
from fastparse.errors import FastparseError, require
from fastparse.learners.guide import Guide
from fastparse.settings.config import setting
from fastparse.settings.learners import Learner, LSTMConfig
from fastparse.settings.options import Options
from fastparse.templates.atoms import ATTRIBUTES, Attribute, template_text
from fastparse.templates.template_set import TemplateSet
from fastparse.templates.words import Words
from fastparse.text.tagging.constraints import TAG_COLUMNS
from fastparse.training.calibration import best_temperatures
from fastparse.training.data import Splits, TrainingData
from fastparse.training.loop import Purpose, Task, Trainer
from fastparse.training.network_trainer import NetworkTrainer
from fastparse.training.tree_trainer import HeldOutTrees, TreeTrainer
from fastparse.trees.parses import Parses
from fastparse.trees.treebank import Treebank

if TYPE_CHECKING:
    from fastparse.bilstm.guide import BiLSTMGuide
    from fastparse.bilstm.weights import Layout

# The rate falls until the last epoch, so it never stops early.
_USUAL = LSTMConfig(epochs=30, patience=10_000, rate=0.007, dropout=0.3, embedding=128, hidden="192,192")
_FIRST_SPREAD = 0.03  # of the embeddings. A rare one keeps much of its start, which is mere noise
_RATE_TO_GO_ON = 0.1  # as a part of the first rate, at which a few corrections would undo much else


class BiLSTMConfig(ArcConfig):
    """A size of 0 follows from that of the last layer."""

    learners = tuple(
        replace(_USUAL, name=name, loss=loss)
        for name, loss in (("hinge", "hinge"), ("maxent", "local"), ("crf", "global"))
    )

    learner: Learner = learners[1]
    templates: str = "bilstm"
    rules: int = setting(1, between=(0, 1))
    scorer: str = setting("biaffine", among=("pair-mlp", "biaffine"), shapes_weights=True)
    tagging: int = setting(0, between=(0, 1), shapes_weights=True)
    residual: int = setting(0, between=(0, 1), shapes_weights=True)
    arc_size: int = setting(0, between=(0, 2048), shapes_weights=True)
    label_size: int = setting(0, between=(0, 1024), shapes_weights=True)
    reach: int = setting(0, between=(0, 1000), shapes_weights=True)

    def has_effect(self, name: str) -> bool:
        return super().has_effect(name) and (name != "reach" or self.scorer == "biaffine")


class BiLSTMModel(RecurrentModel):
    """Only its training needs PyTorch, so it parses on the CPU whatever the device."""

    @staticmethod
    def check_device(device: str) -> None:
        if device != "cpu":
            RecurrentModel.check_device(device)

    def move_to(self, device: str) -> None:
        pass


class BiLSTMParser(DependencyParser):
    kind, config_class, model_class, family = "bilstm-parser", BiLSTMConfig, BiLSTMModel, LSTM_FAMILY
    trainer_class = NetworkTrainer

    config: BiLSTMConfig
    model: BiLSTMModel
    tags: list[str] = field(default_factory=list)  # as a tagger's labels, if it tags
    unseen_share: float = 0  # as a tagger's
    temperatures: list[float] = field(default_factory=lambda: [1.0, 1.0])

    def __post_init__(self) -> None:
        super().__post_init__()
        checked_temperatures(self.temperatures)
        vars(self)["writes"] = self.writes_under(self.config)
        self._joint_tags = JointTags(self.tags, self._tag_attributes) if self.config.tagging else None

    @classmethod
    def writes_under(cls, config: Any) -> frozenset[Annotation]:
        return TREE | frozenset(TAG_COLUMNS if config.tagging else ())

    @property
    def supported_options(self) -> Collection[str]:
        return {*super().supported_options, *(TAG_OPTIONS if self._joint_tags else ())}

    def annotate(self, batch: Batch, workspace: Workspace) -> Batch:
        options = workspace.options
        words, names = self._to_rank(batch, options)
        parses = Parses(options.kbest or 1, batch.n_words, batch.n_sentences)
        if self._joint_tags:
            temperatures = checked_temperatures(self.temperatures) if options.confidence else None
            batch = self._joint_tags.tag_and_rank(self.decoder(), batch, words, parses, temperatures, options)
        else:
            self._rank(words, parses, options)
        if self.unseen_share:
            workspace.unseen = count_unseen(batch, self._has_seen, self.unseen_share)
        return self._with_parses(batch, parses, names, options)

    def decoder(self, purpose: Purpose = "parse") -> Any:
        of_tags = self._joint_tags.attributes if self._joint_tags else None
        return NetworkSearch(self._guide, self.config, self.labels.masks, self.label_repair, of_tags)

    def _rank(self, words: Words, parses: Parses, options: Options) -> None:
        self.decoder().rank(
            words, parses, checked_temperatures(self.temperatures) if options.confidence else None
        )

    def _words(self, batch: Batch, heads: NDArray[np.int32], labels: NDArray[np.int32]) -> Words:
        self._refuse_long_sentences(batch)
        distinct, types = self.model.word_types(batch, self._read_for_rules)
        return Words(self.hashed(distinct), batch.spans, heads, labels, types=types)

    def _has_seen(self, lower: NDArray[np.uint32]) -> NDArray[np.bool_]:
        """Tell which forms in lower case have an embedding of their own."""
        program = self._guide.program
        template = [atom.what for (atom,) in program.templates].index(ATTRIBUTES["lower"])
        keys = program.keys_of(template, lower)
        return np.asarray(self._guide.vocabulary.keys[self._guide.vocabulary.entries(template, keys)] == keys)

    @property
    def _guide(self) -> "BiLSTMGuide":
        return cast("BiLSTMGuide", self.model.guides["network"])

    @cached_property
    def _layout(self) -> "Layout":
        from fastparse.bilstm.weights import Layout

        config, learner = self.config, cast(LSTMConfig, self.config.learner)
        last, is_biaffine = learner.hidden_sizes[-1], config.scorer == "biaffine"
        return Layout(
            embedding=learner.embedding,
            hidden=learner.hidden_sizes,
            residual=bool(config.residual),
            scorer=config.scorer,
            arc_size=config.arc_size or (last if is_biaffine else (last + 1) // 2),
            label_size=config.label_size or ((last + 2) // 3 if is_biaffine else (last + 1) // 2),
            reach=config.reach if is_biaffine else 0,
            n_labels=len(self.labels.names),
            tags=[parts_of_tag(tag) for tag in self.tags] if config.tagging else [],
        )

    def _tasks(self) -> dict[str, Task]:
        return {
            "network": self.model.task(self.model.templates.main, len(self.labels.names), self.config.learner)
        }

    def _stored_guide(self, task: str, arrays: dict[str, NDArray[Any]]) -> Guide:
        from fastparse.bilstm.guide import BiLSTMGuide

        if self.unseen_share and not self._reads_lower_case:
            raise ValueError("it cannot count unseen words")
        return BiLSTMGuide(self.model.tasks[task].program, self._layout, arrays)

    @property
    def _reads_lower_case(self) -> bool:
        return ATTRIBUTES["lower"] in self.model.templates.attributes

    # Training

    @classmethod
    def check_plan(cls, plan: Plan) -> None:
        super().check_plan(plan)
        require("torch", "training an LSTM needs PyTorch", "torch")

    @classmethod
    def check_templates(cls, config: Any, templates: TemplateSet) -> None:
        super().check_templates(config, templates)
        for template in templates.main if config.tagging else ():
            if cast(Attribute, template[0].what).column not in (Column.FORM, Column.MISC):
                raise FastparseError(
                    f"{templates.name}: this BiLSTM finds the tags itself, from the words alone, so it "
                    f"cannot read '{template_text(template)}'; leave that out, or use the preset dozat2017"
                )

    @classmethod
    def trainer(cls, plan: Plan, data: TrainingData) -> TreeTrainer[Self]:
        if not cast(BiLSTMConfig, plan.config).tagging:
            return super().trainer(plan, data)
        trainer = cls._trainer_with(plan, data._replace(gold=data.predicted), tags=tags_to_learn(plan, data))
        add_right_tags(cast(NetworkTrainer, trainer), data, trainer.component.tags)
        return trainer

    @classmethod
    def fit(cls, plan: Plan, data: TrainingData) -> Self:
        parser = super().fit(plan, data)
        if plan.start:
            parser.unseen_share = plan.start.unseen_share
        elif parser.config.tagging and parser._reads_lower_case:
            parser.unseen_share = measured_unseen_share(data.gold, parser._has_seen)
        return parser

    def learn(self, trainer: Any, old: dict[str, Guide]) -> None:
        from fastparse.bilstm.weights import EMBEDDINGS, in_floats
        from fastparse.neural.bilstm import BiLSTMLearner, bilstm_network
        from fastparse.neural.learner import seeded
        from fastparse.training.guides import embedding_table, network_design

        config, stored = cast(LSTMConfig, self.config.learner), old["network"].arrays() if old else {}
        weights = {name: in_floats(stored, name) for name in self._layout.shapes(0)} if old else {}
        known = stored | {"embeddings": weights.pop(EMBEDDINGS)} if old else {}
        table = embedding_table(trainer, "network", config, None, known, _FIRST_SPREAD)
        with seeded(None, config.seed):
            network = bilstm_network(self._layout, table).to(trainer.options.device)
        program = self.model.tasks["network"].program
        learner = BiLSTMLearner(network, program, self._layout, table, network_design(config))
        if old:
            learner.start_from(weights, _RATE_TO_GO_ON)
        trainer.train_network(learner)

    def calibrate(self, trainer: Trainer[Any], plan: Plan) -> None:
        if trainer.held_out or trainer.options.may_clone:
            self.temperatures = fitted_temperatures(self, trainer, plan)

    def calibrate_on(self, trees: Treebank) -> None:
        """Fit the temperatures to whole trees that it has not learned from."""
        held_out = HeldOutTrees(self, trees, trees.spans)
        self.temperatures = list(best_temperatures(self.decoder().remembering(), self.labels, held_out))

    def predictions(self, data: TrainingData) -> Splits:
        """Return the data as it is, as clones that could tag it fairly would take too long to train."""
        return data.predicted if self.config.tagging else super().predictions(data)
