"""kincc modules, against NumPy, SciPy, NetworkX, R's hclust and WGCNA."""

import gzip
import io
import shutil

import communities
import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from networks import RICE, edges_of, matrix_of, reordered, score
from scipy import stats

from support import kincc, shared, write_matrix

needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is absent")
PLAIN = "--preout", "false"
LINKAGES = "ward.D", "single", "complete", "average", "mcquitty", "median", "centroid"


def modules(network, folder, *flags):
    kincc("modules", "--input", network, "--output", folder, *flags)
    return {path.stem: pd.read_csv(path, sep="\t") for path in folder.glob("*.tsv")}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def graph_of(edges):
    graph = nx.Graph()
    for edge in edges.sort_values("r", key=abs).itertuples():
        graph.add_edge(*edge.pair.split(), weight=abs(edge.r))
    return graph


def members_of(tables):
    return tables["membership"].groupby("module").gene.apply(set).to_dict()


def q_values(p):
    order = np.argsort(p)[::-1]
    q = np.empty(len(p))
    q[order] = np.minimum.accumulate(np.asarray(p)[order] * len(p) / np.arange(len(p), 0, -1))
    return q


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """Five modules, some of whose genes run against the rest, and 30 genes of noise."""
    values, _ = communities.planted(1, modules=5, smallest=8, largest=30, samples=61)
    values[::7] *= -1
    values = np.vstack([values, np.random.default_rng(2).normal(size=(30, 61))])
    return score(values, tmp_path_factory.mktemp("small") / "net.h5", *PLAIN, "--mincorr", 0.52)


@pytest.fixture(scope="module")
def tangled(tmp_path_factory):
    values = np.random.default_rng(3).normal(size=(70, 10))
    return score(
        values,
        tmp_path_factory.mktemp("tangled") / "net.h5",
        *PLAIN,
        "--mincorr",
        0.5,
        "--minsamp",
        5,
    )


@pytest.mark.parametrize("mincorr", [0.3, 0.5])
def test_planted_modules_are_recovered(tmp_path, mincorr):
    values, truth = communities.planted(5)
    found = modules(score(values, tmp_path / "net.h5", "--mincorr", mincorr), tmp_path / "out")
    assert communities.adjusted_rand(found["membership"].module.fillna(0), truth) >= 0.95


def test_the_rand_index_has_its_textbook_value():
    assert communities.adjusted_rand([0, 0, 1, 2], [0, 0, 1, 1]) == pytest.approx(4 / 7)


def test_leiden_reports_true_modularity_and_follows_the_resolution(tangled, tmp_path):
    graph, counts = graph_of(edges_of(tangled)), []
    for resolution in 0, 1, 3:
        flags = "--method", "leiden", "--resolution", resolution, "--min-genes", 2
        log = kincc("modules", "--input", tangled, "--output", tmp_path, *flags).stderr
        parts = members_of({"membership": pd.read_csv(tmp_path / "membership.tsv", sep="\t")})
        parts = [*parts.values(), *({gene} for gene in set(graph).difference(*parts.values()))]
        quality = nx.community.modularity(graph, parts, resolution=resolution)
        assert float(log.split("modularity ")[1].split()[0]) == pytest.approx(quality, abs=1e-6)
        rival = nx.community.louvain_communities(graph, resolution=resolution, seed=1)
        assert quality > nx.community.modularity(graph, rival, resolution=resolution) - 0.01
        assert all(nx.is_connected(graph.subgraph(part)) for part in parts)
        counts.append(len(parts))
    assert nx.number_connected_components(graph) == counts[0] < counts[1] < counts[2]


