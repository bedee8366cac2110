"""Queries on a network, against the file as h5py reads it and against the other commands."""

import json
import signal
from collections import Counter

import h5py
import hypothesis.strategies as st
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from pytest import approx
from servers import Server

from support import kincc, write_matrix

ODD = [
    "<img src=x onerror=alert(1)>",
    'say "hi"',
    "../../token",
    "a&b=c+d %2F",
    "=SUM(1)",
    "βγ\\",
    "'; DROP--",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    here, random = tmp_path_factory.mktemp("queries"), np.random.default_rng(1)
    values = random.normal(size=(45, 120))
    values[:20] += 1.5 * random.normal(size=120) * random.choice([-1, 1], size=(20, 1))
    values[20:35, :60] += 3 * random.normal(size=60)
    values[20:35, 60:] += 15
    values[random.random(values.shape) < 0.01] = np.nan
    write_matrix(here / "m.tsv", values, ODD + [f"Gene{i}" for i in range(len(ODD), 45)])
    rows = (f"s{i:05}\t{'<hot>' if i < 60 else 'cold'}\t{i % 7 / 2}\n" for i in range(120))
    (here / "a.tsv").write_text("sample\tweather\tdose\n" + "".join(rows))
    (here / "info.tsv").write_text("id\tsymbol\tdescription\nGene9\tIfit1\t<an> inducer\n")
    kincc(
        "network",
        "--gene-info",
        here / "info.tsv",
        "--input",
        here / "m.tsv",
        "--amx",
        here / "a.tsv",
        "--prepare",
        "none",
        "--clusmethod",
        "gmm",
        "--output",
        here / "out",
    )
    return here


@pytest.fixture(scope="module")
def edges(folder):
    with h5py.File(folder / "out/network.h5") as net:
        table = pd.DataFrame({key: column[:] for key, column in net["edges"].items()})
        for end in "source", "target":
            table[end] = net["genes"].asstr()[:][table[end]]
        for number, name in enumerate(net["extra/names"].asstr()[:]):
            table[name] = net[f"extra/{number}"][:]
    table["hot"] = table["test/weather/<hot>/log10_q"] <= np.log10(0.05)
    return table


@pytest.fixture(scope="module")
def viewer(folder):
    with Server(folder / "out") as server:
        server.network = f"networks/{server.get('networks')['items'][0]['id']}"
        yield server


def keys(found):
    return [(edge["source"], edge["target"], edge["cluster"]) for edge in found]


def assert_same(graph, expected):
    rows = {(e.source, e.target, e.cluster): e for e in expected.itertuples()}
    assert sorted(keys(graph["edges"])) == sorted(rows)
    assert graph["total"] == len(rows)
    for key, edge in zip(keys(graph["edges"]), graph["edges"], strict=True):
        found = (
            np.float32(edge["r"]),
            edge["q"],
            edge["size"],
            "weather__<hot>" in edge["conditions"],
        )
        assert found == (rows[key].r, rows[key].q_value, rows[key].size, rows[key].hot)
    strengths = [abs(edge["r"]) for edge in graph["edges"]]
    assert strengths == sorted(strengths, reverse=True)


def test_a_network_describes_itself(viewer, edges):
    network = viewer.get(viewer.network)
    assert (network["edges"], network["annotations"]) == (len(edges), ["weather", "dose"])
    assert {"name": "weather__<hot>", "edges": edges.hot.sum()} in network["conditions"]
    assert 0 < edges.hot.sum() < len(edges)
    assert "no queue" in viewer.get("jobs", status=404)


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    st.integers(0, 10_000),
    st.integers(45, 90),
    st.sampled_from([1, 0.01, 1e-4]),
    st.sampled_from(["any", "positive", "negative"]),
    st.booleans(),
)
def test_neighbours_obey_any_filter(viewer, edges, row, percent, max_q, sign, is_hot):
    gene, least = edges.source[row % len(edges)], percent / 100 + 0.000123
    query = {
        "min_r": least,
        "max_q": max_q,
        "sign": sign,
        **({"condition": "weather__<hot>"} if is_hot else {}),
    }
    kept = edges[((edges.source == gene) | (edges.target == gene)) & (edges.r.abs() >= least)]
    kept = kept[(kept.q_value <= max_q) & (kept.hot | (not is_hot))]
    kept = {"any": kept, "positive": kept[kept.r > 0], "negative": kept[kept.r < 0]}[sign]
    graph = viewer.get(f"{viewer.network}/neighbours", gene=gene, **query)
    assert_same(graph, kept)
    assert {node["name"] for node in graph["nodes"]} == {gene, *kept.source, *kept.target}


