"""contrast against SciPy, on shuffled groups and on planted changes, and on every back end."""

import io
import os
import subprocess

import numpy as np
import pandas as pd
import pytest
from conditions import benjamini_hochberg, box_watson_p, correlated, write_annotations
from scipy import stats

from support import KINCC, kincc, mpirun, require, shared, write_matrix

IN_B = np.arange(200) % 2


def contrast(matrix, table, *flags, **options):
    files = ["--input", matrix, "--amx", table, "--groups", "Group,a,b"]
    return kincc("contrast", *files, "--backend", "cpu", *flags, **options)


def links(*arguments):
    return pd.read_csv(io.StringIO(contrast(*arguments).stdout), sep="\t")


def write_study(folder, values, in_b=IN_B):
    table = write_annotations(folder / "groups.tsv", Group=np.where(in_b, "b", "a"))
    return write_matrix(folder / "matrix.tsv", values), table


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """Normal, skewed, tied and gappy genes, in groups of unequal size."""
    random, in_b = np.random.default_rng(1), np.arange(120) % 3 == 0
    values = random.normal(size=(20, 120)) + random.normal(size=120) * np.where(in_b, 0.3, 1.5)
    values[::5] *= np.where(in_b, -1, 1)
    values[8:12] = np.exp(values[8:12])
    values[12:15] = np.round(values[12:15]).clip(0)
    values[15:][random.random((5, 120)) < 0.1] = np.nan
    values = np.r_[values, [np.where(in_b, 1, values[0])]].astype("f4").astype(float)
    return write_study(tmp_path_factory.mktemp("mixed"), values, in_b), values, in_b


def pulls_of(x, y, r, by_rank):
    """By the definition: each sample's weight also moves the ranks of the others."""
    a, b = (stats.zscore(stats.rankdata(v) if by_rank else v) for v in (x, y))
    pulls = a * b - r * (a * a + b * b) / 2
    for v, residual in [(x, b - r * a), (y, a - r * b)] if by_rank else []:
        moved = (1 + np.sign(v - v[:, None])) / 2 @ residual / stats.rankdata(v).std()
        pulls += moved - moved.mean()
    return pulls


def expected_p(halves, by_rank):
    n = np.array([len(x) for x, _ in halves])
    r = np.array([(stats.spearmanr if by_rank else stats.pearsonr)(*half)[0] for half in halves])
    v = 1 / (n - 3)
    z = abs(np.diff(np.arctanh(r))[0]) / np.sqrt(v.sum() * (1.06 if by_rank else 1))
    fisher = 2 * stats.t.sf(z, 4 + 3 * v.sum() ** 2 / np.sum(v * v / (n - 1)))
    genes = [gene for half in halves for gene in half]
    skew = sum(
        len(g) * (stats.skew(g) ** 2 + max(0, stats.kurtosis(g)) ** 2 / 4) / 6 for g in genes
    )
    own = [pulls_of(*half, q, False) / (1 - q * q) for half, q in zip(halves, r, strict=True)]
    spread = np.mean(np.concatenate(own) ** 2)
    if not by_rank and min(n) >= 30 and skew <= 16 and spread <= 1 + 2.5 * np.sqrt(8 / n.sum()):
        return r, n, fisher
    pulls = np.concatenate([pulls_of(*half, np.average(r, weights=n), by_rank) for half in halves])
    strong = np.argmax(abs(r))
    products = pulls_of(*(stats.rankdata(v) if by_rank else v for v in halves[strong]), 0, False)
    carriers = abs(products).sum() ** 2 / np.sum(products**2)
    missed = (n[strong] / n.sum()) ** carriers if carriers < n[strong] / 4 else 0
    for own in [] if by_rank else [0, 1]:
        for gene, other in zip(halves[own], halves[1 - own], strict=True):
            carriers = n[own] / stats.kurtosis(gene, fisher=False)
            if gene.std() > 1.5 * other.std() and carriers < n[own] / 4:
                missed = max(missed, (n[own] / n.sum()) ** carriers)
    return r, n, max(fisher, box_watson_p(pulls, np.repeat([0.0, 1], n)), missed)


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_every_column_matches_scipy(mixed, method):
    files, values, in_b = mixed
    rows = links(*files, "--corrmethod", method, "--mincorr", 0, "--max-q", 1)
    assert len(rows) == 20 * 19 // 2
    for row in rows.itertuples():
        x, y = values[int(row.gene_1[1:])], values[int(row.gene_2[1:])]
        used = [side & np.isfinite(x + y) for side in (~in_b, in_b)]
        r, n, p = expected_p([(x[side], y[side]) for side in used], method == "spearman")
        assert [row.n_a, row.n_b] == list(n)
        assert [row.r_a, row.r_b, row.difference] == pytest.approx([*r, r[1] - r[0]], abs=2e-7)
        assert row.p_value == pytest.approx(p, rel=2e-5, abs=0)
        is_clear = min(abs(np.arctanh(r)) * np.sqrt(n - 3)) >= stats.norm.isf(0.005)
        plain = "gained" if abs(r[1]) > abs(r[0]) else "lost"
        assert row.change == ("reversed" if r[0] * r[1] < 0 and is_clear else plain)
    np.testing.assert_allclose(rows.q_value, benjamini_hochberg(rows.p_value), rtol=2e-7)


