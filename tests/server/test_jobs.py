"""Jobs, through the client and the API: their bytes, their order, and what they survive."""

import http.client
import json
import os
import random
import re
import signal
import subprocess
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from servers import V1, Server, wait_until

from support import KINCC, ROOT, kincc, mpirun, shared, write_matrix

MATRIX = ROOT / "data/simulated.tsv"
SLOW = {"clusmethod": "gmm", "backend": "serial", "bsize": 50}


def local(tmp_path, matrix, options):
    flags = [f"--{name}={value}" for name, value in options.items()]
    kincc("similarity", "--input", matrix, "--output", tmp_path / "local.h5", *flags)
    return (tmp_path / "local.h5").read_bytes()


def noise(tmp_path, genes):
    return write_matrix(tmp_path / "noise.tsv", np.random.default_rng(3).normal(size=(genes, 200)))


def children(server):
    tasks = Path(f"/proc/{server.process.pid}/task").iterdir()
    return [int(pid) for task in tasks if (pid := read_children(task))]


def read_children(task):
    try:
        return (task / "children").read_text().strip()
    except OSError:
        return ""


@pytest.fixture
def server(tmp_path):
    with Server("--devices", "cpu", "--max-queue", 2, state=tmp_path / "state") as running:
        yield running


@pytest.fixture
def table(tmp_path):
    rows = (f"sample{i + 1:05}\t{'ab'[i // 45]}\n" for i in range(89))
    (tmp_path / "samples.txt").write_text("id\tgroup\n" + "".join(rows))
    return tmp_path / "samples.txt"


def test_the_client_gets_the_command_lines_bytes(server, tmp_path):
    expected = local(tmp_path, MATRIX, {"clusmethod": "gmm", "minexpr": "-inf", "top-k": 3})
    flags = ["--clusmethod=gmm", "--minexpr", "-inf", "--no-screen", "--top-k", 3]
    done = kincc(
        "submit",
        *flags,
        *server.flags,
        "--input",
        "-",
        "--output",
        tmp_path / "a.h5",
        input=MATRIX.read_text(),
    )
    job = done.stdout.strip()
    kincc("jobs", *server.flags, "--follow", job)
    kincc("jobs", *server.flags, "--fetch", job, "--output", tmp_path / "b.h5")
    assert (tmp_path / "a.h5").read_bytes() == (tmp_path / "b.h5").read_bytes() == expected
    assert kincc("jobs", *server.flags).stdout.splitlines()[1].split()[:2] == [job, "done"]
    assert server.get(f"networks/{job}")["clusmethod"] == "gmm"
    kincc("jobs", *server.flags, "--delete", job)
    assert server.get("networks")["total"] == 0
    assert [*server.state.glob("*/*")] == []
    kincc("jobs", *server.flags, "--fetch", job, "--output", tmp_path / "b.h5", status=1)
    assert (tmp_path / "b.h5").read_bytes() == expected
    kincc("submit", *server.flags, "--input", MATRIX, "--mincorr", 2, status=2)


def test_a_network_job_has_the_command_lines_tables(server, tmp_path, table):
    inputs = ["--input", MATRIX, "--amx", table, "--max-q", 0.1]
    kincc("network", *inputs, "--output", tmp_path / "here")
    job = kincc(
        "submit", *server.flags, "--kind", "network", *inputs, "--output", f"{tmp_path}/there/"
    ).stdout.strip()
    compared = [*tmp_path.glob("here/*.tsv"), tmp_path / "here/network.h5"]
    assert len(compared) > 3
    for path in compared:
        assert (tmp_path / "there" / path.name).read_bytes() == path.read_bytes(), path.name
    assert b"From simulated.tsv" in server.fetch(job, "report.html")
    assert "report.html" in [file["name"] for file in server.get(f"jobs/{job}/files")["items"]]
    assert server.get(f"networks/{job}")["annotations"] == ["group"]