def test_neighbours_go_by_score_and_rank(viewer, edges):
    for gene in "Gene21", "Gene9":
        own = edges[(edges.source == gene) | (edges.target == gene)]
        scored = own[own["rank"] > 0].sort_values("score", ascending=False)
        found = viewer.get(f"{viewer.network}/neighbours", gene=gene, order="score")["edges"]
        expected = [(approx(e.score), e.rank) for e in scored.itertuples()]
        expected += [(None, None)] * (len(own) - len(scored))
        assert [(edge["score"], edge["rank"]) for edge in found] == expected
        best = viewer.get(f"{viewer.network}/neighbours", gene=gene, max_rank=3)
        assert_same(best, scored[scored["rank"] <= 3])
        assert 3 <= best["total"] < len(own)


def test_a_bound_on_an_edge_keeps_what_extract_keeps(viewer, edges, folder):
    genes = {"genes": [*{*edges.source, *edges.target}]}
    for r in edges.r.abs()[:6]:
        text = kincc(
            "extract",
            "--input",
            folder / "out/network.h5",
            "--output",
            "-",
            "--format",
            "minimal",
            "--mincorr",
            float(r),
        ).stdout
        graph = viewer.ask("POST", f"{viewer.network}/subgraph", genes, min_r=float(r), limit=0)
        assert graph["total"] == len(text.splitlines()) - 1


def test_a_subgraph_comes_in_pages_and_names_stay_text(viewer, edges):
    genes, route = [*ODD, "Gene21", "Gene22", "Gene44"], f"{viewer.network}/subgraph"
    body = {"genes": [*genes, ODD[0], "<absent>"]}
    whole = viewer.ask("POST", route, body)
    assert_same(whole, edges[edges.source.isin(genes) & edges.target.isin(genes)])
    assert ([node["name"] for node in whole["nodes"]], whole["unknown"]) == (genes, ["<absent>"])
    pages = [viewer.ask("POST", route, body, offset=at, limit=7) for at in range(0, 35, 7)]
    assert [edge for page in pages for edge in page["edges"]] == whole["edges"] != []
    for name in ODD:
        assert viewer.get(f"{viewer.network}/genes", search=name)["items"][0]["name"] == name
        assert (
            viewer.get(f"{viewer.network}/neighbours", gene=name, limit=1)["nodes"][0]["name"]
            == name
        )


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 10_000), st.integers(1, 250))
def test_a_cap_spares_the_centre_and_then_each_genes_strongest(viewer, edges, row, limit):
    centre, genes = edges.source[row % len(edges)], sorted({*edges.source, *edges.target})
    body = {"genes": genes, "centres": [centre]}
    graph = viewer.ask("POST", f"{viewer.network}/subgraph", body, limit=limit)
    ends = pd.concat([edges.assign(gene=edges.source), edges.assign(gene=edges.target)])
    ends["turn"] = ends.r.abs().groupby(ends.gene).rank(ascending=False, method="min").to_numpy()
    ends.loc[ends.gene == centre, "turn"] -= len(edges)
    turns = ends.groupby(["source", "target", "cluster"]).turn.min()
    assert graph["total"] == len(edges) and len(set(keys(graph["edges"]))) == len(graph["edges"])
    assert list(turns[keys(graph["edges"])]) == sorted(turns)[:limit]


