"""Shuffles and contrasts have what similarity has: the journal, every rank, and the audit."""

import os
import re
import signal

import numpy as np
import pytest
from runs import MIXTURES, Job, finish, ranks_of, size_of, started, wait_until

from support import kincc, mpirun, require, write_matrix

pytestmark = pytest.mark.heavy
SHUFFLES = "--shuffled-pairs", 4000, "--max-q", 0.5
SET_OF_PAIRS, LIST = 69, 3  # as in kincc-journal(5)


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    """By name: the words of a command but for its output, and the bytes that it should give."""
    folder = tmp_path_factory.mktemp("tasks")
    job = Job(folder, 60)
    random = np.random.default_rng(7)
    values = random.normal(size=(700, 200))
    values[:, ::2] += random.normal(size=100)
    matrix = write_matrix(folder / "two.tsv", values)
    rows = (f"s{i:05}\t{'ab'[i % 2]}\n" for i in range(200))
    (folder / "groups.tsv").write_text("sample\tGroup\n" + "".join(rows))
    two = "--input", matrix, "--amx", folder / "groups.tsv", "--groups", "Group,a,b"
    words = {
        "fdr": ("fdr", "--input", folder / "reference.h5", *SHUFFLES),
        "contrast": ("contrast", *two, "--corrmethod", "spearman"),
        "network": ("network", "--input", job.matrix, "--prepare=none", *MIXTURES, *SHUFFLES),
    }
    for name, command in words.items():
        kincc(*command, "--output", folder / name)
    return {name: (words[name], result_of(folder / name)) for name in words}


def result_of(output):
    return (output / "network.h5" if output.is_dir() else output).read_bytes()


def journals_in(folder):
    """Those that hold work."""
    return [path for path in folder.glob("**/*.journals/*.journal") if size_of(path) > 400]


@pytest.mark.parametrize(("name", "journals"), [("fdr", 1), ("contrast", 1), ("contrast", 4)])
def test_a_killed_run_resumes(commands, tmp_path, name, journals):
    words, expected = commands[name]
    words = *words, "--output", tmp_path / "out"
    with started([*words, "--backend", "serial", "--threads", 1]) as process:
        wait_until(lambda: len(journals_in(tmp_path)) >= journals, process)
    assert not (tmp_path / "out").exists()
    log = kincc(*words).stderr
    assert len(re.findall(r"resuming from .*: [1-9]", log)) >= journals
    assert result_of(tmp_path / "out") == expected
    assert not list(tmp_path.glob("*.journals"))


def test_a_contrast_keeps_its_tests_until_the_tables_are_whole(commands, tmp_path):
    words, expected = commands["contrast"]
    words = *words, "--output", tmp_path / "out"
    log = kincc(*words, "--nodes", "/dev/full", status=1).stderr
    assert "run the same command again" in log and len(journals_in(tmp_path)) == 5
    kincc(*words, "--backend", "cpu", env={"KINCC_FAULT": "cpu:error:0"})
    assert result_of(tmp_path / "out") == expected


def test_the_r_of_a_link_in_the_other_group_is_audited(commands, tmp_path):
    words = *commands["contrast"][0], "--output", tmp_path / "out", "--backend", "cpu"
    kincc(*words, "--nodes", "/dev/full", status=1)
    for journal in journals_in(tmp_path):
        if journal.read_bytes()[SET_OF_PAIRS] == LIST:
            journal.unlink()
    log = kincc(*words, env={"KINCC_FAULT": "cpu:edges:0"}, status=1).stderr
    assert "group B" in log and "the audit computed" in log


@pytest.mark.parametrize("name", ["fdr", "contrast", "network"])
def test_a_rank_that_stops_is_left_behind(commands, tmp_path, name):
    require("mpirun")
    words, expected = commands[name]
    with started([*words, "--backend", "serial", "--output", tmp_path / "out"], mpirun(3)) as run:
        wait_until(lambda: journals_in(tmp_path), run)
        os.kill(ranks_of(run)[1], signal.SIGSTOP)
        status, log = finish(run)
    assert status == 0 and log.count("rank 1 on") == 1 and "does not answer" in log
    assert result_of(tmp_path / "out") == expected


def test_a_rank_that_stops_after_its_last_task_does_not_keep_the_launch(commands, tmp_path):
    require("mpirun")
    os.mkfifo(tmp_path / "seeds")
    words = *commands["network"][0], "--seeds", tmp_path / "seeds", "--output", tmp_path / "out"
    with started(words, mpirun(2)) as run:
        wait_until((tmp_path / "out/steps/modules.json").exists, run)
        os.kill(ranks_of(run)[1], signal.SIGSTOP)
        (tmp_path / "seeds").write_text("g00001\n")
        status, log = finish(run)
    assert status == 0 and "does not answer" in log and (tmp_path / "out/report.html").exists()


def test_the_contrast_of_network_uses_and_audits_the_other_ranks(commands, tmp_path):
    require("mpirun")
    (_, *flags), expected = commands["contrast"]
    words = "network", *flags, "--clusmethod=none", "--prepare=none", "--output", tmp_path
    kincc(*words, "--groups", "none", "--no-modules")
    fault = {"KINCC_FAULT": "serial:bits:0"}
    done = kincc(*words, "--no-modules", "--backend=cpu,serial", launcher=mpirun(2), env=fault)
    assert "fdr: skipped" in done.stderr
    assert re.search(r"rank 1 on .*the audit found .* it is dropped", done.stderr)
    assert (tmp_path / "contrast.tsv").read_bytes() == expected
