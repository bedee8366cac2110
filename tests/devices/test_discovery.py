"""Which GPUs are found, told apart and given up, with stand-ins for their drivers."""

import json
import re
import subprocess

import numpy as np
import pytest
from runs import Job

from machine import version
from support import KINCC, kincc, mpirun, require, stand_in, write_matrix

needs_cuda = pytest.mark.skipif("cuda" not in version(), reason="this build has no CUDA back end")


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    return Job(tmp_path_factory.mktemp("job"), 40, flags=())


@pytest.fixture(scope="module")
def nvidia(tmp_path_factory):
    """The variables for a card of the first generation that is built, with a new driver."""
    folder = tmp_path_factory.mktemp("nvidia")
    (folder / "libcusolver.so.12").symlink_to(stand_in("cuda", folder / "libcuda.so.1"))
    report = json.loads(kincc("doctor", "--backend=serial", "--seconds=0.001", "--json").stdout)
    return {
        "LD_LIBRARY_PATH": str(folder),
        "STAND_IN_DRIVER": "99000",
        "STAND_IN_GENERATION": report["build"]["cuda_generations"].split()[0],
    }


@pytest.fixture(scope="module")
def opencl_gpus(tmp_path_factory):
    """A folder of libraries, in which the stand-in needs the real loader under another name."""
    require("opencl")
    folder = tmp_path_factory.mktemp("opencl")
    real = stand_in("opencl", folder / "libreal.so")
    flags = f"-L{folder}", "-Wl,--no-as-needed", "-lreal"
    stand_in("opencl", folder / "libOpenCL.so.1", *flags)
    real.unlink()
    loader = subprocess.check_output(["cc", "-print-file-name=libOpenCL.so.1"], text=True)
    real.symlink_to(loader.strip())
    return folder


def two_ranks(variable, values):
    """A launcher that gives each rank its own value, as Slurm does with --gpus-per-task."""
    choice = f'if [ "$OMPI_COMM_WORLD_RANK" = 0 ]; then v={values[0]}; else v={values[1]}; fi'
    return [*mpirun(2), "sh", "-c", f'{choice}; {variable}=$v exec "$@"', "-"]


def test_it_starts_without_the_opencl_loader(tmp_path):
    require("opencl")
    assert "OpenCL" not in subprocess.check_output(["ldd", KINCC], text=True)
    stand_in("node", tmp_path / "libOpenCL.so.1")
    env = {"LD_LIBRARY_PATH": str(tmp_path)}
    assert "install ocl-icd" in kincc("doctor", "--backend=opencl", env=env, status=1).stdout


@pytest.mark.parametrize(
    ("variable", "values", "ranks"),
    [
        ("STAND_IN_BUS", "12", [0, 1]),
        ("ROCR_VISIBLE_DEVICES", "01", [0, 1]),
        ("STAND_IN_BUS", "11", [0]),
    ],
)
def test_gpus_with_no_uuid_are_told_apart(job, opencl_gpus, tmp_path, variable, values, ranks):
    options = {
        "launcher": two_ranks(variable, values),
        "env": {"LD_LIBRARY_PATH": str(opencl_gpus)},
    }
    report = job.check(tmp_path / "net.h5", "--backend=opencl", **options)
    assert [worker["rank"] for worker in report["workers"]] == ranks


@needs_cuda
@pytest.mark.parametrize(("slices", "opened"), [("01", 2), ("00", 1)])
def test_mig_slices_are_told_apart(job, nvidia, tmp_path, slices, opened):
    launcher = two_ranks("STAND_IN_SLICE", slices)
    log = job.check(tmp_path / "net.h5", launcher=launcher, env=nvidia)["log"]
    assert log.count("cuda:0 (Stand-in)") == opened


@needs_cuda
def test_auto_drives_too_old_a_card_through_opencl(job, nvidia, opencl_gpus, tmp_path):
    folders = f"{nvidia['LD_LIBRARY_PATH']}:{opencl_gpus}"
    env = {**nvidia, "LD_LIBRARY_PATH": folders, "STAND_IN_GENERATION": "60"}
    report = job.check(tmp_path / "net.h5", env=env)
    assert "not using cuda:0 (Stand-in): its generation, 60" in report["log"]
    assert report["workers"][0]["backend"] == "opencl"


@needs_cuda
def test_a_driver_that_is_too_old_gets_the_remedy(nvidia):
    def said(driver):
        env = {**nvidia, "STAND_IN_DRIVER": str(driver), "STAND_IN_GENERATION": "990"}
        return kincc("doctor", "--backend=cuda", env=env, status=1).stdout

    major = int(re.search(r"CUDA 10\.2, too old for this build, which needs (\d+)", said(10020))[1])
    assert re.search("too old for .*PTX.*update the driver.*CUDA_ARCHS", said(1000 * major))


@needs_cuda
@pytest.mark.parametrize(("full", "cause"), [("1", "the GPU lacks"), ("0", "status 3")])
def test_auto_goes_on_with_lapack_where_cusolver_fails(nvidia, tmp_path, full, cause):
    values = np.random.default_rng(1).normal(size=(1600, 12))
    network = tmp_path / "net.h5"
    matrix = write_matrix(tmp_path / "m.tsv", values)
    kincc("similarity", "--input", matrix, "--output", network, "--minsamp=10", "--preout=false")

    def scan(solver):
        words = "rmt", "--input", network, "--log=-", "--tstart=0.7", "--tstep=0.05", "--tstop=0.62"
        return kincc(*words, "--solver", solver, env={**nvidia, "STAND_IN_FULL": full}, status=None)

    expected, done = scan("lapack"), scan("auto")
    assert (done.returncode, done.stdout) == (expected.returncode, expected.stdout)
    assert "\t1600\t" in done.stdout
    assert cause in done.stderr and done.stderr.count("going on with lapack") == 1
    assert re.search(f"error: .*{cause}.*--solver auto", scan("cusolver").stderr)