def test_a_module_has_what_its_tables_say(viewer, edges, folder):
    def table(name):
        rows = pd.read_csv(folder / f"out/modules/{name}.tsv", sep="\t")
        return rows.replace(r"^'(?==)", "", regex=True).groupby("module").get_group

    module_of = {g["name"]: g["module"] for g in viewer.get(f"{viewer.network}/genes")["items"]}
    for listed in viewer.get(f"{viewer.network}/modules")["items"]:
        number = listed["module"]
        details = viewer.get(f"{viewer.network}/modules/{number}/details")
        members, traits = table("membership")(number).sort_values("hub_rank"), table("associations")
        assert ",".join(listed["hubs"]) == table("modules")(number).hubs.item()
        assert [gene["name"] for gene in details["genes"]] == list(members.gene)
        assert [gene["membership"] for gene in details["genes"]] == approx(list(members.membership))
        assert [trait["q"] for trait in details["traits"]] == approx(list(traits(number).q_value))
        assert len(listed["traits"]) == (traits(number).q_value <= 0.05).sum()
        eigengene = table("eigengenes")(number).set_index("sample").eigengene.to_dict()
        assert {e["sample"]: e["value"] for e in details["eigengene"]} == approx(eigengene)
        sides = zip(edges.source.map(module_of), edges.target.map(module_of), strict=True)
        between = Counter(a + b - number for a, b in sides if number in (a, b) and a != b)
        assert {link["module"]: link["edges"] for link in listed["links"]} == {
            other: count for other, count in between.items() if other > 0
        }


def test_search_ranks_whole_matches_and_then_hubs(viewer, edges):
    degrees = pd.concat([edges.source, edges.target]).value_counts()
    hubs = viewer.get(f"{viewer.network}/genes", limit=5)["items"]
    assert [gene["degree"] for gene in hubs] == list(degrees[:5])
    found = viewer.get(f"{viewer.network}/genes", search="E2")
    assert {gene["name"] for gene in found["items"]} == {f"Gene2{i}" for i in range(10)}


def test_genes_are_found_by_symbol_and_description(viewer):
    for text in "IFIT", "induc":
        (gene,) = viewer.get(f"{viewer.network}/genes", search=text)["items"]
        assert (gene["name"], gene["symbol"], gene["description"]) == (
            "Gene9",
            "Ifit1",
            "<an> inducer",
        )
    nodes = viewer.get(f"{viewer.network}/neighbours", gene="Gene9")["nodes"]
    assert [node["symbol"] for node in nodes[:2]] == ["Ifit1", None]


def test_a_pair_has_the_samples_that_explain_gives(viewer, folder):
    for x, y in ("Gene21", "Gene30"), ("Gene30", "Gene21"), (ODD[0], "Gene44"):
        pair = viewer.get(f"{viewer.network}/pair", x=x, y=y)
        told = json.loads(kincc("explain", folder / "out/network.h5", x, y, "--json").stdout)
        points = [
            {
                "name": p["sample"],
                "values": [p["x"], p["y"]],
                "status": p["status"],
                "cluster": p["cluster"],
            }
            for p in pair["points"]
        ]
        is_split = len(pair["clusters"]) > 1
        assert is_split == (x != ODD[0]) == (told["mixture"]["edges"] > 0)
        whole = [{**sample, "cluster": None} for sample in told["samples"]]
        assert points == (told["mixture"]["samples"] if is_split else whole)
        assert [p["in_whole"] for p in pair["points"]] == [s["status"] == "used" for s in whole]
        clusters = told["clusters"] + told["mixture"]["clusters"] * is_split
        assert [(c["is_edge"], c["size"], c["r"]) for c in pair["clusters"]] == [
            (c["verdict"] == "edge", c["size"], approx(c["r"], abs=1e-5)) for c in clusters
        ]
        assert pair["annotations"][0]["values"] == ["<hot>"] * 60 + ["cold"] * 60
        assert pair["annotations"][1]["values"] == [i % 7 / 2 for i in range(120)]


