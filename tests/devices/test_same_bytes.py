"""Every way to run a job writes the serial back end's file, byte for byte."""

import functools
import hashlib
import json
import subprocess

import pytest

import workloads
from machine import report_beside
from support import KINCC, ROOT, kincc, mpirun, require
from workloads import CONFIGURATIONS

KINC_MODEL = {"kinc-model": [*CONFIGURATIONS["gmm-out-spearman"], "--gmm-model", "kinc"]}
BICOR = {
    f"{start}-bicor": [*CONFIGURATIONS[f"{start}-pearson"], "--corrmethod", "bicor"]
    for start in ("none-noout", "gmm-out")
}
FLAGS = CONFIGURATIONS | KINC_MODEL | BICOR
VECTOR_SETS = ["avx2", "avx512"]
DEVICES = ["opencl", "cuda"]


class Job:
    def __init__(self, folder, configuration, genes, samples, gaps):
        self.matrix = workloads.write_text(folder / "m.tsv", workloads.varied(genes, samples, gaps))
        self.network = folder / "net.h5"
        mixtures = not configuration.startswith("none")
        self.flags = [*FLAGS[configuration], "--minsamp", 10, "--mincorr", 0.1 if mixtures else 0.5]
        self.reference, report = self.run("--backend", "serial")
        assert report["edges"] > 0

    def run(self, *flags, **options):
        self.network.unlink(missing_ok=True)
        files = "--input", self.matrix, "--output", self.network
        kincc("similarity", *files, *self.flags, *flags, **options)
        report = json.loads(report_beside(self.network).read_text())
        return hashlib.sha256(self.network.read_bytes()).hexdigest(), report

    def assert_same(self, *flags, **options):
        """Returns the workers that scored pairs."""
        digest, report = self.run(*flags, **options)
        assert digest == self.reference, flags
        # The file is also right when a device fails its audit and others redo its work.
        assert not any(worker.get("dropped") for worker in report["workers"]), flags
        return [worker for worker in report["workers"] if worker["pairs"] > 0]


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    @functools.cache
    def make(configuration, genes=0, samples=60, gaps=True):
        genes = genes or {"none": 150, "gmm": 36, "kinc": 18}[configuration.split("-")[0]]
        return Job(tmp_path_factory.mktemp("job"), configuration, genes, samples, gaps)

    return make


def way_flags(way):
    require(way)
    return ["--backend", way] if way in DEVICES else ["--backend", "cpu", "--isa", way]


@pytest.mark.parametrize("way", ["scalar", *VECTOR_SETS, *DEVICES])
@pytest.mark.parametrize("configuration", FLAGS)
def test_every_instruction_set_and_device(job, configuration, way):
    job(configuration).assert_same(*way_flags(way))


@pytest.mark.parametrize("configuration", FLAGS)
def test_any_threads_and_chunk_size(job, configuration):
    for threads, pairs in ((1, 1), (2, 7), (3, 100), (7, 17), (16, 10**9)):
        job(configuration).assert_same("--backend", "cpu", "--threads", threads, "--bsize", pairs)


@pytest.mark.parametrize("way", [*VECTOR_SETS, *DEVICES])
@pytest.mark.parametrize("gaps", [True, False], ids=["gaps", "complete"])
@pytest.mark.parametrize("configuration", [name for name in FLAGS if name.startswith("none")])
def test_with_and_without_the_screen(job, configuration, gaps, way):
    for screen in ([], ["--no-screen"]):
        job(configuration, gaps=gaps).assert_same(*way_flags(way), *screen)


@pytest.mark.heavy
@pytest.mark.parametrize("configuration", CONFIGURATIONS)
def test_eight_ranks(job, configuration):
    flags = "--backend", "cpu", "--threads", 1, "--bsize", 5
    assert len(job(configuration).assert_same(*flags, launcher=mpirun(8))) > 1


@pytest.mark.parametrize("configuration", ["none-out-pearson", "gmm-out-spearman"])
def test_ranks_with_unlike_back_ends(job, configuration):
    require("opencl")
    flags = "--backend", "cpu,opencl,serial", "--threads", 1, "--bsize", 5
    assert len(job(configuration).assert_same(*flags, launcher=mpirun(4))) > 1


@pytest.mark.heavy
@pytest.mark.parametrize("way", [*VECTOR_SETS, *DEVICES])
@pytest.mark.parametrize("samples, genes", [(33, 20), (64, 20), (65, 20), (480, 10), (20_000, 4)])
def test_any_number_of_samples(job, samples, genes, way):
    for configuration in ("gmm-out-spearman", "gmm-noout-pearson"):
        job(configuration, genes, samples).assert_same(*way_flags(way))
    for configuration in ("none-out-pearson", "none-noout-spearman"):
        job(configuration, 5 * genes, samples).assert_same(*way_flags(way))


def test_the_pinned_digests():
    """After a deliberate change of the numeric spec: tests/installed build/kincc --update"""
    subprocess.run([ROOT / "tests" / "installed", KINCC], check=True)


@pytest.mark.parametrize("isa", VECTOR_SETS)
@pytest.mark.parametrize("samples", [496, 511, 512, 1023, 1024, 1025, 32767])
def test_ranks_in_lanes_at_the_limits_of_their_tables_and_sums(job, samples, isa):
    for configuration, gaps in (("none-out-spearman", True), ("none-noout-spearman", False)):
        job(configuration, 12, samples, gaps).assert_same(*way_flags(isa))
