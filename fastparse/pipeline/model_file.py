"""The model file: a ZIP archive of JSON, template text and NumPy arrays, a folder for each component."""

import dataclasses
import io
import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastparse.corpus.files import FilePath
from fastparse.errors import FastparseError, MissingExtraError
from fastparse.pipeline.ensemble import MAX_MEMBERS, Ensemble, Reranker, Vote
from fastparse.pipeline.labels import LabelSet
from fastparse.pipeline.lstm_model import model_class
from fastparse.pipeline.model import Model
from fastparse.pipeline.phrase_model import PhraseModel
from fastparse.pipeline.settings import STEPS, Settings
from fastparse.pipeline.step import Step
from fastparse.simd.dispatch import chosen_tier
from fastparse.templates.template_set import parse_templates
from fastparse.text.dictionary import Dictionary

FORMAT_VERSION = 1
BUNDLED = Path(__file__).parent.parent / "models" / "en_ewt.model"
_MANIFEST = "fastparse.json"
_MAX_UNPACKED_BYTES = 1 << 31


class Pipeline(NamedTuple):
    parser: Model | Ensemble | PhraseModel
    steps: Mapping[str, Step] = {}  # all of STEPS, or none

    @property
    def models(self) -> Sequence[Model | PhraseModel]:
        return self.parser.members if isinstance(self.parser, Ensemble) else [self.parser]

    @property
    def components(self) -> dict[str, Model | PhraseModel | Step]:
        names = _model_names(len(self.models), isinstance(self.parser, Ensemble))
        return {**self.steps, **dict(zip(names, self.models, strict=True))}


def _model_names(count: int, in_ensemble: bool) -> list[str]:
    return [f"member{number}" for number in range(1, count + 1)] if in_ensemble else ["parser"]


class _NewerFormatError(Exception):
    pass


def write_model(pipeline: Pipeline, stream: IO[bytes]) -> None:
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in _members(pipeline).items():
            member = zipfile.ZipInfo(name)  # its fixed date keeps equal models equal in bytes
            member.external_attr = 0o644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED, compresslevel=3)


def fingerprint(pipeline: Pipeline) -> int:
    """Of the templates and the weights, which no upgrade changes."""
    return zlib.crc32(b"".join(data for name, data in _members(pipeline).items() if name != _MANIFEST))


def _members(pipeline: Pipeline) -> dict[str, bytes]:
    components, members = dict[str, dict[str, Any]](), {}
    for name, component in pipeline.components.items():
        components[name] = {"settings": dataclasses.asdict(component.settings), "facts": component.facts}
        arrays = {
            f"{task}/{key}": array
            for task in component.tasks
            for key, array in component.guides[task].arrays().items()
        }
        if isinstance(component, Model):
            components[name] |= {
                "labels": dataclasses.asdict(component.labels),
                "temperatures": component.temperatures,
                "backwards": component.backwards,
            }
        elif isinstance(component, PhraseModel):
            components[name] |= {"labels": component.labels, "tags": component.tags, "top": component.top}
        else:
            components[name] |= {"labels": component.labels}
            arrays["dictionary/entries"] = component.dictionary.entries
        members[f"{name}/templates.txt"] = component.templates.source.encode()
        for key, array in arrays.items():
            np.save(buffer := io.BytesIO(), array, allow_pickle=False)
            members[f"{name}/{key}.npy"] = buffer.getvalue()
    contents: dict[str, Any] = {"version": FORMAT_VERSION, "components": components}
    if isinstance(whole := pipeline.parser, Ensemble):
        contents["ensemble"] = {"kind": whole.kind, "facts": whole.facts, **whole.description()}
    return {_MANIFEST: json.dumps(contents, indent=1).encode()} | members


def read_model(path: FilePath) -> Pipeline:
    with open(path, "rb") as stream:
        return read_stream(stream, path)


def read_stream(stream: IO[bytes], name: FilePath) -> Pipeline:
    chosen_tier()  # a bad FASTPARSE_SIMD is not the file's fault
    try:
        with zipfile.ZipFile(stream) as archive:
            return _read_archive(archive)
    except _NewerFormatError as newer:
        raise FastparseError(
            f"{name}: the model has format {newer}, and this fastparse reads up to {FORMAT_VERSION}; "
            "install a newer fastparse"
        ) from None
    except MissingExtraError:
        raise
    except Exception as error:  # zipfile, json and NumPy each have many ways to reject bytes
        raise FastparseError(
            f"{name}: not a fastparse model, or a truncated or damaged one ({error})"
        ) from None


def _read_archive(archive: zipfile.ZipFile) -> Pipeline:
    if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
        raise ValueError("it unpacks to more than 2 GiB")
    manifest = json.loads(archive.read(_MANIFEST))
    if manifest["version"] > FORMAT_VERSION:
        raise _NewerFormatError(manifest["version"])
    stored, steps = manifest["components"], {}

    def basics(name: str) -> dict[str, Any]:
        return {
            "settings": Settings(**stored[name]["settings"]),
            "templates": parse_templates(archive.read(f"{name}/templates.txt").decode(), "templates.txt"),
            "facts": _facts(stored[name]["facts"]),
        }

    for name in STEPS if stored.keys() & {*STEPS} else ():
        dictionary = Dictionary(**_arrays(archive, f"{name}/dictionary/"))
        steps[name] = Step(labels=stored[name]["labels"], dictionary=dictionary, **basics(name))
        if steps[name].name != name:
            raise ValueError(f"not a {name}")

    def model(name: str) -> Model:
        own, entry = basics(name), stored[name]
        labels, backwards = LabelSet(**entry["labels"]), "ensemble" in manifest and bool(entry["backwards"])
        kind = model_class(own["settings"])
        return kind(labels=labels, temperatures=tuple(entry["temperatures"]), backwards=backwards, **own)

    if whole := manifest.get("ensemble"):
        kind, facts = (
            {each.kind: each for each in (Vote, Reranker)}[whole.pop("kind")],
            _facts(whole.pop("facts")),
        )
        members = [model(name) for name in _model_names(min(len(whole["weights"]), MAX_MEMBERS), True)]
        pipeline = Pipeline(kind(members, facts=facts, **whole), steps)
    elif Settings(**stored["parser"]["settings"]).is_phrasal:
        pipeline = Pipeline(
            PhraseModel(
                **basics("parser"), **{key: stored["parser"][key] for key in ("labels", "tags", "top")}
            )
        )
    else:
        pipeline = Pipeline(model("parser"), steps)
    for name, component in pipeline.components.items():
        for task in component.tasks:
            component.guides[task] = component.stored_guide(task, _arrays(archive, f"{name}/{task}/"))
    return pipeline


def _facts(stored: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return {title: dict(group) for title, group in stored.items()}


def _arrays(archive: zipfile.ZipFile, folder: str) -> dict[str, NDArray[Any]]:
    return {
        member.removeprefix(folder).removesuffix(".npy"): np.load(io.BytesIO(archive.read(member)))
        for member in archive.namelist()
        if member.startswith(folder)
    }
