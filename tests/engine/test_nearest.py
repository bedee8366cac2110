"""Each gene's nearest, by r and by score: against NumPy, and however the work is split."""

import json
import signal

import h5py
import numpy as np
import pytest
from runs import finish, started, wait_until
from scipy import stats

import workloads
from support import kincc, mpirun, require, write_matrix

BY_SCORE = "--top-k", "8", "--rank-by", "score", "--corrmethod", "spearman", "--preout", "false"


def similarity(matrix, output, *flags, **options):
    kincc("similarity", "--input", matrix, "--output", output, *flags, **options)
    return output


def scored_edges(path):
    """(r, score, rank) by the pair's names."""
    with h5py.File(path) as file:
        genes = file["genes"].asstr()[:]
        assert list(file["extra/names"].asstr()[:]) == ["score", "rank"]
        columns = [file[name][:] for name in ("edges/r", "extra/0", "extra/1")]
        pairs = zip(genes[file["edges/source"][:]], genes[file["edges/target"][:]], strict=True)
    return {tuple(sorted(pair)): values for pair, *values in zip(pairs, *columns, strict=True)}


def unit(values):
    centred = np.nan_to_num(values - np.nanmean(values, 1, keepdims=True))
    return centred / np.linalg.norm(centred, axis=1, keepdims=True)


def scores_by_svd(values):
    bound = 3 / np.sqrt(values.shape[1])
    rows = unit(unit(values).clip(-bound, bound))
    left, singular, _ = np.linalg.svd(rows, full_matrices=False)
    count = min(50, np.sum(singular > 1e-3 * singular[0]) - 1)
    singular[:count] = np.sqrt(singular[:count] * singular[count])
    rows = left * singular
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    return rows @ rows.T


@pytest.fixture(scope="module")
def gappy(tmp_path_factory):
    """A matrix with gaps, ties and dead genes, and its network by score."""
    folder = tmp_path_factory.mktemp("gappy")
    matrix = write_matrix(folder / "m.tsv", workloads.varied(400, 90))
    return matrix, similarity(matrix, folder / "n.h5", *BY_SCORE, "--sign", "both")


