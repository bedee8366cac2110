"""src/core/stats against SciPy, mpmath and R's definition of Benjamini-Hochberg."""

import ctypes
import itertools
import subprocess

import mpmath
import numpy as np
import pytest
from scipy import special, stats

from support import ROOT

REAL, WHOLE, POINTER = ctypes.c_double, ctypes.c_int64, ctypes.c_void_p


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("stats") / "stats.so"
    others = ["error", "lock", "log", "machine", "memory", "output"]
    others += ["parallel", "process", "scratch", "sorter"]
    sources = [*ROOT.glob("src/core/stats/*.c"), *(ROOT / f"src/core/{name}.c" for name in others)]
    flags = ["-std=c11", "-D_GNU_SOURCE", "-ffp-contract=off", "-shared", "-fPIC"]
    subprocess.run(
        ["cc", *flags, f"-I{ROOT}/src", "-o", path, *sources, "-lm", "-lxxhash"], check=True
    )
    return ctypes.CDLL(str(path))


def function(library, name, *types):
    found = getattr(library, name)
    found.restype, found.argtypes = REAL, types
    return np.vectorize(found, otypes=[float])


def close(actual, expected, tolerance=1e-11):
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=1e-13)


def test_the_elementary_functions_are_good_to_the_last_digits(library):
    random = np.random.default_rng(1)
    wide, unit = 10 ** random.uniform(-320, 308, 3000), random.uniform(-1, 1, 3000)
    small = unit * 10 ** random.uniform(-20, 0, 3000)
    for name, reference, x in [
        ("log", np.log, np.r_[wide, 1 + small]),
        ("log1p", np.log1p, np.r_[wide, small]),
        ("exp", np.exp, np.r_[700 * unit, small, -np.inf, np.inf]),
        ("expm1", np.expm1, np.r_[9 * unit, small]),
        ("atanh", np.arctanh, np.r_[unit, small]),
    ]:
        actual = function(library, f"kc_stats_{name}", REAL)(x)
        np.testing.assert_allclose(actual, reference(x), rtol=1e-15, err_msg=name)
    x = 10 ** random.uniform(-3, 7, 3000)
    close(function(library, "kc_stats_log_gamma", REAL)(x), special.gammaln(x), 1e-14)


def test_tails_match_scipy(library):
    z = np.r_[np.linspace(-9, 9, 721), 40, 1e4]
    close(function(library, "kc_tail_normal", REAL)(z), stats.norm.logsf(z), 1e-13)
    close(
        function(library, "kc_tail_normal_two_sided", REAL)(z), stats.norm.logsf(abs(z)) + np.log(2)
    )
    x, df = np.meshgrid([0, 0.01, 0.5, 1, 1.7, 2, 5, 12, 30], [1, 2, 2.5, 7, 31, 200, 5000, 32765])
    close(
        function(library, "kc_tail_t_two_sided", REAL, REAL)(x, df),
        stats.t.logsf(x, df) + np.log(2),
        1e-9,
    )
    close(function(library, "kc_tail_f", *[REAL] * 3)(x, 3, df), stats.f.logsf(x, 3, df), 1e-9)
    x = df + x * np.sqrt(df) - 1
    close(function(library, "kc_tail_chi_square", REAL, REAL)(x, df), stats.chi2.logsf(x, df), 1e-9)


def test_a_correlation_far_past_underflow_matches_mpmath(library):
    tail = function(library, "kc_tail_correlation", REAL, REAL)
    for r, n in itertools.product([0.9, -0.99, 1 - 1e-7], [3, 60, 2000]):
        exact = mpmath.betainc((n - 2) / 2, 0.5, 0, 1 - mpmath.mpf(r) ** 2, regularized=True)
        close(tail(r, n), float(mpmath.log(exact)), 1e-9)
    assert tail(1, 30) == -np.inf
    with np.errstate(invalid="ignore"):
        assert np.isnan(tail([0.5, np.nan], [2, 30])).all()
    critical = function(library, "kc_tail_critical_correlation", REAL, REAL)
    close(tail(critical(-7, [4, 25, 900]), [4, 25, 900]), -7)


def test_the_hypergeometric_tail_matches_scipy(library):
    tail = function(library, "kc_tail_hypergeometric", *[WHOLE] * 4, POINTER)
    for drawn, marked, total in [(0, 0, 0), (5, 9, 9), (25, 46, 60), (30, 12, 60), (70, 900, 5000)]:
        hits = np.arange(-1, drawn + 2)
        with np.errstate(divide="ignore"):
            sf = stats.hypergeom.sf(hits - 1, total, marked, drawn) if total else hits <= 0
            close(tail(hits, drawn, marked, total, None), np.log(sf * 1.0), 1e-8)


@pytest.mark.parametrize("tests", [0, 5000])
def test_q_values_are_benjamini_and_hochbergs(library, tests):
    p = np.random.default_rng(2).random(1000).round(3) ** 4 + 1e-30
    rank = stats.rankdata(p, "max")
    expected = [min(1, (p * (tests or len(p)) / rank)[p >= own].min()) for own in p]
    values = np.r_[np.log(p), np.nan]
    adjust = library.kc_qvalues_adjust
    adjust.argtypes = [POINTER, WHOLE, WHOLE, POINTER, POINTER]
    error = ctypes.create_string_buffer(4096)
    assert adjust(values.ctypes.data, len(values), tests, values.ctypes.data, error) == 0
    close(values, np.r_[np.log(expected), np.nan])
