"""Columns and rows that are no samples or genes are told by their values."""

import numpy as np
import pandas as pd
import pytest
from reading import annotations, read, refusal, rows_of, run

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
    assert read(table.to_csv(), "--amx", tmp_path / "sheet").samples == list(table)[:-1]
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


def test_a_p_value_beside_each_sample_goes():
    table = expression("logs", 5)
    rng = np.random.default_rng(5)
    both = pd.concat(
        [table, table.add_suffix(".Detection") * 0 + rng.uniform(size=(80, 24))], axis=1
    )
    assert read(both.iloc[:, np.arange(48).reshape(2, -1).T.ravel()].to_csv()).samples == list(
        table
    )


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


def test_whole_numbers_above_the_genes_are_annotations():
    table = expression("logs", 9)
    ages = pd.DataFrame([np.arange(24) + 30], pd.Index(["Age"], name="gene"), table.columns)
    text = pd.concat([ages, table]).to_csv()
    assert read(text).genes == list(table.index)
    assert annotations(text)[0]["Age"][:2] == ["30", "31"]


@pytest.mark.parametrize("prefix", ["GSM70000", "SRR1234", "ERX5678", "SAMN0123", "mouse"])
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