def test_a_reading_shows_the_matrix_that_the_job_takes(server):
    path = shared("data/formats/pbmc68k_reduced.h5ad")
    order = {"matrix": server.upload(path)}
    raw, scaled = (json.loads(kincc("info", path, "--json", f"--layer={layer}").stdout)["preview"]
                   for layer in ("raw", "X"))  # fmt: skip
    assert not np.allclose(raw["values"], scaled["values"])
    for kind, options, expected in (
        ("network", {}, raw),
        ("network", {"layer": "X"}, scaled),
        ("network", {"prepare": "none"}, scaled),
        ("similarity", {}, scaled),
    ):
        reading = server.ask("POST", "readings", {**order, "kind": kind, "options": options})
        assert np.allclose(reading["preview"]["values"], expected["values"])


def test_readings_and_estimates_come_before_a_job(server, table):
    order = {"matrix": server.upload(MATRIX), "annotations": server.upload(table)}
    reading = server.ask("POST", "readings", order)
    assert (reading["genes"], reading["samples"]) == (40, 90)
    assert reading["annotations"] == [
        {"name": "group", "type": "label", "distinct": 2, "missing": 1, "examples": ["a", "b"]}
    ]
    assert any("sample00090" in note for note in reading["notes"])
    for kind in "similarity", "network":
        assert server.ask("POST", "estimates", {**order, "kind": kind})["pairs"] == 40 * 39 / 2
        assert "mincorr" in [option["name"] for option in server.get(f"options/{kind}")["items"]]
    assert "matrix" in server.ask("POST", "readings", {"matrix": order["annotations"]}, 422)
    job = server.wait(server.ask("POST", "jobs", order, 201)["id"])
    assert server.get(f"networks/{job['network']}")["annotations"] == ["group"]


def test_existing_networks_are_added(tmp_path, table):
    whole = local(tmp_path, MATRIX, {})
    with Server(tmp_path / "local.h5", state=tmp_path / "state") as server:
        added = kincc(
            "submit", *server.flags, "--input", tmp_path / "local.h5", "--amx", table
        ).stdout.strip()
        assert server.get(f"networks/{added}")["annotations"] == ["group"]
        (tmp_path / "cut.h5").write_bytes(whole[: len(whole) // 2])
        assert (
            "damaged"
            in kincc("submit", *server.flags, "--input", tmp_path / "cut.h5", status=1).stderr
        )
        networks = server.get("networks")["items"]
        assert (len(networks), server.get("jobs")["total"]) == (2, 0)
        for network in networks:
            server.ask("DELETE", f"networks/{network['id']}", status=204)
    assert (tmp_path / "local.h5").read_bytes() == whole


def test_jobs_queue_report_and_can_be_cancelled_or_crash(server, tmp_path, table):
    long, short = server.upload(noise(tmp_path, 1000)), server.upload(MATRIX)
    first = server.submit(long, options=SLOW)
    wait_until(lambda: server.get(f"jobs/{first}")["progress"])
    second, third = server.submit(long, options=SLOW), server.submit(short)
    assert server.get(f"jobs/{third}")["jobs_ahead"] == 2
    assert "full" in server.ask("POST", "jobs", {"matrix": short}, 429)
    assert "cancel" in server.ask("DELETE", f"jobs/{first}", status=409)
    assert "not done" in server.get(f"jobs/{first}/files/network.h5", status=409)
    kincc("jobs", *server.flags, "--cancel", first)
    assert "cancelled" in kincc("jobs", *server.flags, "--follow", first, status=1).stderr
    wait_until(lambda: server.get(f"jobs/{second}")["progress"])
    (child,) = children(server)
    os.kill(child, signal.SIGKILL)
    stream = server.request("GET", f"{V1}jobs/{third}/events").data.decode()
    events = [json.loads(line[5:]) for line in stream.splitlines() if line.startswith("data:")]
    assert events[-1] == server.get(f"jobs/{third}")
    assert events[-1]["state"] == "done"
    assert "signal 9" in server.get(f"jobs/{second}")["error"]
    assert (
        "failed: matrix"
        in kincc("submit", *server.flags, "--input", table, "--wait", status=1).stderr
    )


def test_a_cancelled_job_offers_its_whole_files_and_its_inputs(server, tmp_path):
    (tmp_path / "groups.csv").write_text("id,group\ns00001,a\ns00002,b\n")
    table = server.upload(tmp_path / "groups.csv")
    job = server.submit(server.upload(noise(tmp_path, 1000)), annotations=table, options=SLOW)
    wait_until(lambda: server.get(f"jobs/{job}")["progress"])
    server.ask("DELETE", f"uploads/{table}", status=204)
    assert server.ask("POST", f"jobs/{job}/cancel")["seconds"] > 0
    fetched = kincc("jobs", *server.flags, "--fetch", job, "--output", f"{tmp_path}/out/", status=1)
    assert "was cancelled" in fetched.stderr
    assert {path.name for path in tmp_path.glob("out/*")} == {"samples.tsv", "job.log"}

    inputs = server.ask("POST", f"jobs/{job}/uploads")["inputs"]
    assert (inputs["matrix"]["name"], inputs["annotations"]["name"]) == ("noise.tsv", "groups.csv")
    reading = server.ask("POST", "readings", {key: file["id"] for key, file in inputs.items()})
    assert [column["name"] for column in reading["annotations"]] == ["group"]


def test_a_workbooks_second_sheet_annotates_every_kind(server, tmp_path, table):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"note": ["see the next sheet"]}).to_excel(book, sheet_name="read me")
        pd.read_csv(table, sep="\t").to_excel(book, sheet_name="samples", index=False)
    how = {"annotations": server.upload(tmp_path / "book.xlsx"), "options": {"amx-sheet": "2"}}
    matrix = server.upload(MATRIX)
    for kind in "similarity", "network":
        reading = server.ask("POST", "readings", {"matrix": matrix, "kind": kind, **how})
        assert [column["name"] for column in reading["annotations"]] == ["group"]
    job = server.wait(server.submit(matrix, **how))["id"]
    assert server.get(f"networks/{job}")["annotations"] == ["group"]
    network = server.ask("POST", "uploads", server.fetch(job), 201)["id"]
    added = server.ask("POST", "networks", {"network": network, **how}, 201)
    assert added["annotations"] == ["group"]


