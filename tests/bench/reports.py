"""Runs kincc for the figures in its own report."""

import json
import subprocess
from pathlib import Path
from typing import Any

import machine


def kincc(output: Path, *words: str | Path, launcher: tuple[str, ...] = ()) -> Any:
    """The run report, or None from a command that writes none."""
    command: list[str | Path] = [*launcher, machine.KINCC, *words, "--output", output]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr.decode())
    report = machine.report_beside(output)
    return json.loads(report.read_text()) if report.exists() else None
