"""kincc extract, against h5py, SciPy, NetworkX and KINC's own exports."""

import csv
import gzip
import io
import resource
import shutil
import subprocess

import h5py
import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io

from support import KINCC, kincc, mpirun, shared, write_matrix

FORMATS = ["text", "tidy", "minimal", "graphml", "csv", "cytoscape", "adjacency"]
ODD_NAMES = ["=SUM(A1)", "a<b&c", "+1", "@x", "-y", 'say "hi"', "a,b", "it's", "é;ß", "]]>"]
NAMES = ODD_NAMES + [f"g{i * 37 % 211}" for i in range(190)]
MIXTURES = "--clusmethod", "gmm", "--maxclus", 2, "--minsamp", 8


def build(matrix, name, *flags):
    kincc("similarity", "--input", matrix, "--output", matrix.with_name(name), *flags)
    return matrix.with_name(name)


def extract(network, *flags, output="-", **options):
    return kincc("extract", "--input", network, "--output", output, *flags, **options)


def table(text, separator="\t"):
    return pd.read_csv(
        io.StringIO(text), sep=separator, dtype={"Samples": str}, keep_default_na=False
    )


def rows(network, *flags):
    return extract(network, *flags).stdout.splitlines()[1:]


def guarded(name):
    return "'" * (name[0] in "=+-@") + name


@pytest.fixture(scope="module")
def matrix(tmp_path_factory):
    random = np.random.default_rng(2)
    values = random.normal(size=(len(NAMES), 26))
    values[::2, :13] += 8
    values[random.random(values.shape) < 0.02] = np.nan
    return write_matrix(tmp_path_factory.mktemp("extract") / "matrix.tsv", values, NAMES)


@pytest.fixture(scope="module")
def network(matrix):
    return build(matrix, "net.h5", *MIXTURES, "--mincorr", 0.1)


@pytest.fixture(scope="module")
def stored(network):
    """The edges as h5py has them, with their lines of text."""
    with h5py.File(network) as net:
        edges = pd.DataFrame({name: column[:] for name, column in net["edges"].items()})
        assert list(net["genes"].asstr()) == NAMES
    assert len(edges) > 16384
    names = np.array(NAMES, dtype=object)
    return edges.assign(a=names[edges.source], b=names[edges.target], line=rows(network))


def test_text_tidy_and_minimal_hold_the_stored_edges(network, stored):
    for edge in stored.itertuples():
        *columns, samples = edge.line.split("\t")
        assert columns == [edge.a, edge.b, f"{edge.r:.8g}", "co", f"{edge.cluster}", f"{edge.size}"]
        assert (len(samples), samples.count("1")) == (26, edge.size)
    assert rows(network, "--format", "tidy") == list(stored.line)
    assert rows(network, "--format", "minimal") == [
        f"{e.a}\t{e.b}\t{e.r:.8g}\t{e.cluster}\t{e.clusters}" for e in stored.itertuples()
    ]


def test_kincs_own_exports_have_the_same_columns_edges_and_sample_strings(tmp_path):
    def theirs(name):
        return gzip.decompress(shared(f"kinc/outputs/tiny/g30.{name}.txt.gz").read_bytes()).decode()

    (tmp_path / "g30.tsv").write_text(theirs("emx"))
    network = build(tmp_path / "g30.tsv", "g30.h5", "--corrmethod", "spearman", "--minsamp", 25)
    for form, width in ("text", 7), ("tidy", 7), ("minimal", 5):
        expected = table(theirs(f"none.net.{form}")).iloc[:, :width]
        ours = table(extract(network, "--format", form).stdout)
        assert list(ours.columns) == list(expected.columns)
        score = "Similarity_Score"
        joined = expected.merge(ours, on=[name for name in ours.columns if name != score])
        assert len(joined) == len(expected) > 0
        np.testing.assert_allclose(joined[f"{score}_x"], joined[f"{score}_y"], atol=1e-5)