def test_each_device_runs_a_job(tmp_path):
    with Server("--devices", "cpu,serial", state=tmp_path / "state") as server:
        upload = server.upload(noise(tmp_path, 1000))
        jobs = [server.submit(upload, options=SLOW) for _ in range(3)]
        wait_until(lambda: {lane["job"] for lane in server.get("server")["devices"]} == {*jobs[:2]})
        assert server.ask("POST", f"jobs/{jobs[2]}/cancel")["started"] is None


def test_a_launcher_gives_the_same_bytes(tmp_path):
    with Server("--launcher", " ".join(map(str, mpirun(2))), state=tmp_path / "state") as server:
        job = server.wait(server.submit(server.upload(MATRIX)))
        assert server.fetch(job["id"]) == local(tmp_path, MATRIX, {})
        assert json.loads(server.fetch(job["id"], "network.h5.run.json"))["ranks"] == 2


@pytest.mark.heavy
def test_a_job_resumes_and_a_follower_waits_across_a_kill(tmp_path):
    matrix = noise(tmp_path, 110)
    with Server(state=tmp_path / "state") as server:
        began = time.monotonic()
        job = server.submit(server.upload(matrix), options=SLOW)
        follower = subprocess.Popen(
            [KINCC, "jobs", *server.flags, "--follow", job], stderr=subprocess.PIPE
        )
        assert follower.stderr.readline()
        wait_until(lambda: (server.get(f"jobs/{job}")["progress"] or 0) > 0.05)
        server.stop(signal.SIGKILL)
    time.sleep(2)
    with Server(state=server.state, port=server.port) as server:
        assert b"lost the server" in follower.communicate(timeout=120)[1]
        assert follower.returncode == 0
        assert 0 < server.get(f"jobs/{job}")["seconds"] < time.monotonic() - began - 2
        assert b"resum" in server.fetch(job, "job.log")
        assert server.fetch(job) == local(tmp_path, matrix, {"clusmethod": "gmm"})


