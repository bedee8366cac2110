"""Gene symbols and descriptions: where they come from, and where they show."""

import io

import h5py
import networkx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from results_report import Report

from support import kincc, write_matrix

QUICK = "--backend=cpu", "--threads=1", "--clusmethod=none", "--prepare=none"
IDS = [f"ENSMUSG{i:011}" for i in range(40)]
# Two genes share a symbol, one has none, and one is a formula with markup in it.
SYMBOLS = ["Ifit1", "Ifit1", "", "=<b>&", *(f"Sym{i}" for i in range(4, 40))]
LABELS = {gene: symbol or gene for gene, symbol in zip(IDS, SYMBOLS, strict=True)}
INFO = pd.DataFrame({"id": IDS, "symbol": SYMBOLS, "about": [f"a protein, {i}" for i in range(40)]})
NAMES = [f"s{i:05}" for i in range(50)]


def values():
    random = np.random.default_rng(0)
    return np.repeat(random.normal(size=(4, 50)), 10, axis=0) + 0.4 * random.normal(size=(40, 50))


def table(source):
    read = pd.read_csv(source, sep="\t", keep_default_na=False)
    return read.replace("^'=", "=", regex=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("symbols")
    matrix = pd.DataFrame(values(), columns=NAMES)
    labels = INFO.set_axis(["gene_id", "gene_name", "Description"], axis=1)
    labels.assign(biotype="protein coding").join(matrix).to_csv(folder / "m.csv", index=False)
    pd.DataFrame({"group": ["a", "b"] * 25}, NAMES).to_csv(folder / "sheet.csv")
    (folder / "sets.gmt").write_text("\t".join(["first", "", "Ifit1", IDS[2], *SYMBOLS[3:10]]))
    (folder / "seeds.txt").write_text(f"Ifit1\n{IDS[5]}.7\n")
    files = "--input=m.csv", "--amx=sheet.csv", "--gene-sets=sets.gmt", "--seeds=seeds.txt"
    kincc("network", *files, "--output=out", "--max-q=0.01", *QUICK, cwd=folder)
    return folder / "out"


@pytest.mark.parametrize(
    ("name", "gene", "symbol"),
    [
        ("nodes", "name", "Symbol"),
        ("edges", "Source", "Source_Symbol"),
        ("edges", "Target", "Target_Symbol"),
        ("candidates", "gene", "symbol"),
        ("contrast.nodes", "gene", "symbol"),
        ("modules/membership", "gene", "symbol"),
        ("modules/significance", "gene", "symbol"),
        ("modules/modules", "hubs", "hub_symbols"),
        ("modules/enrichment", "genes", "symbols"),
    ],
)
def test_tables_have_the_matrixs_own_symbols(folder, name, gene, symbol):
    rows = table(folder / f"{name}.tsv")
    expected = [",".join(map(LABELS.get, cell.split(","))) for cell in rows[gene]]
    assert len(rows) > 0 and list(rows[symbol]) == expected
    assert "\t=" not in (folder / f"{name}.tsv").read_text()


def test_the_graph_and_the_report_have_them(folder):
    nodes = networkx.read_graphml(folder / "network.graphml").nodes
    assert dict(nodes(data="Symbol")) == LABELS
    assert nodes[IDS[7]]["Description"] == "a protein, 7"
    report = Report(folder)
    assert "Sym" in report.text["modules"] and "a protein" in report.text["candidates"]
    assert not any(gene in "".join(report.text.values()) for gene in IDS if gene != IDS[2])


def test_sets_seeds_and_lists_match_by_either(folder):
    assert table(folder / "modules/enrichment.tsv").genes[0].split(",") == IDS[:10]
    assert set(table(folder / "candidates.tsv").query("seed").gene) == {*IDS[:2], IDS[5]}
    flags = "--input", folder / "network.h5", "--output=-", "--format=minimal", "--genes"
    assert (
        kincc("extract", *flags, "Ifit1").stdout
        == kincc("extract", *flags, ",".join(IDS[:2])).stdout
    )
    assert "did you mean 'Ifit1'" in kincc("extract", *flags, "IFIT1", status=1).stderr
    explain = "explain", folder / "network.h5", IDS[4]
    assert kincc(*explain, "Sym5").stdout == kincc(*explain, IDS[5]).stdout
    assert "stands for 2 genes" in kincc(*explain, "Ifit1", status=1).stderr


def described(folder, path, status=0):
    """Each gene's symbol and description, as propagate lists them."""
    flags = "--input", folder / "network.h5", "--seeds=-", "--output=-", "--draws=0"
    done = kincc("propagate", *flags, "--gene-info", path, input=IDS[0], status=status)
    return (
        table(io.StringIO(done.stdout)).set_index("gene").loc[IDS] if status == 0 else done.stderr
    )


def write_workbook(path):
    book = openpyxl.Workbook()
    for row in [["Our genes"], ["Gene", "Symbol", "Product"], *INFO.to_numpy().tolist()]:
        book.active.append(row)
    book.active["B6"].data_type = "s"
    book.save(path)


LAYOUTS = {
    "biomart.txt": lambda path: (
        pd.concat([INFO, INFO.assign(symbol="later")])
        .assign(type="protein_coding", entrez=range(80))[
            ["id", "type", "about", "entrez", "symbol"]
        ]
        .set_axis(["Gene stable ID", "Gene type", "Gene description", "NCBI", "Gene name"], axis=1)
        .to_csv(path, sep="\t", index=False)
    ),
    "bioconductor.csv": lambda path: INFO.set_axis(
        ["ENSEMBL", "SYMBOL", "GENENAME"], axis=1
    ).to_csv(path),
    "row-names.txt": lambda path: (
        INFO.set_index("id")
        .set_axis(["mgi_symbol", "description"], axis=1)
        .to_csv(path, sep=" ", index_label=False, quoting=1)
    ),
    "versions.csv": lambda path: INFO.assign(id=INFO.id + ".12")[["symbol", "about", "id"]].to_csv(
        path, sep=";", index=False, header=False
    ),
    "line-breaks.csv": lambda path: INFO.assign(about=INFO.about.str.replace(", ", ",\n"))[
        ["id", "about", "symbol"]
    ].to_csv(path, index=False),
    "book.xlsx": write_workbook,
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_table_in_any_layout(folder, tmp_path, name):
    LAYOUTS[name](tmp_path / name)
    found = described(folder, tmp_path / name)
    assert found.symbol.to_dict() == LABELS
    assert list(found.description) == list(INFO.about)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("gene\tsymbol\nENSG1\tA\n", "no row names a gene"),
        ("", "no row names a gene"),
        (f"gene\tlength\n{IDS[0]}\t1200\n", "no column beside the genes' holds symbols"),
    ],
)
def test_a_table_that_says_nothing_is_refused(folder, tmp_path, text, said):
    (tmp_path / "info").write_text(text)
    assert said in described(folder, tmp_path / "info", status=1)


