"""similarity under mpirun."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from runs import SLOWLY, Job, finish, journal_of, ranks_of, report_of, size_of, started, wait_until

from machine import cores
from support import KINCC, kincc, mpirun, require


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    return Job(tmp_path_factory.mktemp("job"), 200)


def test_back_ends_are_dealt_in_turn_and_a_faulty_rank_is_dropped(job, tmp_path):
    require("opencl")
    flags, fault = ("--backend", "cpu,opencl,serial"), {"KINCC_FAULT": "serial:bits:0"}
    report = job.check(tmp_path / "net.h5", *flags, launcher=mpirun(4), env=fault)
    assert [w["backend"] for w in report["workers"]] == ["cpu", "opencl", "serial", "cpu"]
    assert [(w["rank"], w["pairs"]) for w in report["workers"] if w["dropped"]] == [(2, 0)]
    assert report["workers"][3]["pairs"] > 0
    assert re.search(r"rank 2 on .*: serial .* is dropped", report["log"])


def test_ranks_share_out_the_cores_and_only_the_first_reads(job, tmp_path):
    launcher = [*mpirun(2), "--bind-to", "none"]
    flags, text = ("--backend", "cpu", "--input", "-"), job.matrix.read_text()
    report = job.check(tmp_path / "net.h5", *flags, launcher=launcher, input=text)
    alone = job.report["workers"][0]["slots"]
    assert sum(worker["slots"] for worker in report["workers"]) == max(2, alone)


@pytest.mark.skipif(cores() < 2, reason="needs two CPUs")
@pytest.mark.parametrize(("binding", "is_narrow"), [("hwthread", True), ("none", False)])
def test_a_run_that_mpirun_binds_to_one_cpu_says_so(job, tmp_path, binding, is_narrow):
    """Behind a wrapper, and without the variable that only Open MPI 4 sets."""
    wrapper = "sh", "-c", 'unset OMPI_MCA_orte_bound_at_launch; "$@"; exit', "-"
    launcher = [*mpirun(1), "--bind-to", binding, *wrapper]
    log = job.check(tmp_path / "net.h5", launcher=launcher)["log"]
    assert ("mpirun bound this run to 1 of" in log) == is_narrow


def test_another_mpis_launcher_is_named_as_the_reason_for_working_alone(job, tmp_path):
    hydra = {"PMI_RANK": "0", "PMI_SIZE": "2", "MPI_LOCALNRANKS": "2"}
    assert "each of its tasks works alone" in job.check(tmp_path / "net.h5", env=hydra)["log"]
    assert kincc("info", tmp_path / "net.h5", env={**hydra, "PMI_RANK": "1"}).stdout == ""


def test_a_dry_run_covers_every_rank(job):
    words = "similarity", "--input", job.matrix, "--dry-run", "--json", "--backend", "cpu,serial"
    plan = json.loads(kincc(*words, launcher=mpirun(2)).stdout)
    assert [w["backend"] for w in plan["workers"] if w["pairs_per_second"]] == ["cpu", "serial"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--input absent.tsv", "absent.tsv"),
        ("--backend cpu,serial", "rank 1 on .*: serial .*known-answer"),
        ("--backend cpu --max-memory 1M", "the ranks on .*not enough memory"),
        ("--maxcorr 0.1", "is above --maxcorr"),
    ],
)
def test_a_failure_on_any_rank_ends_all_with_one_message(job, tmp_path, flags, message):
    options = {"launcher": mpirun(4), "env": {"KINCC_FAULT": "serial:start:0"}, "status": None}
    done = job.run(tmp_path / "net.h5", *flags.split(), **options)
    assert done.returncode != 0 and not list(tmp_path.iterdir())
    assert done.stderr.count("kincc: error") == 1 and re.search(message, done.stderr)


def test_ranks_that_were_given_different_jobs_are_refused(job, tmp_path):
    first = [KINCC, *job.words(tmp_path / "0.part", "--chunk", "0/2")]
    second = [KINCC, *job.words(tmp_path / "1.part", "--chunk", "1/2")]
    command = [*mpirun(1), *first, ":", "-np", "1", *second]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 1 and "differ from those of rank 0" in done.stderr


def segments_of(process):
    maps = Path(f"/proc/{process}/maps").read_text()
    return set(re.findall(r"(\d+) +/SYSV0+ \(deleted\)", maps))


def test_ranks_share_one_table_and_finish_without_one_that_has_stopped(tmp_path):
    job, output = Job(tmp_path, 90), tmp_path / "net.h5"
    with started(job.words(output, *SLOWLY), mpirun(3)) as launcher:
        wait_until(lambda: size_of(journal_of(output)) > 1000, launcher)
        ranks = ranks_of(launcher)
        assert set.intersection(*(segments_of(ranks[rank]) for rank in range(3)))
        os.kill(ranks[2], signal.SIGSTOP)
        status, log = finish(launcher)
    assert status == 0 and output.read_bytes() == job.expected
    assert "rank 2 on" in log and report_of(output)["redealt_chunks"] > 0


@pytest.mark.parametrize("receiver", ["launcher", "worker"])
def test_a_signal_stops_every_rank_and_other_ranks_resume(job, tmp_path, receiver):
    output = tmp_path / "net.h5"
    with started(job.words(output, *SLOWLY), mpirun(2)) as launcher:
        wait_until(lambda: size_of(journal_of(output)) > 1000, launcher)
        os.kill(launcher.pid if receiver == "launcher" else ranks_of(launcher)[1], signal.SIGUSR2)
        status, log = finish(launcher)
    assert status == 1 and log.count("stopped by SIGUSR2") == 1 and "to resume" in log
    assert job.check(output, launcher=mpirun(3))["resumed_pairs"] > 0


def test_a_thousand_unlike_workers_are_kept_busy():
    """In simulated time, at several times the costs that tests/bench/cluster measures."""
    model = KINCC.parent / "cluster-model"
    if not model.exists():
        pytest.skip("make check builds the model of a cluster")
    result = json.loads(
        subprocess.check_output([model, "1024", "600", "0.01", "2e-4", "2e8", "5e6"])
    )
    assert result["efficiency"] >= 0.9 and result["pairs"] > 2**32
