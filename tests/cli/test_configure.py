"""How configure finds the CUDA toolkit, with a stand-in for nvcc so that none is needed."""

import os
import subprocess

import pytest

from support import ROOT

pytestmark = [
    pytest.mark.heavy,
    pytest.mark.skipif(not (ROOT / "configure").exists(), reason="there is no configure script"),
    pytest.mark.skipif((ROOT / "config.status").exists(), reason="the source folder is configured"),
]


def configure(folder, nvcc_body, *flags):
    nvcc = folder / "bin" / "nvcc"
    nvcc.parent.mkdir()
    nvcc.write_text(f"#!/bin/sh\n{nvcc_body}\n")
    nvcc.chmod(0o755)
    env = {**os.environ, "PATH": f"{nvcc.parent}:{os.environ['PATH']}"}
    command = [ROOT / "configure", *flags]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)


def test_headers_are_found_behind_a_wrapper(tmp_path):
    headers = tmp_path / "toolkit" / "targets" / "include"
    headers.mkdir(parents=True)
    (headers / "cuda.h").write_text("int cuInit(unsigned);\n")
    done = configure(tmp_path, f'exec gcc -x c -I{headers} "$@"')
    assert done.returncode == 0, done.stderr
    assert f"\nCUDA_CFLAGS = -isystem {headers}\n" in (tmp_path / "Makefile").read_text()
    assert "#define KC_HAVE_CUDA 1" in (tmp_path / "config.h").read_text()


def test_a_broken_nvcc_is_left_out_with_a_warning(tmp_path):
    done = configure(tmp_path, """echo '# 1 "/toolkit/cuda.h"'; exit 1""")
    assert done.returncode == 0, done.stderr
    assert "there will be no CUDA back end" in done.stderr
    assert "#define KC_HAVE_CUDA" not in (tmp_path / "config.h").read_text()


def test_a_broken_nvcc_that_was_asked_for_is_an_error(tmp_path):
    done = configure(tmp_path, "exit 1", "--with-cuda")
    assert done.returncode != 0
    assert "cannot compile a file that includes cuda.h" in done.stderr
