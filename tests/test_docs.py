"""The examples in the docs run, and their tables name what the code offers."""

import doctest
import inspect
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import PHRASES, ROOT, SAMPLE, needs_pyarrow, needs_transformers, run
from tiny_encoder import make_encoder

import fastparse
from fastparse.components.presets import PRESETS
from fastparse.components.registry import parse_templates
from fastparse.learners.activations import ACTIVATIONS
from fastparse.recipes.choices import DECODERS, LEARNERS, hyperparameter_names
from fastparse.settings.learners import MLPConfig
from fastparse.templates.template_set import shipped_names

SPLITS = "train", "dev", "test"


def blocks(page, language):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)
    found = [code for name, code in fenced if name == language]
    assert found
    return found


def shell(page):
    """Run a page's commands, with this installation in place of a new one."""
    return run_script("".join(blocks(page, "sh")).replace("pip install -e . && ", ""))


def run_script(script):
    script = f'fastparse() {{ "{sys.executable}" -m fastparse "$@"; }}\n{script}'
    finished = subprocess.run(["bash", "-eo", "pipefail", "-c", script], capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout + finished.stderr


@pytest.fixture
def clone(tmp_path, monkeypatch):
    (tmp_path / "docs").mkdir()
    for sample in (SAMPLE, PHRASES, ROOT / "docs" / "reviews.jsonl", ROOT / "docs" / "otter.conllu"):
        shutil.copy(sample, tmp_path / "docs")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page",
    [
        "docs/commands",
        "docs/learners",
        "docs/treebank",
        "docs/word-lists",
        "docs/combining",
        "docs/phrases",
    ],
)
@pytest.mark.slow
def test_commands(clone, page):
    assert "wrote " in shell(f"{page}.md")


@needs_transformers
@pytest.mark.slow
def test_the_page_on_teaching(clone):
    """With a tiny encoder, in place of a download."""
    script = "".join(blocks("docs/teaching.md", "sh"))
    output = run_script(
        re.sub("transformer|--adapt text/", rf"\g<0> --encoder {make_encoder('encoder')}", script)
    )
    assert "silver data: " in output
    assert "\tfrog\t" in output


def test_the_page_on_large_corpora(clone):
    assert "2/2 parsed/b.conllu" in shell("docs/scale.md")


def test_the_example_for_spacy(capsys):
    pytest.importorskip("spacy")
    (code,) = (each for each in blocks("docs/api.md", "python") if "spacy" in each)
    exec(code, {})
    assert "('otter', 'nsubj', 'cracked')" in capsys.readouterr().out
    pytest.importorskip("en_core_web_sm")
    exec(code.replace('spacy.blank("en")  # or ', ""), {})
    assert "[The old otter, a shell]" in capsys.readouterr().out


def test_the_page_on_documents(clone, capsys):
    duckdb, pandas, _ = map(pytest.importorskip, ["duckdb", "pandas", "pyarrow"])
    page, names = "docs/documents.md", {}
    shell(page)
    found = duckdb.sql(blocks(page, "sql")[0]).fetchall()
    assert (found[0], len(found)) == (("love", "soup", 2), 4)
    exec(blocks(page, "python")[0], names)
    assert capsys.readouterr().out.startswith("r1 the hot soup {'Number'")
    assert names["pairs"].query("deprel == 'obj'").lemma_head.tolist() == ["love", "lose"]
    shown = pandas.read_parquet("words.parquet").drop(columns=["xpos", "feats", "space_after", "multiword"])
    for row in shown.head(2).itertuples(index=False):
        assert f"| {' | '.join(map(str, row))} |" in (ROOT / page).read_text()


@needs_pyarrow
def test_the_page_on_searching(clone, capsys):
    page = "docs/search.md"
    assert blocks(page, "text")[0] in shell(page)
    exec(blocks(page, "python")[0], {})
    assert "love" in capsys.readouterr().out


def mirror(monkeypatch, repository, files):
    """Let `get` fetch these files, by their names in a repository, and not use the network."""
    (folder := Path("mirror", repository, "r2.18")).mkdir(parents=True)
    for name, source in files.items():
        shutil.copy(source, folder / name)
    monkeypatch.setenv("FASTPARSE_UD_MIRROR", "mirror")
    monkeypatch.setenv("FASTPARSE_HOME", str(Path("a home").resolve()))


@pytest.mark.slow
def test_the_tutorial_runs(clone, monkeypatch):
    mirror(monkeypatch, "UD_English-EWT", {f"en_ewt-ud-{split}.conllu": SAMPLE for split in SPLITS})
    script = "".join(blocks("docs/tutorial.md", "sh"))
    assert "LAS, second less first" in run_script(re.sub(r"--sentence \d+", "--sentence 1", script))
    assert blocks("README.md", "templates")[0] in script


@pytest.mark.slow
def test_the_tutorial_shows_a_real_gain(clone, treebanks):
    """The test above runs the first block, whose `get` would take minutes on the whole treebank."""
    for split in ("train", "dev"):
        shutil.copy(treebanks / "en_ewt" / f"en_ewt-ud-{split}.conllu", f"{split}.conllu")
    output = run_script("".join(blocks("docs/tutorial.md", "sh")[1:]))
    assert [shown for shown in blocks("docs/tutorial.md", "text") if shown not in output] == []
    assert re.search(r"LAS, second less first: \+6.*: significant", output)


