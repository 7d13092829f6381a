"""Defines the presets. A preset is a list of configs, each the plan of one component, with a summary."""

from typing import Any

from fastparse.components.dependencies.bilstm_parser import BiLSTMConfig
from fastparse.components.dependencies.graph_parser import GraphConfig
from fastparse.components.dependencies.transformer_parser import TransformerConfig
from fastparse.components.dependencies.transition_parser import TransitionConfig
from fastparse.components.ensembles.vote import VoteConfig
from fastparse.components.phrases.grammar_parser import GrammarConfig
from fastparse.components.phrases.span_parser import SpanConfig
from fastparse.components.rescorers.language_model import InsideOutsideConfig, LanguageModelConfig
from fastparse.components.rescorers.phrase_model import PhraseModelConfig
from fastparse.components.text.lemma_ranker import LemmaRankerConfig
from fastparse.components.text.normalizer import NormalizerConfig
from fastparse.components.text.splitter import SplitterConfig
from fastparse.components.text.tagger import TaggerConfig
from fastparse.components.text.tokenizer import TokenizerConfig
from fastparse.settings.config import Config
from fastparse.settings.learners import (
    MIRA,
    SVM,
    Hinge,
    HingeMLP,
    Maxent,
    MLPConfig,
    Perceptron,
)


class Preset:
    """The last config is the parser's. Any others are of steps that go before it."""

    def __init__(self, summary: str, *configs: Config) -> None:
        self.summary, self.steps, self.parser = summary, configs[:-1], configs[-1]


# fmt: off
_BEAM = TransitionConfig(
    beam=8, label_table_bits=20, learner=Perceptron(epochs=15, dropout=0.15, table_bits=22),
)
_MLP = TransitionConfig(templates="single", learner=MLPConfig(rate=0.002, dropout=0.3, least_count=4))
_SPAN_MLP = SpanConfig.usual_learner("mlp", {})
_THIRD_ORDER = GraphConfig(
    templates="third-order", least_ratio=0.001,
    learner=Hinge(epochs=10, rate=0.05, dropout=0.35, table_bits=22),
)