@pytest.mark.parametrize("method", ["nearest", "leiden", "links"])
def test_hubs_eigengenes_and_membership_follow_their_definitions(small, tmp_path, method):
    found = modules(small, tmp_path, "--method", method, "--sign", "any", "--all-memberships")
    values, genes, samples = matrix_of(small)
    matrix, graph = pd.DataFrame(values.astype(float), genes, samples), graph_of(edges_of(small))
    assert set(found["membership"].gene) == set(genes)
    assert found["modules"].genes.is_monotonic_decreasing and len(found["modules"]) >= 4
    for module in found["modules"].itertuples():
        rows = found["membership"].query("module == @module.module").sort_values("hub_rank")
        scaled = stats.zscore(matrix.loc[rows.gene].to_numpy(), axis=1)
        _, singular, vectors = np.linalg.svd(scaled)
        expected = vectors[0] * np.sign(vectors[0] @ scaled.mean(0))
        eigengene = found["eigengenes"].query("module == @module.module").eigengene
        np.testing.assert_allclose(eigengene, expected, atol=1e-7)
        assert module.variance_explained == pytest.approx(singular[0] ** 2 / (singular**2).sum())
        kme = matrix.corrwith(pd.Series(expected, samples), axis=1)
        np.testing.assert_allclose(rows.membership, kme[rows.gene], atol=1e-7)
        every = found["all-memberships"].query("module == @module.module")
        np.testing.assert_allclose(every.membership, kme, atol=1e-7)
        inside = graph.subgraph(rows.gene)
        strength = dict(inside.degree(weight="weight"))
        np.testing.assert_allclose(rows.module_strength, rows.gene.map(strength), rtol=1e-6)
        assert list(rows.module_degree) == [inside.degree[gene] for gene in rows.gene]
        assert list(rows.degree) == [graph.degree[gene] for gene in rows.gene]
        assert module.hubs.split(",") == sorted(strength, key=strength.get, reverse=True)[:5]
        assert (module.genes, module.links) == (len(inside), inside.size())
        assert module.density == pytest.approx(nx.density(inside))
        assert module.mean_weight == pytest.approx(inside.size("weight") / inside.size())


def check_against_wgcna(network, folder):
    found = modules(network, folder / "out")
    values, genes, samples = matrix_of(network)
    script = """files <- commandArgs(TRUE)
        x <- t(read.delim(files[1], row.names = 1))
        module <- read.delim(files[2], row.names = 1)[colnames(x), "module"]
        found <- WGCNA::moduleEigengenes(x[, !is.na(module)], module[!is.na(module)])
        write.csv(found$eigengenes, files[3], row.names = FALSE)"""
    matrix = write_matrix(folder / "matrix.tsv", values, genes, samples)
    communities.run_r(script, matrix, folder / "out/membership.tsv", folder / "wgcna.csv")
    theirs = pd.read_csv(folder / "wgcna.csv")
    ours = found["eigengenes"].pivot(index="sample", columns="module").eigengene.loc[samples]
    assert ours.shape == theirs.shape
    for module in ours:
        np.testing.assert_allclose(ours[module], theirs[f"ME{module}"], atol=1e-6)


@needs_r
@pytest.mark.heavy
def test_eigengenes_are_wgcnas_on_the_mouse_liver(tmp_path):
    network = score(shared("data/mouse_liver.tsv.gz"), tmp_path / "net.h5", "--mincorr", 0.7)
    check_against_wgcna(network, tmp_path)


@needs_r
@pytest.mark.heavy
def test_eigengenes_are_wgcnas_with_many_gaps(tmp_path):
    values, _ = communities.planted(4, modules=3, smallest=25, largest=40, r=0.8)
    random = np.random.default_rng(4)
    gaps = random.random(values.shape) < random.choice([0, 0.2, 0.6], (len(values), 1))
    gaps[:, 0] = False  # for the first sample alone, R's impute does not give the mean
    values[gaps] = np.nan
    check_against_wgcna(score(values, tmp_path / "net.h5", "--mincorr", 0.6), tmp_path)


def test_a_sample_that_no_member_has_gets_no_eigengene(tmp_path):
    values, truth = communities.planted(6, modules=2, smallest=8, largest=12, r=0.8)
    values[truth == 0, 3] = np.nan
    found = modules(score(values, tmp_path / "net.h5", "--mincorr", 0.6), tmp_path / "out")
    absent = found["eigengenes"].query("eigengene.isna()", engine="python")
    assert absent[["module", "sample"]].to_numpy().tolist() == [[2, "s00003"]]
    assert found["membership"].membership.min() > 0.8


def link_communities(network, folder, *flags):
    found = modules(network, folder, "--method", "links", *flags)
    groups = {
        module: frozenset(zip(rows.source, rows.target, strict=True))
        for module, rows in found["links"].groupby("module")
    }
    assert members_of(found) == {m: communities.genes_of(links) for m, links in groups.items()}
    return set(groups.values())


