"""On a cluster of two processes, which listens only on loopback."""

import importlib
import os
import signal
import socket
import subprocess
import sys

import pytest
from support import COMMAND, INPUTS, PHRASES, SAMPLE, noise_treebank, run

import fastparse
from fastparse.corpus import reader
from fastparse.runner import jobs

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "n_workers": 2,
        "threads_per_worker": 1,
    }
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        yield client


def test_a_worker_is_killed_midway(client, parser, write, tmp_path, monkeypatch):
    path, pids, real = write(noise_treebank(3000, 1)), client.run(os.getpid), jobs.read_batches
    parser.parse_file(path, tmp_path / "here")
    sent = []

    def read_and_kill(*arguments):
        for count, batch in enumerate(real(*arguments)):
            if count == 30:
                os.kill(min(pids.values()), signal.SIGKILL)
                sent.extend(client.run_on_scheduler(lambda dask_scheduler: [*dask_scheduler.worker_plugins]))
            yield batch

    monkeypatch.setattr(reader, "BLOCK_BYTES", 8000)
    monkeypatch.setattr(jobs, "read_batches", read_and_kill)
    parser.parse_file(path, tmp_path / "there", scheduler=client.scheduler.address)
    assert (tmp_path / "there").read_bytes() == (tmp_path / "here").read_bytes()
    client.wait_for_workers(2)
    assert min(pids.values()) not in client.run(os.getpid).values()
    (model,) = (name for name in sent if name.startswith("fastparse"))
    assert model not in client.run_on_scheduler(lambda dask_scheduler: [*dask_scheduler.worker_plugins])


def test_raw_text_phrases_and_folders(client, write, tmp_path):
    there = "--scheduler", client.scheduler.address
    fastparse.train(PHRASES, preset="pcfg").save(tmp_path / "pcfg")
    for command in (
        ["parse", write("Otters swim. Herons wait.\n" * 9), "--text"],
        ["parse", PHRASES, "-m", tmp_path / "pcfg"],
    ):
        assert run(*command, *there).stdout == run(*command).stdout != ""
    run("parse", SAMPLE, "-o", f"{tmp_path}/out/", *there)
    assert (tmp_path / "out" / SAMPLE.name).read_text() == run("parse", SAMPLE).stdout


def test_a_fault_on_a_worker_keeps_its_line(client, write, tmp_path):
    fastparse.train(PHRASES, preset="pcfg").save(tmp_path / "pcfg")
    long = write("\n(S" + " (A a)" * 1001 + ")")
    result = run("parse", long, "-m", tmp_path / "pcfg", "--scheduler", client.scheduler.address)
    assert "input.conllu:2: a sentence of 1001 words" in result.stderr


def plugins(client):
    on_workers = client.run(lambda dask_worker: [*dask_worker.plugins]).values()
    on_scheduler = client.run_on_scheduler(lambda dask_scheduler: [*dask_scheduler.worker_plugins])
    return [name for names in (*on_workers, on_scheduler) for name in names if name.startswith("fastparse")]


@pytest.mark.parametrize(
    ("module", "message"),
    [("fastparse", "lacks fastparse; install it"), ("fastparse.runner.cluster", "has it this version of")],
)
def test_a_worker_without_the_package(client, model, module, message):
    def hide():
        sys.modules["hidden"], sys.modules[module] = importlib.import_module(module), None

    def restore():
        sys.modules[module] = sys.modules.pop("hidden")

    worker = [min(client.nthreads())]
    client.run(hide, workers=worker)
    result = run("parse", SAMPLE, "-m", model, "--scheduler", client.scheduler.address)
    client.run(restore, workers=worker)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr
    assert plugins(client) == []


def test_the_first_worker_comes_late_and_lacks_the_package(model, tmp_path):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "n_workers": 0}
    hidden = (
        "import sys; sys.modules['fastparse'] = None; from distributed.cli.dask_worker import main; main()"
    )
    flags = "--host", "127.0.0.1", "--no-nanny", "--no-dashboard", "--local-directory", tmp_path
    with distributed.LocalCluster(**options) as cluster:
        address = cluster.scheduler_address
        command = [*COMMAND, "parse", SAMPLE, "-m", model, "--scheduler", address]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as parse:
            assert "waiting for workers" in parse.stderr.readline()
            with subprocess.Popen([sys.executable, "-c", hidden, address, *flags]) as worker:
                try:
                    assert parse.wait(60) == 1
                finally:
                    parse.kill()
                    worker.kill()
            assert "lacks fastparse; install it" in parse.stderr.read()


def test_a_run_leaves_no_plugin_and_passes_warnings_on(client, model, write):
    there = "-m", model, "--scheduler", client.scheduler.address
    assert "UPOS" in run("parse", INPUTS / "untagged.conllu", *there).stderr
    assert run("parse", write("oops"), *there).exit_code == 1
    assert plugins(client) == []


def test_no_scheduler(model, monkeypatch):
    monkeypatch.setattr("fastparse.runner.cluster._SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as ours:  # bound and not listening, so nothing else can be there
        ours.bind(("127.0.0.1", 0))
        result = run("parse", SAMPLE, "-m", model, "--scheduler", f"tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert "no Dask scheduler answers here" in result.stderr
