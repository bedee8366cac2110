"""AnnData, loom, 10x, MatrixMarket and Excel files, as other programs write them."""

import datetime
import gzip

import anndata
import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
import xlsxwriter
from reading import NAN, annotations, read, refusal, run

GENES, SAMPLES = ["g1", "gé", "g3"], ["a", "b"]
VALUES = np.array([[1.5, 0], [0, 0.1], [7, -2]])


def cells(kind=np.asarray):
    obs = pd.DataFrame(
        {
            "group": pd.Categorical(["x", None]),
            "dose": [0.1, NAN],
            "ok": [True, False],
            "n": pd.array([None, 4], dtype="Int64"),
            "note": ["p", "q"],
        },
        index=SAMPLES,
    )
    var = pd.DataFrame({"symbol": ["A", "B", "A"]}, index=GENES)
    return anndata.AnnData(
        kind(VALUES.T), obs, var, dtype=np.float64, layers={"twice": kind(2 * VALUES.T)}
    )


@pytest.mark.parametrize("kind", [np.asarray, scipy.sparse.csr_matrix, scipy.sparse.csc_matrix])
def test_anndata(tmp_path, kind):
    path, data = tmp_path / "m.h5ad", cells(kind)
    data.raw = data[:, :2]
    data.write(path, compression="gzip" if kind is np.asarray else "lzf")
    for source in (path, gzip.compress(path.read_bytes())):
        assert read(source).equals(GENES, SAMPLES, VALUES)
    assert read(path, "--layer", "twice", "--id-column", "symbol").equals(
        ["A", "B", "A_2"], SAMPLES, 2 * VALUES
    )
    assert read(path, "--layer", "raw").equals(GENES[:2], SAMPLES, VALUES[:2])
    assert annotations(path)[0] == {
        "sample": SAMPLES,
        "group": ["x", "NA"],
        "dose": ["0.1", "NA"],
        "ok": ["True", "False"],
        "n": ["NA", "4"],
        "note": ["p", "q"],
    }
    assert "twice, raw" in refusal(path, "--layer", "other", status=2)
    assert "cut short" in refusal(path.read_bytes()[:5000])


def test_anndata_of_other_versions(tmp_path):
    path = tmp_path / "m.h5ad"
    cells().write(path)
    with h5py.File(path, "a") as file:
        # 0.7 kept the categories apart, and from 0.11 on the index may be nullable.
        file.move("obs/group/categories", "obs/__categories/group")
        file.move("obs/group/codes", "codes")
        del file["obs/group"]
        file.move("codes", "obs/group")
        file.move("var/_index", "names")
        file.move("names", "var/_index/values")
        file["var/_index/mask"] = np.zeros(3, bool)
    assert read(path).equals(GENES, SAMPLES, VALUES)
    assert annotations(path)[0]["group"] == ["x", "NA"]


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("X/indices", [0, 9, 1, 2], "X/indices"),
        ("X/indptr", [0, 3, 2], "X/indptr"),
        ("X/data", [1, 2, 3, 1e300], "too large"),
        ("X", np.zeros((2, 2)), "names for 3 and 2"),
        ("X", h5py.ExternalLink("other.h5ad", "X"), "no X of its own"),
    ],
)
def test_unsound_anndata_is_refused(tmp_path, name, value, cause):
    path = tmp_path / "m.h5ad"
    for copy in (path, tmp_path / "other.h5ad"):
        cells(scipy.sparse.csr_matrix).write(copy)
    with h5py.File(path, "a") as file:
        del file[name]
        file[name] = value
    assert cause in refusal(path)