@needs_r
@pytest.mark.parametrize(("name", "least"), [("tangled", 10), ("small", 4)])
def test_link_communities_follow_hclust_and_the_partition_density(request, tmp_path, name, least):
    network = request.getfixturevalue(name)
    script = """words <- commandArgs(TRUE)
        d <- readBin(words[1], "double", 1e7)
        d <- structure(d, Size = (1 + sqrt(1 + 8 * length(d))) / 2, class = "dist")
        for (method in words[-1])
            with(hclust(d, method),
                cat(sprintf("%d %d %.17g\\n", merge[, 1], merge[, 2], height)))"""
    expected = {linkage: set() for linkage in LINKAGES}
    for part in communities.components(graph_of(edges_of(network).query("r > 0")), least):
        links, distances = communities.link_distances(part)
        distances.tofile(tmp_path / "distances")
        joins = np.loadtxt(
            io.StringIO(communities.run_r(script, tmp_path / "distances", *LINKAGES))
        )
        for linkage, own in zip(LINKAGES, np.split(joins, len(LINKAGES)), strict=True):
            expected[linkage] |= communities.densest_cut(links, own)
    for linkage in LINKAGES:
        flags = "--linkage", linkage, "--min-component", least, "--no-merge"
        assert link_communities(network, tmp_path, *flags) == expected[linkage] != set(), linkage


@pytest.mark.parametrize("share", [0.3, 0.5, 0.7, 1])
def test_overlapping_communities_merge_best_first(tangled, tmp_path, share):
    apart = link_communities(tangled, tmp_path, "--no-merge")
    together = link_communities(tangled, tmp_path, "--merge-overlap", share)
    assert together == communities.merged(apart, share)
    assert share > 0.5 or len(together) < len(apart)


def test_a_gene_between_two_groups_is_in_both_link_communities(tmp_path):
    values, truth = communities.planted(7, modules=2, smallest=12, largest=12, samples=200, r=0.95)
    values = np.vstack([values, values[truth == 0].mean(0) + values[truth == 1].mean(0)])
    network = score(values, tmp_path / "net.h5", "--mincorr", 0.5)
    found = members_of(modules(network, tmp_path / "out", "--method", "links"))
    assert [len(genes) for genes in found.values()] == [13, 13]
    assert found[1] & found[2] == {"g00024"}


def test_a_large_component_says_that_it_takes_single_linkage(tmp_path):
    values, _ = communities.planted(8, modules=1, smallest=260, largest=260, r=0.9)
    command = "modules", "--input", score(values, tmp_path / "net.h5"), "--method", "links"
    assert "single linkage for a component of 33,670" in kincc(*command, cwd=tmp_path).stderr
    assert list(pd.read_csv(tmp_path / "net-modules/modules.tsv", sep="\t").genes) == [260]
    refused = kincc(*command, "--linkage", "ward.D", cwd=tmp_path, status=1)
    assert "use --linkage single" in refused.stderr


@pytest.mark.heavy
def test_one_giant_link_community_gets_a_warning_whose_remedy_works(tmp_path):
    values = pd.read_csv(shared("data/mouse_liver.tsv.gz"), sep="\t", index_col=0, nrows=400)
    matrix, network = write_matrix(tmp_path / "m.tsv", values.to_numpy()), tmp_path / "net.h5"
    kincc("similarity", "--input", matrix, "--output", network, "--mincorr", 0.55)
    command = "modules", "--input", network, "--output", tmp_path, "--method", "links"
    assert "--linkage average" in kincc(*command).stderr
    assert "warning" not in kincc(*command, "--linkage", "average").stderr


