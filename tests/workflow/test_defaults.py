"""What network does to a matrix with no flags: copies, the filter, and the scale."""

import json

import h5py
import numpy as np
import pandas as pd
import pytest
from reading import read

from support import kincc, shared, write_matrix


def planted(seed, genes=300, samples=40, level=8.0):
    """Log2 values in which only the first 8 genes go together."""
    rng = np.random.default_rng(seed)
    logs = rng.normal(level, 1, (genes, 1)) + rng.normal(0, 0.3, (genes, samples))
    logs[:8] += rng.normal(0, 0.9, samples)
    return rng, logs


def network(values, folder, *flags, samples=None, status=0):
    matrix = values if not isinstance(values, np.ndarray) else folder / "m.tsv"
    if matrix is not values:
        write_matrix(matrix, values, samples=samples)
    flags = "--input", matrix, "--output", folder / "out", "--no-modules", "--backend=cpu", *flags
    return kincc("network", *flags, status=status).stderr


def true_and_false_edges(folder):
    with h5py.File(folder / "out/network.h5") as file:
        is_planted = np.array([int(name[1:]) < 8 for name in file["genes"].asstr()])
        is_true = is_planted[file["edges/source"][:]] & is_planted[file["edges/target"][:]]
    return is_true.sum(), (~is_true).sum()


def left_out(folder):
    return pd.read_csv(folder / "out/left_out.tsv", sep="\t", index_col="name")


def estimated_counts(rng, logs):
    counts = rng.poisson(2**logs * rng.uniform(0.5, 2, logs.shape[1]))
    return counts + (rng.random(counts.shape) < 0.3) * rng.random(counts.shape).round(2)


def dominant_gene(rng, logs):
    counts = rng.poisson(2**logs)
    counts[-1] = counts.sum(0) * rng.uniform(0.4, 4, logs.shape[1])
    return counts


def logged_counts(rng, logs):
    logs[1500:] -= rng.uniform(3, 11, (len(logs) - 1500, 1))
    return np.log2(rng.poisson(2**logs * 2 ** rng.uniform(-1.5, 1.5, logs.shape[1])) + 1)


@pytest.mark.parametrize(
    ("make", "genes"), [(estimated_counts, 300), (dominant_gene, 300), (logged_counts, 2600)]
)
def test_depth_makes_no_edges(make, genes, tmp_path):
    network(make(*planted(1, genes)), tmp_path)
    true, false = true_and_false_edges(tmp_path)
    assert true >= 25 and false <= 6


def test_small_counts_are_counts(tmp_path):
    rng = np.random.default_rng(2)
    counts = rng.poisson(rng.uniform(1, 3, (150, 1)) * 2 ** rng.uniform(-1.3, 1.3, 200))
    assert counts.max() < 30 and "raw counts" in network(counts, tmp_path)
    assert sum(true_and_false_edges(tmp_path)) <= 5


def test_few_genes_that_all_go_together_need_a_flag(tmp_path):
    rng, logs = planted(3)
    logs += rng.normal(0, 0.7, 40)
    message = network(logs, tmp_path, status=1)
    assert "--remove-depth" in message and "--prepare none" in message
    network(logs, tmp_path, "--remove-depth")
    assert true_and_false_edges(tmp_path)[1] <= 10
    network(logs, tmp_path, "--prepare=none")
    assert true_and_false_edges(tmp_path)[1] > 1000


@pytest.mark.parametrize("make", [estimated_counts, logged_counts, lambda _, logs: 2**logs / 99])
def test_info_names_the_steps_that_network_takes_in_any_order(make, tmp_path):
    rng, logs = planted(4, 2600, 12)
    values = make(rng, logs)
    network(values, tmp_path)
    flags = json.loads(kincc("info", tmp_path / "m.tsv", "--json").stdout)["preparation"].split()
    table = pd.read_csv(tmp_path / "m.tsv", sep="\t", index_col=0, dtype=str)
    shuffled = table.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=1)
    prepared = read(shuffled.to_csv(), *flags, "--min-variance=0", command="prepare")
    ordered = pd.DataFrame(prepared.values, prepared.genes, prepared.samples)
    with h5py.File(tmp_path / "out/network.h5") as file:
        assert np.array_equal(ordered.sort_index().sort_index(axis=1), file["matrix"][:])


