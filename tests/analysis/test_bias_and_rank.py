"""filter-bias against SciPy, rank against pandas, and extract's filters on both."""

import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest
from conditions import benjamini_hochberg, correlated, extracted, step, write_annotations
from networks import edges_of, history_of, matrix_of, reordered, score
from scipy import stats

from support import kincc

FLAGS = ["--clusmethod", "gmm", "--corrmethod", "spearman", "--minsamp", 12, "--mincorr", 0.1]
KEEP_ALL = ["--max-shift-p", 1, "--min-missing-p", 0, "--max-mismatch", 1]
EDGE = ["Source", "Target", "Cluster_Index"]
HEAT = np.arange(80) % 2


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("study"), np.random.default_rng(1)
    time = random.random(80)
    values = random.normal(size=(24, 80)) + random.normal(size=80)
    values[:10] += 7 * HEAT
    values[10:14] += 9 * (np.arange(80) < 30)
    values[22:] = correlated(random, 1.9 * time - 0.95, 80)
    values[random.random(values.shape) < np.linspace(0.2, 0, 24)[:, None]] = np.nan
    values[[1, 11]] = values[[0, 10]]  # for ties
    table = write_annotations(
        folder / "table.tsv",
        Treatment=np.where(HEAT, "Heat", "Control"),
        Soil=np.where(np.arange(80) < 30, "<wet>, cold", "dry"),
        Time=time,
        **{"=Side": np.where(HEAT, "l", "r")[np.minimum(np.arange(80), 70)]},
    )
    network = score(values, folder / "net.h5", *FLAGS, "--minexpr", -2.5)
    tested = step("cond-test", network, "tested.h5", "--amx", table)
    return network, table, step("filter-bias", tested, "all.h5", *KEEP_ALL)


def without_box_plot_outliers(values):
    ordered = np.sort(values)
    half = (len(ordered) + 1) // 2
    low, high = np.median(ordered[:half]), np.median(ordered[-half:])
    return values[(values >= low - 1.5 * (high - low)) & (values <= high + 1.5 * (high - low))]


@pytest.mark.parametrize("base", [False, True])
def test_the_bias_statistics_match_scipy(study, base):
    network, table, _ = study
    flags = ["--amx", table, "--base", "Treatment,Control"] if base else []
    values, genes, _ = matrix_of(network)
    rows = extracted(step("filter-bias", network, "bias.h5", *KEEP_ALL, *flags))
    assert len(rows) == len(edges_of(network))
    assert rows.shift_log10_p.count() > 40
    for row in rows.itertuples():
        x, y = (values[genes.index(gene)].astype(float) for gene in (row.Source, row.Target))
        codes = np.array(list(row.Samples))
        inside, outside = codes == "1", ~np.isin(codes, ["1", "9"]) & ~(base & (HEAT == 1))
        p = [np.nan, np.nan]
        if outside.sum() >= 10 and set(codes) & set("08"):
            sides = [(v[inside], without_box_plot_outliers(v[outside])) for v in (x, y)]
            p = [stats.ttest_ind(*side, equal_var=False).pvalue for side in sides]
        a, b = sum(np.isnan(x) > np.isnan(y)), sum(np.isnan(x) < np.isnan(y))
        p = [max(p), min(p), stats.binomtest(a, a + b).pvalue if a + b else 1]
        found = [row.shift_log10_p, row.shift_best_log10_p, row.missing_log10_p]
        np.testing.assert_allclose(found, np.log10(p), rtol=1e-7, atol=1e-9)
        assert row.missing_mismatch == pytest.approx((a + b) / sum(~np.isnan(np.fmax(x, y))))


def test_biased_edges_go_and_sound_ones_stay(tmp_path):
    random = np.random.default_rng(2)
    values = np.concatenate([correlated(random, 0.9, 80) for _ in range(5)])
    values[:3] += 9 * HEAT
    values[4, :12] = values[5, 12:24] = values[6, :13] = -np.inf
    values[8:, :20] = np.nan
    network = score(values, tmp_path / "n.h5", *FLAGS[:-1], 0.6)
    before, after = (
        set(edges.source[edges.source - edges.target == 1]) & {1, 3, 5, 7, 9}
        for edges in map(edges_of, (network, step("filter-bias", network, "b.h5")))
    )
    assert (before, after) == ({1, 3, 5, 7, 9}, {1, 9})


def ranked_by_pandas(rows, top_n, weights=(1, 1, 1, 1), unique="none", together=False):
    rows = rows[rows.q_value <= 0.05].copy()
    rows["pair"] = [" ".join(sorted(ends)) for ends in zip(rows.Source, rows.Target, strict=True)]
    rows["class"] = rows.Test_Name.str.split("__").str[0]
    by_pair = rows.groupby("pair")["class"]
    if unique != "none":
        rows = rows[by_pair.transform("size" if unique == "label" else "nunique") == 1]
    best = []
    for _, test in [(0, rows)] if together else rows.groupby("Test_Name"):
        effect = test.r_squared.fillna(test.effect) * (not together)
        keys = [-test.Similarity_Score.abs(), test.p_value, -effect, test.shift_log10_p]
        ranks = [key.fillna(np.inf).rank(method="dense") for key in keys]
        ranked = test.assign(
            rank=pd.Series(np.dot(weights, ranks), test.index).rank(method="dense")
        )
        best.append(ranked.sort_values(["rank", "pair", "Cluster_Index"], kind="stable")[:top_n])
    return {tuple(row) for row in pd.concat(best)[["Test_Name", *EDGE, "rank"]].to_numpy()}


