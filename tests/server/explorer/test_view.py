"""kincc view in Chromium, against the tables that the command line wrote."""

import io
import shutil
import xml.etree.ElementTree as ElementTree

import networkx
import numpy as np
import pandas as pd
import pytest
from browser import browser, server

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
    edges = pd.read_csv(study / "out/edges.tsv", sep="\t")
    return edges.assign(is_tied=edges.Conditions.str.contains("condition1", na=False))


def table(content):
    return pd.read_csv(io.BytesIO(content), sep="\t")


def pairs(sources, targets):
    return sorted(tuple(sorted(pair)) for pair in zip(sources, targets, strict=True))


def assert_shows(page, wanted):
    assert page.settle().endswith(f" {len(wanted)} edges")
    shown = table(page.export("Table of edges (TSV)"))
    assert pairs(shown.source, shown.target) == pairs(wanted.Source, wanted.Target)
    np.testing.assert_allclose(sorted(shown.r), sorted(wanted.Similarity_Score), atol=1e-6)
    np.testing.assert_allclose(np.sort(shown.score), np.sort(wanted.Score), atol=1e-6)


def test_each_filter_keeps_the_edges_that_the_table_says(page, address, edges):
    page.open(address, map="no")
    assert_shows(page, edges)
    strong = edges[edges.Strength >= 0.9]
    box = page.field("Least |r|")
    weakest = box.get_property("value")
    for keys, in_force in ("0.01\n", weakest), ("\n", weakest), ("0.88\n\ue013\ue013", "0.9"):
        page.type(box, keys)
        page.until(lambda wanted=in_force: box.get_property("value") == wanted, in_force)
    assert page.driver.switch_to.active_element == box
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
    assert_shows(page, edges[edges.is_tied])
    page.press("Reset")
    page.choose("Greatest rank", "3")
    assert_shows(page, edges[edges.Rank <= 3])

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
    page.type(page.field("Search for a gene"), first.upper() + "\n")
    page.sees(first, ".details h2")
    assert_shows(page, around(first))
    page.type(page.field("Search for a gene"), second + "\n")
    page.sees(second, ".details h2")
    page.press("Share")
    link = page.field("Link to this view").get_attribute("value")
    assert token not in link + page.driver.current_url

    page.script("localStorage.clear()")
    page.open(link)
    page.type(page.field("Token"), "wrong é\n")
    page.sees("did not accept")
    page.type(page.field("Token"), address + "\n")
    page.sees(second, ".details h2")
    assert_shows(page, around(first, second))

    page.open(root, list=first)
    assert page.settle() == "1 gene, 0 edges"
    page.pointer().double_click().perform()
    page.sees(first, ".chip")
    assert_shows(page, around(first))


def test_a_clicked_edge_shows_its_samples_by_cluster_and_annotation(page, address, edges, study):
    edge = edges[edges.is_tied].iloc[0]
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
    page.sees("3 modules", ".summary")
    page.press("Genes")
    page.sees("Module 3", ".legend")
    page.settle()
    graph = networkx.read_graphml(io.BytesIO(page.export("GraphML")))
    assert pairs(*zip(*graph.edges(), strict=True)) == pairs(edges.Source, edges.Target)

    picture = ElementTree.fromstring(page.export("Picture (SVG)"))
    colours = pd.Series({c[0].text: c.get("fill") for c in picture.iter(f"{SVG}circle")})
    stored = pd.read_csv(
        study / "out/modules/membership.tsv", sep="\t", index_col=0
    ).module.dropna()
    assert colours[stored.index].nunique() == stored.nunique()
    assert (colours.groupby(stored).nunique() == 1).all()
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
    page.open(address)
    page.paste(page.field("Search for a gene"), f"{edges.Source[0]}\r\n nothing \r\n")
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
    assert "3 of" in page.settle()
    page.sees("Not in this network: gone")
    page.go(condition="gone", map="no")
    page.sees("gone", ".problem")
    page.press("Reset the filters")
    assert page.settle().endswith(f" {len(edges)} edges")
    for other in {"network": "0123456789ab"}, {"digest": "01234567"}:
        page.go(gene=edges.Source[0], **other)
        page.sees("another network", ".problem")
        page.press("Show the link's genes in it")
        page.sees(edges.Source[0], ".chip")


def test_a_failed_request_is_tried_again(page, address, edges):
    page.open(address, list=edges.Source[0])
    page.settle()
    page.script(
        "window.working = window.fetch; window.fetch = () => Promise.reject(new TypeError())"
    )
    page.go(list=[edges.Source[0], edges.Target[0]])
    page.sees("does not answer", ".stage .problem")
    page.script("window.fetch = window.working")
    page.press("Try again")
    assert page.settle().startswith("2 genes")