def test_a_gene_that_is_on_in_a_small_group_stays(tmp_path):
    rng, logs = planted(5, samples=60)
    counts = rng.poisson(2**logs)
    counts[10, 4:] = counts[11, 1:] = 0
    counts[12] = rng.poisson(1, 60)
    network(counts, tmp_path)
    assert left_out(tmp_path).reason.to_dict() == dict.fromkeys(
        ["g00011", "g00012"], "it reaches 10 in fewer than 3 samples"
    )


def test_the_cerebellum_keeps_the_genes_of_one_sex():
    path = shared("data/cerebellum.counts.csv.gz")
    flags = json.loads(kincc("info", path, "--json").stdout)["preparation"].split()
    genes = read(path, *flags, command="prepare").genes
    assert {"Xist", "Ddx3y", "Eif2s3y", "Kdm5d", "Uty"} <= set(genes) and len(genes) < 25000


def lanes(kind, seed, copies=3, animals=12):
    rng, logs = planted(seed, samples=animals)
    logs = logs.repeat(copies, axis=1)
    if kind == "counts":
        return rng.poisson(2**logs * rng.uniform(0.5, 2, logs.shape[1]))
    logs += rng.normal(0, 0.03, logs.shape)
    return logs if kind == "logs" else 2**logs


@pytest.mark.parametrize("kind", ["counts", "logs", "fpkm"])
@pytest.mark.parametrize("copies", [2, 4])
def test_near_copies_count_once(kind, copies, tmp_path):
    values = lanes(kind, 6, copies)
    merged = read(write_matrix(tmp_path / "m.tsv", values), "--merge-by=auto", command="prepare")
    groups = values.astype("f4").astype(float).reshape(300, 12, copies)
    assert merged.samples == [f"s{i * copies:05}" for i in range(12)]
    assert np.allclose(merged.values, groups.sum(2) if kind == "counts" else groups.mean(2))
    assert "12 remain" in network(values, tmp_path)
    assert left_out(tmp_path).reason["s00001"] == "a near copy, merged into s00000"
    assert "near copies" not in network(values, tmp_path, "--merge-by=none")


def test_replicates_and_pairs_stay_apart(tmp_path):
    rng, logs = planted(7, samples=12)
    paired = (3 * logs - 16).repeat(2, axis=1) + rng.normal(0, 0.2, (300, 24))
    for values in paired, rng.poisson(2**paired):
        path = write_matrix(tmp_path / "m.tsv", values)
        assert len(read(path, "--merge-by=auto", command="prepare").samples) == 24


@pytest.mark.heavy
def test_no_real_matrix_loses_a_replicate():
    data = shared("data")
    for path in [*data.glob("*.*sv.gz"), *data.glob("truth/*.gz"), *data.glob("formats/*")]:
        if any(part in path.name for part in ["gold_standard", "targets", "star_"]):
            continue
        done = kincc("prepare", "--input", path, "--output=/dev/null", "--merge-by=auto")
        # Three columns of the B. subtilis compendium repeat others exactly.
        expected = "near copies were Mt0_1, Mt0_2, Mt0_3\n" if "bsubtilis" in path.name else None
        assert expected in done.stderr if expected else "near copies" not in done.stderr, path


def test_copies_in_different_conditions_are_ambiguous(tmp_path):
    sheet = pd.DataFrame(
        {"animal": np.arange(36) // 3, "lane": np.arange(36) % 3, "diet": ["a"] * 18 + ["b"] * 18},
        [f"s{i:05}" for i in range(36)],
    )
    sheet.to_csv(tmp_path / "sheet")
    flags = "--amx", tmp_path / "sheet"
    assert "12 remain" in network(lanes("logs", 8), tmp_path, *flags)
    sheet.loc["s00004", "diet"] = "b"
    sheet.to_csv(tmp_path / "sheet")
    message = network(lanes("logs", 8), tmp_path, *flags, status=1)
    assert all(part in message for part in ["s00003", "s00004", "diet", "--merge-by none"])
    network(lanes("logs", 8), tmp_path, *flags, "--merge-by=animal")
    samples = pd.read_csv(tmp_path / "out/samples.tsv", sep="\t", index_col=0)
    assert samples.diet.isna().tolist() == [False, True] + [False] * 10


@pytest.mark.parametrize("name", ["fractional-counts", "dominant-gene", "extra-columns"])
def test_the_reference_cases(name, tmp_path):
    network(shared(f"cases/{name}.tsv"), tmp_path)
    assert 26 <= len(pd.read_csv(tmp_path / "out/edges.tsv", sep="\t")) <= 36
