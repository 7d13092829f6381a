"""A parser is a decoder, a template file and a learner. A preset names one, with its hyperparameters."""

from typing import Any, NamedTuple

from fastparse.pipeline.settings import DECODERS, LEARNERS, Settings


class Preset(NamedTuple):
    summary: str
    settings: Settings


class Voter(NamedTuple):
    preset: str
    weight: float
    backwards: bool = False


def _settings(decoder: str, learner: str, templates: str, **more: Any) -> Settings:
    family = DECODERS[decoder]
    usual: dict[str, Any] = (
        {"epochs": 8, "table_bits": 22, "label_table_bits": 20} if family == "graph" else {}
    )
    return Settings(decoder, learner, templates, **usual | LEARNERS[learner][family] | more)


def _spans(learner: str, templates: str, **more: Any) -> Settings:
    usual = {"epochs": 10, "table_bits": 24, "least_ratio": 0.002, "hidden": "256", "embedding": 24}
    return _settings("cky", learner, templates, **usual | more)


def _lstm(decoder: str, learner: str, templates: str, lstm: str, **more: Any) -> Settings:
    usual = {"rate": 0.002, "dropout": 0.3, "embedding": 128, "hidden": "192,192", "word_dropout": 1}
    search = {"candidates": 64, "least_ratio": 1e-300}  # hardly any pruning
    return _settings(decoder, learner, templates, lstm=lstm, **usual | search | more)


PRESETS = {
    "fast": Preset(
        "greedy transitions with SWAP, averaged perceptron",
        _settings("swap", "perceptron", "default", epochs=10),
    ),
    "beam": Preset(
        "the same with a beam of 8: slower and more accurate",
        _settings("swap", "perceptron", "default", beam=8, epochs=15, table_bits=22, label_table_bits=20),
    ),
    "maxent": Preset(
        "like fast, by softmax regression",
        _settings("swap", "maxent", "default", table_bits=22, label_table_bits=20),
    ),
    "svm": Preset("like fast, by scikit-learn's LinearSVC", _settings("swap", "svm", "default")),
    "kubler2009": Preset("the textbook's single features, maxent", _settings("swap", "maxent", "kubler2009")),
    "chen-manning2014": Preset(
        "48 embeddings and one cube layer",
        _settings(
            "arc-standard",
            "mlp",
            "chen-manning2014",
            embedding=50,
            hidden="200",
            activation="cube",
            rate=0.001,
            epochs=10,
        ),
    ),
    "mlp": Preset(
        "our best network for transitions", _settings("swap", "mlp", "single", epochs=12, hidden="192")
    ),
    "mcdonald2005": Preset(
        "first-order graph parser, hinge loss",
        _settings("graph", "hinge", "mcdonald2005", epochs=10, least_ratio=0.01, trust=0.5),
    ),
    "mcdonald2006": Preset(
        "second order: the same with siblings",
        _settings("graph", "hinge", "mcdonald2006", least_ratio=0.01, trust=0.3),
    ),
    "third-order": Preset(
        "with grandparents and more siblings",
        _settings("graph", "hinge", "third-order", epochs=10, dropout=0.35, rate=0.05, least_ratio=0.001),
    ),
    "crf": Preset(
        "first order, non-projective, trained globally", _settings("mst", "crf", "graph", epochs=6, trust=0.5)
    ),
    "pei2015": Preset(
        "a network scores arcs and siblings",
        _settings("graph", "mlp", "pei2015", activation="tanh-cube", least_ratio=0.01, candidates=8),
    ),
    "kiperwasser2016": Preset(
        "a BiLSTM and an MLP score arcs; needs PyTorch",
        _lstm("graph", "hinge", "bilstm", "pair-mlp", hidden="128,128", dropout=0.25, epochs=25),
    ),
    "dozat2017": Preset(
        "a BiLSTM with biaffine scores; needs PyTorch",
        _lstm("mst", "maxent", "bilstm", "biaffine", epochs=30),
    ),
    "choe-charniak2016": Preset(
        "a language model, only for reranking; needs PyTorch",
        _lstm(
            "swap", "maxent", "generative", "generative", embedding=96, hidden="256", dropout=0.2, epochs=12
        ),
    ),
    "pcfg": Preset("phrases: a binarised treebank grammar", _settings("pcfg", "counts", "pcfg")),
    "cky": Preset(
        "phrases: a network labels spans, hinge loss", _spans("mlp", "span-single", epochs=12, trust=0.2)
    ),
    "neural-crf": Preset(
        "phrases: the same, trained through inside-outside", _spans("mlp", "span-single", span_loss="global")
    ),
}
# Unequal weights break ties in favour of the better parser.
VOTES = {
    "accurate": [
        Voter("beam", 1.2),
        Voter("third-order", 1.15),
        Voter("mlp", 1.01),
        Voter("beam", 1, backwards=True),
        Voter("mlp", 0.97, backwards=True),
    ]
}
SUMMARIES = {name: preset.summary for name, preset in PRESETS.items()} | {
    "accurate": "a vote of five parsers"
}
STEP_SETTINGS = {
    name: Settings(
        name, learner, name, epochs=epochs, margin=1, rate=rate, dropout=dropout, label_table_bits=bits
    )
    for name, learner, epochs, rate, dropout, bits in [
        ("tokenizer", "maxent", 8, 0.2, 0.2, 21),
        ("splitter", "perceptron", 6, 0, 0.1, 19),
        ("tagger", "perceptron", 10, 0, 0.2, 22),
        ("lemmatizer", "perceptron", 6, 0, 0.1, 21),
    ]
}
# Without a preset, by family and learner.
USUAL: dict[tuple[str, str | None], Settings] = {
    ("transition", "mlp"): PRESETS["mlp"].settings,
    ("graph", "mlp"): PRESETS["pei2015"].settings,
    ("graph", "crf"): PRESETS["crf"].settings,
    ("graph", None): _settings("graph", "hinge", "graph"),
    ("transition", None): PRESETS["fast"].settings,
    ("phrase", None): PRESETS["cky"].settings,
    **{("phrase", learner): _spans(learner, "spans") for learner in ("perceptron", "hinge", "maxent", "crf")},
    ("pcfg", None): PRESETS["pcfg"].settings,
    ("lstm", None): PRESETS["dozat2017"].settings,
}
