"""How configure finds the CUDA toolkit and MPI, with a stand-in for nvcc so that none is needed."""

import os
import re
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
    nvcc.parent.mkdir(exist_ok=True)
    nvcc.write_text(f"#!/bin/sh\n{nvcc_body}\n")
    nvcc.chmod(0o755)
    env = {**os.environ, "PATH": f"{nvcc.parent}:{os.environ['PATH']}"}
    command = [ROOT / "configure", *flags]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)


def toolkit(folder, version=12000):
    """Where its cuda.h is, and an nvcc that knows the generations up to 80."""
    headers = folder / "toolkit" / "targets" / "include"
    headers.mkdir(parents=True)
    (headers / "cuda.h").write_text(f"#define CUDA_VERSION {version}\n")
    return headers, (
        'case "$*" in *sm_7[05]* | *sm_80*) exit 0 ;; *sm_*) exit 1 ;; esac\n'
        f'exec gcc -x c -I{headers} "$@"'
    )


def test_headers_and_generations_are_found_behind_a_wrapper(tmp_path):
    headers, nvcc = toolkit(tmp_path)
    done = configure(tmp_path, nvcc)
    assert done.returncode == 0, done.stderr
    makefile = (tmp_path / "Makefile").read_text()
    assert f"\nCUDA_CFLAGS = -isystem {headers}\n" in makefile
    assert "code=sm_80 -gencode arch=compute_80,code=compute_80\n" in makefile
    assert '#define KC_CUDA_ARCHS "70 75 80"' in (tmp_path / "config.h").read_text()


def test_a_generation_that_nvcc_lacks_is_an_error_if_asked_for(tmp_path):
    done = configure(tmp_path, toolkit(tmp_path)[1], "CUDA_ARCHS=80 90")
    assert done.returncode != 0 and "90 is not a generation" in done.stderr


def test_a_missing_mpi_is_named_for_each_system_and_can_be_left_out(tmp_path):
    nvcc = toolkit(tmp_path)[1]
    said = configure(tmp_path, nvcc, "MPICC=false").stderr
    for hint in "libopenmpi-dev", "openmpi-devel", "conda-forge", "--without-mpi":
        assert hint in said
    done = configure(tmp_path, nvcc, "MPICC=false", "--without-mpi", "--without-server")
    assert done.returncode == 0, done.stderr
    libraries = re.search("DEPENDENCY_LIBS = (.*)", (tmp_path / "Makefile").read_text())[1].split()
    assert "-lgsl" in libraries
    assert not {"-lmpi", "-lsqlite3", "-lmicrohttpd", "-lcurl", "-lOpenCL"} & set(libraries)


def test_a_broken_nvcc_is_left_out_with_a_warning(tmp_path):
    done = configure(tmp_path, """echo '# 1 "/toolkit/cuda.h"'; exit 1""")
    assert done.returncode == 0, done.stderr
    assert "there will be no CUDA back end" in done.stderr
    assert "#define KC_HAVE_CUDA" not in (tmp_path / "config.h").read_text()


def test_too_old_an_nvcc_that_was_asked_for_is_an_error(tmp_path):
    done = configure(tmp_path, toolkit(tmp_path, version=10020)[1], "--with-cuda")
    assert done.returncode != 0
    assert "cannot compile a file that includes cuda.h of CUDA >= 11.0" in done.stderr
