"""Delimited text: dialects, layouts, names, and what is refused."""

import csv
import gzip
import io
import json
import subprocess

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import NAN, annotations, read, refusal, run

from support import kincc, write_matrix

PLAIN = "gene\ta\tb\tc\ng1\t1.5\t2\t-3\ng2\t4\tNA\t6.25\n"
EXPECTED = (["g1", "g2"], "abc", [[1.5, 2, -3], [4, NAN, 6.25]])


def zstd(data):
    return subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout


SAME = {
    "short header": "a\tb\tc\ng1\t1.5\t2\t-3\ng2\t4\tNA\t6.25\n",
    "short header, padded": "a,b,c,\ng1,1.5,2,-3\ng2,4,,6.25\n",
    "short header, trailing tabs": "a\tb\tc\t\ng1\t1.5\t2\t-3\t\ng2\t4\tNA\t6.25\t\n",
    "short header, trailing tabs on rows": "a\tb\tc\ng1\t1.5\t2\t-3\t\ng2\t4\tNA\t6.25\t\n",
    "trailing tabs on rows": "x\ta\tb\tc\ng1\t1.5\t2\t-3\t\ng2\t4\tNA\t6.25\t\n",
    "trailing tab on the header": PLAIN.replace("c\n", "c\t\n"),
    "no last line feed": PLAIN[:-1],
    "carriage returns": PLAIN.replace("\n", "\r"),
    "aligned": "gene    a   b     c\ng1    1.5   2    -3\n g2      4  NA  6.25  \n",
    "tabs and spaces": "a b c\ng1\t1.5 2 -3\ng2\t4 NA 6.25\n",
    "title with spaces": "Table 1 of our own study\n" + PLAIN.replace("\t", " "),
    "keys and values above": "User,bob\nVersion,2\nOn,May 1,x\n" + PLAIN.replace("\t", ","),
    "column of means": "id,a,b,c,Mean\ng1,1.5,2,-3,0.17\ng2,4,,6.25,5.1\n",
    "padded cells": PLAIN.replace("\t", " , "),
    "sep line": "sep=|\n" + PLAIN.replace("\t", "|"),
    "comments": "# one\n#\ttwo\n" + PLAIN.replace("g2", "# three\ng2") + "# four\n",
    "commented header": "# made by x\n#" + PLAIN,
    "spreadsheet": ";;;;;\nResults;2024;;;;\n;;;;;\n;Gene;a;;b;c\n"
    ";g1;1,5;;2;-3\n;;;;;\n;g2;4;;#N/A;6,25\n;Total;5,5;;2;3,25\n",
    "quoted decimal commas": 'gene,a,b,c\ng1,"1,5",2,-3\ng2,4,,"6,25"\n',
    "row numbers": ",gene,a,b,c\n0,g1,1.5,2,-3\n1,g2,4,,6.25\n",
    "row numbers after a subset": '"","gene","a","b","c"\n"7","g1",1.5,2,-3\n"12","g2",4,NA,6.25\n',
    "names last": "a,b,c,gene\n1.5,2,-3,g1\n4,,6.25,g2\n",
    "units under the names": "Hybridization REF,a,b,c\ngene_id,count,count,count\n"
    "g1,1.5,2,-3\ng2,4,,6.25\n",
    "groups under the names": "x,a,b,c\ngroup,wt,wt,ko\ng1,1.5,2,-3\ng2,4,,6.25\n",
    "groups over the names": "group,wt,wt,ko\nx,a,b,c\ng1,1.5,2,-3\ng2,4,,6.25\n",
    "rows of sums and means": PLAIN + "Sum\t5.5\t2\t3.25\nMean\t2.75\t2\t1.6\n",
    "summary rows": PLAIN.replace("g1", "N_noFeature\t1\t1\t1\ng1") + "__ambiguous\t9\t9\t9\n",
    "gct 1.2": "#1.2\n2\t3\nName\tDescription\ta\tb\tc\ng1\t7\t1.5\t2\t-3\ng2\tna\t4\t\t6.25\n",
    "gct 1.3 of gtex": "#1.3\n2\t3\t2\t0\nid\tName\tDescription\ta\tb\tc\n"
    "0\tg1\tx\t1.5\t2\t-3\n1\tg2\ty\t4\t\t6.25\n",
    "spellings": "gene\ta\tb\tc\ng1\t+15e-1\t2.\t\u22123\ng2\t.4E1\t-nan\t006.250\n",
    "gzip members": gzip.compress(PLAIN[:20].encode()) + gzip.compress(PLAIN[20:].encode()),
    "gzip twice": gzip.compress(gzip.compress(PLAIN.encode())),
    "utf-16": PLAIN.encode("utf-16"),
    "utf-32": PLAIN.encode("utf-32"),
}


