"""Sparse files that are streamed give what the same values give when they are dense."""

import gzip
import json
import resource

import anndata
import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from cells import as_anndata
from reading import read, refusal

from support import kincc, unsanitized

CELLS, GENES = 1100, 1000
FEW = ["--samples", "number<9"]


@pytest.fixture(scope="module")
def counts():
    random = np.random.default_rng(1)
    return scipy.sparse.random(
        CELLS, GENES, 0.03, "csr", np.float32, 1, lambda n: random.integers(1, 9, n)
    ).toarray()


@pytest.fixture(scope="module")
def sheet(tmp_path_factory):
    path = tmp_path_factory.mktemp("sheet") / "cells.tsv"
    path.write_text("cell\tnumber\tlot\n" + "".join(f"c{i}\t{i}\tl{i % 3}\n" for i in range(CELLS)))
    return path


def save(folder, layout, counts):
    cells, genes = [f"c{i}" for i in range(CELLS)], [f"g{i}" for i in range(GENES)]
    path = folder / f"m.{layout}"
    if layout in ("csr", "csc", "dense"):
        kind = getattr(scipy.sparse, f"{layout}_matrix", np.asarray)
        as_anndata(counts, kind).write(path := folder / "m.h5ad")
    elif layout == "mtx":
        scipy.io.mmwrite(path, scipy.sparse.coo_matrix(counts.T))
        (folder / "barcodes.tsv").write_text("\n".join(cells))
        (folder / "features.tsv").write_text("\n".join(genes))
    else:
        with h5py.File(path, "w") as file:
            if layout == "loom":
                file["matrix"], file["row_attrs/Gene"], file["col_attrs/CellID"] = (
                    counts.T,
                    genes,
                    cells,
                )
            else:
                file["matrix/barcodes"], file["matrix/features/id"] = cells, genes
                for part in ("data", "indices", "indptr"):
                    file[f"matrix/{part}"] = getattr(scipy.sparse.csr_matrix(counts), part)
    return path


@pytest.mark.parametrize("layout", ["csr", "csc", "dense", "mtx", "loom", "h5"])
def test_every_layout_streams_to_the_same_sums(tmp_path, counts, sheet, layout):
    path, flags = save(tmp_path, layout, counts), ["--amx", sheet, "--samples", "number>99"]
    found = read(path, *flags, "--merge-by", "lot", command="prepare")
    for lot in range(3):
        chosen = [i for i in range(100, CELLS) if i % 3 == lot]
        column = found.values[:, found.samples.index(f"l{lot}")]
        np.testing.assert_array_equal(column, counts[chosen].sum(0))


@pytest.mark.parametrize("rule", ["rename", "mean", "max", "first"])
def test_repeated_and_unnamed_genes(tmp_path, counts, sheet, rule):
    data = as_anndata(counts - 4 * (counts > 0))
    data.var["symbol"] = [f"s{i % 400}" if i % 7 else "" for i in range(GENES)]
    data.write(path := tmp_path / "m.h5ad")
    flags = ["--id-column", "symbol", "--duplicates", rule]
    kincc("convert", "--input", path, "--output", tmp_path / "dense.h5ad", *flags)
    dense = anndata.read_h5ad(tmp_path / "dense.h5ad")[:9]
    found = read(path, *flags, "--amx", sheet, *FEW, command="prepare")
    assert found.equals(dense.var_names, dense.obs_names, dense.X.T)


def test_cells_in_rows_are_turned(tmp_path, counts, sheet):
    scipy.io.mmwrite(path := tmp_path / "m.mtx", scipy.sparse.coo_matrix(counts))
    (tmp_path / "features.tsv").write_text("\n".join(f"c{i}" for i in range(CELLS)))
    (tmp_path / "barcodes.tsv").write_text("\n".join(f"g{i}" for i in range(GENES)))
    found = read(path, "--amx", sheet, *FEW, command="prepare")
    np.testing.assert_array_equal(found.values, counts[:9].T)


def test_info_describes_what_it_streams(tmp_path, counts):
    facts = json.loads(kincc("info", "--json", save(tmp_path, "csc", counts)).stdout)
    assert (facts["zeros"], facts["sum"]) == ((counts == 0).sum(), counts.sum())
    assert facts["preview"]["values"] == counts[:6, :6].T.tolist()
    assert facts["preparation"].startswith("--pool auto")


def test_faults_of_a_streamed_file(tmp_path):
    head = "%%MatrixMarket matrix coordinate integer general\n"
    twice = refusal(head + "1100 1000 2\n5 5 1\n5 5 1\n", "--pool", 2, command="prepare")
    assert "for the second time" in twice
    assert "limit of 2000000 samples or cells" in refusal(
        head + "9 2000001 0\n", "--pool", 2, command="prepare"
    )
    lines = "".join(f"{i % 1100 + 1} {i // 1100 + 1} 1\n" for i in range(70000))
    (path := tmp_path / "m.mtx.gz").write_bytes(
        gzip.compress(f"{head}1100 1000 70000\n{lines}".encode(), 1)
    )
    assert (
        "set TMPDIR"
        in kincc("info", path, env={"TMPDIR": str(tmp_path / "absent")}, status=1).stderr
    )


@unsanitized
def test_a_matrix_far_beyond_memory_is_never_dense(tmp_path):
    def confine():
        resource.setrlimit(resource.RLIMIT_DATA, (400 << 20,) * 2)

    cells, genes = 50000, 100000
    places = np.arange(cells) * 7919 % genes
    values = scipy.sparse.csr_matrix(
        (np.full(cells, 2), (np.arange(cells), places)), (cells, genes)
    )
    as_anndata(values, lot=np.arange(cells) % 2).write(path := tmp_path / "m.h5ad")
    flags = ["--input", path, "--threads", 1, "--output"]
    kincc("prepare", *flags, tmp_path / "m.tsv", "--merge-by", "lot", preexec_fn=confine)
    assert read(tmp_path / "m.tsv").values.sum() == 2 * cells
    refused = kincc(
        "network",
        *flags,
        tmp_path,
        "--pool",
        "none",
        "--backend",
        "cpu",
        status=1,
        preexec_fn=confine,
    )
    assert "too many samples: 50,000" in refused.stderr