@pytest.mark.parametrize(("samples", "tolerance"), [(35, 1e-5), (150, 0.01), (600, 0.01)])
def test_scores_ranks_and_r_are_numpys(tmp_path, samples, tolerance):
    values = workloads.with_factors(300, samples, factors=6).astype("f4").astype(float)
    values[5, :3] = np.nan
    matrix = write_matrix(tmp_path / "m.tsv", values)
    edges = scored_edges(similarity(matrix, tmp_path / "n.h5", *BY_SCORE))
    scores = scores_by_svd(values)
    np.fill_diagonal(scores, -1)
    places = stats.rankdata(-scores, axis=1)
    ranks = np.minimum(places, places.T)
    genes = {pair: (int(pair[0][1:]), int(pair[1][1:])) for pair in edges}
    assert max(abs(edges[pair][1] - scores[at]) for pair, at in genes.items()) < tolerance
    alike = np.mean(
        [abs(edges[pair][2] - ranks[at]) <= (samples > 64) for pair, at in genes.items()]
    )
    assert alike > (0.95 if samples > 64 else 0.999)
    assert len(edges) == pytest.approx(np.sum(ranks <= 8) / 2, rel=0.02)
    for pair, (a, b) in list(genes.items())[::20]:
        r = stats.spearmanr(values[a], values[b], nan_policy="omit").correlation
        assert edges[pair][0] == pytest.approx(r, abs=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_the_screen_changes_no_selection_by_r(tmp_path, seed):
    random = np.random.default_rng(seed)
    shape = int(random.integers(280, 700)), int(random.choice([12, 33, 64, 130]))
    values = workloads.varied(*shape, gaps=seed % 2 == 1, seed=seed)
    values[20:60] = values[20]  # ties among the best
    values[61::50] = values[61::50] * 1e30 if seed == 0 else values[61::50] + 1e6
    flags = ["--top-k", random.choice([1, 7, 50, 270]), "--minsamp", 8, "--mincorr", seed % 3 / 8]
    flags += ["--corrmethod", ("pearson", "spearman", "pearson", "bicor")[seed // 2]]
    flags += ["--preout", seed in (3, 4, 5), "--maxcorr", 0.9 if seed == 2 else 1]
    matrix = write_matrix(tmp_path / "m.tsv", values)
    screened = similarity(matrix, tmp_path / "a.h5", *flags)
    plain = similarity(matrix, tmp_path / "b.h5", *flags, "--no-screen")
    assert screened.read_bytes() == plain.read_bytes()


@pytest.mark.parametrize(
    "way",
    ["--no-screen --threads 3", "--backend serial,cpu --bsize 777", "--backend opencl", "mpirun"],
)
def test_no_device_or_split_changes_a_byte_of_a_network_by_score(gappy, tmp_path, way):
    matrix, expected = gappy
    require(*[need for need in ("opencl", "mpirun") if need in way])
    flags, launcher = ([], mpirun(3)) if way == "mpirun" else (way.split(), ())
    made = similarity(
        matrix, tmp_path / "n.h5", *BY_SCORE, "--sign=both", *flags, launcher=launcher
    )
    assert made.read_bytes() == expected.read_bytes()
    assert {path.name for path in tmp_path.iterdir()} == {"n.h5", "n.h5.run.json"}


def test_parts_by_score_merge_into_the_same_bytes(gappy, tmp_path):
    matrix, expected = gappy
    flags = *BY_SCORE, "--sign=both"
    parts = [similarity(matrix, tmp_path / f"{i}.part", *flags, f"--chunk={i}/3") for i in range(3)]
    kincc("merge", "--output", tmp_path / "n.h5", *parts)
    assert (tmp_path / "n.h5").read_bytes() == expected.read_bytes()


def test_a_killed_search_resumes(gappy, tmp_path):
    matrix, expected = gappy
    words = "similarity", "--input", matrix, "--output", tmp_path / "n.h5", *BY_SCORE, "--sign=both"
    with started([*words, "--backend=serial", "--bsize=3"]) as process:
        wait_until(
            lambda: sum(f.stat().st_size for f in tmp_path.glob("*/*.journal")) > 9000, process
        )
        process.send_signal(signal.SIGKILL)
        finish(process)
    assert "resuming" in kincc(*words).stderr
    assert (tmp_path / "n.h5").read_bytes() == expected.read_bytes()


def test_edges_by_score_do_not_depend_on_the_order_of_rows_or_columns(gappy, tmp_path):
    random, values = np.random.default_rng(1), workloads.varied(400, 90)
    rows, columns = random.permutation(400), random.permutation(90)
    names = [f"g{i:05}" for i in rows], [f"s{i:05}" for i in columns]
    matrix = write_matrix(tmp_path / "m.tsv", values[rows][:, columns], *names)
    edges = scored_edges(similarity(matrix, tmp_path / "n.h5", *BY_SCORE, "--sign=both"))
    assert edges == scored_edges(gappy[1])
    assert min(score for _, score, _ in edges.values()) < 0


def test_verify_and_explain_know_scores_and_ranks(gappy, tmp_path):
    network, edges = gappy[1], scored_edges(gappy[1])
    assert "every pair is right" in kincc("verify", network, "--full").stdout
    assert "every sampled pair is right" in kincc("verify", network, "--pairs=50").stdout
    pair, (_, score, rank) = max(edges.items(), key=lambda edge: edge[1][2])
    told = json.loads(kincc("explain", network, *pair, "--json").stdout)
    assert (told["score"], told["rank"], told["edges"]) == (pytest.approx(score), rank, 1)
    absent = next(pair for i in range(1, 9) if (pair := ("g00000", f"g0000{i}")) not in edges)
    assert "not among either gene's 8 nearest" in kincc("explain", network, *absent).stdout
    told = kincc("extract", "--input", network, "--output", tmp_path / "e", "--mincorr=0.8").stderr
    assert "lacks other strong pairs" in told and "--edges all" in told


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--rank-by score", "needs --top-k"),
        ("--top-k 5 --sign both", "needs --rank-by score"),
        ("--top-k 5 --rank-by score --clusmethod gmm", "ranks whole pairs"),
    ],
)
def test_a_selection_that_makes_no_sense_is_refused(gappy, tmp_path, flags, cause):
    words = "similarity", "--input", gappy[0], "--output", tmp_path / "n.h5", *flags.split()
    assert cause in kincc(*words, status=2).stderr