def test_associations_are_scipys(small, tmp_path):
    random, samples = np.random.default_rng(9), matrix_of(small)[2]
    first = modules(small, tmp_path / "out")["eigengenes"].query("module == 1").eigengene.to_numpy()
    table = pd.DataFrame({"weight": first + random.normal(0, 0.05, 61)}, samples)
    table["tissue"] = random.choice(["leaf", "root", "seed"], 61)
    table["sex"] = np.where(first > 0, "f", "m")
    table["stage"] = random.choice([1, 2, 50], 61)
    table.iloc[:4, :2] = np.nan
    table.sample(frac=1, random_state=1).to_csv(tmp_path / "amx.csv", index_label="Sample")
    flags = "--amx", tmp_path / "amx.csv", "--feat-types", "stage:ordinal"
    found = modules(small, tmp_path / "out", *flags)
    table["stage"] = table.stage.rank()
    tests = found["associations"]
    assert tests.test.value_counts().to_dict() == {
        test: count * len(found["modules"])
        for test, count in (("t", 5), ("pearson", 2), ("anova", 1))
    }
    for row in tests.itertuples():
        column = table[row.annotation].dropna()
        own = found["eigengenes"].query("module == @row.module").set_index("sample")
        eigengene = own.eigengene[column.index]
        assert row.samples == len(column)
        if row.test == "anova":
            p = stats.f_oneway(*(part for _, part in eigengene.groupby(column))).pvalue
        else:
            r, p = stats.pearsonr(eigengene, column == row.label if row.test == "t" else column)
            assert row.r == pytest.approx(r, abs=1e-6)
        assert row.p_value == pytest.approx(p, rel=1e-4, abs=0)
    np.testing.assert_allclose(tests.q_value, q_values(tests.p_value), rtol=1e-6)


def test_gene_significance_is_scipys(tmp_path):
    random = np.random.default_rng(4)
    values = (
        random.normal(size=(14, 40)) + np.c_[[2] * 10 + [0] * 4] * random.normal(size=40)
    ).astype("f4")
    values[random.random(values.shape) < 0.05] = np.nan
    network = score(values, tmp_path / "net.h5", *PLAIN)
    _, genes, samples = matrix_of(network)
    table = pd.DataFrame({"weight": values[0], "tissue": random.choice(list("abc"), 40)}, samples)
    table.to_csv(tmp_path / "amx.csv", index_label="Sample")
    found = modules(network, tmp_path / "out", "--amx", tmp_path / "amx.csv")
    tests = found["significance"].fillna({"label": ""})
    assert len(tests) == 14 * 5
    for row in tests.itertuples():
        both = table.assign(gene=values[genes.index(row.gene)])[["gene", row.annotation]].dropna()
        gene, column = both.gene.astype(float), both[row.annotation]
        if row.test == "anova":
            p = stats.f_oneway(*(part for _, part in gene.groupby(column))).pvalue
        else:
            r, p = stats.pearsonr(gene, column == row.label if row.label else column.astype(float))
            assert row.r == pytest.approx(r, abs=1e-6)
        assert (row.samples, row.p_value) == (len(both), pytest.approx(p, rel=1e-4, abs=1e-100))
    for _, rows in tests.groupby(["annotation", "label"]):
        np.testing.assert_allclose(rows.q_value, q_values(rows.p_value.to_numpy()), rtol=1e-6)
        columns = ["gene", "module", "membership"]
        assert rows[columns].reset_index(drop=True).equals(found["membership"][columns])


@pytest.fixture(scope="module")
def sets(small, tmp_path_factory):
    random, genes = np.random.default_rng(10), matrix_of(small)[1]
    first = sorted(members_of(modules(small, tmp_path_factory.mktemp("sets")))[1])
    chosen = {f"set {n}, ü": list(random.choice(genes, n, replace=False)) for n in range(1, 15)}
    return chosen | {"planted": [*first[:20], first[0], genes[-1], "stranger"]}


def gmt(sets):
    return "".join("\t".join([name, "", *genes]) + "\n" for name, genes in sets.items())