def write_gct(folder):
    matrix = INFO.set_axis(["Name", "Description", "x"], axis=1).drop(columns="x")
    text = matrix.join(pd.DataFrame(values(), columns=NAMES)).to_csv(sep="\t", index=False)
    (folder / "m").write_text(f"#1.2\n40\t50\n{text}")


def write_market(folder):
    (folder / "m").mkdir()
    cells = "\n".join(map(str, values().T.flat))
    (folder / "m/matrix.mtx").write_text(
        f"%%MatrixMarket matrix array real general\n40 50\n{cells}\n"
    )
    (folder / "m/barcodes.tsv").write_text("\n".join(NAMES))
    INFO.assign(about="Gene Expression").to_csv(
        folder / "m/features.tsv", sep="\t", index=False, header=False
    )


def write_anndata(folder):
    kincc(
        "convert",
        "--input",
        write_matrix(folder / "t", values(), IDS),
        "--output",
        folder / "m.h5ad",
    )
    with h5py.File(folder / "m.h5ad", "a") as file:
        file["var/feature_name"] = SYMBOLS
        file["var"].attrs["column-order"] = ["feature_name"]
    (folder / "m.h5ad").rename(folder / "m")


def write_loom(folder):
    with h5py.File(folder / "m", "w") as file:
        file["matrix"], file["col_attrs/CellID"] = values(), NAMES
        file["row_attrs/gene_id"], file["row_attrs/Symbol"] = IDS, SYMBOLS


@pytest.mark.parametrize("write", [write_gct, write_market, write_anndata, write_loom])
def test_other_formats_bring_their_symbols(tmp_path, write):
    write(tmp_path)
    pd.DataFrame({"group": ["a", "b"] * 25}, NAMES).to_csv(tmp_path / "sheet.csv")
    files = "--input=m", "--amx=sheet.csv", "--groups=group", "--output=c.tsv", "--backend=cpu"
    kincc("contrast", *files, cwd=tmp_path)
    assert table(tmp_path / "c.nodes.tsv").set_index("gene").symbol.to_dict() == LABELS


def test_other_identifiers_are_no_symbols_and_a_users_file_stays(tmp_path):
    matrix = pd.DataFrame({"symbol": [f"Sym{i}" for i in range(40)], "name": IDS})
    matrix.join(pd.DataFrame(values(), columns=NAMES)).to_csv(tmp_path / "m.csv", index=False)
    (tmp_path / "symbols.tsv").write_text("mine")
    (tmp_path / "info.tsv").write_text("gene\tdescription\nSym1\tthe first one\n")
    command = "network", "--input=m.csv", "--output=.", *QUICK
    said = kincc(*command, "--gene-info=info.tsv", cwd=tmp_path, status=2).stderr
    assert "would be replaced" in said
    kincc(*command, cwd=tmp_path)
    assert "Symbol" not in table(tmp_path / "nodes.tsv")
    assert (tmp_path / "symbols.tsv").read_text() == "mine"