@pytest.mark.parametrize("name", SAME)
def test_one_matrix_in_many_shapes(name):
    assert read(SAME[name]).equals(*EXPECTED)


def test_zstd_is_known_by_content(tmp_path):
    path = tmp_path / "matrix.gz"
    path.write_bytes(zstd(PLAIN[:20].encode()) + zstd(PLAIN[20:].encode()))
    assert read(path).equals(*EXPECTED)
    assert "cut short" in refusal(zstd(PLAIN.encode())[:-5])


@pytest.mark.parametrize("delimiter", ["\t", ",", ";", "|"])
@pytest.mark.parametrize("name", ["clone {}", "clone {} 7", "p;{};8", "p,{},8", "p|{}|8"])
@pytest.mark.parametrize(("missing", "measured"), [("NA", 29), ("", 29), ("", 2), ("NA", 0)])
@pytest.mark.parametrize("note", [[], ["note"]])
def test_numbers_in_names_do_not_outvote_missing_values(delimiter, name, missing, measured, note):
    genes = [name.replace(delimiter, " ").format(i) for i in range(54)]
    values = [[i + 0.5, 2.5, 3.5] if i < measured else [NAN] * 3 for i in range(54)]
    rows = [
        [gene, *(missing if v != v else str(v) for v in row)]
        for gene, row in zip(genes, values, strict=True)
    ]
    text = "".join(delimiter.join(row + note) + "\n" for row in [["clone", *"abc"], *rows])
    assert read(text).equals(genes, "abc", values)


def test_a_gene_called_unassigned_does_not_make_a_summary():
    _, samples, values = EXPECTED
    assert read(PLAIN.replace("g2", "Unassigned_7")).equals(["g1", "Unassigned_7"], samples, values)


def test_padding_after_the_rows_is_no_delimiter():
    text = "gene a b c,,\ng1 1.5 2 -3,,\ng2 4 NA 6.25,,\n".replace(",", "\t")
    assert read(text).equals(*EXPECTED)


