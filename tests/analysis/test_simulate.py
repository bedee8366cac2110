"""`simulate` plants what its truth says, and nothing else."""

import gzip
import hashlib
import resource

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from support import kincc


def simulate(folder, *flags):
    """The matrix, the truth and the annotations."""
    kincc("simulate", "--output", folder / "sim.tsv", *flags)
    names = "sim.tsv", "sim.truth.tsv", "sim.annotations.tsv"
    return [pd.read_csv(folder / name, sep="\t", index_col=0) for name in names]


def test_modules_are_correlated_where_the_truth_says_and_nowhere_else(tmp_path):
    flags = "--genes 60 --samples 6000 --conditions 3 --modules 5 --module-size 8 --specific 3"
    matrix, truth, samples = simulate(tmp_path, *flags.split(), "--correlation", 0.7)
    assert list(truth.module.value_counts()) == [8] * 5
    assert set(truth.condition.dropna()) == {"all", *samples.condition}
    assert set(truth.sign.dropna()) == {-1, 1}
    same_module = truth.module.to_numpy()[:, None] == truth.module.to_numpy()
    for condition, members in samples.groupby("condition"):
        loading = np.where(truth.condition.isin(["all", condition]), truth.sign, 0)
        expected = 0.7 * same_module * np.outer(loading, loading)
        np.fill_diagonal(expected, 1)
        assert np.abs(np.corrcoef(matrix[members.index]) - expected).max() < 0.1


def test_a_condition_shifts_its_genes_and_a_batch_does_not(tmp_path):
    matrix, truth, samples = simulate(tmp_path, "--genes", 40, "--samples", 6000, "--shift", 3)
    inside, outside = (matrix[group.index] for _, group in samples.groupby("condition"))
    shift = (inside.mean(axis=1) - outside.mean(axis=1)) / outside.std(axis=1)
    expected = truth.sign * truth.condition.map({"condition1": 3, "condition2": -3})
    assert np.abs(shift - expected.fillna(0)).max() < 0.2
    batches = [matrix[group.index] for _, group in samples.groupby("batch")]
    assert stats.ttest_ind(*batches, axis=1).pvalue.min() > 1e-4


def test_pure_noise_is_normal_and_uncorrelated(tmp_path):
    matrix, truth, _ = simulate(tmp_path, "--genes", 100, "--samples", 2000, "--modules", 0)
    assert truth.module.isna().all()
    assert stats.kstest(stats.zscore(matrix.to_numpy(), axis=1).ravel(), "norm").pvalue > 0.01
    r = np.corrcoef(matrix)[np.triu_indices(100, 1)]
    assert stats.kstest(r * np.sqrt(2000), "norm").pvalue > 0.01


def test_gaps_and_outliers_change_only_their_own_cells(tmp_path):
    clean, _, _ = simulate(tmp_path)
    damaged, truth, _ = simulate(tmp_path, "--missing", 0.1, "--outliers", 0.02)
    moved = damaged.notna() & (damaged != clean)
    assert damaged.isna().to_numpy().mean() == pytest.approx(0.1, rel=0.05)
    assert moved.to_numpy().mean() == pytest.approx(0.02, rel=0.1)
    assert [",".join(clean.columns[row]) for row in moved.to_numpy()] == list(
        truth.outliers.fillna("")
    )
    distances = (damaged - clean).to_numpy()[moved]
    assert distances.min() < 0 < distances.max()
    assert np.abs(distances).min() >= 6


def test_the_text_depends_on_the_seed_alone(tmp_path):
    flags = ["simulate", "--genes", 1500, "--samples", 480, "--missing", 0.01, "--outliers", 0.01]
    text = kincc(*flags, "--output", "-", "--threads", 1, text=False).stdout
    assert hashlib.sha256(text).hexdigest()[:16] == "c1605cec877836f4"
    no_fma = {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4"}
    kincc(*flags, "--output", tmp_path / "a.txt.gz", "--threads", 3, env=no_fma)
    assert gzip.decompress((tmp_path / "a.txt.gz").read_bytes()) == text
    assert (tmp_path / "a.truth.tsv").exists()
    assert kincc(*flags, "--output", "-", "--seed", 2, text=False).stdout != text


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--genes 10 --module-size 5", "do not fit"),
        ("--specific 5", "more than --modules"),
        ("--specific 1 --conditions 1", "needs --conditions"),
        ("--samples 3 --conditions 4", "more than --samples"),
        ("--missing 0.6 --outliers 0.6", "add up"),
    ],
)
def test_contradictory_flags_are_refused(tmp_path, flags, cause):
    done = kincc("simulate", "--output", tmp_path / "sim.tsv", *flags.split(), status=2)
    assert cause in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_full_disk_leaves_all_three_old_files(tmp_path):
    simulate(tmp_path, "--genes", 20)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = kincc(
        *("simulate", "--output", tmp_path / "sim.tsv"),
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    assert "disk space" in done.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_counts_traits_and_cohorts(tmp_path):
    def simulated(*flags):
        kincc(
            "simulate",
            "--output",
            tmp_path / "m.tsv",
            "--genes=200",
            "--samples=400",
            "--specific=0",
            *flags,
        )
        names = "m.tsv", "m.truth.tsv", "m.annotations.tsv"
        return [pd.read_csv(tmp_path / name, sep="\t", index_col=0) for name in names]

    logs, truth, sheet = simulated("--traits=2")
    second = logs[truth.module == "module2"].mul(truth.sign.dropna(), axis=0).mean()
    assert second.corr(sheet.trait2) == pytest.approx(0.7, abs=0.07)
    assert abs(second.corr(sheet.trait1)) < 0.15
    counts = simulated("--counts")[0]
    assert (counts.dtypes == "int64").all()
    offsets = np.log2(counts + 0.5) - logs
    assert offsets.median().std() == pytest.approx(0.5, abs=0.06)
    assert (offsets - offsets.median()).abs().stack().median() < 0.1
    other, same, _ = simulated("--cohort=2")
    assert same.equals(truth) and (other.mean(axis=1) - logs.mean(axis=1)).abs().max() < 0.5
    assert other.corrwith(logs, axis=1).abs().max() < 0.25
