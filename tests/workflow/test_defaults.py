"""What network does to a matrix with no flags: copies, the filter, and the scale."""

import json

import h5py
import numpy as np
import pandas as pd
import pytest
from reading import read, refusal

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


def prepared(values, folder):
    """By the steps that network would take."""
    path = write_matrix(folder / "m.tsv", values)
    flags = json.loads(kincc("info", path, "--json").stdout)["preparation"].split()
    return read(path, *flags, "--min-variance=0", command="prepare")


def uneven_counts(seed, genes, samples=30, level=5.0):
    """Independent genes that differ in dispersion, at depths that vary two-fold."""
    rng = np.random.default_rng(seed)
    shape = rng.lognormal(2.3, 1, (genes, 1))
    means = rng.lognormal(level, 1.5, (genes, 1)) * 2 ** rng.random(samples)
    return rng.poisson(means * rng.gamma(shape, 1 / shape, (genes, samples)))


@pytest.mark.parametrize("level", [5, 1, -2])
@pytest.mark.parametrize(
    ("log", "alpha"), [(np.log2, 1), (np.log2, 0.5), (np.log, 1), (np.log10, 1)]
)
def test_logs_of_counts_give_what_the_counts_give(level, log, alpha, tmp_path):
    counts = uneven_counts(9, 2600, level=level)
    expected = prepared(counts, tmp_path)
    assert prepared(log(counts + alpha), tmp_path).equals(
        expected.genes, expected.samples, expected.values
    )


def test_depth_is_found_in_noisy_genes_without_whole_numbers(tmp_path):
    values = uneven_counts(10, 2200) * np.random.default_rng(10).lognormal(0, 0.03, (2200, 30))
    assert abs(np.corrcoef(prepared(values, tmp_path).values).mean()) < 0.005
    assert "--remove-depth" in network(values[:500], tmp_path, status=1)


@pytest.mark.heavy
@pytest.mark.parametrize(
    "name", ["bsubtilis.expression", "hsmm.fpkm", "mouse_liver", "truth/yeast.expression"]
)
def test_real_matrices_that_were_scaled_are_left_so(name):
    told = json.loads(kincc("info", shared(f"data/{name}.tsv.gz"), "--json").stdout)
    assert "depth" not in told["values"] and "together" not in told["values"]


def test_a_negative_among_unlogged_values_needs_a_flag(tmp_path):
    counts = uneven_counts(11, 2200)
    counts[3, 4] = -1
    message = network(counts, tmp_path, status=1)
    assert "--missing-value -1" in message
    flags = message.split("around 0, add ")[1].split(";")[0].split()
    values = read(tmp_path / "m.tsv", *flags, command="prepare").values
    assert abs(np.corrcoef(values[4:]).mean()) < 0.005
    assert "needs logged" in refusal(tmp_path / "m.tsv", "--remove-depth", command="prepare")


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
    counts[13] = [2000, 1500] + [0] * 58
    network(counts, tmp_path)
    assert left_out(tmp_path).reason.to_dict() == dict.fromkeys(
        ["g00011", "g00012"], "it reaches 10 in fewer than 3 samples, and 50 in fewer than 2"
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
@pytest.mark.parametrize("copies", [2, 4, 12])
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


def count_merged(values, folder):
    path = write_matrix(folder / "m.tsv", values)
    return len(read(path, "--merge-by=auto", command="prepare").samples)


@pytest.mark.parametrize(("variation", "depth"), [(0.05, 1), (0.07, 10), (0.1, 0.03)])
def test_tight_replicates_of_distant_tissues_stay_apart(variation, depth, tmp_path):
    rng = np.random.default_rng(12)
    tissues = depth * rng.lognormal(5, 1.5, (1000, 1)) * rng.lognormal(0, 1, (1000, 8))
    counts = rng.poisson(tissues.repeat(3, axis=1) * rng.lognormal(0, variation, (1000, 24)))
    assert count_merged(counts, tmp_path) == 24


def test_samples_that_all_differ_by_counting_alone_are_no_copies(tmp_path):
    rng = np.random.default_rng(13)
    means = np.full((300, 40), 3000.0)
    means[:60] *= rng.lognormal(0, 0.5, 40)
    assert count_merged(rng.poisson(means), tmp_path) == 40


def test_close_steps_in_time_are_no_copies(tmp_path):
    rng, logs = planted(16, samples=6)
    steps = rng.normal(0, 0.05, (300, 6, 12)).cumsum(axis=2)
    assert count_merged((logs[:, :, None] + steps).reshape(300, 72), tmp_path) == 72


@pytest.mark.heavy
def test_lanes_of_animals_that_are_much_alike_are_merged(tmp_path):
    counts = pd.read_csv(shared("data/cerebellum.counts.csv.gz"), index_col=0).to_numpy()[::10]
    split = np.random.default_rng(14).multinomial(counts, [0.25] * 4).reshape(len(counts), -1)
    assert count_merged(split, tmp_path) == count_merged(split / split.sum(0) * 1e5, tmp_path) == 22


@pytest.mark.parametrize(
    ("copied", "cells", "merges"),
    [
        (12, ["HAAX", "HBBX"] * 12, True),
        (12, ["run"] + ["rest"] * 23, False),
        (1, ["treated", "control"] + ["control"] * 11, False),
        (1, [f"file{i}" for i in range(13)], True),
        (3, ["treated", "control"] * 7 + ["treated"], False),
        (3, [1, 2] * 3 + [1] * 9, True),
    ],
)
def test_what_differs_within_most_copies_is_technical(copied, cells, merges, tmp_path):
    values = lanes("counts", 15, 2)[:, [i for i in range(24) if i < 2 * copied or i % 2]]
    pd.Series(cells, [f"s{i:05}" for i in range(len(cells))], name="x").to_csv(tmp_path / "sheet")
    flags = write_matrix(tmp_path / "m.tsv", values), "--merge-by=auto", "--amx", tmp_path / "sheet"
    if merges:
        assert len(read(*flags, command="prepare").samples) == 12
    else:
        assert "differ in 'x': s00000, s00001" in refusal(*flags, command="prepare")


@pytest.mark.heavy
def test_the_compendium_is_prepared_with_its_own_sheet():
    flags = "--amx", shared("data/bsubtilis.meta_data.tsv"), "--merge-by=auto"
    matrix = read(shared("data/bsubtilis.expression.tsv.gz"), *flags, command="prepare")
    assert len(matrix.samples) == 263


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
