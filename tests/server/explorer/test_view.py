"""kincc view in Chromium, against the tables that the command line wrote."""

import io
import shutil
import xml.etree.ElementTree as ElementTree

import networkx
import numpy as np
import pandas as pd
import pytest
from browser import chromium, server

from support import kincc, write_matrix

pytestmark = pytest.mark.heavy

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(scope="module")
def address(study):
    # Away from its folder, the network has no modules yet.
    network, table = shutil.copy(study / "out/network.h5", study), study / "m.annotations.tsv"
    with server("view", network, "--amx", table, "--no-browser") as printed:
        yield printed


@pytest.fixture(scope="module")
def edges(study):
    return pd.read_csv(study / "out/edges.tsv", sep="\t")


def table(content):
    return pd.read_csv(io.BytesIO(content), sep="\t")


def pairs(sources, targets):
    return sorted(tuple(sorted(pair)) for pair in zip(sources, targets, strict=True))


def assert_shows(page, wanted):
    assert page.settle().endswith(f" {len(wanted)} edges")
    shown = table(page.export("Table of edges (TSV)"))
    assert pairs(shown.source, shown.target) == pairs(wanted.Source, wanted.Target)
    np.testing.assert_allclose(sorted(shown.r), sorted(wanted.Similarity_Score), atol=1e-6)


def test_each_filter_keeps_the_edges_that_the_table_says(page, address, edges):
    page.open(address)
    assert_shows(page, edges)
    strong = edges[edges.Strength >= 0.9]
    page.field("Least |r|").send_keys("\ue009a\ue0000.9\n")
    assert_shows(page, strong)
    page.press("r < 0")
    assert_shows(page, strong[strong.Similarity_Score < 0])
    page.driver.back()
    assert_shows(page, strong)

    page.press("Reset")
    page.choose("Greatest q", "0.001")
    assert 0 < (edges.q_value <= 0.001).sum() < len(edges)
    assert_shows(page, edges[edges.q_value <= 0.001])
    page.press("Reset")
    page.choose("Condition", "condition: condition1")
    assert_shows(page, edges[edges.condition__condition1_qVal <= 0.05])

    loaded = page.script("return performance.getEntriesByType('resource').map(e => e.name)")
    assert loaded and all(url.startswith(address.split("#")[0]) for url in loaded)


def test_a_neighbourhood_grows_and_its_link_opens_after_the_token(page, address, edges):
    root, token = address.split("#token=")
    graph = networkx.from_pandas_edgelist(edges, "Source", "Target")
    first = edges.Source[0]
    second = next(g for g in graph if g != first and g not in graph[first] and len(graph[g]) > 5)

    def around(*genes):
        near = {*genes, *(other for gene in genes for other in graph[gene])}
        return edges[edges.Source.isin(near) & edges.Target.isin(near)]

    page.open(address)
    page.field("Search for a gene").send_keys(first.upper() + "\n")
    page.sees(first, ".details h2")
    assert_shows(page, around(first))
    page.field("Search for a gene").send_keys(second + "\n")
    page.sees(second, ".details h2")
    page.press("Share")
    link = page.field("Link to this view").get_attribute("value")
    assert token not in link + page.driver.current_url

    page.script("localStorage.clear()")
    page.open(link)
    page.field("Token").send_keys("wrong é\n")
    page.sees("did not accept")
    page.field("Token").send_keys(token + "\n")
    page.sees(second, ".details h2")
    assert_shows(page, around(first, second))

    page.open(root, list=first)
    assert page.settle() == "1 gene, 0 edges"
    page.pointer().double_click().perform()
    page.sees(first, ".chip")
    assert_shows(page, around(first))


def test_a_clicked_edge_shows_its_samples_by_cluster_and_annotation(page, address, edges, study):
    edge = edges[edges.condition__condition1_qVal < 1e-6].iloc[0]
    values = pd.read_csv(study / "m.tsv", sep="\t", index_col=0).loc[[edge.Source, edge.Target]]
    page.open(address, list=[edge.Source, edge.Target])
    page.settle()
    page.pointer().click().perform()
    page.sees(f"{abs(edge.Similarity_Score):.3f}", ".clusters")
    page.sees("condition: condition1", ".findings")
    assert page.texts(".key")[:2] == ["Cluster 1", "Cluster 2"]

    page.choose("Samples by", "condition")
    page.sees("condition2", ".key")
    condition = pd.read_csv(study / "m.annotations.tsv", sep="\t", index_col=0).condition
    plot = ElementTree.fromstring(page.download("Save SVG")[1])
    circles = plot.findall(f"{SVG}g[@class='points']/{SVG}circle")
    drawn = pd.DataFrame({c[0].text.split("\n")[0]: c.attrib for c in circles}).T
    assert set(drawn.index) == set(values.dropna(axis=1).columns)
    x, y = page.texts(".details h2 button")
    assert drawn.cx.astype(float).corr(values.loc[x]) > 0.99999
    assert drawn.cy.astype(float).corr(values.loc[y]) < -0.99999
    filled = drawn.fill[drawn.fill != "#fff"]
    assert filled.nunique() == 2
    assert (filled.groupby(condition).nunique() == 1).all()
    assert page.download("Save PNG")[1].startswith(b"\x89PNG")


