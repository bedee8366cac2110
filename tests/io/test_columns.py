"""Columns and rows that are no samples or genes are told by their values."""

import numpy as np
import pandas as pd
import pytest
from reading import annotations, read, refusal, rows_of, run
from scipy import stats

from support import shared

KINDS = ["counts", "fpkm", "logs", "centred"]


def expression(kind, seed, genes=80, samples=24, names=None):
    """Two groups that alternate, with uneven depth where the values are not scaled."""
    rng = np.random.default_rng(seed)
    logs = rng.normal(8, 1.5, (genes, 1)) + rng.normal(0, 0.5, (genes, samples))
    logs += rng.normal(0, 0.7, (genes, 1)) * (np.arange(samples) % 2)
    values = {
        "counts": rng.poisson(2**logs * rng.uniform(0.6, 1.8, samples)),
        "fpkm": (2**logs / 9).round(3),
        "logs": logs.round(3),
        "centred": (logs - logs.mean(1, keepdims=True)).round(3),
    }[kind]
    names = names or [f"{'KO' if i % 2 else 'WT'}_{i // 2 + 1}" for i in range(samples)]
    return pd.DataFrame(values, pd.Index([f"g{i}" for i in range(genes)], name="gene"), names)


def facts(table, seed):
    rng, count = np.random.default_rng(seed + 100), len(table)
    wild, knockout = table.iloc[:, 0::2].mean(axis=1), table.iloc[:, 1::2].mean(axis=1)
    is_logged = table.to_numpy().max() < 30
    return {
        "GC": rng.uniform(35, 65, count).round(1),
        "gc_share": rng.uniform(0.35, 0.65, count).round(3),
        "width": rng.integers(900, 9000, count),
        "Entrez": rng.integers(1000, 900000, count),
        "chromosome": rng.choice([*map(str, range(1, 20)), "X"], count),
        "padj": rng.uniform(0, 1, count) ** 2,
        "log2FC_KO_vs_WT": (knockout - wild if is_logged else np.log2(knockout / wild)).round(3),
        "WT_mean": wild.round(3),
        "first_half": table.iloc[:, :12].mean(axis=1).round(3),
        "Total": table.sum(axis=1),
        "Mittelwert": table.mean(axis=1).round(2),
        "Median": table.median(axis=1),
        "SD": table.std(axis=1).round(3),
    }


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", facts(expression("logs", 0), 0))
def test_a_column_that_is_no_sample_goes_or_is_named(kind, name):
    for seed in range(3):
        table = expression(kind, seed)
        extended = table.copy()
        extended.insert([0, 24, 24][seed], name, facts(table, seed)[name])
        done = run(extended.to_csv(), status=None)
        assert name in done.stderr.decode()
        if done.returncode:
            assert "--columns" in done.stderr.decode()
        else:
            assert rows_of(done.stdout.decode())[0][1:] == list(table)


@pytest.mark.parametrize("kind", KINDS)
def test_one_message_names_all_the_doubtful_columns(kind, tmp_path):
    table = expression(kind, 1)
    done = run(table.assign(**facts(table, 1)).to_csv(), "--log", tmp_path / "log", status=None)
    told = done.stderr.decode() if done.returncode else (tmp_path / "log").read_text()
    assert [name for name in facts(table, 1) if name not in told] == []
    assert "WT_1" not in told


@pytest.mark.parametrize("kind", KINDS)
def test_no_sample_goes_for_its_name(kind):
    names = ["Total", "Length", "Mean", "GC", "liver", "heart", "padj", "Start", "End", "Sum"]
    for seed in range(10):
        assert read(expression(kind, seed, 60, 10, names).to_csv()).samples == names


@pytest.mark.parametrize("kind", KINDS)
def test_a_spoilt_sample_of_a_series_is_still_a_sample(kind):
    table = expression(kind, 2)
    table["WT_1"] = np.random.default_rng(0).uniform(1e5, 1e6, len(table))
    assert read(table.to_csv()).samples == list(table)


