"""Runs the R package's own tests."""

import os
import subprocess

import pytest

from support import KINCC, ROOT


@pytest.mark.heavy
def test_the_r_package(tmp_path):
    package = ROOT / "bindings/r"
    env = {**os.environ, "KINCC": str(KINCC), "R_LIBS": str(tmp_path), "LC_ALL": "C.UTF-8"}
    env |= {"R_ENABLE_JIT": "0", "R_COMPILE_PKGS": "0"}  # compiling costs more than it saves here
    where = 'package = "kincc", load_package = "installed"'
    tests = f'testthat::test_dir(commandArgs(TRUE), reporter = "check", {where})'
    for words in (
        ["R", "CMD", "INSTALL", "--no-docs", "--no-test-load", package],
        ["Rscript", "-e", tests, package / "tests/testthat"],
    ):
        subprocess.run(words, env=env, cwd=tmp_path, check=True, timeout=600)