def test_csv_is_the_text_with_formulas_guarded(network, stored):
    def cells(*flags):
        return list(csv.reader(io.StringIO(extract(network, "--format", "csv", *flags).stdout)))[1:]

    expected = [line.split("\t") for line in stored.line]
    assert cells("--guard-formulas", "false") == expected
    assert cells() == [[guarded(a), guarded(b), *rest] for a, b, *rest in expected]
    assert "=SUM(A1)" in extract(network, "--top-n", 1).stderr


def test_networkx_reads_the_graphml(network, stored):
    text = extract(network, "--format", "graphml", "--min-size", 24).stdout
    graph = nx.parse_graphml(text, force_multigraph=True)
    wanted = stored[stored["size"] >= 24]
    assert set(graph) == set(wanted.a) | set(wanted.b) >= set(ODD_NAMES)
    assert graph.number_of_edges() == len(wanted)
    for edge in wanted.itertuples():
        assert graph[edge.a][edge.b][0] == {
            "Similarity_Score": float(f"{edge.r:.8g}"),
            "Interaction": "co",
            "Cluster_Index": edge.cluster,
            "Cluster_Size": edge.size,
            "Samples": edge.line.split("\t")[-1],
        }


def test_cytoscapes_tables_agree_with_each_other(network, stored, tmp_path):
    extract(network, "--format", "cytoscape", output=tmp_path / "net.edges.tsv")
    edges = table((tmp_path / "net.edges.tsv").read_text())
    nodes = table((tmp_path / "net.nodes.tsv").read_text())
    assert list(edges.Target) == [guarded(name) for name in stored.b]
    assert list(edges.Strength) == list(edges.Similarity_Score.abs())
    assert list(edges.Sign == "negative") == list(stored.r < 0)
    np.testing.assert_allclose(edges.Margin, stored.margin, rtol=1e-7)
    graph = nx.from_pandas_edgelist(edges, "Source", "Target", create_using=nx.MultiGraph)
    assert dict(zip(nodes.name, nodes.Degree, strict=True)) == dict(graph.degree)
    assert list(nodes.Neighbours) == [len(graph[name]) for name in nodes.name]


def test_scipy_reads_the_adjacency_matrix(network, stored, tmp_path):
    extract(network, output=tmp_path / "net.mtx.gz")
    expected = np.zeros((len(NAMES), len(NAMES)))
    for edge in stored.itertuples():
        if abs(edge.r) > abs(expected[edge.source, edge.target]):
            expected[edge.source, edge.target] = expected[edge.target, edge.source] = edge.r
    found = scipy.io.mmread(str(tmp_path / "net.mtx.gz")).toarray()
    np.testing.assert_allclose(found, expected, atol=1e-8)
    assert list(table((tmp_path / "net.nodes.tsv").read_text()).name) == list(map(guarded, NAMES))


@pytest.mark.parametrize("form", FORMATS)
def test_threads_change_no_byte_and_no_edges_is_a_valid_file(network, form):
    one, many = (extract(network, "--format", form, "--threads", n).stdout for n in (1, 5))
    assert one == many
    empty = extract(network, "--format", form, "--min-size", 99).stdout
    if form == "graphml":
        assert len(nx.parse_graphml(empty)) == 0
    elif form == "adjacency":
        assert scipy.io.mmread(io.StringIO(empty)).nnz == 0
    else:
        assert empty == one[: one.index("\n") + 1]


@pytest.mark.parametrize(
    ("flags", "query"),
    [
        ("--sign positive", "r > 0"),
        ("--sign negative --mincorr 0.3 --maxcorr 0.6", "-0.6 <= r <= -0.3"),
        ("--min-size 12 --max-size 13", "12 <= size <= 13"),
        ("--min-margin 5 --max-margin 20", "5 <= margin <= 20"),
        ("--genes a,b", "a == 'a,b' or b == 'a,b'"),
        ("--genes g0,+1,g37", "a in ['g0', '+1', 'g37'] or b in ['g0', '+1', 'g37']"),
        ("--genes g0,+1,g37 --match both", "a in ['g0', '+1', 'g37'] and b in ['g0', '+1', 'g37']"),
    ],
)
def test_a_filter_keeps_what_pandas_does(network, stored, flags, query):
    expected = list(stored.query(query, engine="python").line)
    assert 0 < len(expected) < len(stored)
    assert rows(network, *flags.split()) == expected


