"""bicor against WGCNA's, which is its definition for most users."""

import subprocess

import numpy as np
import pytest
from scoring import Matrix

from support import kincc

SCRIPT = """x <- as.matrix(read.table(file("stdin")))
write.table(suppressWarnings(WGCNA::bicor(t(x))), row.names = FALSE, col.names = FALSE)"""


def wgcna_bicor(values):
    text = "\n".join(" ".join(f"{value:.17g}" for value in row) for row in values)
    try:
        done = subprocess.run(
            ["Rscript", "-e", SCRIPT], input=text, text=True, capture_output=True, check=True
        )
    except (FileNotFoundError, subprocess.CalledProcessError):
        pytest.skip("R's WGCNA is not installed")
    return np.loadtxt(done.stdout.strip().splitlines()[-len(values) :])


@pytest.mark.heavy
@pytest.mark.parametrize("samples", [40, 41])
def test_complete_data_match_wgcna(tmp_path, samples):
    random = np.random.default_rng(samples)
    values = random.standard_t(2, size=(60, samples)) + random.normal(size=samples)
    values[:10] = values[:10].round()
    values[10:14, : 3 * samples // 4] = 0  # a MAD of 0
    values = values.astype(np.float32)
    edges = Matrix(tmp_path, values).score(corrmethod="bicor", preout=False, mincorr=0)
    assert len(edges) == 60 * 59 // 2
    assert np.abs(edges.r - wgcna_bicor(values)[edges.source, edges.target]).max() < 5e-6


def test_it_is_named_and_tested_by_shuffles(tmp_path):
    matrix = Matrix(tmp_path, np.random.default_rng(1).normal(size=(30, 40)))
    kincc("network", "--input", matrix.path, "--corrmethod", "bicor", "--output", tmp_path / "o")
    assert "format 2" in kincc("info", tmp_path / "o/network.h5").stdout
    report = (tmp_path / "o/report.html").read_text()
    assert "biweight" in report and "independently shuffled" in report
    assert "Pearson r was taken" not in report and "biweight r was taken" in report
