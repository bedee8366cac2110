"""Two runs on one output, from nodes whose file system keeps its locks to each node."""

import resource
import signal
from functools import partial

import pytest
from runs import SLOWLY, Job, finish, journal_of, size_of, started, temporaries_of, wait_until

from support import kincc, preloading, stand_in

STALLING = {"KINCC_FAULT": "serial:stall:3"}


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    return Job(tmp_path_factory.mktemp("job"), 70)


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    library = stand_in("node", tmp_path_factory.mktemp("node") / "node.so")

    def variables(name, localflock=True):
        locks = {"STAND_IN_LOCALFLOCK": "1"} if localflock else {}
        return {**preloading(library), "STAND_IN_HOST": name, **locks}

    return variables


@pytest.mark.parametrize("second", ["a", "b"])
def test_a_live_run_is_seen_without_any_lock(job, node, tmp_path, second):
    output = tmp_path / "net.h5"
    with started(job.words(output, *SLOWLY), env={**node("a"), **STALLING}) as first:
        wait_until(lambda: size_of(journal_of(output)) > 500 and temporaries_of(output), first)
        files = sorted(tmp_path.iterdir())
        said = job.run(output, "--mincorr=0.9", env=node(second), status=1).stderr
        assert "another run is writing" in said and f"process {first.pid} on a" in said
        assert sorted(tmp_path.iterdir()) == files
    report = job.check(output, env=node("a"))
    assert report["resumed_pairs"] > 0 and "waiting" not in report["log"]
    assert not list(tmp_path.glob("*.lock"))


def test_where_fcntl_is_honoured_even_a_stopped_run_keeps_its_journal(job, node, tmp_path):
    output = tmp_path / "net.h5"
    with started(job.words(output, *SLOWLY), env=node("a", localflock=False)) as first:
        wait_until(lambda: size_of(journal_of(output)) > 500, first)
        first.send_signal(signal.SIGSTOP)
        said = job.run(output, env=node("b", localflock=False), status=1).stderr
        assert "another run is writing" in said
        first.send_signal(signal.SIGCONT)
        assert finish(first)[0] == 0
    assert output.read_bytes() == job.expected


def test_a_silent_run_is_taken_over_and_changes_nothing_when_it_wakes(job, node, tmp_path):
    part, flags = tmp_path / "0.part", ("--chunk", "0/1")
    with started(job.words(part, *SLOWLY, *flags), env=node("a")) as first:
        wait_until(lambda: size_of(journal_of(part)) > 1000, first)
        first.send_signal(signal.SIGSTOP)
        said = job.run(part, *flags, env=node("b")).stderr
        assert "left by a run on a" in said and "resuming" in said
        finished = part.read_bytes()
        first.send_signal(signal.SIGCONT)
        status, log = finish(first)
    assert status == 1 and "another run took over" in log
    assert part.read_bytes() == finished
    kincc("merge", "--output", tmp_path / "net.h5", part)
    assert (tmp_path / "net.h5").read_bytes() == job.expected


def test_a_results_folder_has_one_writer(job, node, tmp_path):
    words = "network", "--input", job.matrix, "--output", tmp_path, "--prepare=none"
    stalling = {**node("a"), "KINCC_FAULT": "serial:stall:0"}
    with started([*words, "--backend=serial"], env=stalling) as first:
        wait_until(lambda: list(tmp_path.rglob("*.journal")), first)
        assert "another kincc network" in kincc(*words, env=node("b"), status=1).stderr


def test_another_nodes_temporary_file_stays_until_the_output_is_whole(job, node, tmp_path):
    output = tmp_path / "net.h5"
    with started(job.words(output, *SLOWLY), env={**node("a"), **STALLING}) as first:
        wait_until(lambda: temporaries_of(output), first)
    left = temporaries_of(output)
    words = "extract", "--input", job.matrix.with_name("reference.h5"), "--output", output
    full_disk = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (10, 10))
    failed = kincc(*words, "--format=minimal", env=node("b"), preexec_fn=full_disk, status=1)
    assert "disk space" in failed.stderr and temporaries_of(output) == left
    kincc(*words, "--format=minimal", env=node("b"))
    assert not temporaries_of(output)