@pytest.mark.parametrize("flags", [(), ("--background", "measured"), ("--annotated-only",)])
def test_enrichment_is_hypergeometric_in_the_background(small, sets, tmp_path, flags):
    (tmp_path / "sets").write_text(gmt(sets))
    found = modules(small, tmp_path, "--gene-sets", tmp_path / "sets", *flags)
    background = set(matrix_of(small)[1] if "measured" in flags else graph_of(edges_of(small)))
    if "--annotated-only" in flags:
        background &= set().union(*sets.values())
    rows = []
    for module, members in members_of(found).items():
        for name, genes in sets.items():
            drawn, marked = members & background, set(genes) & background
            counts = len(drawn & marked), len(drawn), len(marked), len(background)
            p = stats.hypergeom.sf(counts[0] - 1, *counts[:0:-1])
            if len(marked) >= 3:
                rows.append((module, name, ",".join(sorted(drawn & marked)), *counts, p))
    counted = ["overlap", "module_genes", "set_genes", "background_genes"]
    expected = pd.DataFrame(rows, columns=["module", "set", "genes", *counted, "p_value"])
    expected["q_value"] = q_values(expected.p_value)
    expected = expected.query("overlap > 0").sort_values(["module", "set"], ignore_index=True)
    ours = found["enrichment"].sort_values(["module", "set"], ignore_index=True)
    pd.testing.assert_frame_equal(ours[expected.columns], expected, check_dtype=False, atol=0)
    assert found["enrichment"].set[0] == "planted"


def test_every_layout_of_gene_sets_gives_the_same_table(small, sets, tmp_path):
    table = pd.DataFrame([(s, g) for s in sets for g in sets[s]], columns=["term", "gene"])
    book = openpyxl.Workbook()
    for row in table.to_numpy().tolist():
        book.active.append(row)
    book.save(tmp_path / "book")
    files = [
        gmt(sets).encode(),
        gzip.compress(gmt(sets).replace("\n", "\t\r\n").encode()),
        table.to_csv(sep="\t", index=False, header=False).encode("utf-16"),
        table.to_csv(index=False).encode("utf-8-sig"),
        table[["gene", "term"]][::-1].to_csv(sep=";", index=False, header=False).encode(),
        "".join("\t".join([name, *genes]) + "\n" for name, genes in sets.items()).encode(),
        table.assign(ontology="BP")[["gene", "ontology", "term"]].to_csv(index=False).encode(),
        table.assign(kind="H")[["kind", "term", "gene"]].to_csv(index=False, header=False).encode(),
        table.assign(id="id" + table.gene, p=np.resize([0.5, 0.25], len(table)))[
            ["gene", "id", "p", "term"]
        ]
        .to_csv(index=False)
        .encode(),
        table.groupby("term").gene.apply(", ".join).to_csv(sep="\t").encode(),
        (tmp_path / "book").read_bytes(),
        table.set_axis(table.index + 1).to_csv().encode(),
        table[["gene", "term"]].to_csv(sep="\t", index_label=False).encode(),
    ]
    results = []
    for file in files:
        (tmp_path / "sets").write_bytes(file)
        modules(small, tmp_path / "out", "--gene-sets", tmp_path / "sets")
        results.append(contents(tmp_path / "out"))
    assert [result == results[0] for result in results] == [True] * len(files)


@pytest.mark.parametrize("mark", [",", "; ", "|"])
def test_a_cell_of_several_accessions_is_several_sets(small, sets, tmp_path, mark):
    terms = {f"GO:{n:07}": genes for n, genes in enumerate(sets.values())}
    (tmp_path / "gmt").write_text(gmt(terms))
    rows = [(g, mark.join(t for t in terms if g in terms[t]) or "-") for g in matrix_of(small)[1]]
    (tmp_path / "table").write_text("".join(f"{gene}\t{cell}\n" for gene, cell in rows))
    expected = modules(small, tmp_path / "a", "--gene-sets", tmp_path / "gmt")["enrichment"]
    found = modules(small, tmp_path / "b", "--gene-sets", tmp_path / "table")["enrichment"]
    assert found.equals(expected)


def test_two_columns_that_could_name_the_sets_need_a_flag(small, sets, tmp_path):
    pairs = [(s, g) for s in sets for g in sets[s]]
    rows = "".join(f"{s}\t{g}\tstudy{i % (len(sets) + 3)}\n" for i, (s, g) in enumerate(pairs))
    (tmp_path / "sets").write_text("term\tgene\tsource\n" + rows)
    flags = "--gene-sets", tmp_path / "sets"
    done = kincc("modules", "--input", small, "--output", tmp_path / "out", *flags, status=2)
    assert "--gene-sets-column" in done.stderr
    assert (
        modules(small, tmp_path, *flags, "--gene-sets-column=term")["enrichment"].set[0]
        == "planted"
    )