def test_written_anndata_opens_in_anndata_and_reads_back(tmp_path):
    table, path = tmp_path / "t.csv", tmp_path / "m.h5ad"
    table.write_text("sample,group,mg/kg\nb,x,\na,,1.5\n")
    text = "gene\ta\tb\ngé\t0.1\tNA\n007\t-0\t1e-40\n"
    run(text, "--amx", table, output=path)
    data = anndata.read_h5ad(path)
    assert (list(data.var_names), list(data.obs_names)) == (["gé", "007"], SAMPLES)
    np.testing.assert_array_equal(data.X, np.float32([[0.1, 0], [NAN, 1e-40]]))
    assert list(data.obs["group"].cat.codes) == [-1, 0]
    np.testing.assert_array_equal(data.obs["mg_kg"], [1.5, NAN])
    assert run(path).stdout == run(text).stdout
    run(path, output=tmp_path / "again.h5ad")
    assert (tmp_path / "again.h5ad").read_bytes() == path.read_bytes()


def test_large_anndata_in_tiles(tmp_path):
    values = np.random.default_rng(1).integers(0, 9, size=(70, 17000)).astype(np.float32)
    anndata.AnnData(values).write(tmp_path / "dense.h5ad", compression="lzf")
    anndata.AnnData(scipy.sparse.csr_matrix(values)).write(tmp_path / "sparse.h5ad")
    for name in ("dense", "sparse"):
        run(tmp_path / f"{name}.h5ad", output=tmp_path / "out.h5ad")
        np.testing.assert_array_equal(anndata.read_h5ad(tmp_path / "out.h5ad").X, values)


def test_damaged_lzf_is_refused(tmp_path):
    path = tmp_path / "m.h5ad"
    anndata.AnnData(np.ones((40, 50), np.float32)).write(path, compression="lzf")
    with h5py.File(path, "r+") as file:
        file["X"].id.write_direct_chunk((0, 0), b"\xff" * 30)  # a copy from before the start
    assert "cannot read the values at /X" in refusal(path)


def test_loom(tmp_path):
    path = tmp_path / "m.loom"
    with h5py.File(path, "w") as file:
        file["matrix"], file["layers/spliced"] = VALUES, -VALUES
        file["row_attrs/Gene"], file["row_attrs/Accession"] = GENES, np.bytes_(["x", "y", "z"])
        file["col_attrs/CellID"], file["col_attrs/n"], file["col_attrs/xy"] = (
            SAMPLES,
            [3, 4],
            np.eye(2),
        )
    assert read(path).equals(GENES, SAMPLES, VALUES)
    assert read(path, "--layer", "spliced", "--id-column", "Accession").equals(
        "xyz", SAMPLES, -VALUES
    )
    assert annotations(path)[0] == {"sample": SAMPLES, "n": ["3", "4"]}


TYPES = ["Gene Expression", "Gene Expression", "Antibody Capture"]


def test_10x_hdf5(tmp_path):
    sparse = scipy.sparse.csc_matrix(VALUES)
    with h5py.File(tmp_path / "m.h5", "w") as file:
        for name in ("data", "indices", "indptr"):
            file[f"matrix/{name}"] = getattr(sparse, name)
        file["matrix/barcodes"], file["matrix/features/id"] = SAMPLES, GENES
        file["matrix/features/feature_type"] = TYPES
        file["matrix/features/name"] = list("xyz")
    assert read(tmp_path / "m.h5").equals(GENES[:2], SAMPLES, VALUES[:2])
    for symbols in (2, "name"):
        assert read(tmp_path / "m.h5", "--id-column", symbols).genes == ["x", "y"]


@pytest.mark.parametrize("kind", [np.asarray, scipy.sparse.coo_matrix])
def test_matrix_market(tmp_path, kind):
    path = tmp_path / "GSM1_matrix.mtx"
    scipy.io.mmwrite(path, kind(VALUES))
    assert read(path).equals("123", "12", VALUES)
    (tmp_path / "GSM1_barcodes.tsv.gz").write_bytes(gzip.compress(b"a\nb\n"))
    features = tmp_path / "GSM1_features.tsv"
    features.write_text(
        "".join(f"{g}\t{g.upper()}\t{t}\n" for g, t in zip(GENES, TYPES, strict=True))
    )
    assert read(tmp_path).equals(GENES[:2], SAMPLES, VALUES[:2])
    for symbols in (2, "name"):
        assert read(path, "--id-column", symbols).genes == ["G1", "GÉ"]
    scipy.io.mmwrite(path, kind(VALUES.T))
    assert read(path).equals(GENES[:2], SAMPLES, VALUES[:2])
    features.write_text("g1\n")
    assert "name 1 genes" in refusal(path)


