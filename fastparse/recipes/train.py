"""Trains a parser from a user's arguments."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from fastparse.components.component import CREDIT
from fastparse.components.pipeline import Pipeline, check_plans
from fastparse.decoders.phrase.tagged import read_phrases
from fastparse.errors import FastparseError
from fastparse.files.folders import files_among
from fastparse.files.places import place
from fastparse.files.streams import STANDARD_STREAM, FilePath, as_paths
from fastparse.formats.brackets import are_brackets, checked_format
from fastparse.recipes.choices import chosen_settings
from fastparse.recipes.plans import split_preset
from fastparse.recipes.request import Request
from fastparse.recipes.sources import Sources, read_silver, unlabelled_files, with_punctuation
from fastparse.runner.parser import Parser
from fastparse.sentence import Given, TreebankSource
from fastparse.storage.model_file import read_model
from fastparse.training.data import Splits, TrainingData, TrainingOptions
from fastparse.training.silver import Mixture, Silver
from fastparse.training.typos import warn_of_typos
from fastparse.trees.treebank import Treebank


def train(
    treebank: TreebankSource,
    *,
    dev: TreebankSource | None = None,
    preset: str | None = None,
    templates: FilePath | Iterable[FilePath] | None = None,
    decoder: str | None = None,
    learner: str | None = None,
    beam: int | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    hyperparameters: Mapping[str, Any] | None = None,
    vectors: FilePath | None = None,
    init: FilePath | None = None,
    text: bool = False,
    skip_invalid: bool = False,
    multi_root: bool = False,
    format: str | None = None,
    encoding: str = "utf-8",
    device: str = "cpu",
    lexicon: FilePath | Iterable[FilePath] | None = None,
    unlabelled: FilePath | Iterable[FilePath] | None = None,
    silver: TreebankSource | None = None,
    encoder: FilePath | None = None,
    checkpoint: FilePath | None = None,
    adapt: FilePath | Iterable[FilePath] | None = None,
    test: TreebankSource | None = None,
) -> Parser:
    """Train a parser on a treebank, as `fastparse train` does. Progress goes to the logger "fastparse".

    Args:
        treebank: The trees to learn from: a file of CoNLL-U or of brackets, several files, or sentences.
        dev: Other trees, to score each epoch on. The best epoch is kept, and training stops early.
        preset: A name for a kind of parser with its settings, such as "fast", the default, "beam", "crf" or
            "accurate". `fastparse train --help` lists them. The arguments below override it. "fast+mine.txt"
            is the preset with other templates.
        templates: The name of shipped feature templates, or a file of your own. With `text`, it may be a list
            that also has files for the steps.
        decoder: How to search, such as "swap", "eisner" or "mst".
        learner: How to learn, such as "perceptron", "maxent" or "mlp".
        beam: How many partial parses a transition parser keeps.
        epochs: The most passes over the treebank.
        seed: For the random choices. The same seed gives the same model.
        hyperparameters: Further settings by name, such as {"dropout": 0.2}. The manual's page on learners
            lists them.
        vectors: A file of word vectors in word2vec's text format, for a network to start from.
        init: A model to go on from, by its file or its name, in place of starting anew.
        text: Also train a tokenizer, a tagger and a lemmatizer, so that the model can parse raw text.
        skip_invalid: Leave out the sentences whose heads form no tree, and any number that have no
            heads, in place of stopping.
        multi_root: Allow several words with the head 0.
        format: "conllu" or "brackets". By default, the preset or the file's name decides. "text" reads
            `unlabelled` as prose, whatever it looks like.
        encoding: That of `treebank` and `dev`. All other files are UTF-8.
        device: Where PyTorch trains an LSTM or a transformer, such as "cuda".
        lexicon: A word list to learn from and to store in the model, or several.
        unlabelled: A file or a folder of plain text to learn word clusters from, or several.
        silver: More trees, made by a model, which count for less than those of `treebank`.
        encoder: For the preset "transformer", and for `adapt`: the pretrained encoder's name or folder.
        checkpoint: A file in which a transformer or a BiLSTM keeps its state, so that its training can
            resume. For `adapt`, it is a folder.
        adapt: A file or a folder of your own plain text, or several. A teacher labels it for the model to
            learn from, which takes an hour or more. This implies `text`, and the default preset is "bilstm".
        test: The trees on which `adapt` scores its models. By default, they are `dev` or, without that, a
            tenth of `treebank`.

    Returns:
        A `Parser`. Use its method `save` to keep it.

    >>> import fastparse
    >>> parser = fastparse.train("docs/sample.conllu", preset="beam", epochs=5, text=True)
    >>> next(parser.parse_text("The old otter cracked a shell.")).root.form
    'cracked'
    """
    gold, taught = Given.of(treebank), Given.of(silver or ())
    taught = taught._replace(paths=files_among(taught.paths))
    has_silver = bool(taught.paths or taught.sentences)
    is_prose = format is not None and format.strip().lower() == "text"
    texts, format = unlabelled_files(as_paths(unlabelled or ()), is_prose), None if is_prose else format
    sources = Sources(as_paths(lexicon or ()), texts, vectors)
    chosen = chosen_settings(
        hyperparameters,
        decoder=decoder,
        learner=learner,
        beam=beam,
        epochs=epochs,
        seed=seed,
        multi_root=multi_root,
        encoder=None if encoder is None else os.fspath(encoder).strip(),
    )
    own_templates = [] if templates is None else as_paths(templates)
    request = Request(*split_preset(preset, own_templates), chosen, text, are_brackets(gold.paths, format))
    if adapt:
        from fastparse.recipes.adapt import planned_adaptation  # late, as few need it

        if init is not None:
            raise FastparseError("--adapt trains a new model; leave out --init")
        adaptation = planned_adaptation(request, as_paths(adapt), is_prose, sources, device, checkpoint)
        dev_set, test_set = (
            None if each is None else Given.of(each).treebank(encoding) for each in (dev, test)
        )
        given_silver = read_silver(taught) if has_silver else None
        warn_of_typos(trees := gold.treebank(encoding))
        return Parser(adaptation.best_model(trees, dev_set, test_set, given_silver, skip_invalid))
    if test is not None:
        raise FastparseError("--test is for --adapt; to score any other model, use fastparse evaluate")

    old = None if init is None else read_model(init)
    plans, mixture = request.plans(old, Mixture() if has_silver else None)
    check_plans(plans, device)
    of_phrases = any(plan.component.tree_type == "phrases" for plan in plans)
    given = {"--skip-invalid": skip_invalid, "--format conllu": checked_format(format) == "conllu"}
    for flag, is_given in given.items():
        if is_given and of_phrases:
            raise FastparseError(f"{flag} is for dependencies, and this trains on phrases")

    read = partial(_read_phrases, as_text=len(plans) > 1) if of_phrases else Given.treebank
    held_out = None if dev is None else read(Given.of(dev), encoding)
    splits = Splits(read(gold, encoding), held_out)
    if not of_phrases:
        warn_of_typos(splits.train)
    splits = with_punctuation(splits) if text and not (old or of_phrases) else splits
    data = TrainingData.of(*splits, skip_invalid)
    if has_silver:
        data = data._replace(silver=Silver(read_silver(taught), mixture))
    pretrained, resources = sources.read(plans, old, request.seed)
    data = data._replace(options=TrainingOptions(pretrained, device, checkpoint), resources=resources)
    pipeline = Pipeline.fit(plans, data)
    if old and CREDIT in old.parser.metadata:  # its licence still holds
        pipeline.parser.metadata[CREDIT] = old.parser.metadata[CREDIT]
    return Parser(pipeline)


def check_arguments(
    preset: str | None = None,
    templates: Sequence[FilePath] = (),
    lexicon: Sequence[FilePath] = (),
    unlabelled: Sequence[FilePath] = (),
    adapt: Sequence[FilePath] = (),
) -> None:
    """Refuse now what `train` with `text` would refuse, for a caller who has yet to fetch the treebank."""
    request, sources = (
        Request(*split_preset(preset, templates), {}, True),
        Sources([*lexicon], unlabelled_files(unlabelled), None),
    )
    if adapt:
        from fastparse.recipes.adapt import planned_adaptation

        planned_adaptation(request, adapt, False, sources, "cpu", None)
        return
    plans, _ = request.plans()
    check_plans(plans, "cpu")
    if any(plan.component.tree_type == "phrases" for plan in plans):
        raise FastparseError("this trains on phrases, and a treebank of Universal Dependencies has none")
    for path in [*sources.word_lists, *sources.unlabelled]:
        if path != STANDARD_STREAM:
            place(path).stat()


def _read_phrases(given: Given, encoding: str, as_text: bool) -> Treebank:
    if given.sentences:
        raise FastparseError("phrases are learned from files of brackets, and a Sentence holds dependencies")
    return read_phrases(given.paths, encoding, as_text)
