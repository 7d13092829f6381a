"""Scores models of any language from raw text: of the treebank alone, and with the other sources."""

import fastparse
from benchmarks.lab import SIX, Lab, Trained, scores_from_text
from benchmarks.results import Row
from fastparse.components.component import ADAPTATION
from fastparse.recipes.adapt import ALONE, STUDENT, TEACHER
from fastparse.storage.model_file import read_model

# Each with the split to train on, as two have no training set here.
OTHER_SCRIPTS = {
    "he_iahltwiki": ("Hebrew IAHLTWiki", "dev"),
    "th_tud": ("Thai TUD", "train"),
    "zh_gsdsimp": ("Chinese GSDSimp", "dev"),
}
_SHOWN = "Words", "Sentences", "UPOS", "UFeats", "Lemmas", "LAS"
_FEW = 200  # sentences


def as_get_trains(code: str, lab: Lab) -> list[Row]:
    if code in SIX:
        name, model = SIX[code], _usual(code, lab)
    else:
        name, split = OTHER_SCRIPTS[code]
        model = lab.trained(f"{code}-text", lab.split(code, split), "--text", "--preset", "beam")
    scores = scores_from_text(lab.split(code, "test"), model.path)
    return [{"name": name, "Training, CPU s": model.cpu_seconds} | {each: scores[each] for each in _SHOWN}]


def bilstm(code: str, lab: Lab) -> list[Row]:
    model = lab.trained_on(code, "bilstm", "--text", "--preset", "bilstm")
    return [{"name": SIX[code], "bilstm": scores_from_text(lab.split(code, "test"), model.path)["LAS"]}]


def adaptation(code: str, lab: Lab) -> list[Row]:
    model = adapted(code, lab)
    scores = read_model(model.path).parser.metadata[ADAPTATION]
    row = {"name": SIX[code], "Alone": scores[ALONE], "Teacher": scores[TEACHER], "Student": scores[STUDENT]}
    return [row | {"CPU minutes": model.cpu_seconds and model.cpu_seconds / 60}]


def adapted(code: str, lab: Lab) -> Trained:
    flags = [f"--adapt={text}" for text in lab.texts(code)]
    return lab.trained_on(code, "adapted", *flags, "--test", lab.split(code, "test"))


def gain_of_a_list(code: str, lab: Lab) -> list[Row]:
    """Train on a few sentences, without and with a list of the words of all the others."""
    sentences = list(fastparse.read(lab.split(code, "train")))
    few, listed = lab.file(f"{code}-few.conllu"), lab.file(f"{code}-list.tsv")
    few.write_text("".join(map(str, sentences[:_FEW])), "utf-8")
    words = (word for sentence in sentences[_FEW:] for word in sentence)
    listed.write_text("".join(f"{w.form}\t{w.lemma}\t{w.upos}\t{w.feats}\n" for w in words), "utf-8")
    without = lab.trained(f"{code}-few", few, "--text")
    return _gains(code, lab, "List", without, lab.trained(f"{code}-list", few, "--text", "--lexicon", listed))


def gain_of_text(code: str, lab: Lab) -> list[Row]:
    flags = [f"--unlabelled={text}" for text in lab.texts(code)]
    with_text = lab.trained_on(code, "unlabelled", "--text", "--preset", "beam", *flags)
    return _gains(code, lab, "Text", _usual(code, lab), with_text)


def _usual(code: str, lab: Lab) -> Trained:
    return lab.trained_on(code, "text", "--text", "--preset", "beam")


def _gains(code: str, lab: Lab, source: str, *models: Trained) -> list[Row]:
    before, after = (scores_from_text(lab.split(code, "test"), model.path) for model in models)
    gains = {f"{source}: {name}": after[name] - before[name] for name in ("UPOS", "Lemmas", "LAS")}
    return [{"name": SIX[code]} | gains]
