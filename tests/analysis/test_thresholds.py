"""rmt, powerlaw and corrpower against NumPy, SciPy and R's formulas."""

import io
import subprocess

import numpy as np
import pandas as pd
import pytest
from networks import RICE, edges_of, history_of, reordered, score
from scipy import interpolate, stats

from support import ROOT, kincc, shared


@pytest.fixture(scope="module")
def rice(tmp_path_factory):
    return score(shared(RICE), tmp_path_factory.mktemp("rice") / "all.h5", "--corrmethod=spearman")


@pytest.fixture(scope="module")
def modular(tmp_path_factory):
    """Genes that load on a few of many factors, so that modules merge as the threshold falls."""
    random = np.random.default_rng(4)
    loadings = random.normal(size=(500, 12)) ** 3
    values = loadings @ random.normal(size=(12, 40)) + 2 * random.normal(size=(500, 40))
    return score(values, tmp_path_factory.mktemp("modular") / "all.h5", "--mincorr=0.6")


def scan(command, network, *flags, status=0):
    done = kincc(command, "--input", network, "--log", "-", *flags, status=status)
    return pd.read_csv(io.StringIO(done.stdout), sep="\t"), done.stderr


def dense_chi_square(edges, bins=60):
    genes, ends = np.unique(edges[["source", "target"]].to_numpy(), return_inverse=True)
    matrix = np.eye(len(genes))
    matrix[ends.ravel()[::2], ends.ravel()[1::2]] = edges.r
    distinct = []
    for value in np.linalg.eigvalsh(matrix):
        if not distinct or value - distinct[-1] > 1e-6:
            distinct.append(value)
    values, count, sums = np.array(distinct), len(distinct), []
    expected = -count * np.diff(np.exp(-np.linspace(0, 3, bins + 1)))
    for pace in range(10, min(40, count // 5) + 1):
        knots = np.r_[np.arange(count // pace - 1) * pace, count - 1]
        unfolded = interpolate.Akima1DInterpolator(values[knots], (knots + 1) / count)(values)
        unfolded[[0, -1]] = 0, 1
        observed, _ = np.histogram(np.diff(unfolded) * count, bins, (0, 3))
        sums.append(((observed - expected) ** 2 / expected).sum())
    return len(genes), count, np.mean(sums)


@pytest.mark.parametrize("bins", [60, 25])
def test_rmt_matches_a_dense_solve_and_follows_its_rule(modular, bins):
    steps, said = scan("rmt", modular, "--tstep", 0.005, "--bins", bins)
    edges = edges_of(modular)
    for step in list(steps.dropna().itertuples())[::5]:
        expected = dense_chi_square(edges[edges.r.abs() >= step.threshold], bins)
        assert (step.genes, step.eigenvalues, step.chi_square) == pytest.approx(expected, rel=1e-6)
    cutoff = stats.chi2.isf(0.001, bins)
    passed = steps[steps.chi_square < cutoff]
    assert f"the threshold is {passed.threshold.iloc[-1]:g}," in said
    late = steps.chi_square[passed.index[0] :] >= 200 * cutoff / 99.607
    assert late.iloc[-1]
    assert late.sum() == 1


def test_rmt_on_rice_is_the_same_for_any_solver_threads_and_order(rice, tmp_path):
    steps, said = scan("rmt", rice, "--solver=lapack", "--threads=1")
    assert "the threshold is 0.837," in said
    assert steps.set_index("threshold").genes[0.826] == 474  # KINC leaves 89 of them out
    assert scan("rmt", rice, "--solver=gsl", "--threads=5")[0].equals(steps)
    other = score(reordered(rice, tmp_path / "o.tsv"), tmp_path / "o.h5", "--corrmethod=spearman")
    assert scan("rmt", other)[0].equals(steps)


@pytest.mark.parametrize("command", ["rmt", "powerlaw"])
def test_the_output_is_the_network_of_that_mincorr(rice, tmp_path, command):
    paths = [tmp_path / f"{threads}.h5" for threads in (1, 3)]
    for path in paths:
        threshold = kincc(command, "--input", rice, "--output", path, "--threads", path.stem).stdout
    assert paths[0].read_bytes() == paths[1].read_bytes()
    direct = score(
        shared(RICE), tmp_path / "d.h5", "--corrmethod=spearman", "--mincorr", threshold.strip()
    )
    assert edges_of(paths[0]).equals(edges_of(direct))
    (line,) = history_of(paths[0])
    assert line.startswith(command)
    assert "/" not in line


def test_a_large_component_matches_a_dense_solve(tmp_path):
    values = np.random.default_rng(7).normal(size=(1250, 50))
    network = score(values, tmp_path / "n.h5", "--mincorr=0.4")
    (step,) = scan("rmt", network, "--tstart=0.4", "--solver=lapack", status=1)[0].itertuples()
    assert step.largest_component > 1200  # where LAPACK's two-stage routine takes over
    expected = dense_chi_square(edges_of(network))
    assert (step.genes, step.eigenvalues, step.chi_square) == pytest.approx(expected, rel=1e-6)


def test_a_link_on_a_threshold_joins_at_it(tmp_path):
    # Spearman's r is exactly 0.7 and 0.9 here, and its float32 is lower.
    values = np.array([[1, 2, 3, 4, 5], [1, 2, 3, 5, 4], [2, 3, 1, 4, 5]])
    flags = "--corrmethod=spearman", "--minsamp=5", "--mincorr=0.7"
    steps, _ = scan("powerlaw", score(values, tmp_path / "n.h5", *flags), status=1)
    assert list(steps.set_index("threshold").pairs[[0.91, 0.9, 0.71, 0.7]]) == [0, 1, 1, 2]


@pytest.mark.parametrize("reduction", ["maxcorr", "maxsize", "first"])
def test_a_pair_with_several_clusters_counts_once(tmp_path, reduction):
    matrix = tmp_path / "m.tsv"
    kincc("simulate", "--output", matrix, "--genes=60", "--modules=2", "--specific=2")
    network = score(matrix, tmp_path / "n.h5", "--clusmethod=gmm", "--mincorr=0")
    edges = edges_of(network).assign(strength=lambda edges: edges.r.abs())
    assert edges.pair.duplicated().any()
    key = {"maxcorr": edges.strength, "maxsize": edges["size"], "first": -edges.cluster}[reduction]
    chosen = edges.strength[key.groupby(edges.pair).idxmax()]
    steps, _ = scan("powerlaw", network, "--reduction", reduction, "--min-genes=99", status=1)
    assert list(steps.pairs) == [(chosen >= t).sum() for t in steps.threshold]


def test_a_scan_reads_a_large_network_in_bands(tmp_path):
    values = np.random.default_rng(0).normal(size=(1000, 50))
    network = score(values, tmp_path / "n.h5", "--mincorr=0")
    steps, _ = scan("powerlaw", network, "--min-genes=2000", status=1)
    strengths = edges_of(network).r.abs().astype(float)
    assert steps.pairs.iloc[-1] == 499500
    assert np.abs(steps.pairs - [(strengths >= t).sum() for t in steps.threshold]).max() <= 1


def test_rmt_gives_up_early_on_one_noisy_module(tmp_path):
    random = np.random.default_rng(1)
    values = random.normal(size=60) + 0.4 * random.normal(size=(350, 60))
    network = score(values, tmp_path / "n.h5")
    steps, said = scan("rmt", network, "--tstart=0.85", "--output", tmp_path / "o.h5", status=1)
    assert len(steps) <= 50  # of 351
    assert "no step passed" in said
    assert "--tstart" in said
    assert not (tmp_path / "o.h5").exists()


@pytest.mark.parametrize(
    ("command", "flags", "status", "cause"),
    [
        ("rmt", ["--tstop=0.97"], 1, "too few for a test"),
        ("rmt", ["--tstop=0.86"], 1, "before chi-square had reached 200"),
        ("rmt", ["--max-component=40"], 1, "past 40; run kincc rmt without --max-component"),
        ("rmt", ["--max-memory=20K"], 1, "raise --max-memory"),
        ("rmt", ["--tstart=0.3"], 1, "raise --tstart"),
        ("rmt", ["--tstart=0.6", "--tstop=0.7"], 2, "--tstart is below --tstop"),
        ("rmt", ["--tstep=1e-8"], 2, "steps"),
        ("rmt", ["--minpace=50"], 2, "--maxpace"),
        ("powerlaw", ["--min-fit=0.999"], 1, "lower --min-fit"),
        ("powerlaw", ["--tstop=0.97"], 1, "too few genes"),
    ],
)
def test_no_threshold_is_an_error_with_a_remedy(rice, command, flags, status, cause):
    done = kincc(command, "--input", rice, *flags, status=status)
    assert cause in done.stderr
    assert done.stdout == ""


def test_powerlaw_matches_scipy_and_follows_its_rule(rice):
    steps, said = scan("powerlaw", rice)
    edges = edges_of(rice)
    for step in steps.dropna().itertuples():
        kept = edges[edges.r.abs() >= step.threshold - 5e-8]
        degrees = pd.concat([kept.source, kept.target]).value_counts()
        bins = degrees.groupby(pd.cut(degrees, 10), observed=True).agg(["mean", "size"]).dropna()
        line = stats.linregress(np.log(bins["mean"]), np.log(bins["size"]))
        assert (step.slope, step.fit) == pytest.approx((line.slope, line.rvalue**2), rel=1e-6)
    assert list(steps.fit[-6:] >= 0.8) == [True] + 5 * [False]
    assert f"the threshold is {steps.threshold.iloc[-6]:g}," in said


def test_corrpower_is_pwr_r_test(tmp_path):
    random = np.random.default_rng(2)
    values = random.normal(size=24) + random.normal(size=(80, 24))
    values[random.random(values.shape) < random.random((80, 1))] = np.nan
    network = score(values, tmp_path / "n.h5", "--minsamp=3", "--mincorr=0")
    every, some = tmp_path / "every.h5", tmp_path / "some.h5"
    said = kincc("corrpower", "--input", network, "--output", every, "--power=0", "--alpha=0.05")
    edges = edges_of(every)
    n, r = edges["size"].astype(float).where(edges["size"] > 3), edges.r.abs().astype(float)
    t = stats.t.isf(0.025, n - 2)
    critical = np.arctanh(t / np.sqrt(t**2 + n - 2))
    with np.errstate(divide="ignore"):
        z = np.arctanh(r) + r / (2 * (n - 1))
    power = sum(stats.norm.cdf((side - critical) * np.sqrt(n - 3)) for side in (z, -z))
    np.testing.assert_allclose(edges.power, power, rtol=1e-7)
    assert n.isna().any()
    assert f"; {n.isna().sum()} could not be tested" in said.stderr
    kincc("corrpower", "--input", network, "--output", some, "--alpha=0.05")
    assert list(edges_of(some).pair) == list(edges.pair[power >= 0.8])


@pytest.mark.parametrize("command", ["rmt", "powerlaw", "fdr"])
def test_what_would_mislead_or_lose_data_is_refused(tmp_path, command):
    values = np.random.default_rng(3).normal(size=(20, 30))
    network, output = score(values, tmp_path / "n.h5", "--top-k=2"), tmp_path / "o.h5"
    before = network.read_bytes()
    if command != "fdr":
        assert "--top-k" in kincc(command, "--input", network, "--output", output, status=1).stderr
    kincc(command, "--input", network, "--output", network, status=2)
    for log in (network, f"{tmp_path}/./o.h5"):
        kincc(command, "--input", network, "--output", output, "--log", log, status=2)
    assert network.read_bytes() == before
    assert not output.exists()


def test_a_sequential_blas_is_called_from_one_thread_at_a_time(modular, tmp_path):
    source = ROOT / "tests/analysis/serial_blas.c"
    library = tmp_path / "libopenblas.so.0"
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library], check=True)
    flags = "--input", modular, "--solver=lapack", "--threads=4", "--tstep=0.01"
    done = kincc("rmt", *flags, env={"LD_LIBRARY_PATH": str(tmp_path)}, status=None)
    assert done.returncode in (0, 1) and "threshold" in done.stdout + done.stderr