def test_modules_come_from_the_folder_or_are_found(viewer, edges, folder, tmp_path):
    (tmp_path / "bare.h5").write_bytes((folder / "out/network.h5").read_bytes())
    (tmp_path / "untestable.tsv").write_text("sample\tnote\ns00001\tdropped\n")
    with Server(tmp_path / "bare.h5", "--amx", tmp_path / "untestable.tsv") as bare:
        network = f"networks/{bare.get('networks')['items'][0]['id']}"
        assert bare.get(network)["modules"] is None
        assert bare.ask("POST", f"{network}/modules")["modules"] > 1
        found, stored = bare.get(f"{network}/modules"), viewer.get(f"{viewer.network}/modules")
        assert found["items"] == [
            {**module, "traits": [], "hub_symbols": [None] * 5} for module in stored["items"]
        ]
    members = [gene["name"] for gene in viewer.get(f"{viewer.network}/genes", module=1)["items"]]
    stored = pd.read_csv(folder / "out/modules/membership.tsv", sep="\t")
    assert set(members) == set(stored.gene[stored.module == 1].str.replace("'=", "="))
    graph = viewer.get(f"{viewer.network}/modules/1", limit=1000)
    assert_same(graph, edges[edges.source.isin(members) & edges.target.isin(members)])


@pytest.mark.parametrize(
    ("query", "status", "cause"),
    [
        ({"gene": "absent"}, 404, "no gene called 'absent'"),
        ({"minr": 0.9}, 400, "unknown parameter 'minr'"),
        ({"min_r": "nan"}, 400, "not a number from 0 to 1"),
        ({"limit": 1.5}, 400, "not a whole number"),
        ({"condition": "warm"}, 400, "no condition"),
    ],
)
def test_a_bad_query_says_why(viewer, query, status, cause):
    assert cause in viewer.get(
        f"{viewer.network}/neighbours", status=status, **{"gene": "Gene9", **query}
    )


def test_an_index_of_several_buckets_holds_every_edge(tmp_path):
    matrix = write_matrix(tmp_path / "m.tsv", np.random.default_rng(2).normal(size=(1100, 30)))
    kincc(
        "similarity",
        "--input",
        matrix,
        "--output",
        tmp_path / "n.h5",
        "--mincorr",
        0,
        "--preout",
        "false",
    )
    with h5py.File(tmp_path / "n.h5") as net, Server(tmp_path / "n.h5") as server:
        network = f"networks/{server.get('networks')['items'][0]['id']}"
        source, target, r = (net["edges"][key][:] for key in ("source", "target", "r"))
        for gene in 0, 953, 954, 1099:
            graph = server.get(f"{network}/neighbours", gene=f"g{gene:05}", offset=1000)
            expected = np.sort(np.abs(r[(source == gene) | (target == gene)]))[::-1]
            assert [np.float32(abs(edge["r"])) for edge in graph["edges"]] == list(expected[1000:])
        body = {"genes": [f"g{i:05}" for i in range(300)]}
        graph = server.ask("POST", f"{network}/subgraph", body, offset=50, limit=50)
        expected = np.sort(np.abs(r[source < 300]))[::-1]
        assert [np.float32(abs(edge["r"])) for edge in graph["edges"]] == list(expected[50:100])


def test_a_viewer_leaves_nothing_behind(folder, tmp_path):
    with Server(folder / "out/network.h5", env={"TMPDIR": str(tmp_path)}) as killed:
        killed.stop(signal.SIGKILL)
    with Server(folder / "out/network.h5", env={"TMPDIR": str(tmp_path)}):
        assert len(list(tmp_path.iterdir())) == 1
    assert list(tmp_path.iterdir()) == []
    assert "not a kincc network" in kincc("view", folder / "m.tsv", status=1).stderr


def test_a_viewer_comes_back_at_its_address_unless_that_is_taken(folder):
    with Server(folder / "out", port=None) as first, Server(folder / "out", port=None) as second:
        assert first.url != second.url
    with Server(f"{folder}/./out/", port=None) as again:
        assert again.url == first.url and again.token != first.token


def test_modules_of_another_network_are_refused(folder, tmp_path):
    (tmp_path / "other.tsv").write_text("gene\tmodule\nabsent\t1\n")
    flags = ["--modules", tmp_path / "other.tsv", "--no-browser"]
    assert "names no gene" in kincc("view", folder / "out", *flags, status=1, timeout=60).stderr
