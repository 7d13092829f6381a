"""Builds the bundled English models from public data: build_english.py TREEBANKS TEXTS WORD_LIST WORK

CONTRIBUTING.md says where the inputs come from. Both models are students of one teacher, whose work stays in
the folder WORK. If the script is stopped, the same command goes on.
"""

import logging
import sys
import zipfile
from pathlib import Path
from typing import Any

import fastparse
from fastparse.benchmark.corpora import find_splits
from fastparse.files.streams import replace_atomically

HERE = Path(__file__).parent
MODELS = HERE.parent / "fastparse" / "models"
TEXTS = "dialogue", "fiction", "oanc", "speeches", "wikipedia"
STEPS = HERE / "en-tokenizer.txt", HERE / "en-splitter.txt"
SHARED = {
    "splitter.dropout": 0.4,
    "splitter.epochs": 10,
    "teacher.silver_words": 4_500_000,
}
STUDENTS: dict[str, dict[str, Any]] = {
    "en-accurate": {
        "preset": "bilstm",
        "templates": STEPS,
        "decoder": "eisner",  # as accurate as mst here, and no punctuation crosses an arc
        "hyperparameters": SHARED
        | {"hidden": "144,144,144", "silver_passes": 7, "dropout": 0.1, "least_count": 5},
    },
    "en-fast": {
        "preset": "fast",
        "templates": [*STEPS, HERE / "en-fast.txt", HERE / "en-tagger.txt"],
        "epochs": 14,
        "hyperparameters": SHARED
        | {"silver_passes": 8, "patience": 14, "table_bits": 22, "label_table_bits": 20}
        | {"tagger.patience": 20, "tagger.table_bits": 22},
    },
}


def copy_uncompressed(source: Path, target: Path) -> None:
    """It then loads sooner, and a wheel compresses it anyway."""
    with zipfile.ZipFile(source) as old, replace_atomically(target) as out, zipfile.ZipFile(out, "w") as new:
        for member in old.infolist():
            new.writestr(member, old.read(member), zipfile.ZIP_STORED)


def main(treebanks: str, texts: str, word_list: str, work: str) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("fastparse").setLevel(logging.DEBUG)
    splits = find_splits(Path(treebanks, "en_ewt"))
    for name, own in STUDENTS.items():
        student = fastparse.train(
            splits["train"],
            dev=splits["dev"],
            lexicon=[word_list, MODELS / "en-abbreviations.tsv"],
            adapt=[Path(texts, f"en-{text}.txt.xz") for text in TEXTS],
            checkpoint=work,
            **own,
        )
        student.save(model := Path(work, f"{name}.model"))
        copy_uncompressed(model, MODELS / model.name)


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    main(*sys.argv[1:])