@pytest.mark.parametrize(
    ("header", "row", "first"),
    [
        ("", "TF{set},{gene},{two},{own}", "TF0"),
        ("gene,chromosome,type,term", "{gene},chr{five},{two},GO:000000{set}", "GO:0000000"),
        ("gene,species,kegg", "{gene},mouse,0411{set}", "04110"),
        ("p,pct,adjusted,cluster,gene", "0.{own},0.{five}5,0,{set},{gene}", "0"),
        ("a,b,name,gene,id,human,code", "C2,CP,P{set},{gene},{own},{gene},M{set}", "P0"),
        (
            "!gaf-version: 2.2",
            "DB,{own},{gene},on,GO:000000{set},PMID:1234{five},{two}",
            "GO:0000000",
        ),
        ("gene,source,term", "{gene},{two},term {set}", "2 (source), 3 (term)"),
        ("gene,biotype,module", "{gene},{two},{set}", "2 (biotype), 3 (module)"),
        ("", "{own},{gene},{two},term {set}", "3 (up), 4 (term 0)"),
    ],
)
def test_one_clear_column_names_the_sets_or_the_user_does(small, tmp_path, header, row, first):
    genes = sorted(matrix_of(small)[1])[:36]
    lines = [
        row.format(gene=gene, set=i // 12, two=["up", "down"][i % 2], five=i % 5, own=7000 + i)
        for i, gene in enumerate(genes)
    ]
    (tmp_path / "sets").write_text("\n".join([header, *lines]))
    flags = "--output", tmp_path / "out", "--gene-sets", tmp_path / "sets", "--background=measured"
    done = kincc("modules", "--input", small, *flags, status=2 * ("(" in first))
    if done.returncode:
        assert f"the columns {first} may" in done.stderr
    else:
        found = pd.read_csv(tmp_path / "out/enrichment.tsv", sep="\t", dtype={"set": str})
        assert found.set.min() == first and set(found.set_genes) == {12}


def test_sets_may_stand_in_columns(small, sets, tmp_path):
    sets = {name: genes for name, genes in sets.items() if len(genes) > 5}
    (tmp_path / "gmt").write_text(gmt(sets))
    pd.DataFrame({name: pd.Series(sets[name]) for name in sets}).to_csv(tmp_path / "t", index=False)
    expected = modules(small, tmp_path / "a", "--gene-sets", tmp_path / "gmt")["enrichment"]
    found = modules(small, tmp_path / "b", "--gene-sets", tmp_path / "t")["enrichment"]
    assert found.equals(expected)


def test_a_column_of_other_ids_is_not_taken_for_sets(small, tmp_path):
    rows = [f"{gene}\tid{n}\n" for n, gene in enumerate(matrix_of(small)[1])]
    (tmp_path / "sets").write_text("".join(rows))
    flags = "--input", small, "--output", tmp_path, "--gene-sets", tmp_path / "sets"
    assert "every set has one gene" in kincc("modules", *flags, status=1).stderr


def test_regulators_and_targets_need_a_heading_or_a_flag(small, sets, tmp_path):
    rows = "".join(f"g00001\t{gene}\n" for gene in sets["planted"])
    flags = "--gene-sets", tmp_path / "sets"
    (tmp_path / "sets").write_text(rows)
    done = kincc("modules", "--input", small, "--output", tmp_path / "out", *flags, status=2)
    assert "--gene-sets-format" in done.stderr and not (tmp_path / "out").exists()
    told = modules(small, tmp_path, *flags, "--gene-sets-format", "set-gene")["enrichment"]
    (tmp_path / "sets").write_text("regulator\ttarget\n" + rows)
    assert told.equals(modules(small, tmp_path, *flags)["enrichment"]) and told.overlap[0] == 20


@pytest.fixture(scope="module")
def rice(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rice")
    amx = "--amx", shared(RICE).with_name("annotations.txt.gz")
    flags = "--clusmethod", "gmm", "--minsamp", 15
    network = score(shared(RICE).with_name("g200.txt.gz"), folder / "net.h5", *flags)
    kincc("cond-test", "--input", network, "--output", folder / "tested.h5", *amx)
    return folder / "tested.h5", flags, amx


def test_a_condition_uses_its_significant_edges_alone(rice, tmp_path):
    edges = edges_of(rice[0])
    columns = [name for name in edges if name.endswith("log10_q") and name.count("/") == 3]
    column = max(columns, key=lambda name: (edges[name] <= -2).sum())
    chosen = edges[(edges[column] <= -2) & (edges.r > 0)]
    condition = "--condition", ",".join(column.split("/")[1:3]), "--max-q", 0.01
    links = modules(rice[0], tmp_path, "--method", "links", *condition)["links"]
    weights = links.set_index(links.source + " " + links.target).weight.to_dict()
    assert weights == pytest.approx(chosen.groupby("pair").r.max().to_dict())
    assert 0 < len(chosen) < (edges.r > 0).sum()
    done = kincc("modules", "--input", rice[0], "--condition", "x", cwd=tmp_path, status=2)
    assert "has no test 'x'; it has" in done.stderr


@pytest.mark.parametrize("method", ["nearest", "leiden", "links"])
def test_neither_order_nor_threads_nor_libm_change_a_byte(rice, tmp_path, method):
    network, scoring, amx = rice
    other = score(reordered(network, tmp_path / "matrix.tsv"), tmp_path / "net.h5", *scoring)
    genes = matrix_of(network)[1]
    (tmp_path / "sets").write_text(gmt({f"s{i}": genes[i::7] for i in range(7)}))
    flags = "--method", method, *amx, "--gene-sets", tmp_path / "sets", "--all-memberships"
    assert len(modules(network, tmp_path / "a", *flags, "--threads", 1)["modules"]) > 0
    old = {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4"}
    kincc("modules", "--input", other, "--output", tmp_path / "b", *flags, "--threads", 3, env=old)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


@pytest.mark.parametrize("method", ["nearest", "leiden", "links"])
def test_a_network_without_edges_has_no_modules(tmp_path, method):
    values = np.random.default_rng(11).normal(size=(6, 60))
    network = score(values, tmp_path / "net.h5", "--mincorr", 0.99)
    found = modules(network, tmp_path / "out", "--method", method, "--all-memberships")
    assert found["modules"].empty and list(found["membership"].module.isna()) == [True] * 6


def test_names_stay_text(tmp_path):
    values, _ = communities.planted(12, modules=1, smallest=5, largest=5, r=0.9)
    genes = ["=A1", "+b", "@c", '=d"e', "-f"]
    network = score(write_matrix(tmp_path / "m.tsv", values, genes), tmp_path / "net.h5")
    found = modules(network, tmp_path / "out")
    assert set(found["membership"].gene) == {"'" + gene for gene in genes}
    assert found["modules"].hubs[0].startswith("'")
    bare = modules(network, tmp_path / "out", "--guard-formulas", "false")
    assert set(bare["membership"].gene) == set(genes)


def test_a_second_run_removes_only_its_own_outdated_tables(small, tmp_path):
    modules(small, tmp_path, "--method", "links")
    (tmp_path / "enrichment.tsv").write_text("my\tnotes\n")
    assert set(modules(small, tmp_path)) == {"modules", "membership", "eigengenes", "enrichment"}


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--linkage single", 2, "--linkage needs --method links"),
        ("--method links --resolution 2", 2, "--resolution needs --method nearest or leiden"),
        ("--background measured", 2, "needs --gene-sets"),
        ("--max-q 0.1", 2, "needs --condition"),
        ("--condition Heat", 2, "run kincc cond-test"),
        ("--gene-sets strangers", 1, "strangers: no set holds a gene of the network"),
        ("--gene-sets empty", 1, "empty"),
        ("--gene-sets absent", 1, "absent"),
        ("--gene-sets net-modules/membership.tsv", 2, "membership.tsv"),
        ("--output empty", 2, "not a folder"),
    ],
)
def test_bad_requests_are_refused_and_lose_nothing(small, tmp_path, flags, status, message):
    modules(small, tmp_path / "net-modules")
    before = contents(tmp_path / "net-modules")
    (tmp_path / "strangers").write_text("a\tb\tc\n")
    (tmp_path / "empty").touch()
    done = kincc("modules", "--input", small, *flags.split(), cwd=tmp_path, status=status)
    assert message in done.stderr and contents(tmp_path / "net-modules") == before