@pytest.mark.parametrize("command", ["convert", "similarity"])
@pytest.mark.parametrize("source", [".", "matrix.mtx"])
@pytest.mark.parametrize("victim", ["matrix.mtx", "barcodes.tsv", "genes.tsv"])
def test_no_file_of_a_10x_folder_is_overwritten(tmp_path, command, source, victim):
    scipy.io.mmwrite(tmp_path / "matrix.mtx", VALUES)
    (tmp_path / "barcodes.tsv").write_text("a\nb\n")
    (tmp_path / "genes.tsv").write_text("g\nh\ni\n")
    before = (tmp_path / victim).read_bytes()
    flags = ["--format", "tsv"] if command == "convert" else ["--minsamp", 2]
    done = run(tmp_path / source, *flags, command=command, output=tmp_path / victim, status=2)
    assert b"also the input" in done.stderr
    assert (tmp_path / victim).read_bytes() == before


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ("1 1 5\n", "fewer"),
        ("1 1 5\n1 2 5\n2 2 5\n", "more"),
        ("1 1 5\n3 1 5\n", "outside"),
        ("1 1 5\n1 1 5\n", "second time"),
        ("1 1 5\n1 2 x\n", "line 4"),
    ],
)
def test_unsound_matrix_market_is_refused(entries, cause):
    assert cause in refusal(f"%%MatrixMarket matrix coordinate real general\n2 2 2\n{entries}")


def test_a_workbook_from_openpyxl(tmp_path):
    path, book = tmp_path / "m.xlsx", openpyxl.Workbook()
    book.active.title = "Notes"
    book.active["A1"] = "About"
    sheet = book.create_sheet("Counts")
    rows = [
        ["Title"],
        [],
        [None, "gene", "a", 24],
        [None, "007", 0.1, "#N/A"],
        [None, datetime.date(2020, 9, 2), "2.5"],
        *([None, f"g{i}", i, -i] for i in range(99)),
    ]
    for row in rows:
        sheet.append(row)
    table = book.create_sheet("Samples")
    for row in [["id", "day", "ok"], [24, datetime.date(2024, 3, 1), True], ["a", None, False]]:
        table.append(row)
    book.save(path)
    matrix = read(path)
    assert matrix.equals(
        ["007", "2020-09-02", *(f"g{i}" for i in range(99))],
        ["a", "24"],
        [[0.1, NAN], [2.5, NAN], *([i, -i] for i in range(99))],
    )
    assert "left out the sheets Notes, Samples" in matrix.log
    assert "dates: 2020-09-02" in matrix.log
    columns = annotations(path, "--amx", path, "--amx-sheet", "samples")[0]
    assert (columns["day"], columns["ok"]) == (["NA", "2024-03-01"], ["FALSE", "TRUE"])
    assert "Notes, Counts, Samples" in refusal(path, "--sheet", "other")
    assert "cut short" in refusal(path.read_bytes()[:-200])
    for cell, cause in [("low", "line 9, column 3"), ("=1+1", "no stored result")]:
        sheet["C9"] = cell
        book.save(path)
        assert cause in refusal(path)


@pytest.mark.parametrize("inline", [False, True])
def test_a_workbook_from_xlsxwriter(tmp_path, inline):
    with xlsxwriter.Workbook(tmp_path / "m.xlsx", {"constant_memory": inline}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["", "a\nb", 'c"_x000D_'])
        sheet.write_rich_string(1, 0, "a<b", book.add_format({"bold": True}), "&c")
        sheet.write_formula(1, 1, "=1/4", None, 0.25)
        sheet.write_number(1, 2, 1e-5, book.add_format({"num_format": '0.0 "days"'}))
    assert read((tmp_path / "m.xlsx").read_bytes()).equals(
        ["a<b&c"], ["a b", 'c"_x000D_'], [[0.25, 1e-5]]
    )


