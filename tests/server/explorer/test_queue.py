"""kincc serve in a browser, over TLS: from two files to a network on the screen."""

import pandas as pd
import pytest
from browser import server
from servers import make_certificate

from support import kincc

pytestmark = pytest.mark.heavy

DROP = """
const files = new DataTransfer();
for (const [name, text] of arguments[1]) files.items.add(new File([text], name));
arguments[0].dispatchEvent(new DragEvent("drop", {dataTransfer: files, bubbles: true}));
"""


IS_READABLE = """return document.documentElement.scrollWidth <= innerWidth &&
    [...document.querySelectorAll(".list td")].every(cell => cell.offsetHeight < 30)"""


@pytest.fixture
def home(page, tmp_path):
    state = tmp_path / "state"
    flags = "--devices", "cpu", "--max-upload", "1M", *make_certificate(tmp_path)
    with server("serve", "--state", state, *flags) as address:
        page.open(address, token=(state / "token").read_text().strip())
        yield page
        page.open("about:blank")


def drop(page, *files):
    page.script(DROP, page.find(".drop"), files)


def enter(page, option, text):
    page.type(page.find(f"[name={option}]"), text)


def uploads(tmp_path):
    return len(list(tmp_path.glob("state/uploads/*")))


def figures(page, part):
    page.find(f"{part} dd")
    return dict(zip(page.texts(f"{part} dt"), page.texts(f"{part} dd"), strict=True))


def test_from_dropped_files_to_a_scatter_plot(home, study, tmp_path):
    name = "../<b>\"m'.tsv"
    # The annotations are the larger file, for their rows of other samples.
    annotations = (study / "m.annotations.tsv").read_text()
    annotations += "".join(f"other{i}\tcondition1\tbatch1\n" for i in range(3000))
    drop(home, ("samples.tsv", annotations), (name, (study / "m.tsv").read_text()))
    home.sees("condition1, condition2", ".annotations")
    read = figures(home, ".reading")
    assert (read["Genes"], read["Samples"]) == ("48", "100")
    home.find("[name=clusmethod]").send_keys("gmm")
    assert figures(home, ".estimate")["Pairs"] == "1.13K"

    home.press("Start the run")
    home.sees("done", ".job .badge")
    assert home.texts(".job h2") == [name]
    assert [text.split(" (")[0] for text in home.texts(".settings td")[:2]] == [name, "samples.tsv"]
    assert b"samples.tsv" in home.download("report.html")[1]
    assert home.download("edges.tsv") == ("edges.tsv", (study / "out/edges.tsv").read_bytes())

    job_tab = home.driver.current_window_handle
    home.press("Open the report")
    (report_tab,) = home.until(lambda: set(home.driver.window_handles) - {job_tab})
    home.driver.switch_to.window(report_tab)
    home.sees("condition1")
    home.script("document.body.textContent = ''")
    home.driver.refresh()
    home.sees("condition1")
    home.open(home.driver.current_url.split("?")[0])
    home.sees("condition1")
    home.driver.close()
    home.driver.switch_to.window(job_tab)

    home.press("Explore the network")
    home.press("Genes")
    edges = len((study / "out/edges.tsv").read_text().splitlines()) - 1
    assert home.settle().endswith(f" {edges} edges")
    home.type(home.field("Search for a gene"), "gene\n")
    home.find(".neighbours button").click()
    home.choose("Samples by", "batch")
    home.sees("batch2", ".key")

    home.press("Results")
    home.press("Delete")
    home.driver.switch_to.alert.accept()
    home.sees("None yet", ".jobs")
    assert uploads(tmp_path) == 0
    home.press("Sign out")
    home.driver.refresh()
    home.field("Token")


def test_bad_input_is_explained_and_can_be_put_right(home, study, tmp_path):
    drop(home, ("big.tsv", "1" * 1_100_000))
    home.sees("the server takes at most", ".problem")
    drop(home, ("short.tsv", "gene\ta\tb\tc\ng1\t1\t2\t3\ng2\t1\t2\t3\ng3\t1\n"))
    home.sees("line 4", ".problem")
    assert home.texts(".problem")[0].startswith("short.tsv")
    assert home.texts(".start button:disabled") == ["Start the run"]

    home.field("Expression matrix").send_keys(str(study / "m.tsv"))
    home.sees("gene000001", ".preview td")
    home.script("document.querySelector('details').open = true")
    home.find("[name=transpose]").click()
    home.sees("sample00001", ".preview td")
    home.find("[name=mincorr]").send_keys("7\t")
    home.sees("“Least |r|”: 7 is out of range", ".problem")
    assert home.texts(".start button:disabled") == ["Start the run"]
    home.sees("m.tsv", ".uploads")
    assert uploads(tmp_path) == 1
    home.press("Remove Expression matrix")
    home.sees("None yet", ".uploads")
    assert uploads(tmp_path) == 0


def test_the_form_runs_what_it_shows(home, study, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"note": ["see the next sheet"]}).to_excel(book, sheet_name="read me")
        sheet = pd.read_csv(study / "m.annotations.tsv", sep="\t", index_col=0)
        sheet.to_excel(book, sheet_name="samples")
    home.field("Expression matrix").send_keys(str(study / "m.tsv"))
    home.press("Correlations only")
    enter(home, "minsamp", "30")
    home.field("Sample annotations").send_keys(str(tmp_path / "book.xlsx"))
    home.find("details[open]")
    enter(home, "amx-sheet", "samples")
    home.sees("condition1, condition2", ".annotations")
    home.press("Tested network")
    home.press("More options")
    enter(home, "samples", "condition=condition1,condition2\nbatch!=batch1")
    home.field("Gene sets").send_keys(str(study / "sets.gmt"))
    drop(home, ("other.tsv", (study / "m.tsv").read_text()))
    home.sees("other.tsv", ".chosen")
    home.press("Start the run")
    home.sees("done", ".job .badge")
    shown = dict(zip(home.texts(".settings th"), home.texts(".settings td"), strict=True))
    assert (shown["Fewest samples"], shown["Annotations' sheet"]) == ("30", "samples")
    report = home.download("report.html")[1]
    assert b"--minsamp=30" in report and report.count(b"--samples=") == 2
    home.sees("modules/enrichment.tsv", ".files")

    home.press("All jobs")
    home.sees("other.tsv", ".jobs")
    with home.narrowed():
        assert home.script(IS_READABLE)


def test_a_running_job_is_watched_and_cancelled(home, tmp_path):
    matrix = tmp_path / "slow.tsv.gz"
    kincc("simulate", "--output", matrix, "--genes", 2500, "--samples", 80)
    home.field("Expression matrix").send_keys(str(matrix))
    home.find("[name=clusmethod]").send_keys("gmm")
    home.press("Start the run")
    home.sees("running", ".job .badge")
    home.find(".job progress")
    home.press("Cancel the job")
    home.driver.switch_to.alert.accept()
    home.sees("cancelled", ".job .badge")
    home.press("Edit and run again")
    home.sees("slow.tsv.gz", ".chosen")
    assert figures(home, ".reading")["Genes"] == "2,500"
    assert home.find("[name=clusmethod]").get_property("value") == "gmm"
    assert uploads(tmp_path) == 1


def test_a_finished_network_is_added_and_removed(home, study):
    home.field("Expression matrix").send_keys(str(study / "out/network.h5"))
    home.press("Add this network")
    home.sees("48 genes", ".title")
    home.press("All networks")
    home.press("Remove")
    home.driver.switch_to.alert.accept()
    home.sees("None yet", ".networks")
