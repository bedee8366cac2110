"""What each release stored still opens whole. An archive here is never changed.

Each holds matrix.tsv and samples.tsv; the two parts and an unfinished journal of similarity with
mixtures and Spearman; a results folder; and a server's state with one network job.
"""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from servers import Server

from support import kincc

MIXTURES = "--clusmethod", "gmm", "--corrmethod", "spearman"
ARCHIVES = sorted(Path(__file__).parent.glob("*.tar.xz"))


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name.removesuffix(".tar.xz"))
def stored(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path)
    return tmp_path


def score(folder, output, *flags):
    words = "--input", folder / "matrix.tsv", "--output", folder / output, *MIXTURES, *flags
    log = kincc("similarity", *words).stderr
    return (folder / output).read_bytes(), log


def rows_of(path):
    return len(path.read_text().splitlines()) - 1


def test_parts_merge_also_with_new_ones(stored):
    expected, _ = score(stored, "whole.h5")
    score(stored, "new1", "--chunk", "1/2")
    for second in "part1", "new1":
        kincc("merge", "--output", stored / "merged.h5", stored / "part0", stored / second)
        assert (stored / "merged.h5").read_bytes() == expected


def test_a_journal_resumes(stored):
    resumed, log = score(stored, "unfinished.h5")
    assert "resuming from" in log and resumed == score(stored, "whole.h5")[0]


def test_a_results_folder_is_verified_viewed_and_run_again(stored):
    results = stored / "results"
    kincc("verify", results / "network.h5", "--full")
    with Server(results) as view:
        (network,) = view.get("networks")["items"]
        assert network["edges"] == rows_of(results / "edges.tsv")
        modules = view.get(f"networks/{network['id']}/modules")["items"]
        assert len(modules) == rows_of(results / "modules/modules.tsv")
    files = "--input", stored / "matrix.tsv", "--amx", stored / "samples.tsv", "--output", results
    kincc("network", *files)
    edges = json.loads(kincc("info", results / "network.h5", "--json").stdout)["edges"]
    assert edges == rows_of(results / "edges.tsv")


def test_a_results_folders_modules_are_tested_in_another_cohort(stored):
    files = "--input", stored / "results", "--matrix", stored / "matrix.tsv"
    kincc("preserve", *files, "--output", stored / "kept.tsv")
    assert rows_of(stored / "kept.tsv") == rows_of(stored / "results/modules/modules.tsv") > 0


def test_a_servers_state_keeps_its_job_and_its_network(stored):
    # As the job's upload was, had it come from a browser.
    (stored / "state/uploads/0123456789ab").hardlink_to(next(stored.glob("state/jobs/*/matrix")))
    with closing(sqlite3.connect(stored / "state/state.db")) as state, state:
        state.execute("INSERT INTO uploads (id, name, bytes) VALUES ('0123456789ab', 'm.tsv', 1)")
    with Server("--devices", "cpu", state=stored / "state") as server:
        (job,) = server.get("jobs")["items"]
        assert (job["name"], job["state"]) == ("stored", "done")
        assert server.fetch(job["id"]) == (stored / "results/network.h5").read_bytes()
        network = server.get(f"networks/{job['id']}")
        assert network["edges"] == rows_of(stored / "results/edges.tsv")
        assert network["annotations"] == ["group", "dose"]
        inputs = server.ask("POST", f"jobs/{job['id']}/uploads")["inputs"]
        assert (inputs["matrix"]["id"], inputs["matrix"]["name"]) == ("0123456789ab", "m.tsv")
        assert inputs["matrix"]["bytes"] == (stored / "matrix.tsv").stat().st_size
        again = server.submit(inputs["matrix"]["id"], annotations=inputs["annotations"]["id"])
        assert server.wait(again)["state"] == "done"
        for each in job["id"], again:
            server.ask("DELETE", f"jobs/{each}", status=204)
        assert [*server.state.glob("*/*")] == []