@pytest.mark.heavy
def test_twenty_kills_lose_no_acknowledged_job(tmp_path):
    moments, acknowledged, options = random.Random(4), [], {**SLOW, "mincorr": 0.3}

    def keep_submitting(server):
        try:
            for _ in range(2):
                acknowledged.append(server.submit(server.upload(MATRIX), options=options))
        except (OSError, http.client.HTTPException):
            pass

    for _ in range(20):
        with Server(state=tmp_path / "state") as server:
            client = threading.Thread(target=keep_submitting, args=[server])
            client.start()
            time.sleep(moments.random() ** 2 * 0.5)
            server.stop(signal.SIGKILL)
            client.join()
    expected = local(tmp_path, MATRIX, options)
    with Server(state=tmp_path / "state") as server:
        assert len(acknowledged) >= 5
        for job in acknowledged:
            assert server.wait(job)["error"] is None
            assert server.fetch(job) == expected


def test_gene_sets_and_seeds_go_with_a_network_job(server, tmp_path):
    genes = [line.split("\t")[0] for line in MATRIX.read_text().splitlines()[1:]]
    (tmp_path / "sets.gmt").write_text("\t".join(["first", "ten genes", *genes[:10]]) + "\n")
    (tmp_path / "seeds.txt").write_text("\n".join(genes[:20]))
    flags = "--input", MATRIX, "--gene-sets", tmp_path / "sets.gmt", "--background", "measured"
    flags += "--seeds", tmp_path / "seeds.txt"
    kincc("network", *flags, "--output", tmp_path / "here")
    kincc("submit", *server.flags, "--kind", "network", *flags, "--output", f"{tmp_path}/there/")
    for name in "modules/enrichment.tsv", "candidates.tsv":
        assert (tmp_path / "there" / name).read_text() == (tmp_path / "here" / name).read_text()
    refusal = kincc("submit", *server.flags, "--kind=network", *flags[:2], "--lambda=2", status=2)
    assert "--lambda needs --seeds" in refusal.stderr


@pytest.mark.parametrize("kind", ["similarity", "network"])
def test_no_option_of_a_job_names_a_file(server, kind):
    help_text = kincc(kind, "--help").stdout
    paths = set(re.findall(r"^  --(\S+) (?:FILE|DIR|TABLE|MATRIX|NET.h5)\b", help_text, re.M))
    offered = {option["name"] for option in server.ask("GET", f"options/{kind}")["items"]}
    assert "input" in paths and "mincorr" in offered and not paths & offered


def test_submit_refuses_early_and_repeats_warnings(server, tmp_path):
    submit = ["submit", *server.flags, "--input"]
    assert "kincc convert" in kincc(*submit, tmp_path / "matrix.mtx.gz", status=2).stderr
    assert "folder" in kincc(*submit, MATRIX, "--output", tmp_path / "no/n.h5", status=1).stderr
    assert "above" in kincc(*submit, MATRIX, "--mincorr", 0.9, "--maxcorr", 0.5, status=2).stderr
    assert server.get("jobs")["total"] == 0
    assert (
        "warning: --maxclus has no effect"
        in kincc(*submit, MATRIX, "--maxclus", 3, "--wait").stderr
    )


def test_a_job_takes_each_choice_of_samples(server, table, tmp_path):
    choices = ["--samples", "group!=b", "--samples", "group=a,b"]
    files = ["--input", MATRIX, "--amx", table, "--output", tmp_path / "out"]
    (tmp_path / "out").mkdir()
    kincc("submit", *server.flags, "--kind", "network", *files, *choices, "--no-modules")
    samples = pd.read_csv(tmp_path / "out/samples.tsv", sep="\t")
    assert list(samples.group) == ["a"] * 45
