"""MPI over TCP, between two network namespaces that stand for two machines."""

import contextlib
import os
import shutil
import subprocess

import pytest
from runs import Job

from support import mpirun

ADDRESSES = "10.77.0.1", "10.77.0.2"

# In place of ssh. The far host has its own name and IPC, and cannot see the job's files.
AGENT = """#!/bin/sh
shift
exec ip netns exec {namespace} unshare --uts --ipc --mount \\
    sh -c "hostname far && mount -t tmpfs none {hidden} && $*"
"""


def ip(command):
    subprocess.run(["ip", *command.split()], check=True, capture_output=True)


@pytest.fixture
def hosts():
    names = [f"kincc-test-{os.getpid()}-{side}" for side in ("near", "far")]
    with contextlib.ExitStack() as made:
        try:
            for name in names:
                ip(f"netns add {name}")
                made.callback(ip, f"netns delete {name}")
            ip(f"-n {names[0]} link add wire type veth peer name wire netns {names[1]}")
        except (OSError, subprocess.CalledProcessError):
            pytest.skip("making network namespaces needs root and iproute2")
        for name, address in zip(names, ADDRESSES, strict=True):
            ip(f"-n {name} address add {address}/24 dev wire")
            ip(f"-n {name} link set wire up")
            ip(f"-n {name} link set lo up")
        yield names


def test_two_machines_with_no_shared_disk_give_the_same_bytes(hosts, tmp_path):
    files, agent = tmp_path / "files", tmp_path / "agent"
    files.mkdir()
    job = Job(files, 300)
    agent.write_text(AGENT.format(namespace=hosts[1], hidden=files))
    agent.chmod(0o755)
    settings = {
        "plm_rsh_agent": agent,
        "pml": "ob1",
        "btl": "tcp,self",
        "btl_tcp_if_include": "wire",
        "oob_tcp_if_include": "wire",
    }
    launcher = [shutil.which("ip"), "netns", "exec", hosts[0], *mpirun(4)]
    launcher += ["--host", ",".join(f"{address}:2" for address in ADDRESSES)]
    environment = {f"OMPI_MCA_{name}": str(value) for name, value in settings.items()}
    report = job.check(files / "net.h5", "--backend", "cpu", launcher=launcher, env=environment)
    assert [worker["host"] == "far" for worker in report["workers"]] == [False, False, True, True]
    assert all(worker["pairs"] > 0 for worker in report["workers"])
    assert "cannot share memory" not in report["log"]