NAME = st.text("abXY019 ,;\"'#=<&._-éµ€", min_size=1, max_size=6).map(
    lambda text: f"{text}q".strip()
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_what_pythons_csv_module_writes_reads_back(data):
    def pick(*choices):
        return data.draw(st.sampled_from(choices))

    genes = data.draw(st.lists(NAME, min_size=3, max_size=6, unique=True))
    samples = data.draw(st.lists(NAME, min_size=2, max_size=5, unique=True))
    values = np.random.default_rng(pick(1, 2, 3)).normal(size=(len(genes), len(samples))).round(4)
    values[1, pick(0, -1)] = NAN
    mark, missing = pick(".", ","), pick("NA", "NaN", "#DIV/0!", "-Inf")
    delimiter, header = pick("\t", ",", ";", " "), pick([], [""], ["gene"], ["x"]) + samples
    text = io.StringIO()
    hashed = any(name.startswith("#") for name in [*genes, *samples])
    writer = csv.writer(
        text,
        delimiter=delimiter,
        lineterminator=pick("\n", "\r\n"),
        quoting=csv.QUOTE_ALL if hashed else pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
    )
    writer.writerows([*pick([], [["Results"], []]), header])
    for gene, row in zip(genes, values, strict=True):
        writer.writerow(
            [gene, *(missing if v != v else f"{v:.4f}".replace(".", mark) for v in row)]
        )
    encoding = pick("utf-8", "utf-8-sig", "utf-16", "cp1252")
    encoded = pick(bytes, gzip.compress)(text.getvalue().encode(encoding))
    flags = ["--encoding", encoding] if encoding == "cp1252" else []
    assert read(encoded, *flags).equals(genes, samples, values)


def test_other_encodings_are_named_and_never_guessed():
    text = LONG + "Łódź\t1\t2\n"
    message = refusal(text.encode("cp1250"))
    assert "line 3002 is not UTF-8" in message and "--encoding" in message
    assert read(text.encode("cp1250"), "--encoding", "windows-1250").genes[-1] == "Łódź"
    assert read(text.encode("utf-8-sig"), "--encoding", "windows-1250").genes[-1] == "Łódź"
    assert "--encoding" in refusal(text.encode("utf-16-be"))
    assert read(text.encode("utf-16-be"), "--encoding", "UTF-16BE").genes[-1] == "Łódź"
    assert "unknown" in refusal(text, "--encoding", "utf-8//IGNORE", status=2)


@pytest.mark.parametrize("first", ["1,2,3,4", "NA,NA,NA,NA", ",,,7", "5,ND,1,2"])
def test_a_file_with_no_header_keeps_its_first_gene(first):
    matrix = read(f"g1,{first}\ng2,5,1,7,2\ng3,1,9,2,2\n", "--missing-value", "ND")
    assert (matrix.genes, matrix.samples) == (["g1", "g2", "g3"], list("1234"))
    assert "--header" in refusal("TP53,1,2,3,4\nMYC,5,1,7,2\nACTB,1,9,2,2\n")


def test_a_last_row_goes_only_if_it_sums_up_the_others():
    assert read(PLAIN + "Sum\t9\t2\t3\n").genes == ["g1", "g2", "Sum"]
    assert read(PLAIN + "Gesamt\t5.5\t2\t3.25\n").genes == ["g1", "g2"]


def test_names_stay_as_typed():
    names = [
        "007",
        "1e5",
        "1.10",
        "NA",
        "TRUE",
        "=SUM(A1)",
        "a<b&c",
        "5' end",
        'x"y',
        '"z',
        "#3",
        "1-Mar",
    ]
    matrix = read("gene\t01\t2.0\n" + "".join(f"{name}\t1\t2\n" for name in names))
    assert (matrix.genes, matrix.samples) == (names, ["01", "2.0"])
    assert "dates: 1-Mar" in matrix.log


def test_every_spelling_of_missing():
    words = [
        "",
        "NA",
        "na",
        "-NA",
        "NaN",
        "+nan",
        "Inf",
        "-INF",
        "-Infinity",
        "N/A",
        "null",
        "#VALUE!",
        "-",
        ".",
    ]
    matrix = read("gene\ta\tb\n" + "".join(f"g{i}\t{word}\t1\n" for i, word in enumerate(words)))
    assert np.isnan(matrix.values[:, 0]).sum() == len(words)


@pytest.mark.parametrize(
    ("text", "flags", "expected"),
    [
        ("1\t2\ng\t5\t6\nh\t7\t8\n", [], ("gh", "12", [[5, 6], [7, 8]])),
        ("\t0\t4\ng\t5\t6\n", [], ("g", "04", [[5, 6]])),
        ("x\t0\t4\ng\t5\t6\n", ["--header", "yes"], ("g", "04", [[5, 6]])),
        ("x\t0\t4\ng\t5\t6\n", ["--header", "no"], ("xg", "12", [[0, 4], [5, 6]])),
        ("g\t5\t6\n__alignment_not_unique\t0\t0\n", [], ("g", "12", [[5, 6]])),
        ("N_unmapped,7,8,9\ng,1,2,3\n", ["--header", "no"], ("g", "123", [[1, 2, 3]])),
        ("a,b\n.5,1\n.25,2\n", ["--id-column", "none"], ("12", "ab", [[0.5, 1], [0.25, 2]])),
        ("id,symbol,a,b\n9,g,1,2\n", ["--id-column", "symbol"], ("g", "ab", [[1, 2]])),
        ("id,n,s,a,b\ng,9,x,1,2\n", ["--ignore-columns", "n,3"], ("g", "ab", [[1, 2]])),
        ("id,Length,b\ng,1,2\n", ["--keep-columns", "Length"], ("g", ["Length", "b"], [[1, 2]])),
        (
            "x,AT1G01010,AT1G01020\na,1,2\nb,3,5\n",
            [],
            (["AT1G01010", "AT1G01020"], "ab", [[1, 3], [2, 5]]),
        ),
        ("id,start,end\ng,1,2\n", [], ("g", ["start", "end"], [[1, 2]])),
        ("id\ta\tb\ng\t1,234\t5\n", ["--decimal", "point"], ("g", "ab", [[1234, 5]])),
        ("id\ta\tb\ng\t1,234\t5\n", ["--decimal", "comma"], ("g", "ab", [[1.234, 5]])),
        ("id\ta\tb\ng\t1,234\t1,234,567.5\n", [], ("g", "ab", [[1234, 1234567.5]])),
        ("id;a;b\ng;1.234,5;7\u00a0000\n", [], ("g", "ab", [[1234.5, 7000]])),
        ("id:a:b\ng:1:2\n", ["--delimiter", ":"], ("g", "ab", [[1, 2]])),
        ("id,a,b\ng,-999,2\n", ["--missing-value", "-999"], ("g", "ab", [[NAN, 2]])),
        ("id,a,b\ng,ND,2\n", ["--missing-value", "ND"], ("g", "ab", [[NAN, 2]])),
        ("sample,g,h\na,1,2\nb,3,4\n", ["--transpose"], ("gh", "ab", [[1, 3], [2, 4]])),
        ("id,a,b\ng,NA,NA\nh,NA,NA\n", [], ("gh", "ab", [[NAN, NAN], [NAN, NAN]])),
        ("a\tb\ng\t1\tNA\nh\t2\tNA\n", [], ("gh", "ab", [[1, NAN], [2, NAN]])),
    ],
)
def test_layouts_and_the_flags_that_settle_them(text, flags, expected):
    assert read(text, *flags).equals(*expected)


@pytest.mark.parametrize(
    ("rule", "genes", "values"),
    [
        ("rename", ["g", "g_2", "g_3", "g_4"], [[1, NAN], [0, 0], [5, NAN], [0, 7]]),
        ("mean", ["g", "g_2"], [[2, 7], [0, 0]]),
        ("max", ["g", "g_2"], [[5, 7], [0, 0]]),
        ("first", ["g", "g_2"], [[1, NAN], [0, 0]]),
    ],
)
def test_repeated_names(rule, genes, values):
    matrix = read("id,a,a\ng,1,\ng_2,0,0\ng,5,\ng,0,7\n", "--duplicates", rule)
    assert matrix.equals(genes, ["a", "a_2"], values)
    assert ("--duplicates" in matrix.log) == (rule == "rename")


def test_text_about_samples_becomes_annotations():
    assert annotations("id,a,b\ngroup,x,y\ng,1,2\n")[0]["group"] == ["x", "y"]
    assert annotations("id,group,g\na,x,1\nb,y,2\n", "--transpose")[0]["group"] == ["x", "y"]


GEO = (
    '!Series_title\t"T"\n!Sample_geo_accession\t"a"\t"b"\n'
    '!Sample_characteristics_ch1\t"age: 3"\t"sex: f"\n!Sample_characteristics_ch1\t"sex: m"\t""\n'
    '!series_matrix_table_begin\n"ID_REF"\t"a"\t"b"\n"g"\t1\tnull\n!series_matrix_table_end\n'
)


def test_geo_characteristics_are_sorted_by_key():
    assert annotations(GEO)[0] == {"sample": ["a", "b"], "age": ["3", "NA"], "sex": ["m", "f"]}


def test_a_geo_key_with_no_value_is_one_missing_cell():
    assert annotations(GEO.replace("sex: f", "sex:"))[0]["sex"] == ["m", "NA"]


def test_a_geo_file_may_start_with_blank_lines():
    assert read("\r\n\n" + GEO).equals(["g"], ["a", "b"], [[1, float("nan")]])


LONG = "gene\ta\tb\n" + "".join(f"g{i}\t1\t2\n" for i in range(3000))
REFUSED = {
    "header with spaces": ("a b c d\ng\t1\t2\t3\t4\nh\t2\t3\t4\t7\n", "--header"),
    "header with commas": ("id,a,b\ng\t?x\t2\nh\t2\t3\ni\t2\t3\n", "line 1 may be a title"),
    "short row": (PLAIN + "g3\t1\t2\n", "line 4 has 3 fields where 4"),
    "short first row": ("id\ta\tb\ng\t1\nh\t1\t2\ni\t1\t2\n", "line 2 has 2 fields where 3"),
    "long row": (PLAIN + "g3\t1\t2\t3\t4\n", "line 4 has 5 fields where 4"),
    "long row of two": ("gene\ta\tb\ng\t1\t2\nh\t1\t2\t3\n", "line 3 has 4 fields where 3"),
    "short row under a short header": (
        "a\tb\tc\ng\t1\t2\t3\nh\t1\t2\n",
        "line 3 has 3 fields where 4",
    ),
    "short row among trailing tabs": (
        "a\tb\t\ng\t1\t2\t\nh\t1\t\ni\t1\t2\t\n",
        "line 3 has 3 fields where 4",
    ),
    "header without a sample": (
        "gene\ta\tb\ng\t1\t2\t3\nh\t1\t2\t3\n",
        "the header on line 1 has 3",
    ),
    "header too long": ("gene\ta\tb\tc\ng\t1\t2\nh\t1\t2\n", "the header on line 1 has 4"),
    "word": (PLAIN + "g3\t1\tlow\t3\n", "line 4, column 3 (b): 'low' is not a number"),
    "word in the first row": (PLAIN.replace("1.5", "x"), "line 2, column 2 (a): 'x'"),
    "word in the only row": ("gene\ta\tb\tc\ng\t1\t2\tx\n", "'x'"),
    "word beside NA": ("id,a,b\ng,NA,x\nh,1,2\ni,1,2\n", "line 2"),
    "word far down": (LONG + "h\t1\t0x10\n", "line 3002, column 3 (b): '0x10'"),
    "number and unit": (PLAIN.replace("6.25", "6.25%"), "'6.25%'"),
    "too large": (PLAIN.replace("6.25", "1e39"), "too large"),
    "two marks": (LONG + "h\t1,5\t2\n", "--decimal"),
    "comma in doubt": ("id\ta\tb\ng\t1,234\t5\n", "--decimal"),
    "point in doubt": ("id\ta\tb\n" + "g\t1.234\t5\n" * 30, "--decimal"),
    "stray quotes": ('id,note,a,b\ng,"x,1,2\nh,y,1,2\ni,z",1,2\nj,w,1,2\n', "quote is not closed"),
    "no header": ("x\t0\t4\ng\t5\t6\n", "--header"),
    "sample with no name": ("gene,,b,c\ng,7,2,3\nh,4,2,3\n", "no heading"),
    "no names, whole numbers": ("s1,s2,s3\n7,2,3\n4,5,6\n", "--id-column"),
    "no names": ("a,b,c\n.5,1,2\n.25,2,3\n", "--id-column"),
    "empty": ("", "empty"),
    "blank": ("\n \r\n", "empty"),
    "header alone": ("gene\ta\tb\n", "no genes"),
    "one sample": ("gene\ta\ng\t1\nh\t2\n", "too few samples"),
    "prose": ("Dear all,\nplease find the data attached.\n", "not an expression matrix"),
    "salmon": ("Name\tLength\tEffectiveLength\tTPM\tNumReads\nt\t9\t8\t1.5\t2\n", "one sample"),
    "star with a header": ("gene,none,fwd,rev\nN_unmapped,9,9,9\ng,5,1,4\n", "STAR"),
    "featurecounts summary": ("Status,a,b\nAssigned,9,8\nUnassigned_Unmapped,0,1\n", "summary"),
    "long table": ("gene,sample,count,tpm\ng,a,1,.5\ng,b,2,.7\n", "pivot"),
    "binary": (bytes(range(256)), "binary"),
    "web page": ("<!DOCTYPE html>\n<p>1 2 3", "web page"),
    "cut gzip": (gzip.compress(LONG.encode())[:-4], "cut short"),
    "wrong checksum": (gzip.compress(PLAIN.encode())[:-8] + bytes(8), "damaged"),
    "cut utf-16": (PLAIN.encode("utf-16")[:-1], "UTF-16"),
    "cut gct": ("#1.2\n2\t2\nName\tDescription\ta\tb\ng\tx\t1\t2\n", "promises 2 rows"),
    "cut geo": (GEO.rsplit("!", 1)[0], "table_end"),
    "reordered geo": (GEO.replace('"ID_REF"\t"a"\t"b"', "ID_REF\tb\ta"), "geo_accession"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_bad_input_is_refused_with_its_cause(name):
    source, cause = REFUSED[name]
    message = refusal(source)
    assert message.startswith("kincc: error: standard input: ")
    assert cause in message


def test_threads_and_batches_change_nothing(tmp_path):
    values = np.random.default_rng(1).normal(size=(2500, 100)).astype(np.float32)
    genes = [f'"g\n{i}"' if i % 7 else f"g {i}" for i in range(len(values))]
    path = write_matrix(tmp_path / "m.tsv", values, genes)
    matrix = read(path, "--threads", 1)
    assert matrix.equals([f"g {i}" for i in range(len(values))], matrix.samples, values)
    assert run(path, "--threads", 1).stdout == run(path.read_bytes(), "--threads", 5).stdout


def test_info_counts_what_it_should():
    text = "id,a,b,c\ng,0,0,0\ng,5,,9\nh,,,\n"
    facts = json.loads(kincc("info", "-", "--json", input=text).stdout)
    wanted = {
        "genes": 3,
        "samples": 3,
        "missing": 4,
        "zeros": 3,
        "constant_genes": 1,
        "empty_genes": 1,
        "repeated_genes": 1,
        "raw_counts": True,
        "max": 9,
    }
    assert {key: facts[key] for key in wanted} == wanted
    assert "not raw counts" in kincc("info", "-", input=text.replace("5", "5.5")).stdout
