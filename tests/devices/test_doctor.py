"""doctor, and the refusal of devices that are absent or wrong."""

import json

import pytest

from support import kincc, require

QUICK = "--seconds", "0.02"


def test_it_reports_the_build_and_a_rate_for_each_instruction_set():
    report = json.loads(kincc("doctor", "--backend", "cpu", "--json", *QUICK).stdout)
    assert report["build"]["version"] in kincc("--version").stdout
    assert "MPI" in report["mpi"]["library"]
    assert report["cpus"]["isa"] in report["devices"][0]["name"]
    for device in report["devices"]:
        assert device["passed"]
        # Five fits of 60 samples take between 2 and 100 rounds each.
        rounds = device["flops"] / device["pairs_per_second"] / (33 * 60 * 15)
        assert 2 < rounds < 100


@pytest.mark.parametrize("backend", ["serial", "cpu", "opencl"])
def test_a_device_with_wrong_bits_fails_by_name_with_a_remedy(backend):
    require(backend)
    fault = {"KINCC_FAULT": f"{backend}:start:0"}
    text = kincc("doctor", "--backend", backend, *QUICK, env=fault, status=1).stdout
    assert f"FAILED  {backend}" in text
    assert "known-answer test" in text
    assert "update its driver" in text


def test_an_absent_back_end_fails_only_when_asked_for(tmp_path):
    hidden = {"OCL_ICD_VENDORS": str(tmp_path), "CUDA_VISIBLE_DEVICES": ""}
    text = kincc("doctor", *QUICK, env=hidden).stdout
    assert "passed  serial" in text
    for backend in "cuda", "opencl":
        assert f"absent  {backend}" in text
        assert "--backend cpu" in kincc("doctor", "--backend", backend, env=hidden, status=1).stdout