@pytest.mark.parametrize(("max_q", "mincorr"), [(0.05, 0.3), (0.001, 0), (0.3, 0.68)])
def test_the_shortcuts_lose_no_link(mixed, tmp_path, max_q, mincorr):
    every = links(*mixed[0], "--mincorr", 0, "--max-q", 1)
    linked = every[np.maximum(every.r_a.abs(), every.r_b.abs()) >= mincorr]
    linked = linked.assign(q_value=benjamini_hochberg(linked.p_value, len(every)))
    contrast(*mixed[0], "--mincorr", mincorr, "--max-q", max_q, "--output", tmp_path / "c.tsv.gz")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["c.nodes.tsv", "c.tsv.gz"]
    found = pd.read_csv(tmp_path / "c.tsv.gz", sep="\t")
    assert 0 < len(found) < len(every)
    expected = linked[linked.q_value <= max_q].reset_index(drop=True)
    pd.testing.assert_frame_equal(found, expected, rtol=1e-6, atol=0)

    genes = pd.read_csv(tmp_path / "c.nodes.tsv", sep="\t", index_col=0)
    ends = found.melt(["difference", "change"], ["gene_1", "gene_2"], value_name="gene")
    sums = ends.difference.abs().groupby(ends.gene).sum().reindex(genes.index, fill_value=0)
    np.testing.assert_allclose(genes.rewiring, sums, rtol=1e-6)
    assert list(genes["rank"]) == sorted(sums.rank(method="min", ascending=False))
    counts = pd.crosstab(ends.gene, ends.change)
    assert (genes.loc[counts.index, counts.columns] == counts).all(axis=None)


@pytest.mark.parametrize(
    ("before", "after", "change"),
    [(0.7, 0, "lost"), (0, -0.7, "gained"), (0.2, 0.9, "gained"), (0.35, -0.35, "reversed")],
)
def test_planted_changes_are_found(tmp_path, before, after, change):
    x, y = correlated(np.random.default_rng(2), np.where(IN_B, after, before), (250, 200))
    found = links(*write_study(tmp_path, np.r_[x + 3 * IN_B, y]))
    planted = found[found.gene_1.str[1:].astype(int) - found.gene_2.str[1:].astype(int) == 250]
    print(len(planted), len(found))
    assert len(planted) >= 0.8 * 250
    assert len(planted) >= 0.9 * len(found)
    assert np.mean(planted.change == change) >= 0.8


@pytest.mark.heavy
@pytest.mark.parametrize("flags", [[], ["--corrmethod", "spearman"], ["--preout", "true"]])
@pytest.mark.parametrize("name", ["hsmm.fpkm.tsv.gz", "bsubtilis.expression.tsv.gz"])
def test_shuffled_groups_of_skewed_data_give_almost_nothing(tmp_path, name, flags):
    values = pd.read_csv(shared(f"data/{name}"), sep="\t", index_col=0, nrows=800).to_numpy()
    random, count = np.random.default_rng(3), values.shape[1]
    matrix, found = write_matrix(tmp_path / "matrix.tsv", values), []
    for size in (20, 69, 130):
        groups = np.where(random.permutation(count) < size, "a", "b")
        found.append(
            len(links(matrix, write_annotations(tmp_path / "g.tsv", Group=groups), *flags))
        )
    assert sum(found) <= 3