def test_a_link_works_in_the_next_run_and_the_map_leads_to_a_module(page, study):
    def stored(name):
        rows = pd.read_csv(study / f"out/modules/{name}.tsv", sep="\t")
        return rows[rows.module == trait.module]

    traits = pd.read_csv(study / "out/modules/associations.tsv", sep="\t")
    trait = traits.loc[traits.q_value.idxmin()]
    with server("view", study / "out", "--no-browser", port=()) as address:
        page.open(address)
        page.choose("Colour by", f"{trait.annotation}: {trait.label}")
        page.sees(trait.label, ".map .key-title")
        assert trait.label in page.export("Picture (SVG)").decode()
        link = page.driver.current_url
    with server("view", study / "out", "--no-browser", port=()) as address:
        page.open(link)
        page.sees("did not accept")
        page.driver.get(address)
        page.sees(trait.label, ".map .key-title")
        page.find(f'[aria-label="Module {trait.module} on the map"] text').click()
        page.sees(f"{abs(trait.r):.3f}", ".traits")
        hubs, members = stored("modules").hubs.item().split(","), stored("membership").gene
        assert page.texts(".hubs button") == hubs
        assert page.texts(".x-tick") == ["condition1", "condition2"]
        values = table(page.download("Save values")[1]).eigengene
        np.testing.assert_allclose(values, stored("eigengenes").eigengene)
        page.find(".points circle:last-child").click()
        page.sees("batch: batch", ".sample")
        page.find(".sets button").click()
        page.sees("List of 8 genes", ".chip")
        page.press(hubs[0])
        page.sees(hubs[0], ".details h2")

        page.go(module=trait.module, edges=2)
        assert page.settle().startswith(f"{len(members)} genes, 2 of")
        assert set(table(page.export("Table of genes (TSV)")).gene) == set(members)
        page.go(gene=members.iloc[-1], select=members.iloc[-1], edges=5)
        page.settle()
        shown = table(page.export("Table of edges (TSV)"))
        assert (shown[["source", "target"]] == members.iloc[-1]).any(axis=1).sum() == 5
        picture = ElementTree.fromstring(page.export("Picture (SVG)"))
        ringed = [circle[0].text for circle in picture.iter(f"{SVG}circle") if circle.get("stroke")]
        assert ringed == [members.iloc[-1]]


def test_a_module_of_cells_shows_its_untested_effects(page, tmp_path):
    random = np.random.default_rng(1)
    kinds = np.arange(120) % 2
    means = np.full((60, 120), 0.6)
    means[:10, kinds == 1] = 5
    cells = pd.Index([f"cell{i}" for i in range(120)], name="cell")
    counts = pd.DataFrame(random.poisson(means), [f"gene{i}" for i in range(60)], cells)
    counts.to_csv(tmp_path / "m.tsv", sep="\t")
    pd.DataFrame({"kind": np.array(["B", "T"])[kinds]}, cells).to_csv(tmp_path / "a.tsv", sep="\t")
    inputs = "--input", tmp_path / "m.tsv", "--amx", tmp_path / "a.tsv"
    kincc("network", *inputs, "--output", tmp_path / "out", "--threads", 1)
    traits = pd.read_csv(tmp_path / "out/modules/associations.tsv", sep="\t")
    assert traits.q_value.isna().all()
    trait = traits.loc[traits.r.abs().idxmax()]
    with server("view", tmp_path / "out", "--no-browser") as address:
        page.open(address, module=trait.module)
        page.sees(f"{abs(trait.r):.3f}", ".traits")
        page.sees("was not tested", ".details .hint")
        assert page.texts(".x-tick") == ["B", "T"]


def test_legends_and_axes_keep_values_apart(page, tmp_path):
    values = 20_000_000 + 2 * np.arange(40) * np.ones((2, 1))
    matrix = write_matrix(tmp_path / "m.tsv", values)
    kincc("similarity", "--input", matrix, "--output", tmp_path / "n.h5", "--backend", "cpu")
    long = [f"{'a treatment with a very long name, ' * 2}number {n} of two" for n in (1, 2)]
    columns = {"year": [2019, 2020, 2021, 2022], "sex": [1, 2], "treatment": long}
    sheet = {name: np.resize(levels, 40) for name, levels in columns.items()}
    sheet = pd.DataFrame({**sheet, "reads": values[0]}, [f"s{i:05}" for i in range(40)])
    sheet.to_csv(tmp_path / "a.csv", index_label="sample")
    columns["reads"] = range(20_000_000, 20_000_079, 20)
    with server("view", tmp_path / "n.h5", "--amx", tmp_path / "a.csv", "--no-browser") as address:
        page.open(address, select=["g00000", "g00001"])
        for name, levels in columns.items():
            page.choose("Samples by", name)
            page.sees(name, ".key-title")
            assert page.texts(".key") == list(map(str, levels))
        assert b">reads<" in page.download("Save SVG")[1]
        for axis in "x", "y":
            ticks = [float(text) for text in page.texts(f".{axis}-tick")]
            assert len(ticks) > 1 and len(set(np.diff(ticks))) == 1 and ticks[1] > ticks[0] >= 2e7
        assert page.texts(".points title")[1].endswith("20000002, 20000002")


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

        absent = [f"absent{i}" for i in range(9)]
        pasted = f"""c("__PROTO__", '=1+1')\r\n{NAMES[7].upper()}, “../../UP”; {" ".join(absent)}"""
        page.go(hide=NAMES[5])
        page.paste(page.field("Search for a gene"), pasted)
        page.sees("Not in this network: " + ", ".join(absent))
        assert page.settle() == "4 genes, 6 edges"


def test_without_webgl_the_page_says_so_and_still_exports(address, edges, tmp_path):
    with browser(tmp_path, webgl=False) as page:
        page.open(address, map="no")
        page.sees("WebGL", ".problem")
        assert_shows(page, edges)
