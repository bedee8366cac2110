"""Runs programs against a deadline, and measures them.

Nothing here imports NumPy: a child's peak memory starts from its parent's.
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

TIMED_OUT = 124  # the status of timeout(1)


class NotMeasured(Exception):
    """Something is absent, or time ran out; the message says which."""


class RunFailed(Exception):
    pass


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    megabytes: float
    output: str


def timed(command: Sequence[str | Path], deadline: float, one_core: bool = False) -> Timing:
    left = deadline - time.monotonic()
    if left < 0.01:
        raise NotMeasured("out of time")
    environment = dict(os.environ)
    words = ["timeout", "--foreground", "-k", "5", f"{left:.2f}", *map(str, command)]
    if one_core:
        environment |= {f"{name}_NUM_THREADS": "1" for name in ("OPENBLAS", "OMP", "MKL")}
        words = ["taskset", "-c", str(max(os.sched_getaffinity(0))), *words]
    with tempfile.TemporaryFile("w+") as log:
        start = time.monotonic()
        child = subprocess.Popen(words, stdout=log, stderr=log, env=environment)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.monotonic() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()
    if child.returncode == TIMED_OUT:
        raise NotMeasured("out of time")
    if child.returncode != 0:
        raise RunFailed(f"exit {child.returncode}: {output[-500:].strip()}")
    return Timing(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, output)