def test_a_small_group_that_lacks_a_rare_state_by_chance_is_no_change(tmp_path):
    """One such group in five has none of the 20 samples in which the genes are on."""
    random = np.random.default_rng(4)
    values = random.normal(size=(30, 260))
    values[:, :20] += 30
    assert len(links(*write_study(tmp_path, values, np.arange(260) >= 240))) == 0
    assert len(links(*write_study(tmp_path, values, np.arange(260) >= 130))) >= 0.9 * 435


def test_a_small_group_can_still_lose_a_link(tmp_path):
    in_b = np.arange(260) >= 240
    x, y = correlated(np.random.default_rng(5), np.where(in_b, -0.2, 0.9), (50, 260))
    assert len(links(*write_study(tmp_path, np.r_[x, y], in_b))) >= 0.8 * 50


def test_each_label_is_compared_with_the_rest(tmp_path):
    random, labels = np.random.default_rng(7), np.array([*"abc" * 50, *["rare"] * 4, *["NA"] * 6])
    x, y = correlated(random, 0.9 * (labels == "b"), (5, len(labels)))
    matrix = write_matrix(tmp_path / "m.tsv", np.r_[x, y])
    columns = {
        label: np.where(labels == label, "b", np.where(labels == "NA", "NA", "a"))
        for label in "abc"
    }
    table = write_annotations(tmp_path / "t.tsv", Kind=labels, **columns)
    flags = "--max-q", 1, "--mincorr", 0
    done = contrast(matrix, table, "--groups", "Kind", "--output", tmp_path / "all.tsv", *flags)
    assert "not compared" in done.stderr and "rare" in done.stderr
    found, genes = (pd.read_csv(tmp_path / name, sep="\t") for name in ("all.tsv", "all.nodes.tsv"))
    assert list(genes.label) == [*"a" * 10, *"b" * 10, *"c" * 10]
    for label, rows in found.groupby("label"):
        expected = links(matrix, table, "--groups", f"{label},a,b", *flags)
        assert rows.drop(columns="label").reset_index(drop=True).equals(expected)
    assert links(matrix, table, "--groups", "b", *flags).equals(
        links(matrix, table, "--groups", "b,a,b", *flags)
    )
    assert list(links(matrix, table, "--groups", "Kind,b").change) == ["gained"] * 5
    files = "--input", matrix, "--amx", table, "--output", tmp_path / "out", "--feat-tests=Kind"
    kincc("network", *files, "--clusmethod=none", "--backend=cpu")
    assert (pd.read_csv(tmp_path / "out/contrast.tsv", sep="\t").label == "b").sum() == 5
    assert "From the rest to Kind = b (50)" in (tmp_path / "out/report.html").read_text().replace(
        "(104 samples) ", ""
    )


def both_tables(folder, matrix, table, *flags, **options):
    contrast(matrix, table, "--output", folder / "out.tsv", *flags, **options)
    return (folder / "out.tsv").read_bytes(), (folder / "out.nodes.tsv").read_bytes()


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_order_and_threads_change_no_byte(mixed, tmp_path, method):
    (matrix, table), flags = mixed[0], ["--corrmethod", method]
    frame = pd.read_csv(matrix, sep="\t", index_col=0, dtype=str, keep_default_na=False)
    frame.sample(frac=1, random_state=1).iloc[:, ::-1].to_csv(tmp_path / "m.tsv", sep="\t")
    expected = both_tables(tmp_path, matrix, table, *flags, "--threads", 1)
    assert both_tables(tmp_path, tmp_path / "m.tsv", table, *flags, "--threads", 3) == expected


@pytest.mark.parametrize("backend", ["serial", "opencl", "cuda"])
def test_every_back_end_gives_the_same_bytes(mixed, tmp_path, backend):
    require(backend)
    expected = both_tables(tmp_path, *mixed[0])
    assert both_tables(tmp_path, *mixed[0], "--backend", backend) == expected


