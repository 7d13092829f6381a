"""An annotator gives some fields, and the model fills in the rest. The trees here are model-labelled."""

import random

import pytest
from support import ROOT, conllu, run, word_rows

import fastparse
from fastparse import Sentence

TEXT = "The old otter cracked a shell. She didn't share it with the herons."


@pytest.fixture(scope="module")
def english():
    return fastparse.load()


@pytest.mark.parametrize("seed", range(5))
def test_what_is_given_stays_and_the_rest_is_filled(english, seed):
    rng = random.Random(seed)
    for sentence in english.parse_text(TEXT):
        columns = {
            name: [getattr(word, name) for word in sentence.words] for name in ("lemma", "upos", "xpos")
        }
        lemmas, upos, xpos = ([rng.choice([value, ""]) for value in column] for column in columns.values())
        partial = Sentence.from_words(
            [word.form for word in sentence.words], lemmas=lemmas, upos=upos, xpos=xpos
        )
        assert [word[1:8] for word in english.parse(partial).words] == [word[1:8] for word in sentence.words]


def test_a_given_tag_steers_the_other_columns(english):
    def first(upos):
        return english.parse(Sentence.from_words(["Leaves", "fall"], upos=[upos, ""])).words[0]

    assert (first("NOUN").xpos, first("NOUN").feats) == ("NNS", "Number=Plur")
    assert (first("VERB").xpos, first("VERB").lemma) == ("VBZ", "leave")
    assert first("MINE").upos == "MINE"


def test_a_finished_sentence_is_left_alone(write):
    finished = (
        "1\tOtters\totter\tNOUN\tNNS\t_\t_\t_\t_\t_\n2\tswim\tswim\tVERB\tVBP\tMood=Ind\t_\t_\t_\t_\n\n"
    )
    split = "1\tany\tanyone\tPRON\tNN\tTypo=Yes\t0\troot\t_\t_\n2\tone\t_\tX\tGW\t_\t1\tgoeswith\t_\t_\n\n"
    parsed = word_rows(run("parse", write(finished + split)).stdout)
    assert [[row[:6] for row in rows] for rows in parsed] == [
        [row[:6] for row in rows] for rows in word_rows(finished + split)
    ]


@pytest.mark.parametrize("model", ["en-fast", "en-accurate", ROOT / "tests" / "released" / "text.model"])
@pytest.mark.slow
def test_init_learns_tokens_tags_and_lemmas(write, model):
    if model == "en-accurate":
        pytest.importorskip("torch")
    corrected = conllu([2, 0, 2], forms=["zig/zag", "wugs", "!"], upos=["ADJ", "CREATURE", "PUNCT"])
    corrected = corrected.replace("wugs\twugs", "wugs\twuggle").replace("\t_\n3", "\tSpaceAfter=No\n3")

    def analysis(parser):
        return [
            (word.form, word.lemma, word.upos)
            for each in parser.parse_text("zig/zag wugs!")
            for word in each.words
        ]

    expected = [("zig/zag", "zig/zag", "ADJ"), ("wugs", "wuggle", "CREATURE"), ("!", "!", "PUNCT")]
    assert not {*analysis(fastparse.load(model))} & {*expected[:2]}
    assert analysis(fastparse.train(write(corrected * 30), init=model)) == expected


def test_a_known_lemma_goes_before_an_invented_one(write):
    """By its ending alone, "taped" would be like "jumped"."""
    verbs = [(f"{stem}ed", stem) for stem in ("jump", "bump", "camp", "help", "limp", "gasp", "romp", "dump")]
    verbs += [(f"{stem}d", stem) for stem in ("bake", "hike", "rake", "joke", "poke", "like")]
    pairs = [pair for form, lemma in verbs for pair in ((form, lemma), (lemma, lemma))]
    random.Random(1).shuffle(pairs)
    treebank = "".join(
        conllu([0], forms=[form]).replace(f"{form}\tX", f"{lemma}\tX")
        for form, lemma in [*pairs, ("tape", "tape")]
    )
    sentences = fastparse.train(write(treebank), text=True).parse_text("taped\nthumped", tokenized=True)
    assert [sentence.words[0].lemma for sentence in sentences] == ["tape", "thump"]
