import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SAMPLE

import fastparse
from fastparse import FastparseError


def rewritten(model, name, change):
    stream = io.BytesIO()
    with zipfile.ZipFile(model) as old, zipfile.ZipFile(stream, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return stream.getvalue()


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def test_a_loaded_model_parses_and_saves_alike(parser, model, tmp_path):
    loaded = fastparse.load(model)
    assert list(loaded.parse(fastparse.read(SAMPLE))) == list(parser.parse(fastparse.read(SAMPLE)))
    loaded.save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == model.read_bytes()


@given(st.floats(0, 0.9999))
def test_a_truncated_file(model, write, share):
    data = model.read_bytes()
    with pytest.raises(FastparseError, match="truncated or damaged"):
        fastparse.load(write(data[: int(share * len(data))]))


def test_a_flipped_bit(model, write):
    data = bytearray(model.read_bytes())
    data[len(data) // 2] ^= 1
    with pytest.raises(FastparseError, match="damaged"):
        fastparse.load(write(data))


def test_a_foreign_archive(tmp_path):
    np.savez(tmp_path / "other.npz", a=[1])
    with pytest.raises(FastparseError, match="not a fastparse model"):
        fastparse.load(tmp_path / "other.npz")


def test_a_newer_format(model, write):
    newer = rewritten(model, "fastparse.json", lambda _: json.dumps({"version": 99}))
    with pytest.raises(FastparseError, match=r"format 99.*install a newer fastparse"):
        fastparse.load(write(newer))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("fastparse.json", lambda data: data.replace(b'"beam": 1', b'"beam": 100000')),
        ("fastparse.json", lambda data: data.replace(b'"beam": 1', b'"beam": "1"')),
        ("fastparse.json", lambda data: data.replace(b'"nsubj"', b'"a\\tb"')),
        ("fastparse.json", lambda data: data.replace(b'"nsubj",', b"", 1)),
        ("parser/templates.txt", lambda _: b"s0.nothing"),
        ("parser/labels/weights.npy", lambda _: npy(np.zeros(100, np.int8))),
        ("parser/actions/weights.npy", lambda _: npy(np.zeros(68))),
        ("parser/actions/weights.npy", lambda _: npy(np.array([print]))),
        ("parser/actions/scale.npy", lambda _: npy(np.float32("nan"))),
    ],
)
def test_contents_are_checked(model, write, name, change):
    with pytest.raises(FastparseError, match="damaged"):
        fastparse.load(write(rewritten(model, name, change)))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("keys", lambda array: array[:-1]),
        ("sizes", lambda array: array[:-1]),
        ("sizes", lambda array: -array),
        ("embeddings", lambda array: array[:-1]),
        ("embeddings", lambda array: array[:, :-1]),
        ("embeddings", lambda array: array * np.nan),
        ("weights0", lambda array: array[:1]),
        ("weights1", lambda array: array + np.inf),
        ("biases0", lambda array: array[:-1]),
        ("activation", lambda _: np.array("sine")),
    ],
)
def test_a_network_is_checked(write, tmp_path, name, change):
    fastparse.train(SAMPLE, preset="mlp", epochs=1).save(tmp_path / "m")
    data = rewritten(
        tmp_path / "m", f"parser/actions/{name}.npy", lambda old: npy(change(np.load(io.BytesIO(old))))
    )
    with pytest.raises(FastparseError, match="damaged"):
        fastparse.load(write(data))
