"""Annotation tables, joined to the samples a, b and c."""

import pytest
from reading import annotations, refusal, run

from support import kincc

MATRIX = "gene,a,b,c\nplate,p,q,r\ng,1,2,3\n"


@pytest.fixture
def table(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "table").write_bytes(text.encode(encoding))
        return ["--amx", tmp_path / "table", *["--amx-encoding", encoding] * (encoding == "cp1252")]

    return write


@pytest.mark.parametrize(
    "text",
    [
        "sample\tdose\tgroup\na\t1.5\tnone\nb\tNA\té x\nc\t2\t-\n",
        "dose;group;name\n2;-;c\n1,5;none;a\n?;é x;b\n",
        'dose group\na 1.5 none\nb NA "é x"\nc 2 -\n',
        '"","id","dose","group"\n"1","a",1.5,"none"\n"2","b",NA,"é\nx"\n"3","c",2,"-"\n',
        "Our samples,,\n,,\nsample,dose,group\na,1.5,none\n# note\nb,,é x\nc,2,-\n,,\n",
        "id,c,a,b\ndose,2,1.5,\ngroup,-,none,é x\n",
        "#SampleID\tdose\tgroup\r\na\t1.5\tnone\r\nb\t\té x\r\nc\t2\t-\r\nc\t2\t-\r\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_one_table_in_many_shapes(table, text, encoding):
    assert annotations(MATRIX, *table(text, encoding))[0] == {
        "sample": list("abc"),
        "plate": list("pqr"),
        "dose": ["1.5", "NA", "2"],
        "group": ["none", "é x", "-"],
    }


def test_unmatched_and_conflicting_rows_are_named(table):
    columns, log = annotations(MATRIX, *table("id,plate,sex\na,1,f\nz,1,m\nb,2,f\nb,3,f\n"))
    assert (columns["plate"], columns["sex"]) == (["1", "NA", "NA"], ["f", "f", "NA"])
    assert "no sample of the matrix: z\n" in log
    assert "annotations are missing: c\n" in log
    assert "rows for b contradict each other in plate;" in log


def test_numbers_in_doubt_stay_labels(table):
    text = "id\treads\tw\tn\na\t1,234,567\t1,234\t-9\nb\t5\t2\t1\nc\t1,000\t3\t1\n"
    columns, log = annotations(MATRIX, *table(text), "--amx-missing", "-9")
    assert columns["reads"] == ["1234567", "5", "1000"]
    assert (columns["w"][0], columns["n"][0]) == ("1,234", "NA")
    assert "w is taken as labels" in log


def test_two_columns_of_names_need_a_choice(table):
    flags = table("x,y\na,b\nb,c\nc,a\n")
    assert "--amx-sample-column" in refusal(MATRIX, *flags)
    assert annotations(MATRIX, *flags, "--amx-sample-column", "y")[0]["x"] == list("cab")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,x\nA,1\nB,2\n", "no row names a sample"),
        ("id,a,b,c\n" + "x,1,2,3\n" * 1001, "is this the matrix?"),
        ("a,x\nb,y\nc,y\n", "not a header"),
        ("id,x,y\na,1,2\nb,1\nc,1,2\n", "line 3 has 2 fields"),
        ("", "empty"),
    ],
)
def test_a_bad_table_is_refused(table, text, cause):
    assert cause in refusal(MATRIX, *table(text))


def test_undecodable_text_names_the_line_and_the_flag(table):
    message = refusal(MATRIX, *table("id,town\na,x\nb,Łódź\n", "cp1250"))
    assert "line 3" in message and "--amx-encoding" in message


def test_names_that_r_changed_join_where_they_fit_one_to_one(table):
    matrix = "gene,PT.11.T,X6h,a.b,c.d\ng,1,2,3,4\n"
    sheet = "id,arm\n6h,y\nPT-11-T,x\na-b,p\na b,q\nc-d,r\nc.d,s\n"
    assert annotations(matrix, *table(sheet), "--keep-columns=a.b")[0]["arm"] == [
        "x",
        "y",
        "NA",
        "s",
    ]
    assert annotations("gene,6h,b-1\ng,1,2\n", *table("id,k\nb.1,q\nX6h,p\n"))[0]["k"] == ["p", "q"]


def test_letters_outside_ascii_tell_names_apart(table):
    matrix = "gene,对照.1,处理.1,IFNβ_1,X37.C\ng,1,2,3,5\n"
    flags = table("id,k\n处理-1,b\n对照-1,a\nIFNδ_1,c\n37°C,d\n")
    assert annotations(matrix, *flags, "--columns=2-")[0]["k"] == ["a", "b", "NA", "d"]
    assert annotations("gene,X5.M,b\ng,1,2\n", *table("id,k\n5µM,p\nb,q\n"))[0]["k"] == ["p", "q"]


@pytest.mark.parametrize("header", ["id,Clinical,Clinical\nid,k,n", ",Values,Values\nsample,k,n"])
def test_of_two_header_rows_the_lower_names_the_columns(table, header):
    columns, log = annotations(MATRIX, *table(f"{header}\na,x,1\nb,y,2\nc,x,3\n"))
    assert (columns["k"], columns["n"]) == (list("xyx"), list("123")) and "left out" not in log


def test_formulas_are_guarded_and_read_back(table, tmp_path):
    written = annotations(MATRIX, *table("id,=k,n\na,=1+1,-3\nb,@x,2\nc,-,1\n"))[0]
    assert (written["'=k"], written["n"]) == (["'=1+1", "'@x", "-"], ["-3", "2", "1"])
    assert annotations(MATRIX, *table("id,'=k\na,'=1+1\nb,'@x\nc,-\n"))[0]["'=k"] == written["'=k"]


@pytest.mark.parametrize(("count", "status"), [(10000, 0), (10001, 1)])
def test_the_limit_on_annotations_is_exact(table, count, status):
    header = ",".join(f"k{i}" for i in range(count))
    flags = table(f"id,{header}\n" + "".join(f"{name}{',v' * count}\n" for name in "abc"))
    run("gene,a,b,c\ng,1,2,3\n", *flags, status=status)


def test_a_label_with_a_no_break_space_is_the_typed_one(tmp_path):
    matrix, sheet = tmp_path / "m.tsv", tmp_path / "s.tsv"
    matrix.write_text("gene\ta\tb\tc\td\ng1\t1.5\t2\t3\t4\ng2\t5\t3.5\t2\t7\n")
    sheet.write_text("sample\ttype\na\tT cell\nb\tT\u00a0cell\nc\tB cell\nd\tT cell\n")
    flags = "--amx", sheet, "--samples", "type=T cell", "--output", "-"
    assert kincc("prepare", "--input", matrix, *flags).stdout.startswith("gene\ta\tb\td\n")