@pytest.mark.parametrize(
    "text",
    [
        "é;ß\na,b\n=SUM(A1)\n".encode(),
        "# mine\r\n\r\n é;ß \r\na,b\r\n=SUM(A1)".encode("utf-16"),
        'gene;score\n"é;ß";1,5\n"a,b";2\n\'=SUM(A1);3\n;\n'.encode("utf-8-sig"),
        'rank,note,gene\n1,x,é;ß\n2,g0,"a,b"\n3,y,=SUM(A1)\n'.encode(),
        gzip.compress("é;ß\tg0\na,b\tg0\n=SUM(A1)\tg0\nunknown\tg0\n".encode()),
    ],
    ids=["plain", "notepad", "spreadsheet", "third column", "table"],
)
def test_a_list_of_genes_is_read_as_people_save_it(network, stored, tmp_path, text):
    (tmp_path / "list").write_bytes(text)
    names = ["é;ß", "a,b", "=SUM(A1)"]
    expected = stored[stored.a.isin(names) | stored.b.isin(names)]
    assert rows(network, "--genes-file", tmp_path / "list") == list(expected.line)


def test_unknown_genes_in_a_list_are_named(network):
    some = extract(network, "--genes-file", "-", input="g0\nTP53\n").stderr
    assert "1 of 2 lines name no gene of the network: TP53" in some
    assert "no line names" in extract(network, "--genes-file", "-", input="TP53", status=1).stderr


@pytest.mark.parametrize("mixtures", [(), MIXTURES], ids=["none", "gmm"])
def test_bounds_and_selections_equal_those_of_similarity(matrix, mixtures):
    """Spearman on few samples puts many edges exactly on a bound that float32 cannot hold."""
    flags = "--corrmethod", "spearman", "--minsamp", 8, *mixtures
    everything = build(matrix, "all.h5", *flags, "--mincorr", 0)
    low, high = (2 / 7, 3 / 7) if mixtures else (0.2, 0.4)
    counts = []
    for bounds in (
        ("--mincorr", low, "--maxcorr", high),
        ("--mincorr", low + 1e-10, "--maxcorr", high - 1e-10),
        ("--mincorr", 0, "--maxcorr", high, "--top-n", 500),
        ("--top-k", 2),
    ):
        expected = rows(build(matrix, "some.h5", *flags, *bounds))
        assert rows(everything, *bounds) == expected
        counts.append(len(expected))
    assert counts[0] > counts[1] > counts[2] == 500
    signed = [len(rows(everything, "--sign", sign)) for sign in ("positive", "negative")]
    zeros = sum(line.split("\t")[2] in ("0", "-0") for line in rows(everything))
    assert zeros > 0
    assert sum(signed) + zeros == len(rows(everything))


def test_a_gene_of_a_dense_network_is_found_without_reading_the_other_edges(tmp_path):
    values = np.random.default_rng(3).normal(size=(1100, 12))
    values[::3, 0] = np.nan
    network = build(write_matrix(tmp_path / "m.tsv", values), "n.h5", "--minsamp=5", "--mincorr=.1")
    everything = rows(network)
    with h5py.File(network) as net:
        middle = net["edges/r"].id.get_chunk_info(10).byte_offset
    with network.open("r+b") as file:
        file.seek(middle + 100)
        file.write(b"damage")
    assert "/edges/r fails its checksum" in extract(network, status=1).stderr
    expected = [line for line in everything if "g00005" in line or "g01090" in line]
    assert rows(network, "--genes", "g00005,g01090") == expected


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--mincorr 0.9 --maxcorr 0.5", 2, "--mincorr is above --maxcorr"),
        ("--min-size 9 --max-size 5", 2, "--min-size is above --max-size"),
        ("--top-n 1 --top-k 1", 2, "exclude each other"),
        ("--match both", 2, "needs --genes"),
        ("--format gml", 2, "graphml"),
        ("--genes g0,G37", 1, "no gene 'G37'; did you mean 'g37'?"),
        ("--nodes ./out.tsv", 2, "are the same"),
        ("--nodes absent/nodes.tsv", 1, "create its folder"),
    ],
)
def test_a_refusal_harms_no_file(network, tmp_path, flags, status, message):
    (tmp_path / "out.tsv").write_text("old")
    done = extract(network, *flags.split(), output="out.tsv", status=status, cwd=tmp_path)
    assert message in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_network_is_never_overwritten(network, tmp_path):
    copy = shutil.copy(network, tmp_path / "net.nodes.tsv")
    extract(copy, output=copy, status=2)
    extract(copy, output=tmp_path / "net.mtx", status=2)
    assert copy.read_bytes() == network.read_bytes()


