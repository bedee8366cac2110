"""Runs of similarity for the tests that start, watch and interrupt them."""

import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import workloads
from machine import report_beside
from support import KINCC, kincc, write_matrix

MIXTURES = ("--clusmethod", "gmm", "--corrmethod", "spearman", "--minsamp", "15")
SLOWLY = ("--backend", "serial", "--bsize", "100")
PATIENCE_SECONDS = 120


class Job:
    """A matrix and options, with the bytes that an undisturbed run writes."""

    def __init__(self, folder, genes, samples=60, flags=MIXTURES):
        self.matrix = write_matrix(folder / "matrix.tsv", workloads.varied(genes, samples))
        self.flags = flags
        self.pairs = genes * (genes - 1) // 2
        reference = folder / "reference.h5"
        self.run(reference, "--backend", "cpu")
        self.expected, self.report = reference.read_bytes(), report_of(reference)
        assert self.report["edges"] > 0

    def words(self, output, *flags):
        return ["similarity", "--input", self.matrix, "--output", output, *self.flags, *flags]

    def run(self, output, *flags, **options):
        return kincc(*self.words(output, *flags), **options)

    def check(self, output, *flags, **options):
        """Runs to the end, asserts the bytes and that nothing is left, and gives the report."""
        done = self.run(output, *flags, **options)
        assert output.read_bytes() == self.expected
        assert not journal_of(output).exists() and not temporaries_of(output)
        return {**report_of(output), "log": done.stderr}

    def leave_journal(self, output, *flags):
        """Kills a run once some of its work is stored."""
        with started(self.words(output, *SLOWLY, *flags)) as process:
            wait_until(lambda: size_of(journal_of(output)) > 6000, process)
        return journal_of(output)


def report_of(output):
    return json.loads(report_beside(output).read_text())


def journal_of(output):
    return output.with_name(output.name + ".journal")


def temporaries_of(output):
    return list(output.parent.glob(f".{output.name}.kincc-tmp-*"))


def size_of(path):
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def wait_until(condition, process):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert process.poll() is None, f"it ended too soon: {process.stderr.read()}"
        assert time.monotonic() < deadline
        time.sleep(0.001)


def ranks_of(launcher):
    """The process of each rank that this mpirun has started."""
    ranks = {}
    with contextlib.suppress(OSError):
        for children in Path(f"/proc/{launcher.pid}/task").glob("*/children"):
            for child in children.read_text().split():
                for entry in Path(f"/proc/{child}/environ").read_bytes().split(b"\0"):
                    if entry.startswith(b"OMPI_COMM_WORLD_RANK="):
                        ranks[int(entry.partition(b"=")[2])] = int(child)
    return ranks


@contextlib.contextmanager
def started(words, launcher=(), stdin=subprocess.DEVNULL, env=None):
    """A run in the background. Whatever is left of it is killed at the end."""
    command = [*launcher, KINCC, *map(str, words)]
    options = {"stdin": stdin, "stderr": subprocess.PIPE, "env": {**os.environ, **(env or {})}}
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                for rank in ranks_of(process).values():
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(rank, signal.SIGKILL)
                process.kill()


def finish(process):
    """The exit status and the messages."""
    log = process.communicate(timeout=PATIENCE_SECONDS)[1]
    return process.returncode, log
