"""Runs killed at seeded random moments. KINCC_KILLS=50 runs the full trial."""

import contextlib
import itertools
import os
import random
import signal
import time

import pytest
from runs import Job, finish, journal_of, ranks_of, size_of, started, temporaries_of, wait_until

from support import kincc, mpirun

VICTIMS = ["process", "worker", "master", "final write", "merge"]
OLD = b"an older network"
TRIES = 8


@pytest.fixture(scope="module")
def slow(tmp_path_factory):
    return Job(tmp_path_factory.mktemp("slow"), 350)


@pytest.fixture(scope="module")
def dense(tmp_path_factory):
    job = Job(tmp_path_factory.mktemp("dense"), 1300, 30, ("--mincorr", "0", "--minsamp", "10"))
    job.parts = [job.matrix.with_name(f"{i}.part") for i in range(3)]
    for i, part in enumerate(job.parts):
        job.run(part, "--chunk", f"{i}/3", "--backend", "cpu")
    return job


def kill_once(victim, job, output, share):
    """Kills at about this share of the way. False if the run was over by then."""
    words, launcher = job.words(output, "--backend=cpu", "--threads=1", "--bsize=500"), ()
    if victim in ("worker", "master"):
        launcher = mpirun(3)
    elif victim == "final write":  # on one core, the writing starts when the scoring ends
        words = job.words(output, "--backend", "cpu")
        launcher = "taskset", "-c", str(min(os.sched_getaffinity(0)))
    elif victim == "merge":
        words = "merge", "--output", output, "--threads", "1", *job.parts

    def is_due():
        if victim in ("final write", "merge"):
            return any(size_of(path) > share * len(job.expected) for path in temporaries_of(output))
        return size_of(journal_of(output)) > share * 10 * job.report["edges"]

    with started(words, launcher) as process:
        wait_until(lambda: is_due() or size_of(output) != len(OLD), process)
        time.sleep(share * 1000 % 1 * 0.01)  # so that it does not always follow a write
        with contextlib.suppress(ProcessLookupError, KeyError):
            rank = {"master": 0, "worker": 2}.get(victim)
            os.kill(process.pid if rank is None else ranks_of(process)[rank], signal.SIGKILL)
        return finish(process)[0] != 0


@pytest.mark.parametrize("seed", range(int(os.environ.get("KINCC_KILLS", len(VICTIMS)))))
def test_a_killed_run_leaves_nothing_false_and_ends_with_the_same_bytes(request, tmp_path, seed):
    victim, chooser, output = VICTIMS[seed % len(VICTIMS)], random.Random(seed), tmp_path / "net.h5"
    job = request.getfixturevalue("dense" if victim in ("final write", "merge") else "slow")
    for attempt in itertools.count(1):
        output.write_bytes(OLD)
        if kill_once(victim, job, output, chooser.random() / attempt):
            break
        assert attempt < TRIES, "every run ended before its kill"
    assert output.read_bytes() in (OLD, job.expected)
    for unfinished in temporaries_of(output):
        if unfinished.read_bytes() != job.expected:
            kincc("info", unfinished, status=1)
    if victim == "merge":
        kincc("merge", "--output", output, *job.parts)
        assert output.read_bytes() == job.expected and not temporaries_of(output)
        return
    had_work = size_of(journal_of(output)) > 10_000
    flags = "--threads", chooser.randint(1, 3), "--bsize", chooser.choice([0, 777, 5000])
    report = job.check(output, *flags, launcher=mpirun(2) if chooser.random() < 0.3 else ())
    assert report["resumed_pairs"] > 0 or not had_work
