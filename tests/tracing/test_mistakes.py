"""A trace of a sentence with a gold tree marks the steps that lose its arcs."""

import functools
import random
import re

import numpy as np
import pytest
from support import SAMPLE, conllu, run

import fastparse
from fastparse.decoders.transition.oracle import derivation
from fastparse.decoders.transition.state import Action, Configuration
from fastparse.tracing.mistakes import right_actions
from fastparse.trees.algorithms import lifted

SHIFT, LEFT, RIGHT, SWAP = Action.SHIFT, Action.LEFT_ARC, Action.RIGHT_ARC, Action.SWAP


def successors(stack, buffer):
    """For each legal action but SWAP: the new stack and buffer, and any new arc."""
    found = {SHIFT: ((*stack, buffer[0]), buffer[1:], None)} if buffer else {}
    if len(stack) > 2:
        found[LEFT] = (*stack[:-2], stack[-1]), buffer, (stack[-1], stack[-2])
    if len(stack) > 2 or (len(stack) == 2 and not buffer):
        found[RIGHT] = stack[:-1], buffer, (stack[-2], stack[-1])
    return found


def random_tree(rng):
    order = rng.sample(range(1, (n := rng.randint(2, 8)) + 1), n)
    heads = {word: rng.choice(order[:place] or [0]) for place, word in enumerate(order)}
    return [heads[word] for word in sorted(heads)]


def test_a_step_is_wrong_just_if_it_loses_an_arc():
    rng = random.Random(0)
    for _ in range(150):
        heads = lifted(np.array(random_tree(rng), np.int32)).tolist()

        @functools.cache
        def gains(stack, buffer, heads=tuple(heads)):
            return {
                action: bool(arc and heads[arc[1] - 1] == arc[0]) + max(gains(*state).values(), default=0)
                for action, (*state, arc) in successors(stack, buffer).items()
            }

        state, steps, of_steps = ((0,), tuple(range(1, len(heads) + 1))), [], []
        while options := successors(*state):
            steps.append((action := rng.choice([*options]), [*options]))
            of_steps.append(gains(*state))
            state = options[action][:2]
        for (action, _), right, own in zip(steps, right_actions(heads, steps, False), of_steps, strict=True):
            assert own[right] == max(own.values())
            assert (right == action) == (own[action] == own[right])


def test_the_oracle_makes_no_wrong_step_even_where_arcs_cross():
    rng = random.Random(1)
    for heads in (random_tree(rng) for _ in range(100)):
        configuration, steps = Configuration(len(heads)), []
        for action, _, _ in derivation(heads):
            steps.append(
                (action, [*{action, *successors(configuration.stack(9)[::-1], configuration.buffer(9))}])
            )
            configuration.apply(action)
        assert [*right_actions(heads, steps, False)] == [action for action, _ in steps]


def test_a_swap_that_never_comes_is_the_first_mistake():
    everything, heads = [SHIFT, LEFT, RIGHT, SWAP], [3, 0, 2, 2]
    steps = [(SHIFT, [SHIFT])] * 2 + [(LEFT, everything), (SHIFT, [SHIFT]), (RIGHT, everything)]
    assert [*right_actions(heads, steps, False)][:3] == [SHIFT, SHIFT, SWAP]


@pytest.fixture(scope="module")
def otter():
    return next(fastparse.read(SAMPLE))  # The old otter cracked a shell .


def with_arc(sentence, word, head, label):
    heads, labels = [each.head for each in sentence], [each.deprel for each in sentence]
    heads[word - 1], labels[word - 1] = head, label
    text = conllu(heads, labels, [each.form for each in sentence], [each.upos for each in sentence])
    return fastparse.Sentence(text)


def test_a_right_parse_has_no_remarks(parser, otter):
    assert "gold" not in str(fastparse.trace(otter, parser))


def test_a_wrong_label_and_the_features_that_favoured_it(parser, otter):
    shown = str(fastparse.trace(with_arc(otter, 6, 4, "obl"), parser, explain=True))
    (number,) = re.findall(r"(?m)^ *(\d+) .*✗ should be obl .*obj\(cracked → shell\)$", shown)
    assert f"Wrong steps, by number: {number}." in shown
    weights = re.findall(r"(?m)^ +([+-][\d.]+) ", shown.partition("obj against the correct obl: +")[2])[:4]
    assert [weight[0] for weight in weights] == ["+"] * 4


def test_a_wrong_transition_is_marked_where_it_loses_the_arc(parser, otter):
    shown = str(fastparse.trace(with_arc(otter, 1, 2, "det"), parser, explain=True))
    assert re.search(
        r"Wrong steps, by number: 3\.(?s:.*)\n 3  SHIFT +✗ should be LEFT-ARC .*\n"
        r" +SHIFT against the correct",
        shown,
    )
    assert re.search(r"lost earlier .* det\(otter → The\)", shown)


def test_a_graph_parser_shows_the_right_arc_too(otter, write, tmp_path):
    fastparse.train(SAMPLE, preset="crf").save(model := tmp_path / "m")
    shown = run("trace", write(str(with_arc(otter, 1, 2, "det"))), "-m", model, "--explain").stdout
    assert "Wrong arcs, by number: 1." in shown
    assert "✗ should be det(old → The)" in shown
    found, right = (
        float(re.search(f"{name}: (.*)", shown)[1]) for name in ("score", "score of the right arc")
    )
    assert found > right
