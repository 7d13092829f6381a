import pickle

import pytest
from support import PHRASES, SAMPLE

import fastparse

spacy = pytest.importorskip("spacy")
displacy = pytest.importorskip("spacy.displacy")  # older releases do not import it with the package
TEXT = "The old otter cracked a shell.  Herons don't wait.\n\nShe saw a frog."


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("fastparse")
    return nlp


def arcs(doc):
    return [(token.text, token.head.i, token.dep_, token.pos_) for token in doc]


def test_sentences_tags_and_trees(nlp):
    doc, expected = nlp(TEXT), next(fastparse.load().parse_text(TEXT)).words
    assert [sentence.root.text for sentence in doc.sents] == ["cracked", "wait", "saw"]
    assert arcs(doc)[:7] == [
        (w.form, (w.head or w.id) - 1, w.deprel if w.head else "ROOT", w.upos) for w in expected
    ]
    assert (doc[3].lemma_, doc[3].tag_, doc[3].morph.get("Tense")) == ("crack", "VBD", ["Past"])


def test_displacy_and_the_matcher(nlp):
    matcher = spacy.matcher.DependencyMatcher(nlp.vocab)
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"DEP": "ROOT"}}
    subject = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "subject", "RIGHT_ATTRS": {"DEP": "nsubj"}}
    matcher.add("clause", [[verb, subject]])
    doc = nlp(TEXT)
    assert [doc[tokens[1]].text for _, tokens in matcher(doc)] == ["otter", "Herons", "She"]
    assert ">nsubj<" in displacy.render(doc, style="dep")


def test_odd_texts_and_streams(nlp):
    texts = ["", " \n ", "\tcafe\u0301 #1 _", "\ufeffHi. \u00a0 There", TEXT]
    assert [arcs(doc) for doc in nlp.pipe(texts)] == [arcs(nlp(text)) for text in texts]
    assert all(token.dep_ for text in texts[2:] for token in nlp(text))


def test_given_sentences_and_tags_stay(model):
    nlp, gold = spacy.blank("en"), list(fastparse.read(SAMPLE))[:2]
    nlp.add_pipe("fastparse", config={"model": str(model)})
    words = [word for sentence in gold for word in sentence.words]
    columns = {"words": "form", "pos": "upos", "tags": "xpos", "lemmas": "lemma", "morphs": "feats"}
    given = {name: [getattr(word, field) for word in words] for name, field in columns.items()}
    doc = nlp(spacy.tokens.Doc(nlp.vocab, sent_starts=[word.id == 1 for word in words], **given))
    assert [(t.pos_, t.head.i - t.i) for t in doc] == [(w.upos, w.head and w.head - w.id) for w in words]


def test_one_given_tag_leaves_the_others_to_the_tagger(nlp):
    doc, expected = nlp.make_doc(TEXT), arcs(nlp(TEXT))
    doc[2].pos_, expected[2] = "X", (*expected[2][:3], "X")
    assert arcs(nlp(doc)) == expected


def test_a_saved_pipeline_holds_its_model(tmp_path):
    fastparse.train(SAMPLE, text=True).save(path := tmp_path / "own.model")
    nlp = spacy.blank("en")
    nlp.add_pipe("fastparse", config={"model": str(path)})
    nlp.to_disk(tmp_path / "saved")
    path.unlink()
    english = spacy.blank("en")
    english.add_pipe("fastparse")
    for copy in (
        spacy.load(tmp_path / "saved"),
        pickle.loads(pickle.dumps(nlp)),
        english.from_bytes(nlp.to_bytes()),
    ):
        assert arcs(copy(TEXT)) == arcs(nlp(TEXT))


def test_a_model_for_phrases_is_refused(tmp_path):
    fastparse.train(PHRASES, preset="pcfg").save(tmp_path / "model")
    nlp = spacy.blank("en")
    nlp.add_pipe("fastparse", config={"model": str(tmp_path / "model")})
    with pytest.raises(fastparse.FastparseError, match="spaCy takes dependencies"):
        nlp(TEXT)
