"""cond-test against SciPy, on shuffled annotations and on planted effects."""

import itertools

import numpy as np
import pandas as pd
import pytest
from conditions import (
    RICE_ANNOTATIONS,
    benjamini_hochberg,
    box_watson_p,
    correlated,
    extracted,
    shuffled_moment,
    step,
    write_annotations,
)
from networks import edges_of, history_of, matrix_of, reordered, score
from scipy import stats

from support import kincc, shared, write_matrix

MIXTURES = ["--clusmethod", "gmm", "--minsamp", 15]


def close(actual, expected, tolerance=2e-7):
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=1e-9)


def cond_test(network, table, *flags, name="tested.h5"):
    return step("cond-test", network, name, "--amx", table, *flags)


def log10_ps(network):
    return edges_of(network).filter(regex="log10_p$")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("study"), np.random.default_rng(1)
    heat = np.arange(90) % 2
    values = random.normal(size=(14, 90)) + random.normal(size=90)
    values[:7] += 7 * heat
    values[random.random(values.shape) < 0.04] = np.nan
    values[random.random(values.shape) < 0.02] = 40
    table = pd.DataFrame(
        {
            "Treatment": np.where(heat, "Heat", "Control"),
            "Line": random.choice(["b/2", "B", "a, 5%", None], 90),
            "Dose": np.where(np.arange(90) % 11, random.exponential(size=90) ** 2, np.nan),
            "Stage": random.choice([1, 2, 10, 50], 90),
            "Tissue": "leaf",
            "Barcode": [f"b{i}" for i in range(90)],
        }
    )
    network = score(values, folder / "net.h5", *MIXTURES, "--mincorr", 0.2)
    return network, write_annotations(folder / "table.tsv", **table), table


def test_labels_get_fishers_exact_test_over_the_usable_samples(study):
    network, path, table = study
    rows = extracted(cond_test(network, path))
    assert list(rows.Test_Name.unique()) == [
        *("Treatment__Control", "Treatment__Heat", "Line__B", "Line__a, 5%", "Line__b/2"),
        *("Dose", "Stage"),
    ]
    assert set("".join(rows.Samples)) == set("01789")
    for row in rows[rows.Test_Name.str.contains("__")].itertuples():
        feature, label = row.Test_Name.split("__")
        codes = np.where(table[feature].isna(), "9", list(row.Samples))
        has = table[feature] == label
        counts = np.array([[sum(side & (codes == c)) for side in (has, ~has)] for c in "10"])
        close(row.p_value / stats.fisher_exact(counts, alternative="greater")[1], 1)
        (a, b), (c, d) = counts + 0.5
        close(row.effect, np.log2(a * d / (b * c)) if counts[1].any() else np.nan)
    for _, test in rows.groupby("Test_Name"):
        close(test.q_value / benjamini_hochberg(test.p_value), 1)
    assert rows.q_value.min() < 1e-15


def test_the_moment_of_all_shuffles_is_exact():
    u, z = np.array([0, 1, 1, 2, 9, 30.0]), np.array([0, 0, 1, 2, 4, 17.0])
    fourths = [np.corrcoef(u, other)[0, 1] ** 4 for other in itertools.permutations(z)]
    close(shuffled_moment(u, z), np.mean(fourths), 1e-12)


@pytest.mark.parametrize("kind", ["quantitative", "ordinal"])
def test_numbers_get_the_regression_of_the_pulls_on_r(study, kind):
    network, path, table = study
    flags = ["--feat-tests", "Stage,Dose", "--feat-types", f"Dose:{kind},Stage:{kind}"]
    values, genes, _ = matrix_of(network)
    for row in extracted(cond_test(network, path, *flags)).itertuples():
        column = table[row.Test_Name].rank() if kind == "ordinal" else table[row.Test_Name]
        used = (np.array(list(row.Samples)) == "1") & column.notna()
        z = column[used].to_numpy(float)
        ends = (values[genes.index(gene), used].astype(float) for gene in (row.Source, row.Target))
        levels = np.unique(z)
        means = len(levels) * (3 < len(levels) <= len(z) / 2.5)
        terms = (z[:, None] == levels).astype(float) if means else np.vander(stats.zscore(z), 3)
        x, y = (stats.zscore(v - terms @ np.linalg.lstsq(terms, v, rcond=None)[0]) for v in ends)
        pulls = x * y - np.mean(x * y) * (x * x + y * y) / 2
        fit = stats.linregress(stats.zscore(z), pulls)
        close([row.effect, row.r_squared], [fit.slope, fit.rvalue**2])
        close(row.p_value, box_watson_p(pulls, z, means))


