"""What this machine offers, found without asking kincc, so that a broken device is not a skip."""

import functools
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
KINCC = Path(os.environ.get("KINCC", ROOT / "build" / "kincc")).resolve()
SHARED = Path(os.environ.get("KINCC_SHARED", ROOT.parent / "shared"))

ISA_FEATURES = {
    "scalar": set(),
    "avx2": {"avx2", "fma", "bmi2"},
    "avx512": {"avx512f", "avx512bw", "avx512dq", "avx512vl"},
}


def switch_to_python_with_numpy() -> None:
    """Debian's NumPy belongs to its own Python, which need not be the first on the path."""
    system_python = "/usr/bin/python3"
    if importlib.util.find_spec("numpy"):
        return
    if sys.executable == system_python or not Path(system_python).exists():
        sys.exit("NumPy is missing; on Debian, install python3-numpy")
    os.execv(system_python, [system_python, *sys.argv])


def cpu_fact(key: str) -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        name, _, value = line.partition(":")
        if name.strip() == key:
            return value.strip()
    return ""


def cores() -> int:
    return len(os.sched_getaffinity(0))


def isas() -> list[str]:
    """The instruction sets of this CPU, slowest first."""
    features = set(cpu_fact("flags").split())
    return [isa for isa, needed in ISA_FEATURES.items() if needed <= features]


@functools.cache
def gpus() -> list[str]:
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    done = subprocess.run(query, capture_output=True, text=True, check=False)
    return done.stdout.splitlines() if done.returncode == 0 else []


@functools.cache
def version() -> str:
    return subprocess.check_output([KINCC, "--version"], text=True).strip()


def has_opencl_driver() -> bool:
    vendors = Path(os.environ.get("OCL_ICD_VENDORS", "/etc/OpenCL/vendors"))
    return "OCL_ICD_FILENAMES" in os.environ or vendors.is_file() or any(vendors.glob("*.icd"))


def lacks(need: str) -> str | None:
    """Why a back end, an instruction set or mpirun cannot run here; None if it can."""
    if need in ISA_FEATURES:
        return None if need in isas() else f"this CPU has no {need}"
    if need == "mpirun":
        return None if shutil.which(need) else "there is no mpirun on the path"
    if need == "cuda" and not gpus():
        return "there is no NVIDIA GPU"
    if need == "opencl" and not has_opencl_driver():
        return "there is no OpenCL driver"
    return None if need in version() else f"this build has no {need} back end"


def describe() -> str:
    cpu = f"{cpu_fact('model name') or os.uname().machine}, {cores()} cores, {isas()[-1]}"
    return "; ".join([cpu, *gpus()])


def mpirun(ranks: int) -> list[str]:
    """The words that go before the program to run it on this many ranks."""
    as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
    # Open MPI leaks from plug-ins that it has unloaded, which no suppression can name.
    address = os.environ.get("ASAN_OPTIONS")
    no_leak_check = ["-x", f"ASAN_OPTIONS={address}:detect_leaks=0"] if address else []
    return ["mpirun", "--oversubscribe", *as_root, *no_leak_check, "-np", str(ranks)]


def report_beside(network: Path) -> Path:
    return network.with_name(network.name + ".run.json")