def test_a_column_that_the_sheet_names_is_never_doubtful(tmp_path):
    table = expression("counts", 3)
    table = table.assign(GC=facts(table, 3)["GC"], width=facts(table, 3)["width"])
    (tmp_path / "sheet").write_text("id,k\n" + "".join(f"{name},v\n" for name in list(table)[:-1]))
    flags = "--amx", tmp_path / "sheet"
    assert "no samples: width;" in refusal(table.to_csv(), *flags)
    assert read(table.to_csv(), *flags, "--ignore-columns=width").samples == list(table)[:-1]
    assert read(table.to_csv(), "--keep-columns", "GC,width").samples == list(table)


@pytest.mark.parametrize("first", ["counts", "fpkm", "logs"])
@pytest.mark.parametrize("order", [np.arange(48), np.arange(48).reshape(2, -1).T.ravel()])
def test_two_measures_of_each_sample_are_the_users_choice(first, order):
    table = expression(first, 4, names=[f"m{i:02}" for i in range(24)])
    lengths = np.random.default_rng(4).uniform(0.5, 6, (len(table), 1))
    other = table - np.log2(lengths) if first == "logs" else table / lengths / table.sum() * 1e4
    both = pd.concat([table.add_suffix("_raw"), other.round(3).add_suffix("_tpm")], axis=1)
    text = both.iloc[:, order].to_csv()
    assert all(part in refusal(text) for part in ["--columns", "'*_raw'", "'*_tpm'"])
    assert read(text, "--columns", "*_raw").samples == [f"{name}_raw" for name in table]


@pytest.mark.parametrize("other", ["p", "z", "noisy"])
def test_a_second_series_that_is_no_samples_is_the_users_choice(other):
    table, rng = expression("logs", 5, 300), np.random.default_rng(5)
    second = {
        "p": table * 0 + rng.uniform(size=table.shape),
        "z": table.apply(stats.zscore, axis=1),
        "noisy": table + rng.normal(0, 0.1, table.shape),
    }[other]
    both = pd.concat([table.add_suffix(".log"), second.add_suffix(".other")], axis=1)
    for order in np.arange(48), np.arange(48).reshape(2, -1).T.ravel():
        assert "'*.log'" in refusal(both.iloc[:, order].to_csv())


def test_pairs_from_one_donor_are_not_two_measures():
    table, rng = expression("logs", 5, 300), np.random.default_rng(5)
    effect = rng.normal(0, 0.5, (300, 1)) * (rng.random((300, 1)) < 0.1)
    pair = [table + rng.normal(0, 0.1, table.shape) + i * effect for i in range(2)]
    both = pd.concat([pair[0].add_suffix("_pre"), pair[1].add_suffix("_post")], axis=1)
    assert read(both.to_csv()).samples == list(both)


def goes_or_is_named(table, extras, *flags):
    done = run(table.assign(**extras).to_csv(float_format="%.6g"), *flags, status=None)
    if done.returncode:
        return f"no samples: {', '.join(extras)};" in done.stderr.decode()
    return rows_of(done.stdout.decode())[0][1:] == list(table)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("samples", [6, 12, 22])