def test_a_full_disk_is_an_error_and_leaves_the_old_file(network, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    (tmp_path / "out.tsv").write_text("old")
    done = extract(network, "--threads", 3, output=tmp_path / "out.tsv", status=1, preexec_fn=limit)
    assert "free some disk space" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    assert "No space left" in extract(network, output="/dev/full", status=1).stderr


def test_asking_for_weaker_edges_than_the_file_has_gets_a_warning(network):
    assert "holds only the edges with |r| from 0.1" in extract(network, "--mincorr", 0).stderr


def test_a_name_that_promises_another_format_is_refused(tmp_path):
    matrix = write_matrix(tmp_path / "m.tsv", np.random.default_rng(1).normal(size=(4, 40)))
    network, output = build(matrix, "n.h5", "--mincorr", 0), tmp_path / "edges.xlsx"
    assert "--format" in extract(network, output=output, status=2).stderr
    assert not output.exists()
    extract(network, "--format", "text", output=output)
    assert output.read_text() == extract(network).stdout


def test_igraph_and_networkx_read_every_export_with_the_smallest_p_values(tmp_path):
    random = np.random.default_rng(2)
    dose = np.r_[np.zeros(700), np.ones(700)]
    values = random.normal(size=1400) * (1 - 2 * dose * (np.arange(6) % 2)[:, None]) + 30 * dose
    matrix = write_matrix(
        tmp_path / "m.tsv", values + 0.01 * random.normal(size=(6, 1400)), NAMES[:6]
    )
    sheet = pd.DataFrame({"k": np.where(dose, "a", "b")}, [f"s{i:05}" for i in range(1400)])
    sheet.to_csv(tmp_path / "sheet")
    tested = tmp_path / "tested.h5"
    network = build(matrix, "n.h5", *MIXTURES)
    kincc("cond-test", "--input", network, "--amx", tmp_path / "sheet", "--output", tested)
    edges = table(extract(tested).stdout)
    assert edges["k__a_log10P"].min() < -320
    extract(tested, output=tmp_path / "n.graphml")
    graph = igraph.Graph.Read_GraphML(str(tmp_path / "n.graphml"))
    assert graph.es["k__a_log10P"] == edges["k__a_log10P"].tolist()
    assert nx.read_graphml(tmp_path / "n.graphml").number_of_edges() == len(edges)
    for form in ["text", "tidy", "minimal", "csv", "cytoscape"]:
        frame = table(extract(tested, "--format", form).stdout, "," if form == "csv" else "\t")
        assert igraph.Graph.DataFrame(frame, directed=False, use_vids=False).ecount() == len(frame)
        assert nx.from_pandas_edgelist(frame, "Source", "Target").number_of_nodes() == 6
    extract(tested, output=tmp_path / "n.mtx")
    weights = scipy.io.mmread(tmp_path / "n.mtx").toarray()
    assert igraph.Graph.Weighted_Adjacency(weights.tolist(), "undirected").ecount() == 15


@pytest.mark.parametrize("closed", ["2>&-", "2>&- <&-", ">&- 2>&-"])
def test_a_closed_stream_puts_nothing_into_the_output(network, tmp_path, closed):
    script = f'"$0" extract --input "$1" --output "$2" --mincorr 0.1 {closed}'
    subprocess.run(["sh", "-c", script, KINCC, network, tmp_path / "e.tsv"], check=True)
    assert (tmp_path / "e.tsv").read_text() == extract(network).stdout


def test_under_mpirun_each_row_is_printed_once(network):
    assert extract(network, launcher=mpirun(3)).stdout == extract(network).stdout
