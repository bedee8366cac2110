"""The workflow in example/snakemake."""

import os
import shutil
import subprocess

import pytest

from support import KINCC, ROOT, kincc

pytestmark = [
    pytest.mark.heavy,
    pytest.mark.skipif(not shutil.which("snakemake"), reason="there is no snakemake"),
]


def snakemake(folder, *settings):
    command = ["snakemake", "-s", ROOT / "example/snakemake/Snakefile", "--cores=1", "--config"]
    env = {**os.environ, "KINCC": str(KINCC), "XDG_CACHE_HOME": str(folder / "cache")}
    options = {"cwd": folder, "env": env, "text": True, "stderr": subprocess.STDOUT}
    return subprocess.run([*command, *settings], stdout=subprocess.PIPE, check=False, **options)


def test_chunks_merge_and_report_give_the_network_of_one_run(tmp_path):
    matrix, amx = tmp_path / "my matrix.tsv", tmp_path / "my matrix.annotations.tsv"
    kincc("simulate", "--genes=150", "--output", matrix)
    settings = [f"input={matrix}", f"amx={amx}", "output=my results", "chunks=2"]
    assert "prepare=... is required" in snakemake(tmp_path, *settings).stdout
    settings.append("prepare=--top-variance 120")
    done = snakemake(tmp_path, *settings)
    assert done.returncode == 0, done.stdout
    flags = "--prepare=none", "--top-variance=120"
    kincc("network", "--input", matrix, "--amx", amx, "--output", tmp_path / "plain", *flags)
    results = tmp_path / "my results"
    for name in "edges.tsv", "nodes.tsv":
        assert (results / name).read_bytes() == (tmp_path / "plain" / name).read_bytes()
    assert len((results / "edges.tsv").read_text().splitlines()) > 100
    assert "<html" in (results / "report.html").read_text()
    assert not list(results.rglob("*.part"))

    done = snakemake(tmp_path, *settings, "similarity=--mincorr 0.9", "--dry-run")
    assert done.returncode == 0 and done.stdout.count("rule chunk:") == 2, done.stdout
