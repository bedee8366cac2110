"""Signals, journals, full disks and rival runs."""

import os
import resource
import signal
import subprocess

import pytest
from runs import SLOWLY, Job, finish, journal_of, size_of, started, temporaries_of, wait_until


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    return Job(tmp_path_factory.mktemp("job"), 200)


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGUSR2"])
def test_a_signal_stops_the_run_and_says_how_to_go_on(job, tmp_path, name):
    output = tmp_path / "net.h5"
    with started(job.words(output, *SLOWLY)) as process:
        wait_until(lambda: size_of(journal_of(output)) > 3000, process)
        process.send_signal(signal.Signals[name])
        status, log = finish(process)
    assert status == 1 and f"stopped by {name}" in log and "run the same command again" in log
    assert list(tmp_path.iterdir()) == [journal_of(output)]
    report = job.check(output, "--threads", "3")
    assert 0 < report["resumed_pairs"] == job.pairs - sum(w["pairs"] for w in report["workers"])
    assert report["borderline"] == job.report["borderline"]


def test_a_signal_stops_a_run_that_waits_for_its_input(job, tmp_path):
    with started(job.words(tmp_path / "net.h5", "--input", "-"), stdin=subprocess.PIPE) as process:
        wait_until(lambda: len(os.listdir(f"/proc/{process.pid}/task")) > 1, process)
        process.terminate()
        assert process.wait(timeout=60) == 1 and "stopped by SIGTERM" in process.stderr.read()


@pytest.mark.parametrize("harm", ["torn", "zeros", "flipped"])
def test_a_journal_is_used_up_to_its_first_bad_record(job, tmp_path, harm):
    output = tmp_path / "net.h5"
    journal = job.leave_journal(output)
    data = bytearray(journal.read_bytes())
    if harm == "flipped":
        data[len(data) // 2] ^= 4
    journal.write_bytes({"torn": data[:-3], "zeros": data + bytes(500), "flipped": data}[harm])
    report = job.check(output)
    assert report["resumed_pairs"] > 0 and "dropping a torn or damaged end" in report["log"]


@pytest.mark.parametrize("difference", ["another matrix", "other options", "not a part"])
def test_a_foreign_journal_is_set_aside(job, tmp_path, difference):
    output, other = tmp_path / "net.h5", tmp_path / "other.tsv"
    rows = [line.split("\t") for line in job.matrix.read_text().splitlines()]
    rows[1][1] = "0.125"
    other.write_text("".join("\t".join(row) + "\n" for row in rows))
    if difference == "not a part":
        journal_of(output).write_text("someone's notes")
    else:
        job.leave_journal(output, f"--input={other}" if "matrix" in difference else "--minsamp=16")
    foreign = journal_of(output).read_bytes()
    report = job.check(output)
    assert report["resumed_pairs"] == 0 and difference in report["log"]
    assert (tmp_path / "net.h5.journal.old").read_bytes() == foreign


def test_mistyped_runs_cost_none_of_the_work_that_they_set_aside(job, tmp_path):
    output = tmp_path / "net.h5"
    work = job.leave_journal(output).read_bytes()
    for mistake in ("--minsamp=16", "--minsamp=17"):
        with started(job.words(output, *SLOWLY, mistake)) as process:
            assert any("is kept as" in line for line in process.stderr)
            wait_until(lambda: size_of(journal_of(output)) > 1000, process)
    assert (tmp_path / "net.h5.journal.old").read_bytes() == work
    assert job.check(output)["resumed_pairs"] > 0
    assert sorted(path.suffix for path in tmp_path.glob("*.old*")) == [".2", ".3"]


def test_a_journal_with_nowhere_to_go_stays(job, tmp_path):
    output = tmp_path / "net.h5"
    for suffix in ["", ".old", *(f".old.{place}" for place in range(2, 21))]:
        (tmp_path / f"net.h5.journal{suffix}").write_text("notes")
    log = job.run(output, status=1).stderr
    assert "no longer need" in log and "resume" not in log
    assert [path.read_text() for path in tmp_path.iterdir()] == ["notes"] * 21


def test_a_device_that_proves_faulty_also_voids_its_earlier_runs(job, tmp_path):
    output = tmp_path / "net.h5"
    job.leave_journal(output)
    report = job.check(output, "--backend", "serial,cpu", env={"KINCC_FAULT": "serial:error:0"})
    assert "resuming" in report["log"] and report["resumed_pairs"] == 0
    assert report["workers"][1]["pairs"] == job.pairs


def test_a_second_run_on_one_output_is_refused_and_the_first_goes_on(tmp_path):
    job, output = Job(tmp_path, 70), tmp_path / "net.h5"
    with started(job.words(output, *SLOWLY)) as first:
        wait_until(lambda: size_of(journal_of(output)) > 1000, first)
        first.send_signal(signal.SIGSTOP)
        assert "another run is writing" in job.run(output, "--mincorr", "0.9", status=1).stderr
        first.send_signal(signal.SIGCONT)
        assert finish(first)[0] == 0
    assert output.read_bytes() == job.expected


@pytest.mark.parametrize("share", [0.2, 0.98])
def test_after_a_full_disk_the_old_file_stands_and_the_run_resumes(job, tmp_path, share):
    output, limit = tmp_path / "net.h5", int(share * len(job.expected))
    output.write_text("precious")
    done = job.run(
        *(output, "--bsize", "100"),
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert "free some disk space" in done.stderr
    assert output.read_text() == "precious" and not temporaries_of(output)
    assert (job.check(output)["resumed_pairs"] > 0) == ("to resume" in done.stderr)
    assert share < 0.5 or "to resume" in done.stderr