def test_no_order_and_no_thread_count_changes_a_bit(study, tmp_path):
    network, path, _ = study
    first = cond_test(network, path, "--threads", 1)
    lines = path.read_text().splitlines(keepends=True)
    (tmp_path / "turned.tsv").write_text("".join([lines[0], *lines[:0:-1]]))
    again = cond_test(network, tmp_path / "turned.tsv", "--threads", 3, name="again.h5")
    assert first.read_bytes() == again.read_bytes()
    assert "/" not in history_of(first)[0]
    other = score(
        reordered(network, tmp_path / "m.tsv"), tmp_path / "n.h5", *MIXTURES, "--mincorr", 0.2
    )
    results = [
        edges_of(net).set_index(["pair", "cluster"]).sort_index().filter(like="test/")
        for net in (first, cond_test(other, path))
    ]
    pd.testing.assert_frame_equal(*results, check_exact=True)


def test_it_says_what_it_took_and_replaces_earlier_tests(study):
    network, path, _ = study
    files = ["--output", network.with_name("second.h5"), "--amx", path]
    types = ["--feat-types", "Stage:categorical"]
    said = kincc("cond-test", "--input", cond_test(network, path), *files, *types).stderr
    for words in ["Dose: quantitative", "Stage: categorical", "Tissue: not", "Barcode: not"]:
        assert words in said
    names = extracted(files[1]).Test_Name.unique()
    assert [name for name in names if "Stage" in name] == [f"Stage__{n}" for n in (1, 10, 2, 50)]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--feat-tests", "treatment"], "did you mean 'Treatment'"),
        (["--feat-types", "Doze:ordinal"], "no annotation 'Doze'"),
        (["--feat-types", "Dose:numeric"], "is not COLUMN:TYPE"),
        (["--feat-types", "Line:ordinal"], "is a label"),
    ],
)
def test_wrong_features_are_refused(study, tmp_path, flags, words):
    files = ["--input", study[0], "--amx", study[1], "--output", tmp_path / "out.h5"]
    assert words in kincc("cond-test", *files, *flags, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_untestable_edges_are_counted_and_an_empty_network_passes(tmp_path):
    x = np.random.default_rng(2).normal(size=(2, 40))
    few = np.where(np.arange(40) < 7, np.arange(40), np.nan)
    table = write_annotations(
        tmp_path / "t.tsv", Few=few, Huge=1e300 * x[1], Own=x[0].astype("f4").astype(float)
    )
    network = score(np.array([x[0], x[0], x[0] + x[1] ** 2 / 9]), tmp_path / "n.h5")
    said = kincc("cond-test", "--input", network, "--amx", table, "--output", tmp_path / "o.h5")
    assert "Few: 0 edges at q <= 0.05; 3 could not be tested" in said.stderr
    assert log10_ps(tmp_path / "o.h5").isna().sum().tolist() == [3, 3, 3]
    assert "\tNA\t" in kincc("extract", "--input", tmp_path / "o.h5", "--output", "-").stdout
    empty = score(x, tmp_path / "empty.h5", "--mincorr", 0.99)
    assert extracted(cond_test(empty, table)).empty


def test_a_tiny_p_value_survives(tmp_path):
    group = np.arange(3000) % 2
    x, y = correlated(np.random.default_rng(3), 0.9, 3000)
    network = score(np.array([x, y]) + 12 * group, tmp_path / "n.h5", *MIXTURES, "--preout", "no")
    tested = cond_test(network, write_annotations(tmp_path / "t.tsv", G=np.where(group, "a", "b")))
    flags = ["--format", "tidy", "--filter-pvalue", "1e-300", "--top-n", 1]
    line = kincc("extract", "--input", tested, "--output", "-", *flags).stdout.splitlines()[1]
    codes, mantissa, exponent = line.split("\t")[6], *line.split("\t")[8].split("e")
    n, others = codes.count("1"), codes.count("0")
    expected = stats.hypergeom.logpmf(n, n + others, n, n) / np.log(10)
    assert expected < -800
    close(np.log10(float(mantissa)) + int(exponent), expected, 1e-10)


def planted_p_and_q(folder, x, y, z):
    """Of the pairs (x[i], y[i]) alone, with q over all edges at |r| >= 0.15."""
    network = score(np.r_[x, y], folder / "n.h5", "--mincorr", 0.15)
    table = write_annotations(folder / "t.tsv", Z=z)
    edges = edges_of(cond_test(network, table, "--feat-types", "Z:quantitative"))
    planted = edges[edges.source - edges.target == len(x)]
    return 10 ** planted["test/Z/log10_p"], 10 ** planted["test/Z/log10_q"]


@pytest.mark.parametrize("trend", ["one", "both", "curved", "spread"])
def test_genes_that_only_follow_the_number_are_not_found(tmp_path, trend):
    z = np.linspace(0, 1, 100)
    x, y = correlated(np.random.default_rng(4), 0.8, (300, 100))
    x = {"one": x + 4 * z, "both": x + 4 * z, "curved": x + 4 * z**3, "spread": x * (1 + z)}[trend]
    p, q = planted_p_and_q(tmp_path, x, y + 5 * z * (trend == "both"), z)
    assert len(p) > 290
    assert np.mean(p < 0.05) < 0.08
    assert np.mean(q <= 0.05) < 0.01


@pytest.mark.parametrize("replicates", [3, 10])
def test_a_pulse_in_a_time_course_is_no_change_in_r(tmp_path, replicates):
    z = np.repeat([0, 1, 2, 4, 8, 12, 24, 48, 72, 96], replicates)
    x, y = correlated(np.random.default_rng(4), 0.8, (300, len(z)))
    p, _ = planted_p_and_q(tmp_path, x + 2 * np.isin(z, [0, 2, 4, 8]), y, z)
    assert len(p) > 150
    assert np.mean(p < 0.05) < 0.08


def test_a_planted_change_in_r_is_found(tmp_path):
    """100 samples at r = 0 and 100 at r = 0.7, among ten times as many edges of chance."""
    z = np.arange(200) % 2
    _, q = planted_p_and_q(tmp_path, *correlated(np.random.default_rng(5), 0.7 * z, (150, 200)), z)
    assert np.sum(q <= 0.05) >= 0.8 * 150


def test_planted_clusters_are_tied_to_their_condition(tmp_path):
    heat = np.arange(200) % 2
    x, y = correlated(np.random.default_rng(6), 0.7 * heat, (25, 200))
    network = score(np.r_[x, y] + 4 * heat, tmp_path / "n.h5", *MIXTURES)
    table = write_annotations(tmp_path / "t.tsv", T=np.where(heat, "Heat", "Control"))
    edges = edges_of(cond_test(network, table))
    found = edges[
        (edges.source - edges.target == 25) & (10 ** edges["test/T/Heat/log10_q"] <= 0.05)
    ]
    assert len(found) >= 0.8 * 25


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("matrix", "annotations", "columns"),
    [
        ("kinc/outputs/input/g200.txt.gz", RICE_ANNOTATIONS, ["Treatment", "Duration", "IRGC_ID"]),
        ("data/hsmm.fpkm.tsv.gz", "data/hsmm.annotations.tsv", ["Media", "Mapped.Fragments"]),
    ],
)
def test_shuffled_annotations_give_few_small_p_values(tmp_path, matrix, annotations, columns):
    kincc("convert", "--input", shared(matrix), "--output", tmp_path / "all.tsv")
    values = pd.read_csv(tmp_path / "all.tsv", sep="\t", index_col=0).iloc[::4][:40]
    text = write_matrix(tmp_path / "m.tsv", values, samples=list(values.columns))
    network = score(text, tmp_path / "n.h5", *MIXTURES, "--mincorr", 0)
    table, random = pd.read_csv(shared(annotations), sep="\t"), np.random.default_rng(7)
    for column in columns:
        shuffles = {f"c{i}": random.permutation(table[column]) for i in range(200)}
        path = write_annotations(tmp_path / "t.tsv", list(table.Sample), **shuffles)
        p = 10 ** log10_ps(cond_test(network, path)).stack()
        print(column, np.mean(p < 0.05), np.mean(p < 0.001))
        assert 0.001 < np.mean(p < 0.05) <= 0.055
        assert np.mean(p < 0.001) <= 0.0015
