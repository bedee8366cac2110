"""The limits that cgroups set, as batch systems and containers lay them out."""

import json

import pytest

from support import kincc, preloading, stand_in

PERIOD = "100000\n"
LAYOUTS = {
    "none": (64, "0::/job\n", {"job/cpu.max": "max 100000\n"}),
    "v2 container": (2, "0::/\n", {"cpu.max": "150000 100000\n"}),
    "v2 nested": (
        3,
        "0::/batch/job/step\n",
        {
            "batch/cpu.max": "800000 100000\n",
            "batch/job/cpu.max": "300000 100000\n",
            "batch/job/step/cpu.max": "max 100000\n",
        },
    ),
    "v1 nested": (
        4,
        "5:cpuset:/other\n4:cpu,cpuacct:/job/step\n0::/\n",
        {
            "cpu/other/cpu.cfs_quota_us": PERIOD,
            "cpu/other/cpu.cfs_period_us": PERIOD,
            "cpu/job/cpu.cfs_quota_us": "200000\n",
            "cpu/job/cpu.cfs_period_us": "50000\n",
            "cpu/job/step/cpu.cfs_quota_us": "-1\n",
            "cpu/job/step/cpu.cfs_period_us": PERIOD,
        },
    ),
    "v1 container": (
        5,
        "3:cpuacct,cpu:/docker/1f\n",
        {"cpu/cpu.cfs_quota_us": "500000\n", "cpu/cpu.cfs_period_us": PERIOD},
    ),
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return stand_in("cgroups", tmp_path_factory.mktemp("cgroups") / "cgroups.so")


def within(library, root, membership, files):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in {"proc/self/cgroup": membership, **files}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return {**preloading(library), "STAND_IN_ROOT": str(root)}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_lowest_cpu_quota_above_the_process_counts(library, tmp_path, layout):
    cores, *groups = LAYOUTS[layout]
    env = within(library, tmp_path, *groups)
    done = kincc("doctor", "--backend=serial", "--seconds=0.001", "--json", env=env)
    assert json.loads(done.stdout)["cpus"]["usable"] == cores


@pytest.mark.parametrize(
    ("membership", "name"),
    [
        ("0::/job/step\n", "job/memory.max"),
        ("7:memory:/job/step\n", "memory/job/memory.limit_in_bytes"),
    ],
)
def test_so_does_a_memory_limit(library, tmp_path, membership, name):
    env = within(library, tmp_path, membership, {name: f"{2 << 20}\n"})
    kincc("simulate", "--genes=50", "--output", tmp_path / "m.tsv")
    words = "similarity", "--input", tmp_path / "m.tsv", "--output", tmp_path / "net.h5"
    assert "the cgroup" in kincc(*words, env=env, status=1).stderr
