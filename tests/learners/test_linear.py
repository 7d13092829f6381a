import numpy as np
import pytest
from support import noise_treebank

import fastparse
from fastparse.learners.guide import Guide
from fastparse.learners.linear import WeightTable
from fastparse.simd.dispatch import available_tiers, chosen_tier


class PlainTable(Guide):
    def __init__(self, table):
        super().__init__(table.n_templates, table.n_classes)
        self.weights = table.arrays()["weights"].astype(int)

    def forward(self, keys):
        slots = keys >> 33 - (len(self.weights) - self.n_classes).bit_length()
        return self.weights[slots[:, :, None] + np.arange(self.n_classes)].sum(axis=1)


@pytest.mark.parametrize("tier", available_tiers())
@pytest.mark.parametrize("n_labels", [2, 150])
def test_kernels_agree_with_numpy_where_16_bits_overflow(write, monkeypatch, tier, n_labels):
    monkeypatch.setenv("FASTPARSE_SIMD", tier)
    data = write(noise_treebank(100, 1, n_labels))
    templates = write(
        "{s0,s1,b0,b1}.{form,upos} {s0,s2,b2}[{-2,-1,+1,+2,+3,+4}].{form,upos,lemma,shape}", "t"
    )
    parser = fastparse.train(data, templates=templates, epochs=1)
    guides, rng = parser._pipeline.parser.guides, np.random.default_rng(1)
    for name, guide in guides.items():
        assert guide.n_templates > 512
        weights = rng.integers(-10, 128, 1024 + guide.n_classes, dtype=np.int8)
        guides[name] = WeightTable(guide.n_templates, guide.n_classes, weights, 1.0)
    compiled = list(parser.parse(fastparse.read(data)))
    guides.update({name: PlainTable(guide) for name, guide in guides.items()})
    assert list(parser.parse(fastparse.read(data))) == compiled


@pytest.mark.parametrize("preset", ["fast", "beam"])
def test_every_tier_trains_the_same_model(write, monkeypatch, tmp_path, preset):
    if len(available_tiers()) == 1:
        pytest.skip("this processor has only one tier")
    data, models = write(noise_treebank(200, 2)), set()
    for tier in available_tiers():
        monkeypatch.setenv("FASTPARSE_SIMD", tier)
        assert chosen_tier() == tier
        fastparse.train(data, preset=preset, dev=data, epochs=2).save(tmp_path / "m")
        models.add((tmp_path / "m").read_bytes())
    assert len(models) == 1


def test_an_unknown_tier_is_refused(model, monkeypatch):
    monkeypatch.setenv("FASTPARSE_SIMD", "mmx")
    with pytest.raises(fastparse.FastparseError, match=r"^FASTPARSE_SIMD is 'mmx'.*portable"):
        fastparse.load(model)
