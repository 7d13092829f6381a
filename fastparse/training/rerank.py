"""Joins trained models in a reranker, and fits its weights on held-out trees."""

from collections.abc import Sequence
from pathlib import Path

from fastparse.analysis.scores import check_trees
from fastparse.corpus.treebank import Treebank
from fastparse.errors import FastparseError
from fastparse.learners.reranking import Graded, comparison
from fastparse.pipeline.annotation import check_kbest
from fastparse.pipeline.ensemble import MAX_MEMBERS, Reranker
from fastparse.pipeline.model import Model
from fastparse.pipeline.model_file import Pipeline, read_model
from fastparse.training.step_training import retagged


def train_reranker(
    generators: Sequence[str],
    rescorers: Sequence[str],
    kbest: int,
    dev: Treebank,
    test: Treebank | None,
    device: str,
) -> tuple[Pipeline, list[list[str]]]:
    """The reranker, with the first model's steps; and a table of its parts, on test or else on dev."""
    paths = [*generators, *rescorers]
    if not 2 <= len(paths) <= MAX_MEMBERS:
        raise FastparseError(
            f"reranking takes 2 to {MAX_MEMBERS} models; name them with --generator and --rescorer"
        )
    check_kbest(kbest)
    pipelines = [read_model(path) for path in paths]
    members = _members(paths, pipelines, len(generators))
    reranker, steps = Reranker(members, [1.0] * len(paths), len(generators), kbest), pipelines[0].steps
    reranker.move_to(device)

    def graded(gold: Treebank) -> Graded:
        check_trees(gold)
        return reranker.graded(gold, retagged(steps, gold) if steps else gold)

    of_dev = graded(dev)
    weights = of_dev.fit(of_dev.candidates.union, range(len(paths)))
    reranker.weights = weights.tolist()
    reranker.facts = {"dev": {"LAS": of_dev.score(of_dev.candidates.best(weights))}}
    names = [Path(path).stem for path in paths]
    header = [
        "LAS on " + ("test" if test else "dev"),
        *names[: len(generators)],
        *["union"] * (len(generators) > 1),
    ]
    rows = comparison(of_dev, graded(test) if test else of_dev, names)
    return Pipeline(reranker, steps), [
        header,
        *([name, *(f"{s:.2f}" for s in scores)] for name, scores in rows),
    ]


def _members(paths: list[str], pipelines: list[Pipeline], n_generators: int) -> list[Model]:
    members: list[Model] = []
    for path, (model, _) in zip(paths, pipelines, strict=True):
        if not isinstance(model, Model):
            raise FastparseError(f"{path}: reranking takes single dependency models, and this is none")
        if len(members) < n_generators and model.settings.is_generative:
            raise FastparseError(f"{path}: a language model proposes no trees; name it with --rescorer")
        if members and model.settings.multi_root != members[0].settings.multi_root:
            raise FastparseError(
                f"{path}: of this model and {paths[0]}, only one was trained with --multi-root"
            )
        members.append(model)
    return members