def test_python_examples(clone, capsys):
    for code in blocks("docs/api.md", "python"):
        if "spacy" not in code:
            exec(code, {})
    assert "Otters 2 nsubj\nswim 0 root\n" in capsys.readouterr().out


def test_the_template_example():
    assert len(parse_templates(blocks("docs/templates.md", "")[0], "f").main) == 9


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("decoders", DECODERS),
        ("learners", [*LEARNERS, *hyperparameter_names(), *ACTIVATIONS]),
        ("templates", shipped_names()),
    ],
)
def test_every_choice_is_documented(page, names):
    text = (ROOT / "docs" / f"{page}.md").read_text()
    assert [name for name in names if f"`{name}`" not in text] == []


def test_the_manual_and_the_help_list_the_same_presets():
    text = (ROOT / "docs" / "commands.md").read_text().partition("### Presets")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| `(\S+)` \| (.*) \| `?([\w-]+)`? \|$", text, re.MULTILINE)
    assert rows == [
        (name, preset.summary, getattr(preset.parser, "templates", None) or "none")
        for name, preset in PRESETS.items()
    ]
    needed, others = run("train", "--help").stdout.split("most people need:")[1].split("The others:")
    assert re.findall(r"^    (\S+) +(.*)", needed + others, re.MULTILINE) == [row[:2] for row in rows]
    assert re.findall(r"^    (\S+)", needed, re.MULTILINE) == ["fast", "beam", "bilstm"]


def test_each_activation_can_be_chosen():
    assert [*MLPConfig.choices("activation")] == [*ACTIVATIONS]


@pytest.mark.parametrize("page", ["README.md", "docs/text.md", "docs/how-parsing-works.md"])
@pytest.mark.slow
def test_the_output_that_is_shown_is_real(clone, capsys, page):
    output = shell(page)
    for code in blocks(page, "python") if "```python" in (ROOT / page).read_text() else ():
        exec(code, {})
    output += capsys.readouterr().out
    assert [shown for shown in blocks(page, "text") if shown not in output] == []
    for name in re.findall(r"\(pictures/(.*?)\)", (ROOT / page).read_text()):
        assert Path(name).read_text() == (ROOT / "docs" / "pictures" / name).read_text()


@pytest.mark.parametrize(
    ("page", "shown"), [("languages", "fr_sequoia"), ("english", "nsubj"), ("labels", "obl")]
)
def test_pages_that_train_nothing(clone, page, shown):
    assert shown in shell(f"docs/{page}.md")


def test_every_tag_and_label_of_english_is_explained(treebanks):
    page = (ROOT / "docs" / "labels.md").read_text()
    words = [
        word for each in fastparse.read(treebanks / "en_ewt" / "en_ewt-ud-train.conllu") for word in each
    ]
    used = {word.upos for word in words} | {word.deprel.partition(":")[0] for word in words}
    assert used - set(re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE)) == set()


def public_names():
    for module in (fastparse, fastparse.decode, fastparse.scikit):
        for name in module.__all__:
            yield name, (thing := getattr(module, name))
            for member, value in vars(thing).items() if inspect.isclass(thing) else ():
                is_ours = getattr(value, "__module__", "").startswith("fastparse")
                if member[0] != "_" and is_ours and inspect.isfunction(getattr(value, "__func__", value)):
                    yield f"{name}.{member}", getattr(thing, member)


@pytest.mark.parametrize("name", dict(public_names()))
def test_help_explains_each_argument_and_has_an_example(clone, monkeypatch, name):
    if name.startswith(("to_", "search")):
        pytest.importorskip("pandas"), pytest.importorskip("pyarrow")
    mirror(monkeypatch, "UD_French-Sequoia", {f"fr_sequoia-ud-{split}.conllu": SAMPLE for split in SPLITS})

    things, (owner, _, method) = dict(public_names()), name.partition(".")
    text = inspect.getdoc(things[name])
    arguments = [] if name in ("FastparseError", "Parser") else inspect.signature(things[name]).parameters
    assert [each for each in arguments if each != "self" and not re.search(rf"\b{each}\b", text)] == []
    test = doctest.DocTestParser().get_doctest(text, {}, name, None, 0)
    assert doctest.DocTestRunner().run(test).failed == 0
    # A small method may leave the example to its class.
    assert test.examples or (method and re.search(rf">>> .*\.{method}\(", inspect.getdoc(things[owner])))


def test_the_manual_stays_short():
    assert sum(len(page.read_text().split()) for page in (ROOT / "docs").glob("*.md")) < 28_000


def test_the_site_builds_with_no_broken_link(tmp_path):
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "--site-dir", tmp_path], cwd=ROOT, check=True)
    assert "pictures/otter.svg" in (tmp_path / "index.html").read_text()


def test_links_from_outside_the_manual_lead_somewhere():
    for page in ROOT.glob("*.md"):
        for target in re.findall(r"\]\(([^)#:]+)[#)]", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