def test_ranks_give_the_same_bytes_and_share_a_failure(mixed, tmp_path):
    expected = both_tables(tmp_path, *mixed[0])
    assert both_tables(tmp_path, *mixed[0], launcher=mpirun(3)) == expected
    done = contrast(*mixed[0], "--minsamp", 50, launcher=mpirun(2), status=1)
    assert done.stderr.count("has 40 samples") == 1


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        (["--groups", "Group,c"], 2, "no label 'c'"),
        (["--groups", "group,a,b"], 2, "did you mean 'Group'"),
        (["--groups", "Group,a,c"], 2, "no label 'c'"),
        (["--groups", "Group,a,a"], 2, "name two labels"),
        (["--minsamp", 41], 1, "Group b has 40 samples"),
        (["--minexpr", 1e9], 1, "under 2 genes"),
        (["--nodes", "./out.tsv"], 2, "name two files"),
    ],
)
def test_bad_requests_leave_nothing(mixed, tmp_path, flags, status, words):
    done = contrast(*mixed[0], "--output", "out.tsv", *flags, status=status, cwd=tmp_path)
    assert words in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_closed_pipe_leaves_nothing(mixed, tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    command = [KINCC, "contrast", "--input", mixed[0][0], "--amx", mixed[0][1], "--backend", "cpu"]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    done = subprocess.run(
        [*command, "--groups", "Group,a,b"], stdout=writing, env=environment, check=False
    )
    os.close(writing)
    assert done.returncode != 0
    assert not list(tmp_path.iterdir())


def test_a_faulty_device_is_caught(mixed, tmp_path):
    fault = {"KINCC_FAULT": "cpu:bits:0"}
    done = contrast(*mixed[0], "--output", tmp_path / "out.tsv", env=fault, status=1)
    assert "no device is left" in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_device_dropped_in_one_group_is_not_used_for_the_other(tmp_path):
    """Slow enough that the sound device cannot finish before the other has begun."""
    x, y = correlated(np.random.default_rng(6), 0.8 * IN_B, (500, 200))
    files = write_study(tmp_path, np.r_[x, y])
    flags = "--backend", "serial,cpu", "--isa", "scalar", "--threads", 1
    done = contrast(*files, *flags, env={"KINCC_FAULT": "serial:error:0"})
    assert done.stdout == contrast(*files).stdout
    log = done.stderr
    assert log.count("it is dropped") == 1
    assert log.count("using") == 1


def test_no_device_is_opened_but_those_asked_for(mixed):
    done = contrast(*mixed[0], "--backend", "serial", env={"KINCC_FAULT": "cpu:start:0"})
    assert done.stdout == contrast(*mixed[0]).stdout


def test_a_device_that_stalls_holds_up_neither_group(mixed):
    flags = "--backend", "serial,cpu", "--threads", 1
    done = contrast(*mixed[0], *flags, env={"KINCC_FAULT": "serial:stall:0"})
    assert done.stdout == contrast(*mixed[0]).stdout


def test_network_contrasts_two_groups_and_reports_on_them(mixed, tmp_path):
    (matrix, table), folder = mixed[0], tmp_path / "out"
    command = [
        "network",
        "--input",
        matrix,
        "--amx",
        table,
        "--output",
        folder,
        "--prepare",
        "none",
    ]
    command += ["--clusmethod", "none", "--backend", "cpu"]
    assert "no label 'c'" in kincc(*command, "--groups", "Group,a,c", status=2).stderr
    assert not folder.exists()
    kincc(*command)
    written = tuple((folder / name).read_bytes() for name in ("contrast.tsv", "contrast.nodes.tsv"))
    assert written == both_tables(tmp_path, matrix, table, "--corrmethod", "spearman")
    section = (folder / "report.html").read_text().split('id="contrast"')[1].split("</section>")[0]
    assert f"to Group = b (40), {len(written[0].splitlines()) - 1} of all pairs" in section
    assert section.count("<svg") + section.count("<img") == 3
    assert "contrast: skipped" in kincc(*command, "--groups", "Group,a,b").stderr
    kincc(*command, "--groups", "none")
    assert 'id="contrast"' not in (folder / "report.html").read_text()
    assert not list(folder.glob("*contrast*"))


def test_a_few_high_samples_that_a_small_group_lacks_change_no_link(tmp_path):
    """Unlogged genes that go together, and of which half are switched on in a few samples."""
    found = 0
    for seed in range(6):
        random = np.random.default_rng(seed)
        logs = 0.3 * random.normal(size=240) + 0.1 * random.normal(size=(120, 240))
        logs[:60, -6:] += 3
        found += len(links(*write_study(tmp_path, np.exp(logs), np.arange(240) >= 30)))
    assert found == 0