def test_modules_colour_the_exports(page, address, edges, study):
    page.open(address)
    page.press("Find modules")
    page.sees("Module 3", ".legend")
    page.settle()
    graph = networkx.read_graphml(io.BytesIO(page.export("GraphML")))
    assert pairs(*zip(*graph.edges(), strict=True)) == pairs(edges.Source, edges.Target)

    picture = ElementTree.fromstring(page.export("Picture (SVG)"))
    colours = pd.Series({c[0].text: c.get("fill") for c in picture.iter(f"{SVG}circle")})
    planted = pd.read_csv(study / "m.truth.tsv", sep="\t", index_col=0).module.dropna()
    assert colours[planted.index].nunique() == 3
    assert (colours.groupby(planted).nunique() == 1).all()
    assert page.export("Picture (PNG)").startswith(b"\x89PNG")

    page.press("Sign")
    page.sees("r < 0", ".legend")
    lines = ElementTree.fromstring(page.export("Picture (SVG)")).iter(f"{SVG}line")
    strokes = [bytes.fromhex(line.get("stroke")[1:]) for line in lines]
    assert sum(blue > red for red, _, blue in strokes) == (edges.Similarity_Score < 0).sum()

    page.press("Module 1")
    page.settle()
    members = {gene for gene, module in graph.nodes(data="module") if module == 1}
    assert set(table(page.export("Table of genes (TSV)")).gene) == members


def test_a_pasted_gene_is_dragged_clicked_and_hidden(page, address, edges):
    paste = """const clipboardData = new DataTransfer();
        clipboardData.setData("text", arguments[1]);
        arguments[0].dispatchEvent(new ClipboardEvent("paste", {clipboardData}))"""
    page.open(address)
    page.script(paste, page.field("Search for a gene"), f"{edges.Source[0]}\r\n nothing \r\n")
    page.sees("Not in this network: nothing")
    assert page.settle() == "1 gene, 0 edges"
    before = page.export("GraphML")
    page.pointer().click_and_hold().move_by_offset(-90, 60).release().perform()
    assert page.export("GraphML") != before
    page.pointer().move_by_offset(-90, 60).click().perform()
    page.sees(edges.Source[0], ".details h2")
    page.find(".details .row button:last-child").click()
    page.sees("No edge is left")


def test_a_link_that_is_out_of_date_says_so(page, address, edges):
    page.open(address, gene=[edges.Source[0], "gone"], min_r="much", edges=3)
    assert "the strongest 3 of" in page.settle()
    page.sees("Not in this network: gone")
    page.open(address, condition="gone")
    page.sees("gone", ".problem")
    page.press("Reset the filters")
    assert page.settle().endswith(f" {len(edges)} edges")


NAMES = [
    "<img src=x onerror=document.title=1>",
    "<b>bold</b>&amp;",
    'it\'s "so"',
    "../../up",
    "=1+1",
    "__proto__",
    "a&token=b#c%41+d",
    "β-actin 🧬",
]


def test_names_stay_text(page, tmp_path):
    random = np.random.default_rng(1)
    values = random.normal(size=40) + 0.1 * random.normal(size=(len(NAMES), 40))
    samples = [f"<i>s{i}</i>" for i in range(40)]
    quoted = ['"' + name.replace('"', '""') + '"' for name in NAMES]
    matrix = write_matrix(tmp_path / "m.tsv", values, quoted, samples)
    network = tmp_path / "<u>'n\".h5"
    kincc("similarity", "--input", matrix, "--output", network, "--backend", "cpu")

    with server("view", network, "--no-browser") as address:
        page.open(address, gene=NAMES, select=NAMES[0])
        assert page.settle() == "8 genes, 28 edges"
        assert page.texts("h1") == [network.name]
        assert page.texts(".chip .name") == NAMES
        page.press(NAMES[6])
        page.sees("<i>s0</i>", ".scatter")
        page.driver.refresh()
        page.sees(NAMES[6], ".scatter")
        page.field("Search for a gene").send_keys("<")
        page.until(lambda: sorted(page.texts("[role=option] .name")) == sorted(NAMES[:2]))
        assert page.texts("u, i, img:not(.brand img)") == []
        assert "bold" not in page.texts("b")

        page.settle()
        assert set(networkx.read_graphml(io.BytesIO(page.export("GraphML")))) == set(NAMES)
        picture = ElementTree.fromstring(page.export("Picture (SVG)"))
        assert {title.text for title in picture.iter(f"{SVG}title")} == set(NAMES)
        name, content = page.download("Table of genes (TSV)")
        assert name == "u_n_-view.genes.tsv"
        assert set(table(content).gene) == {*NAMES, "'=1+1"} - {"=1+1"}


def test_without_webgl_the_page_says_so_and_still_exports(address, edges, tmp_path):
    with chromium(tmp_path, "--disable-3d-apis") as page:
        page.open(address)
        page.sees("WebGL", ".problem")
        assert_shows(page, edges)
