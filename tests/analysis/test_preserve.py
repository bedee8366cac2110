"""kincc preserve, against NumPy and planted modules. WGCNA is slow, so it is in tests/bench."""

import io

import numpy as np
import pandas as pd
import pytest
from conditions import benjamini_hochberg, write_annotations
from scipy import stats

from support import kincc, write_matrix

SIZES = [70, 60, 50, 40, 30, 25]
LOST, NOISE = {2, 5}, 400
GENES = [f"g{i:05}" for i in range(sum(SIZES) + NOISE)]
QUICK = "--backend=cpu", "--threads=1", "--clusmethod=none"
STATISTICS = [
    "variance_explained",
    "mean_membership",
    "mean_correlation",
    "mean_adjacency",
    "cor_connectivity",
    "cor_membership",
    "cor_correlation",
]


def cohort(seed, samples, lost=()):
    random = np.random.default_rng(seed)
    activity = random.normal(size=(len(SIZES), samples))
    loadings = [np.linspace(0.9, 2, size) * (i + 1 not in lost) for i, size in enumerate(SIZES)]
    values = random.normal(size=(len(GENES), samples))
    values[:-NOISE] += np.concatenate(loadings)[:, None] * np.repeat(activity, SIZES, axis=0)
    return values.astype("f4").astype(float), activity


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("preserve")
    write_matrix(folder / "first.tsv", cohort(1, 80)[0])
    write_matrix(folder / "second.tsv", cohort(2, 50, LOST)[0])
    kincc("network", "--input", folder / "first.tsv", "--output", folder / "out", *QUICK)
    return folder


def run(folder, matrix, *flags, output="-", **options):
    files = "--input", folder / "out", "--matrix", matrix, "--output", output
    return kincc("preserve", *files, "--threads=1", *flags, **options)


def preserve(*arguments):
    return pd.read_csv(io.StringIO(run(*arguments).stdout), sep="\t", index_col="module")


def members(folder):
    table = pd.read_csv(folder / "out/modules/membership.tsv", sep="\t")
    return {int(module): rows.index.to_numpy() for module, rows in table.groupby("module")}


def statistics(first, second):
    a, b = np.corrcoef(first), np.corrcoef(second)
    own, other = (np.sqrt(w[-1]) * v[:, -1] for w, v in map(np.linalg.eigh, (a, b)))
    pairs = np.triu_indices(len(a), 1)
    return [
        np.mean(other**2),
        abs(np.mean(np.sign(own) * other)),
        np.mean(np.sign(a[pairs]) * b[pairs]),
        np.mean(b[pairs] ** 6),
        np.corrcoef((a**6).sum(0), (b**6).sum(0))[0, 1],
        abs(np.corrcoef(own, other)[0, 1]),
        np.corrcoef(a[pairs], b[pairs])[0, 1],
    ]


def test_kept_modules_pass_ten_and_lost_ones_stay_under_three(folder):
    found = preserve(folder, folder / "second.tsv").loc[1 : len(SIZES)]
    is_lost = found.index.isin(LOST)
    assert found.z_summary[~is_lost].min() > 10 and found.z_summary[is_lost].max() < 3
    assert list(found.q_value < 0.05) == list(~is_lost)
    assert set(found.median_rank.nlargest(2).index) == LOST


def test_the_statistics_and_their_z_are_numpys(folder):
    found = preserve(folder, folder / "second.tsv", "--permutations=1000")
    first, second, random = cohort(1, 80)[0], cohort(2, 50, LOST)[0], np.random.default_rng(0)
    z = found[[f"z_{name}" for name in STATISTICS]]
    for module in 5, 6:
        genes = members(folder)[module]
        observed = statistics(first[genes], second[genes])
        np.testing.assert_allclose(
            found.loc[module, STATISTICS], observed, atol=5e-3 if module in LOST else 2e-4
        )
        draws = [random.choice(len(GENES), len(genes), replace=False) for _ in range(500)]
        chance = np.array([statistics(first[genes], second[drawn]) for drawn in draws])
        np.testing.assert_allclose(
            z.loc[module], (observed - chance.mean(0)) / chance.std(0), rtol=0.2, atol=0.2
        )
    summary = (z.iloc[:, :4].median(axis=1) + z.iloc[:, 4:].median(axis=1)) / 2
    np.testing.assert_allclose(found.z_summary, summary, atol=1e-5)
    np.testing.assert_allclose(found.p_value, stats.norm.sf(summary), rtol=1e-3, atol=1e-300)
    np.testing.assert_allclose(
        found.q_value, benjamini_hochberg(found.p_value), rtol=1e-6, atol=1e-300
    )


def test_other_genes_with_the_same_names_preserve_nothing(folder, tmp_path):
    values = cohort(2, 50)[0]
    for seed in range(4):
        matrix = write_matrix(tmp_path / "m", np.random.default_rng(seed).permutation(values))
        assert preserve(folder, matrix).z_summary.max() < 3