def exactly(network):
    """The tidy table, with the keys of a ranking as they are stored."""
    rows, edges = extracted(network), edges_of(network)
    rows["p_value"] = edges.filter(regex="^test.*log10_p$").to_numpy().ravel()
    rows["shift_log10_p"] = np.repeat(edges.shift_log10_p.to_numpy(), len(rows) // len(edges))
    return rows


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ([], {}),
        (
            ["--score-weight", 3, "--p-weight", 0.5, "--shift-weight", 0],
            {"weights": (3, 0.5, 1, 0)},
        ),
        (["--unique", "label"], {"unique": "label"}),
        (["--unique", "class"], {"unique": "class"}),
        (["--together"], {"together": True}),
    ],
)
def test_ranks_match_pandas(study, tmp_path, flags, options):
    best = step("rank", study[2], "best.h5", "--top-n", 7, "--table", tmp_path / "t.tsv", *flags)
    expected = ranked_by_pandas(exactly(study[2]), 7, **options)
    table = pd.read_csv(tmp_path / "t.tsv", sep="\t")
    table["Test_Name"] = table.Test_Name.str.removeprefix("'")
    for rows in (extracted(best, "--filter-rank", 1e9), table):
        assert {tuple(row) for row in rows[["Test_Name", *EDGE, "rank"]].to_numpy()} == expected
    assert len(edges_of(best)) == len({row[1:4] for row in expected})


def test_the_chain_does_not_depend_on_order_or_threads(study, tmp_path):
    def chain(network, threads):
        network = step("cond-test", network, "1.h5", "--amx", study[1], "--threads", threads)
        network = step("filter-bias", network, "2.h5", "--threads", threads)
        return step("rank", network, f"3-{threads}.h5", "--top-n", 5, "--threads", threads)

    first = chain(study[0], 1)
    assert first.read_bytes() == chain(study[0], 3).read_bytes()
    assert [line.split()[0] for line in history_of(first)] == ["cond-test", "filter-bias", "rank"]
    matrix = reordered(study[0], tmp_path / "m.tsv")
    other = chain(score(matrix, tmp_path / "n.h5", *FLAGS, "--minexpr", -2.5), 2)
    results = [
        edges_of(net).drop(columns=["source", "target"]).set_index(["pair", "cluster"]).sort_index()
        for net in (first, other)
    ]
    pd.testing.assert_frame_equal(*results, check_exact=True)


def test_a_network_without_tests_is_ranked_by_strength(study):
    edges, best = edges_of(study[0]), edges_of(step("rank", study[0], "best.h5", "--top-n", 9))
    assert sorted(best.r.abs()) == sorted(edges.r.abs())[-9:]
    assert best["rank"].equals(best.r.abs().rank(method="dense", ascending=False))


@pytest.mark.parametrize(
    ("flags", "query"),
    [
        (["--filter-qvalue", "0.01"], "q_value < 0.01"),
        (["--filter-pvalue", "gt,0.63"], "p_value > 0.63"),
        (["--filter-pvalue", "Treatment,1e-3"], "Test_Name.str.match('Tr') and p_value < 1e-3"),
        (
            ["--filter-pvalue", "Soil,<wet>, cold,lt,1e-3::Time,0.1"],
            "Test_Name == 'Soil__<wet>, cold' and p_value < 1e-3 "
            "or Test_Name == 'Time' and p_value < 0.1",
        ),
        (["--filter-rsquare", "Time,0.05"], "r_squared > 0.05"),
        (
            ["--filter-pvalue", "0.2", "--filter-effect", "5", "--mincorr", "0.5"],
            "p_value < 0.2 and effect > 5 and abs(Similarity_Score) >= 0.5",
        ),
        (
            ["--filter-qvalue", "Treatment__Heat,0.05", "--genes", "g00003"],
            "Test_Name == 'Treatment__Heat' and q_value < 0.05 "
            "and (Source == 'g00003' or Target == 'g00003')",
        ),
    ],
)
def test_extract_filters_on_tests_in_every_format(study, flags, query):
    expected = extracted(study[2]).query(query, engine="python").reset_index(drop=True)
    assert len(expected) > 0
    pd.testing.assert_frame_equal(extracted(study[2], *flags), expected, check_dtype=False)
    edges = expected[EDGE].drop_duplicates().to_numpy().tolist()
    for form in ("text", "minimal", "cytoscape"):
        assert extracted(study[2], *flags, form=form)[EDGE].to_numpy().tolist() == edges