# The first three are those that most people need.
PRESETS = {
    "fast": Preset(
        "the default: greedy transitions and a perceptron; trains in seconds",
        TransitionConfig(decoder="swap", templates="default", learner=Perceptron(epochs=10, dropout=0.15)),
    ),
    "beam": Preset("the same with a beam of 8: more accurate, at under half the speed", _BEAM),
    "bilstm": Preset(
        "a network that tags and parses; the best with --adapt; PyTorch trains it",
        BiLSTMConfig(
            decoder="mst", templates="bilstm-words", tagging=1, residual=1,
            arc_size=96, label_size=32, reach=16,
        ).changed(hidden="128,128,128"),
    ),
    "fastest": Preset(
        "like fast, with few templates; for languages with few endings",
        TransitionConfig(
            templates="fastest", rules=0,
            learner=Perceptron(epochs=20, patience=8, dropout=0.2, least_count=3),
        ),
    ),
    "accurate": Preset(
        "a vote of five parsers: slow, and needs no PyTorch",
        VoteConfig(voters=(  # unequal weights break ties in favour of the better parser
            (_BEAM, 1.2),
            (_THIRD_ORDER.changed(least_ratio=0.01, table_bits=21, least_count=2), 1.15),
            (_MLP, 1.01),
            (_BEAM.changed(backwards=True), 1),
            (_MLP.changed(backwards=True), 0.97),
        )),
    ),
    "crf": Preset(
        "a graph parser with good probabilities, for annotators",
        GraphConfig(decoder="mst", pruner_weight=0.5).changed(learner="crf", epochs=6),
    ),
    "third-order": Preset("a graph parser with grandparents and siblings, for free word order", _THIRD_ORDER),
    "mlp": Preset("transitions, scored by a network over single features", _MLP),
    "maxent": Preset(
        "like fast, by softmax regression",
        TransitionConfig(learner=Maxent(epochs=10, rate=0.2, dropout=0.2, least_count=4)),
    ),
    "svm": Preset("like fast, by scikit-learn's LinearSVC", TransitionConfig(learner=SVM())),
    "kubler2009": Preset(
        "transitions, with a textbook's single features and maxent",
        TransitionConfig(templates="kubler2009", learner=Maxent(epochs=10, rate=0.2, dropout=0.2)),
    ),
    "chen-manning2014": Preset(
        "transitions, scored by 48 embeddings and one cube layer",
        TransitionConfig(
            decoder="arc-standard", templates="chen-manning2014",
            learner=MLPConfig(
                epochs=10, rate=0.001, dropout=0.3, embedding=50, hidden="200", activation="cube",
            ),
        ),
    ),
    "mcdonald2005": Preset(
        "a graph parser of single arcs, by the hinge loss",
        GraphConfig(
            templates="mcdonald2005", least_ratio=0.01, pruner_weight=0.5,
            learner=Hinge(epochs=10, rate=0.04, dropout=0.2, table_bits=22, least_count=3),
        ),
    ),
    "mira": Preset(
        "the same, by MIRA",
        GraphConfig(
            templates="mcdonald2005", least_ratio=0.01, pruner_weight=0.5,
            learner=MIRA(epochs=10, rate=1, dropout=0.2, table_bits=22),
        ),
    ),
    "mcdonald2006": Preset(
        "like mcdonald2005, with siblings",
        GraphConfig(
            templates="mcdonald2006", least_ratio=0.002, pruner_weight=0.5,
            learner=Hinge(epochs=12, rate=0.05, dropout=0.2, table_bits=22, least_count=8),
        ),
    ),
    "pei2015": Preset(
        "a graph parser whose network scores arcs and siblings",
        GraphConfig(
            templates="pei2015", least_ratio=0.01, candidates=8,
            learner=HingeMLP(epochs=8, rate=0.002, dropout=0.3, activation="tanh-cube"),
        ),
    ),
    "kiperwasser2016": Preset(
        "a BiLSTM over tagged words, and an MLP for arcs; PyTorch trains it",
        BiLSTMConfig(scorer="pair-mlp").changed(learner="hinge", epochs=25, dropout=0.25, hidden="128,128"),
    ),
    "dozat2017": Preset(
        "the same with biaffine scores and more units; PyTorch trains it",
        BiLSTMConfig(decoder="mst"),
    ),
    "transformer": Preset(
        "a pretrained encoder: very accurate and very slow; needs transformers",
        TransformerConfig(),
    ),
    "choe-charniak2016": Preset(
        "only for reranking: generates transitions and words; needs PyTorch",
        LanguageModelConfig(),
    ),
    "le-zuidema2014": Preset(
        "only for reranking: generates from the root down; needs PyTorch",
        InsideOutsideConfig(),
    ),
    "cky": Preset(
        "phrases: a network labels spans, by the hinge loss",
        SpanConfig(templates="span-single", pruner_weight=0.2, learner=_SPAN_MLP.changed(epochs=12)),
    ),
    "neural-crf": Preset(
        "phrases: the same, trained through inside-outside",
        SpanConfig(templates="span-single", learner=_SPAN_MLP.changed(span_loss="global")),
    ),
    "pcfg": Preset("phrases: a treebank grammar, as a baseline", GrammarConfig()),
    "dyer2016": Preset("phrases, only for reranking: an RNN grammar; needs PyTorch", PhraseModelConfig()),
    "choe-charniak2016-phrases": Preset(
        "phrases, only for reranking: generates brackets; needs PyTorch",
        PhraseModelConfig(network="brackets").changed(rate=0.004, dropout=0.15, hidden="256"),
    ),
}
# fmt: on

# These are the components that --text puts in front of the parser, in order.
TEXT_STEPS = TokenizerConfig(), SplitterConfig(), NormalizerConfig(), TaggerConfig(), LemmaRankerConfig()
# Without --preset, the flags choose among these.
DEFAULT_PARSERS: tuple[Any, ...] = (
    *(PRESETS[name].parser for name in ("fast", "mlp")),
    GraphConfig(),
    *(PRESETS[name].parser for name in ("crf", "pei2015", "cky")),
    *(SpanConfig(learner=learner) for learner in SpanConfig.learners if not learner.is_neural),
    *(PRESETS[name].parser for name in ("pcfg", "dozat2017", "transformer")),
)
