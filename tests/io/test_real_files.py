"""Real files, against the shapes and values that pandas, h5py and SciPy gave for them."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from reading import annotations, read, refusal

from support import SHARED, kincc, shared

SOURCES = SHARED / "data" / "SOURCES.md"
ENTRIES = dict(
    entry.split("\n", 1)
    for entry in (SOURCES.read_text().split("\n## ")[1:] if SOURCES.exists() else [])
    if "* Cells:" in entry
)
STAR = "formats/star_ReadsPerGene.out.tab"


@pytest.mark.parametrize("name", sorted(set(ENTRIES) - {STAR}) or ["SOURCES.md"])
def test_a_real_file_reads_with_no_flags(name):
    path = shared(f"data/{name}")
    shape = re.search(r"Shape: (.*)", ENTRIES[name])[1]
    genes, samples, missing, infinite, zeros, constant, empty, repeats, total = map(
        float, re.findall(r"-?[\d.]+", shape)
    )
    done = kincc("info", path, "--json")
    facts = json.loads(done.stdout)
    underflows = sum(map(int, re.findall(r"read as 0: (\d+)", done.stderr)))
    keys = [
        "genes",
        "samples",
        "missing",
        "zeros",
        "constant_genes",
        "empty_genes",
        "repeated_genes",
    ]
    assert [facts[key] for key in keys] == [
        genes,
        samples,
        missing + infinite,
        zeros + underflows,
        constant,
        empty,
        repeats,
    ]
    assert facts["sum"] == pytest.approx(total, rel=1e-7)

    matrix = read(path)
    cells = re.findall(r"`(.+?)` / `(.+?)` = ([^;\s]+)", ENTRIES[name])
    largest = np.unravel_index(np.nanargmax(matrix.values), matrix.values.shape)
    for (gene, sample, value), (row, column) in zip(
        cells, [(0, 0), (-1, -1), largest], strict=True
    ):
        assert re.fullmatch(re.escape(gene) + (r"(_\d+)?" if repeats else ""), matrix.genes[row])
        assert matrix.samples[column] == sample
        expected = np.nan if value == "-inf" else float(value)
        assert matrix.values[row, column] == pytest.approx(expected, rel=1e-5, nan_ok=True)
    assert len(set(matrix.genes)) == genes


def test_the_cerebellum_is_read_as_pandas_reads_it():
    path = shared("data/cerebellum.counts.csv.gz")
    table = pd.read_csv(path, index_col=0)
    matrix = read(path, "--amx", shared("data/cerebellum.samples.csv"))
    assert matrix.equals(table.index, table, table) and "of 22 samples" in matrix.log


@pytest.mark.parametrize(
    "name",
    [
        STAR,
        "hsmm.annotations.tsv",
        "mouse_liver.ClinicalTraits.csv",
        "tcga_brca348.annotations.tsv",
        "bsubtilis.meta_data.tsv",
    ],
)
def test_what_is_no_matrix_is_refused(name):
    assert "expression matrix" in refusal(shared(f"data/{name}"))


@pytest.mark.parametrize(
    ("matrix", "table", "column", "counts", "said"),
    [
        (
            "hsmm.fpkm.tsv.gz",
            "hsmm.annotations.tsv",
            "Hours",
            {"0": 69, "24": 74, "48": 79, "72": 49},
            "(Sample)",
        ),
        (
            "mouse_liver.tsv.gz",
            "mouse_liver.ClinicalTraits.csv",
            "sex",
            {"2": 130, "1": 4},
            "(Mice)",
        ),
        (
            "bsubtilis.expression.tsv.gz",
            "bsubtilis.meta_data.tsv",
            "isTs",
            {},
            "Mt0_1, Mt0_2, Mt0_3",
        ),
        (
            "formats/r_write_csv.csv",
            "formats/r_write_csv.targets_semicolon.csv",
            "Genotype",
            {"WT": 6, "KO": 6},
            "(ShortName)",
        ),
        ("formats/pbmc68k_reduced.h5ad", None, "bulk_labels", {"Dendritic": 240, "CD34+": 13}, ""),
        ("formats/gct13_p100.gct", None, "cell_id", {"MCF7": 96}, ""),
        (
            "formats/GSE7765-GPL96_series_matrix.txt.gz",
            None,
            "characteristics_ch1",
            {"16 hr DMSO treatment": 3},
            "",
        ),
    ],
)
def test_real_annotations(matrix, table, column, counts, said):
    flags = ["--amx", shared(f"data/{table}")] if table else []
    columns, log = annotations(shared(f"data/{matrix}"), *flags)
    assert {level: columns[column].count(level) for level in counts} == counts
    assert said in log
    assert "samples with no row" not in log