def test_eigengenes_associations_and_the_figure_go_beside_the_table(folder, tmp_path):
    values, activity = cohort(2, 50, LOST)
    sheet = write_annotations(tmp_path / "sheet", dose=activity[2])
    run(folder, folder / "second.tsv", "--amx", sheet, output=tmp_path / "kept.tsv")
    found = pd.read_csv(tmp_path / "kept.eigengenes.tsv", sep="\t").query("module == 3").eigengene
    genes = stats.zscore(values[members(folder)[3]], axis=1)
    expected = np.linalg.svd(genes)[2][0]
    np.testing.assert_allclose(found, expected * np.sign(expected @ activity[2]), atol=1e-7)
    test = pd.read_csv(tmp_path / "kept.associations.tsv", sep="\t").set_index("module").loc[3]
    assert (test.r, test.p_value) == pytest.approx(
        tuple(stats.pearsonr(found, activity[2])), rel=1e-4
    )
    assert ">Z summary<" in (tmp_path / "kept.svg").read_text()
    run(folder, folder / "second.tsv", output=tmp_path / "kept.tsv")
    assert len(pd.read_csv(tmp_path / "kept.associations.tsv", sep="\t")) == 0


def test_genes_join_by_name_and_neither_order_nor_threads_change_a_byte(folder, tmp_path):
    matrix = pd.read_csv(folder / "second.tsv", sep="\t", index_col=0).drop(GENES[:10])
    matrix.iloc[0], matrix.iloc[1, :30], matrix.iloc[2, :3] = 1, np.nan, np.nan
    matrix = matrix.drop(matrix.index.intersection(np.array(GENES)[members(folder)[6][2:]]))
    matrix.loc["another"] = np.arange(50) / 50
    matrix.to_csv(tmp_path / "a.csv")
    matrix.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2).to_csv(
        tmp_path / "b.csv"
    )
    done = run(folder, tmp_path / "a.csv")
    assert f"{len(matrix) - 3} of the network's {len(GENES)} genes are shared" in done.stderr
    assert done.stdout == run(folder, tmp_path / "b.csv", "--threads=3").stdout
    assert done.stdout != run(folder, tmp_path / "a.csv", "--seed=2").stdout
    found = pd.read_csv(io.StringIO(done.stdout), sep="\t", index_col="module")
    assert found.genes[1] - found.shared_genes[1] == 12
    assert found.shared_genes[6] == 2 and found.loc[6, "z_summary":].isna().all()


def test_the_second_matrix_is_prepared_as_the_first_was(tmp_path):
    for name, seed in ("first", 1), ("second", 2):
        write_matrix(tmp_path / name, 2 ** (cohort(seed, 50)[0][:400] / 4))
    flags = "--log2", "--log2-alpha", 0.5, "--quantile"
    files = "--input", tmp_path / "first", "--replicate", tmp_path / "second"
    kincc("network", *files, "--output", tmp_path / "out", *flags, "--top-variance=390", *QUICK)
    kincc("prepare", "--input", tmp_path / "second", "--output", tmp_path / "ready.tsv", *flags)
    expected = run(tmp_path, tmp_path / "ready.tsv", "--prepare=none").stdout
    assert run(tmp_path, tmp_path / "second").stdout == expected
    assert (tmp_path / "out/preservation.tsv").read_text() == expected
    assert run(tmp_path, tmp_path / "second", "--prepare=auto").stdout != expected
    (tmp_path / "out/steps/report.json").unlink()
    assert "does not say how" in run(tmp_path, tmp_path / "second").stderr


def test_bad_requests_are_refused_and_lose_nothing(folder, tmp_path):
    second = folder / "second.tsv"
    strange = write_matrix(tmp_path / "m", cohort(2, 20)[0][:9], list("abcdefghi"))
    assert "shares 0 genes" in run(folder, strange, status=1).stderr
    assert (
        "3 samples" in run(folder, write_matrix(tmp_path / "few", cohort(2, 3)[0]), status=1).stderr
    )
    assert "no folder with a network.h5" in run(tmp_path, second, status=1).stderr
    assert ".svg or .pdf" in run(folder, second, "--plot=x.jpg", status=2).stderr
    for own in second, folder / "out/network.h5", folder / "out/modules/membership.tsv":
        before = own.read_bytes()
        assert "also the input" in run(folder, second, output=own, status=2).stderr
        assert own.read_bytes() == before
    command = "network", "--input", folder / "first.tsv", "--output", tmp_path / "new"
    assert "shares 0" in kincc(*command, "--replicate", strange, status=1).stderr
    assert (
        "needs modules" in kincc(*command, "--replicate", second, "--no-modules", status=2).stderr
    )
    assert "needs --replicate" in kincc(*command, "--permutations=50", status=2).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["few", "m"]
