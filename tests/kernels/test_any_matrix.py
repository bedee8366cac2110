"""Promises 1 to 4 on generated matrices and options. KINCC_EXAMPLES asks for more of them."""

import os
import tempfile
from pathlib import Path

import numpy as np
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from promises import assert_promises
from scoring import Matrix, similarity

EXAMPLES = int(os.environ.get("KINCC_EXAMPLES", "15" if "KINCC_SANITIZED" in os.environ else "40"))
ANY_FLOAT = st.floats(width=32)
SHAPES = [lambda v: v, np.round, np.sign, np.exp, lambda v: np.maximum(v, 0)]
SEEDED = settings(
    max_examples=EXAMPLES,
    derandomize=True,
    deadline=None,
    phases=[Phase.generate],  # the matrices are small, and shrinking one takes minutes
    suppress_health_check=list(HealthCheck),
)


@st.composite
def matrices(draw):
    samples = draw(st.sampled_from([61, 8, 31, 32, 33, 64, 65, 100, 129, 257]))
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    factor, modes = random.normal(size=samples), random.integers(3, size=samples)
    rows = []
    for _ in range(draw(st.integers(2, 9))):
        row = random.normal(0, 2) * factor + random.normal(size=samples)
        row += random.normal(0, draw(st.sampled_from([0, 5])), 3)[modes]
        row = draw(st.sampled_from(SHAPES))(row) + draw(st.sampled_from([0, 10, -1e4, 1e7]))
        row *= 10.0 ** draw(st.integers(-44, 25))
        row[random.random(samples) < draw(st.sampled_from([0, 0.05, 0.6]))] = np.nan
        for value in draw(st.lists(ANY_FLOAT, max_size=3)):
            row[random.integers(samples)] = value
        rows.append(row)
    return rows


PLAIN = {
    "corrmethod": st.sampled_from(["pearson", "spearman", "bicor"]),
    "preout": st.booleans(),
    "minsamp": st.integers(1, 8),
    "mincorr": st.sampled_from([0.5, 0, 0.2, 0.8]),
    "maxcorr": st.sampled_from([1, 0.8]),
    "minexpr": st.sampled_from([-np.inf, 0]),
}
MIXTURE = {
    "clusmethod": st.just("gmm"),
    "gmm_model": st.sampled_from(["split", "kinc"]),
    "postout": st.booleans(),
    "crit": st.sampled_from(["ICL", "AIC", "BIC"]),
    "minclus": st.integers(1, 2),
    "maxclus": st.integers(2, 7),
}


def check(values, options):
    with tempfile.TemporaryDirectory() as name:
        matrix = Matrix(Path(name), values)
        assert_promises(matrix, **options)
        serial = similarity(matrix.path, Path(name) / "serial.h5", **options, backend="serial")
        assert serial.read_bytes() == matrix.network.read_bytes()


@SEEDED
@given(matrices(), st.fixed_dictionaries(PLAIN))
def test_without_mixtures(values, options):
    check(values, options)


@SEEDED
@given(matrices(), st.fixed_dictionaries(PLAIN | MIXTURE))
def test_with_mixtures(values, options):
    check(values, options)
