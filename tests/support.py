"""What the command-line tests share: the program, the shared data, and small matrices."""

import os
import subprocess

import numpy as np
import pytest

from machine import KINCC, ROOT, SHARED, lacks, mpirun

__all__ = ["KINCC", "ROOT", "SHARED", "mpirun"]

# For tests of peak memory or of address-space limits, which AddressSanitizer upsets.
unsanitized = pytest.mark.skipif("KINCC_SANITIZED" in os.environ, reason="needs a plain build")


def shared(name):
    """A file of the reference data, which is not part of the project; skips where it is absent."""
    path = SHARED / name
    if not path.exists():
        pytest.skip(f"reference data is absent: {name}")
    return path


def require(*needs):
    """Skips unless the machine and the build have these back ends and instruction sets."""
    for need in needs:
        if reason := lacks(need):
            pytest.skip(reason)


def kincc(*arguments, status=0, launcher=(), env=None, timeout=300, **options):
    """Runs the program, asserts its exit status (None: any), and returns the finished process."""
    done = subprocess.run(
        [*launcher, KINCC, *map(str, arguments)],
        capture_output=True,
        env={**os.environ, **(env or {})},
        timeout=timeout,
        check=False,
        **{"text": True, **options},
    )
    assert status in (None, done.returncode), f"exit {done.returncode}: {done.stderr}"
    return done


def write_matrix(path, values, genes=None, samples=None):
    """Writes tab-separated text whose values read back as the same float32."""
    values = np.asarray(values, dtype=np.float32)
    genes = genes or [f"g{i:05}" for i in range(values.shape[0])]
    samples = samples or [f"s{i:05}" for i in range(values.shape[1])]
    with open(path, "w", encoding="utf-8") as file:
        print("gene", *samples, sep="\t", file=file)
        for gene, row in zip(genes, values.tolist(), strict=True):
            print(gene, *("NA" if v != v else f"{v:.9g}" for v in row), sep="\t", file=file)
    return path


def stand_in(name, library, *flags):
    """Compiles tests/stand_ins/NAME.c as this shared library."""
    source = ROOT / "tests" / "stand_ins" / f"{name}.c"
    command = ["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", library, *flags, "-ldl"]
    subprocess.run(command, check=True)
    return library


def preloading(library):
    """The variables that put a library before all others, even AddressSanitizer's."""
    options = os.environ.get("ASAN_OPTIONS", "")
    return {"LD_PRELOAD": str(library), "ASAN_OPTIONS": f"{options}:verify_asan_link_order=0"}