@pytest.mark.parametrize("kind", [np.asarray, scipy.sparse.csr_matrix, scipy.sparse.csc_matrix])
def test_anndata_keeps_only_its_genes(tmp_path, kind):
    data = cells(kind)
    for genes, other in ("Gene Expression", "Antibody Capture"), ("GEX", "ADT"):
        data.var["feature_types"] = [genes, other, genes]
        data.write(tmp_path / "a.h5ad")
        assert read(tmp_path / "a.h5ad").equals(["g1", "g3"], SAMPLES, VALUES[[0, 2]])


def test_the_limit_on_values_counts_only_the_genes(tmp_path):
    types = ["Gene Expression"] * 2 + ["Peaks"] * 200_000
    (tmp_path / "features.tsv").write_text("".join(f"f{i}\tx\t{t}\n" for i, t in enumerate(types)))
    banner = "%%MatrixMarket matrix coordinate integer general"
    (tmp_path / "matrix.mtx").write_text(f"{banner}\n{len(types)} 30000 2\n2 1 5\n9 1 7\n")
    matrix = read(tmp_path)
    assert matrix.values.shape == (2, 30000) and matrix.values.sum() == 5


@pytest.mark.parametrize("part", [np.float32(1234.5).tobytes(), b"Actb", b"liver"])
def test_a_changed_bit_in_written_anndata_is_found(tmp_path, part):
    run("gene,liver,b\nActb,1234.5,2\nh,3,4\n", output=tmp_path / "a.h5ad")
    data = (tmp_path / "a.h5ad").read_bytes()
    (tmp_path / "a.h5ad").write_bytes(data.replace(part, bytes([part[0] ^ 1]) + part[1:]))
    assert "damaged" in refusal(tmp_path / "a.h5ad")


def test_looms_entities_are_decoded(tmp_path):
    with h5py.File(tmp_path / "a.loom", "w") as file:
        file["matrix"] = VALUES
        file["row_attrs/Gene"] = [b"g1", b"g&#233;", b"g3"]
        file["col_attrs/CellID"] = [b"10&#181;M", b"a&#b;&#9999999;"]
    assert read(tmp_path / "a.loom").equals(GENES, ["10µM", "a&#b;&#9999999;"], VALUES)


def test_merged_cells_and_date_styles_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    days = [datetime.date(2024, 3, day) for day in (1, 2, 3)]
    rows = [["Our counts"], ["group", "wt", None, "ko"], ["gene", *days]]
    for row in [*rows, ["g1", 45000, 190, 7], ["g2", 3, 4, 8], ["g3", 5, 6, 9]]:
        book.active.append(row)
    book.active.merge_cells("A1:D1")
    book.active.merge_cells("B2:C2")
    for cell in ["B4", "D4", "D5", "D6"]:
        book.active[cell].number_format = "yyyy-mm-dd"
    book.save(tmp_path / "a.xlsx")
    values = [[45000, 190, 7], [3, 4, 8], [5, 6, 9]]
    assert read(tmp_path / "a.xlsx").equals(["g1", "g2", "g3"], map(str, days), values)
    assert annotations(tmp_path / "a.xlsx")[0]["group"] == ["wt", "wt", "ko"]

    book = openpyxl.Workbook()
    for row in [["sample", "arm"], ["a", "heat"], ["b"], ["c", "cold"], ["d"]]:
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(tmp_path / "s.xlsx")
    joined = annotations("gene,a,b,c,d\ng,1,2,3,4\n", "--amx", tmp_path / "s.xlsx")[0]
    assert joined["arm"] == ["heat", "heat", "cold", "NA"]