def test_no_summary_of_a_scattered_group_stays(kind, samples):
    table = expression(kind, 12, 400, samples)
    group = table.sample(samples // 2, axis=1, random_state=1)
    extras = {name: group.agg(name, axis=1) for name in ["mean", "median", "max", "std", "sem"]}
    extras["rounded"] = extras["mean"].round(0 if kind == "counts" else 1)
    if kind in ("counts", "fpkm"):
        extras["AveExpr"] = np.log2(table).mean(axis=1)
        extras["geometric"] = 2 ** extras["AveExpr"]
        extras["baseMean"] = (table / table.mean() * table.mean().mean()).mean(axis=1).round()
    assert [name for name in extras if not goes_or_is_named(table, {name: extras[name]})] == []


@pytest.mark.parametrize("names", [list("ABCDEFGHIJKL"), [f"S{i}" for i in range(12)]])
def test_a_name_of_the_samples_shape_does_not_outweigh_the_values(names):
    rng = np.random.default_rng(13)
    extras = {"P": rng.uniform(size=200), "t": rng.normal(0, 3, 200), "X1": rng.normal(45, 5, 200)}
    assert goes_or_is_named(expression("logs", 13, 200, 12, names), extras)


def test_rows_from_the_whole_file_count():
    table = expression("counts", 14, 3000, 8)
    table.iloc[:2000] = 0
    chromosomes = ["1"] * 2900 + ["X"] * 100
    text = table.assign(Total=table.sum(axis=1), chromosome=chromosomes).to_csv()
    assert read(text).equals(table.index, table, table)
    assert "line 3002, column 2 (WT_1): 'X'" in refusal(table.to_csv() + "h,X" + ",1" * 7 + "\n")


def test_a_column_that_a_full_sheet_omits_must_be_plainly_a_sample(tmp_path):
    table = expression("logs", 15)
    (tmp_path / "sheet").write_text("id,k\n" + "".join(f"{name},v\n" for name in list(table)[1:]))
    flags = "--amx", tmp_path / "sheet"
    assert read(table.to_csv(), *flags).samples == list(table)
    assert "no samples: basal;" in refusal(table.rename(columns={"WT_1": "basal"}).to_csv(), *flags)


def test_a_sample_that_is_only_unlike_the_others_stays():
    rng = np.random.default_rng(16)
    tissues = expression("fpkm", 16, 600, 11)
    tissues["pollen"] = rng.lognormal(0, 2.5, 600) * (rng.random(600) < 0.5)
    counts = expression("counts", 16, 600, 11)
    counts["Input"], counts["blank"] = rng.binomial(counts.WT_1, 0.005), 0
    scores = expression("logs", 16, 600, 12).apply(stats.zscore, axis=1)
    for table in tissues / tissues.sum() * 1e5, counts, scores.rename(columns={"WT_1": "Control"}):
        assert read(table.to_csv()).samples == list(table)


@pytest.mark.heavy
@pytest.mark.parametrize(
    "name",
    ["bsubtilis.expression", "mouse_liver", "truth/yeast.expression", "truth/pbmc.expression"],
)
def test_parts_of_real_matrices_are_read_whole(name):
    whole = pd.read_csv(shared(f"data/{name}.tsv.gz"), sep="\t", index_col=0)
    for seed in range(45):
        part = whole.sample([30, 100, 600][seed % 3], random_state=seed)
        part = part.sample([4, 6, 8, 12, 20][seed % 5], axis=1, random_state=seed)
        if seed % 2:
            part.columns = [f"tissue{letter}" for letter in "abcdefghijklmnopqrst"[: part.shape[1]]]
        assert read(part.to_csv()).values.shape == part.shape


@pytest.mark.parametrize("choice", ["2-4", "WT_1:WT_2", "2,KO_1,4", "WT_[12],KO_1"])
def test_columns_are_chosen_by_list_range_or_pattern(choice):
    text = expression("logs", 6).to_csv()
    assert read(text, "--columns", choice).samples == ["WT_1", "KO_1", "WT_2"]
    assert "no column 'x*'" in refusal(text, "--columns", "x*", status=2)


def test_places_before_the_names_are_passed_over():
    table = expression("logs", 7)
    starts = np.arange(80) * 1000 + 5000
    places = pd.DataFrame({"#chr": ["chr1", "chr2"] * 40, "start": starts, "end": starts + 90})
    text = pd.concat([places, table.reset_index()], axis=1).to_csv(sep="\t", index=False)
    assert read(text).equals(table.index, table, table)
    assert "--id-column" in refusal(text.replace("\tgene\t", "\tx\t"), "--ignore-columns", "x")


def test_the_table_of_a_test_is_no_matrix():
    table = expression("counts", 8)
    columns = ["Mittelwert", "log2FC_KO_vs_WT", "gc_share", "padj"]
    results = pd.DataFrame({name: facts(table, 8)[name] for name in columns})
    assert "if this is an expression matrix" in refusal(results.to_csv())


@pytest.mark.parametrize("turned", [False, True])
def test_rows_that_describe_the_samples_are_annotations(turned):
    table = expression("logs", 9, names=[f"GSM7000{i:02}" for i in range(24)])
    traits = {"AGE": np.arange(24) + 30, "RIN": np.arange(60, 84) / 10, "Batch": [1, 2] * 12}
    both = pd.concat([pd.DataFrame(traits, table.columns).T, table])
    text = (both.T if turned else both).to_csv()
    assert read(text).equals(table.index, table, table)
    found = annotations(text)[0]
    assert [found[name][1] for name in traits] == ["31", "6.1", "2"]


def test_a_first_gene_with_whole_values_is_a_gene():
    table = expression("fpkm", 9).rename({"g0": "Xist"})
    table.loc["Xist"] = [0] * 23 + [1]
    assert read(table.to_csv()).genes == list(table.index)


def test_rounded_rows_that_are_named_like_the_genes_are_genes():
    table = expression("logs", 24)
    table.iloc[:3], table.iloc[-3:] = table.iloc[:3].round(), table.iloc[-3:].round()
    assert read(table.to_csv()).genes == list(table.index)


@pytest.mark.parametrize("place", [0, 111, 300])
def test_a_total_goes_wherever_it_stands(place):
    table = expression("counts", 9, 300)
    both = pd.concat([table[:place], table.sum().to_frame("Total").T, table[place:]])
    assert read(both.to_csv()).equals(table.index, table, table)


def test_library_sizes_are_no_genes():
    table = expression("counts", 9, 300, names=[f"GSM7000{i:02}" for i in range(24)])
    turned = table.T.assign(Total=table.sum())
    turned.insert(0, "lib.size", table.sum() * 20)
    assert read(turned.to_csv()).equals(table.index, table, table)


@pytest.mark.parametrize(
    "prefix", ["GSM70000", "SRR1234", "ERX5678", "SAMN0123", "liver_SRR1234", "TCGA-A1-A0", "mouse"]
)
def test_samples_in_rows_are_recognised(prefix, tmp_path):
    table = expression("logs", 10, names=[f"{prefix}{i:02}" for i in range(24)])
    (tmp_path / "sheet").write_text("id,k\n" + "".join(f"{name},v\n" for name in table))
    flags = ["--amx", tmp_path / "sheet"] * (prefix == "mouse")
    assert read(table.T.to_csv(), *flags).equals(table.index, table, table)
    assert "leave out --transpose" in refusal(table.to_csv(), "--transpose", *flags)


def test_rows_that_only_seem_to_be_samples_need_a_flag():
    table = expression("logs", 11, names=[f"sample{i}" for i in range(24)])
    assert "--transpose" in refusal(table.T.to_csv())
    assert read(table.T.to_csv(), "--id-column", "1").genes == list(table)


@pytest.mark.parametrize(("kind", "genes", "samples"), [("logs", 40, 60), ("centred", 600, 40)])
def test_samples_in_rows_under_any_names_need_a_flag(kind, genes, samples):
    table = expression(kind, 11, genes, names=[f"F2_{i}" for i in range(samples)], samples=samples)
    assert "--transpose" in refusal(table.T.to_csv())
    assert read(table.rename_axis(None).to_csv()).samples == list(table)


def test_a_sheet_that_names_a_few_genes_does_not_turn_the_matrix(tmp_path):
    (tmp_path / "sheet").write_text("id,knockout\n" + "".join(f"x{i},g{i}\n" for i in range(24)))
    message = refusal(expression("logs", 11).to_csv(), "--amx", tmp_path / "sheet")
    assert "80 genes by 24 samples" in message and "no row names a sample" in message


@pytest.mark.parametrize(
    ("name", "flags", "shape"),
    [
        ("extra-columns.tsv", [], (70, 36)),
        ("gene-facts.csv", [], (60, 32)),
        ("samples-in-rows.csv", [], (90, 36)),
        ("date-style.xlsx", [], (40, 30)),
        ("column-blocks.txt", ["--columns", "LFQ intensity *"], (40, 12)),
    ],
)
def test_the_reference_cases(name, flags, shape):
    assert read(shared(f"cases/{name}"), *flags).values.shape == shape
    if flags:
        assert f"'{flags[1]}'" in refusal(shared(f"cases/{name}"))
