"""The model file: a ZIP archive of JSON, template text and NumPy arrays, a folder for each component."""

import dataclasses
import io
import json
import zipfile
from typing import IO

import numpy as np

from fastparse.corpus.files import FilePath
from fastparse.errors import FastparseError
from fastparse.learners.linear import WeightTable
from fastparse.learners.network import Network
from fastparse.pipeline.labels import LabelSet
from fastparse.pipeline.model import Model
from fastparse.pipeline.settings import Settings
from fastparse.simd.dispatch import chosen_tier
from fastparse.templates.template_set import parse_templates

FORMAT_VERSION = 1
_MANIFEST = "fastparse.json"
_MAX_UNPACKED_BYTES = 1 << 31


class _NewerFormatError(Exception):
    pass


def write_model(model: Model, stream: IO[bytes]) -> None:
    component = {
        "settings": dataclasses.asdict(model.settings),
        "labels": dataclasses.asdict(model.labels),
        "facts": model.facts,
        "temperatures": model.temperatures,
    }
    manifest = {"version": FORMAT_VERSION, "components": {"parser": component}}
    members = {
        _MANIFEST: json.dumps(manifest, indent=1).encode(),
        "parser/templates.txt": model.templates.source.encode(),
    }
    for name in model.tasks:
        for key, array in model.guides[name].arrays().items():
            buffer = io.BytesIO()
            np.save(buffer, array, allow_pickle=False)
            members[f"parser/{name}/{key}.npy"] = buffer.getvalue()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in members.items():
            member = zipfile.ZipInfo(name)  # its fixed date keeps equal models equal in bytes
            member.external_attr = 0o644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED, compresslevel=3)


def read_model(path: FilePath) -> Model:
    chosen_tier()  # a bad FASTPARSE_SIMD is not the file's fault
    with open(path, "rb") as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                return _read_archive(archive)
        except _NewerFormatError as newer:
            raise FastparseError(
                f"{path}: the model has format {newer}, and this fastparse reads up to {FORMAT_VERSION}; "
                "install a newer fastparse"
            ) from None
        except Exception as error:  # zipfile, json and NumPy each have many ways to reject bytes
            raise FastparseError(
                f"{path}: not a fastparse model, or a truncated or damaged one ({error})"
            ) from None


def _read_archive(archive: zipfile.ZipFile) -> Model:
    if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
        raise ValueError("it unpacks to more than 2 GiB")
    manifest = json.loads(archive.read(_MANIFEST))
    if manifest["version"] > FORMAT_VERSION:
        raise _NewerFormatError(manifest["version"])
    component = manifest["components"]["parser"]
    settings = Settings(**component["settings"])
    templates = parse_templates(archive.read("parser/templates.txt").decode(), "templates.txt")
    facts = {name: dict(group) for name, group in component["facts"].items()}
    model = Model(
        settings, templates, LabelSet(**component["labels"]), {}, facts, tuple(component["temperatures"])
    )
    for name, (program, n_classes) in model.tasks.items():
        folder = f"parser/{name}/"
        arrays = {
            member.removeprefix(folder).removesuffix(".npy"): np.load(io.BytesIO(archive.read(member)))
            for member in archive.namelist()
            if member.startswith(folder)
        }
        if program.neural:
            model.guides[name] = Network(program, n_classes, **arrays)
        else:
            model.guides[name] = WeightTable(len(program.templates), n_classes, **arrays)
    return model
