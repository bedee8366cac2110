"""diff reads networks that are listed as text, however they were saved."""

import gzip
import io
import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from inspected import MIXTURES, build, edges_of, two_conditions

from support import kincc

HEADER = "Source\tTarget\tSimilarity_Score\tInteraction\tCluster_Index\tCluster_Size\tSamples\n"
TEXT = (
    HEADER
    + "b\ta\t0.75\tco\t1\t3\t011190\nb\ta\t-0.5\tco\t2\t2\t100091\nGène\ta\t1\tco\t1\t6\t111111\n"
)
CMX = "1\t0\t1\t1\t4\t0.75\t1111\n2\t0\t1\t1\t4\t0.5\t1111\n"


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "net.h5"
    return build(path, two_conditions(), *MIXTURES, "--mincorr", 0.05)


def write(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def identical(*arguments, **options):
    done = kincc("diff", *arguments, "--json", "--allow", "none", **options)
    return json.loads(done.stdout)["identical"]


@pytest.mark.parametrize("layout", ["text", "tidy", "minimal", "graphml", "csv"])
def test_what_extract_writes_is_identical_to_its_network(network, tmp_path, layout):
    kincc("extract", "--input", network, "--output", tmp_path / "net.gz", "--format", layout)
    edges = len(edges_of(network)["r"])
    assert identical(network, tmp_path / "net.gz") == edges
    assert identical("-", network, input=(tmp_path / "net.gz").read_bytes(), text=False) == edges


def quote(text):
    return "".join('"' + line.replace("\t", '","') + '"\n' for line in text.splitlines())


SAVED = {
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "quoted": quote,
    "decimal comma": lambda text: text.replace("\t", ";").replace(".", ","),
    "spaces": lambda text: text.replace("\t", "  "),
    "titled": lambda text: "My network\n\n" + text + "\t\t\n\n",
    "twice over": lambda text: text + text,
    "no last break": str.rstrip,
    "other headings": lambda text: text.replace("Similarity_Score", "sc").replace(
        "Source", "source"
    ),
    "columns reversed": lambda text: "".join(
        "\t".join(line.split("\t")[::-1]) + "\n" for line in text.splitlines()
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_the_way_it_was_saved_does_not_matter(tmp_path, way):
    assert identical(write(tmp_path / "a", TEXT), write(tmp_path / "b", SAVED[way](TEXT))) == 3


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "empty"),
        ("gene\ts1\ts2\na\t1\t2\n", "not a network"),
        (b"\0\1\2\3" * 9, "export-cmx"),
        (TEXT[:-3], "line 4: the sample string has 4 digits"),
        (TEXT[:-15], "line 4: has 3 of"),
        (TEXT.replace("0.75", "high"), "line 2: 'high' is not a correlation"),
        (TEXT.replace("0.75", "75"), "line 2: '75' is not a correlation"),
        (TEXT.replace("100091", "1E+05"), "line 3: '1E+05' is not a sample string"),
        (TEXT.replace("Gène", "a"), "line 4: an edge joins 'a' to itself"),
        (TEXT.replace("co\t2", "co\t99"), "line 3: the cluster's number is '99'"),
        (TEXT.replace("co\t2", "co\t1"), "two different edges for one cluster"),
        (HEADER + "b\ta\t1\tco\t1\t2\t11\n", "has 6 samples"),
        (CMX.replace("1\t0", "1\tx"), "line 2: the first edge that can be read follows"),
        (CMX.replace("2\t0", "2\tx"), "line 2: 'x' is not a gene's number"),
        ("<graphml><graph>\n<edge source='a&b'", "line 2: not well-formed"),
        ("<graphml><edge source='a' target='b'/></graphml>", "no Similarity_Score"),
        ("<svg/>", "not GraphML"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_bad_text_is_refused_with_the_place_and_the_cause(tmp_path, content, words):
    done = kincc("diff", write(tmp_path / "good", TEXT), write(tmp_path / "bad", content), status=1)
    assert f"{tmp_path}/bad: " in done.stderr and words in done.stderr
    assert done.stdout == ""


def test_what_text_lacks_is_asked_for(network, tmp_path):
    named, numbered = write(tmp_path / "named", HEADER), write(tmp_path / "numbered", CMX)
    assert "--matrix" in kincc("diff", named, numbered, status=2).stderr
    assert "--matrix" in kincc("diff", named, named, "--plots", tmp_path, status=2).stderr
    beyond = write(tmp_path / "beyond", CMX.replace("2\t0", "40\t0"))
    assert "no gene number 40" in kincc("diff", network, beyond, status=1).stderr
    foreign = write(tmp_path / "foreign", "Source\tTarget\tsc\nb\ta\t1\n")
    matrix = ("--matrix", network.with_suffix(".tsv"))
    assert "not both in its matrix" in kincc("diff", network, foreign, *matrix, status=1).stderr


def test_no_room_to_sort_is_an_error(tmp_path):
    edges = "".join(f"a{i % 300}\tb{i // 300}\t0.9\n" for i in range(30_000))
    files = [write(tmp_path / "a", "Source\tTarget\tsc\n" + edges)] * 2
    done = kincc("diff", *files, "--sort-memory", 1, env={"TMPDIR": f"{tmp_path}/no"}, status=1)
    assert "TMPDIR" in done.stderr


PAIRS = st.tuples(st.integers(0, 7), st.integers(0, 7)).filter(lambda pair: pair[0] > pair[1])
NETWORKS = st.dictionaries(PAIRS, st.sampled_from([-0.9, 0.6, 0.8]), max_size=25)


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(NETWORKS, NETWORKS, st.integers(1, 2000), st.randoms())
def test_any_two_lists_differ_as_their_sets_do(tmp_path_factory, first, second, memory, random):
    files = []
    for edges in (first, second):
        lines = ["g{}\tg{}\t{}\n".format(*random.sample(p, 2), r) for p, r in edges.items()]
        random.shuffle(lines)
        text = "Source\tTarget\tSimilarity_Score\n" + "".join(lines)
        files.append(write(tmp_path_factory.mktemp("lists") / "net", text))
    options = ("--output", "-", "--sort-memory", memory)
    done = kincc("diff", *files, *options, status=int(first != second))
    found = [
        (tuple(sorted((int(line.Source[1:]), int(line.Target[1:])), reverse=True)), line.Change)
        for line in pd.read_csv(io.StringIO(done.stdout), sep="\t").itertuples()
    ]
    assert sorted(found) == sorted(
        (pair, "only-b" if pair not in first else "only-a" if pair not in second else "r")
        for pair in first | second
        if first.get(pair) != second.get(pair)
    )
