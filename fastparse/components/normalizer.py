"""Shows later components each word as a treebank would spell it. What is written keeps its own spelling."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np

from fastparse.components.component import Annotation, Component, Layer, Plan, Workspace
from fastparse.components.state import State
from fastparse.corpus.batch import UNKNOWN, Batch, Column, Strings
from fastparse.corpus.treebank import Treebank
from fastparse.resources.lexicon import Lexicon
from fastparse.resources.resources import Resources
from fastparse.settings.config import Config
from fastparse.text.casing import Casing
from fastparse.text.spelling import in_plain_spelling, sentences_in_capitals, unusual_signs
from fastparse.text.stand_ins import learn_signs, sort_of_sign
from fastparse.training.data import Splits, TrainingData, as_treebank


@dataclass(eq=False, repr=False)
class Normalizer(Component):
    """It also gives the lemma of a sign that it replaces, which a lemmatizer could no longer see."""

    kind = "normalizer"
    config_class = Config
    writes = frozenset([Column.FORM, Column.LEMMA])

    casing: Casing
    known_signs: frozenset[str]
    stand_ins: dict[str, str]  # by the name of a sort
    has_lemmas: bool
    resources: Resources

    @property
    def reads(self) -> frozenset[Annotation]:
        return frozenset([Layer.WORDS])

    def annotate(self, batch: Batch, workspace: Workspace) -> Batch:
        options = workspace.options
        listed = _forms_of(options.lexicon) if options.lexicon else frozenset()
        batch = self._respelled(batch, listed)
        signs = {word: form for word, form in unusual_signs(batch).items() if form not in listed}
        stand_in_for = {form: self._stand_in(form) for form in set(signs.values())}
        stand_ins = {word: found for word, form in signs.items() if (found := stand_in_for[form])}
        if stand_ins and self.has_lemmas:
            is_given = batch.filled(Column.LEMMA)
            lemmas = {word: signs[word] for word in stand_ins if options.retag or not is_given[word]}
            batch = _with_values(batch, Column.LEMMA, lemmas)
        return _with_values(batch, Column.FORM, stand_ins)

    def _respelled(self, batch: Batch, listed: frozenset[str] = frozenset()) -> Batch:
        """In plain spelling and in the usual case. The user's own spelling of a form stays."""
        batch, changed = in_plain_spelling(batch), {}
        for sentence in sentences_in_capitals(batch).tolist():
            forms, first = batch.sentence(sentence).column(Column.FORM), int(batch.starts[sentence])
            for word, (form, usual) in enumerate(zip(forms, self.casing.restored(forms), strict=True), first):
                if usual != form and (form not in listed or form.lower() in listed):
                    changed[word] = usual
        return _with_values(batch, Column.FORM, changed)

    def _stand_in(self, form: str) -> str | None:
        sort = None if form in self.known_signs else sort_of_sign(form)
        return self.stand_ins.get(sort.name.lower()) if sort else None

    # Training

    @classmethod
    def fit(cls, plan: Plan, data: TrainingData) -> Self:
        batches = [in_plain_spelling(batch) for batch in data.gold.train.batches]
        forms, tagged = [], []
        for batch in batches:
            all_forms, tags = batch.column(Column.FORM), batch.column(Column.UPOS)
            for first, end in batch.spans.tolist():
                forms.append(all_forms[first:end])
                tagged.append(list(zip(all_forms[first:end], tags[first:end], strict=True)))
        known_signs, stand_ins = learn_signs(tagged)
        if isinstance(start := plan.start, cls):  # a few corrections say little of what is usual
            casing = Casing(start.casing.spellings, start.casing.unknown_are_names, data.resources.lexicon)
            signs = start.known_signs.union(known_signs)
            return cls(plan.config, casing, signs, start.stand_ins, start.has_lemmas, data.resources)
        casing = Casing.learned(forms, data.resources.lexicon)
        has_lemmas = any(batch.has(Column.LEMMA) for batch in batches)
        return cls(plan.config, casing, frozenset(known_signs), stand_ins, has_lemmas, data.resources)

    def as_shown(self, gold: Splits) -> Splits:
        """Without stand-ins, whose lemmas would not fit them."""

        def respelled(treebank: Treebank) -> Treebank:
            return as_treebank([self._respelled(batch) for batch in treebank.batches])

        return Splits(respelled(gold.train), respelled(gold.dev) if gold.dev else None)

    # Storage

    def state(self) -> State:
        values = {
            "unknown_are_names": self.casing.unknown_are_names,
            "known_signs": sorted(self.known_signs),
            "stand_ins": self.stand_ins,
            "has_lemmas": self.has_lemmas,
        }
        return State(values, {"spellings": self.casing.spellings}, resources=self.resources)

    @classmethod
    def from_state(cls, config: Any, state: State) -> Self:
        spellings, stand_ins = state.text("spellings"), state.value("stand_ins", dict[str, str])
        if {*"\t\r\0"} & {*spellings} or not all(form.isprintable() for form in stand_ins.values()):
            raise ValueError("a spelling holds what no field can")
        casing = Casing(spellings, state.value("unknown_are_names", bool), state.resources.lexicon)
        known_signs = frozenset(state.value("known_signs", list[str]))
        return cls(config, casing, known_signs, stand_ins, state.value("has_lemmas", bool), state.resources)


@lru_cache(maxsize=2)
def _forms_of(lexicon: Lexicon) -> frozenset[str]:
    return frozenset(lexicon.forms)


def _with_values(batch: Batch, column: Column, by_word: dict[int, str]) -> Batch:
    if not by_word:
        return batch
    choices = np.full(batch.n_words, UNKNOWN, np.int32)
    choices[list(by_word)] = np.arange(len(by_word))
    return batch.with_column(column, Strings.of(by_word.values()), choices)