def test_every_format_prints_the_stored_values(study, tmp_path):
    stored, wide = edges_of(study[2]), extracted(study[2], form="text")
    assert list(wide.columns[7:9]) == ["Treatment__Control_pVal", "Treatment__Heat_pVal"]
    for heading, values in {
        "Treatment__Heat_pVal": 10 ** stored["test/Treatment/Heat/log10_p"],
        "Treatment__Heat_Effect": stored["test/Treatment/Heat/effect"],
        "Time_qVal": 10 ** stored["test/Time/log10_q"],
        "Time_RSqr": stored["test/Time/r_squared"],
        "shift_log10_p": stored.shift_log10_p,
    }.items():
        np.testing.assert_allclose(wide[heading], values, rtol=6e-8)
    for name in ("out.csv", "out.graphml"):
        kincc("extract", "--input", study[2], "--output", tmp_path / name)
    csv = pd.read_csv(tmp_path / "out.csv", dtype={"Samples": str})
    assert "'=Side__l_pVal" in csv
    pd.testing.assert_frame_equal(csv.set_axis(wide.columns, axis=1), wide)
    graph = ET.parse(tmp_path / "out.graphml")
    names = {key.get("id"): key.get("attr.name") for key in graph.iterfind("{*}key")}
    cells = [{names[d.get("key")]: d.text for d in e} for e in graph.iterfind(".//{*}edge")]
    tests = wide.columns[7:]
    np.testing.assert_allclose(pd.DataFrame(cells)[tests].astype(float), wide[tests], rtol=1e-12)


@pytest.mark.parametrize(
    ("flag", "terms", "words"),
    [
        ("--filter-pvalue", "Treatmnt,0.1", "no test of 'Treatmnt'; it has"),
        ("--filter-qvalue", "Treatment,heat,0.1", "Treatment has"),
        ("--filter-rsquare", "time,0.1", "no test of 'time'"),
        ("--filter-rsquare", "Treatment,0.1", "only the test of a number"),
        ("--filter-pvalue", "Treatment", "is not [FEATURE"),
        ("--filter-pvalue", "0.1::", "is not [FEATURE"),
        ("--filter-rank", "5", "run kincc rank first"),
    ],
)
def test_a_misspelt_filter_is_an_error(study, flag, terms, words):
    done = kincc("extract", "--input", study[2], "--output", "-", flag, terms, status=2)
    assert words in done.stderr
    assert done.stdout == ""


def test_an_edges_q_value_stands_beside_its_tests(study):
    both = step("fdr", study[2], "fdr.h5", "--max-q", 1, "--shuffled-pairs", 2000)
    tidy, stored = extracted(both), edges_of(both).q_value
    np.testing.assert_allclose(tidy.drop_duplicates(EDGE).edge_q_value, stored, rtol=6e-8)
    np.testing.assert_allclose(extracted(both, form="text").q_value, stored, rtol=6e-8)
    assert tidy.q_value.equals(extracted(study[2]).q_value)


def test_steps_refuse_what_they_cannot_do(study, tmp_path):
    files = ["--input", study[0], "--output", tmp_path / "out"]
    for arguments, status, words in [
        (["extract", "--filter-qvalue", 0.05], 2, "run kincc cond-test first"),
        (["rank", "--unique", "label"], 1, "run kincc cond-test first"),
        (["rank", "--table", tmp_path / "out"], 2, "name two files"),
        (["filter-bias", "--base", "Treatment,Heat"], 2, "go together"),
        (["filter-bias", "--amx", study[1], "--base", "Treatment,Hot"], 2, "no label 'Hot'"),
        (["cond-test"], 2, "--amx is required"),
        (["cond-test", "--amx", study[1], "--output", study[1]], 2, "table.tsv"),
    ]:
        assert words in kincc(arguments[0], *files, *arguments[1:], status=status).stderr
    assert not list(tmp_path.iterdir())


def test_many_batches_give_the_same_results_as_one(study, tmp_path):
    values = np.random.default_rng(3).normal(size=(270, 80))
    values[::3] += 6 * HEAT
    network = score(values, tmp_path / "n.h5", *FLAGS[:-1], 0, "--maxclus", 2)
    flags = ["--amx", study[1], "--feat-tests", "Treatment,Time", "--threads"]
    tested = [step("cond-test", network, f"{n}.h5", *flags, n) for n in (1, 4)]
    assert tested[0].read_bytes() == tested[1].read_bytes()
    checked = step("filter-bias", tested[0], "b.h5", "--threads", 3)
    rows = exactly(checked)
    assert len(edges_of(checked)) > 16384
    for _, test in extracted(tested[0]).groupby("Test_Name"):
        np.testing.assert_allclose(test.q_value, benjamini_hochberg(test.p_value), rtol=2e-7)
    best = extracted(step("rank", checked, "r.h5", "--top-n", 300), "--filter-rank", 1e9)
    found = {tuple(row) for row in best[["Test_Name", *EDGE, "rank"]].to_numpy()}
    assert found == ranked_by_pandas(rows, 300)
