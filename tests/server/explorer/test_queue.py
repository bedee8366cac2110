"""kincc serve in Chromium: from two files to a network on the screen."""

import pytest
from browser import server

from support import kincc

pytestmark = pytest.mark.heavy

DROP = """
const files = new DataTransfer();
for (const [name, text] of arguments[1]) files.items.add(new File([text], name));
arguments[0].dispatchEvent(new DragEvent("drop", {dataTransfer: files, bubbles: true}));
"""


@pytest.fixture
def home(page, tmp_path):
    state = tmp_path / "state"
    with server("serve", "--state", state, "--devices", "cpu", "--max-upload", "1M") as address:
        page.open(address, token=(state / "token").read_text().strip())
        yield page
        page.open("about:blank")


def drop(page, *files):
    page.script(DROP, page.find(".drop"), files)


def figures(page, part):
    page.find(f"{part} dd")
    return dict(zip(page.texts(f"{part} dt"), page.texts(f"{part} dd"), strict=True))


def test_from_dropped_files_to_a_scatter_plot(home, study):
    name = "../<b>\"m'.tsv"
    annotations = (study / "m.annotations.tsv").read_text()
    drop(home, ("samples.tsv", annotations), (name, (study / "m.tsv").read_text()))
    home.sees("condition1, condition2", ".annotations")
    read = figures(home, ".reading")
    assert (read["Genes"], read["Samples"]) == ("48", "100")
    home.find("[name=clusmethod]").send_keys("gmm")
    assert figures(home, ".estimate")["Pairs"] == "1.13K"

    home.press("Start the run")
    home.sees("done", ".job .badge")
    assert home.texts(".job h2") == [name]
    assert home.download("edges.tsv") == ("edges.tsv", (study / "out/edges.tsv").read_bytes())

    job_tab = home.driver.current_window_handle
    home.press("Open the report")
    (report_tab,) = home.until(lambda: set(home.driver.window_handles) - {job_tab})
    home.driver.switch_to.window(report_tab)
    home.sees("condition1")
    home.driver.close()
    home.driver.switch_to.window(job_tab)

    home.press("Explore the network")
    edges = len((study / "out/edges.tsv").read_text().splitlines()) - 1
    assert home.settle().endswith(f" {edges} edges")
    home.field("Search for a gene").send_keys("gene\n")
    home.find(".neighbours button").click()
    home.choose("Samples by", "batch")
    home.sees("batch2", ".key")

    home.press("Results")
    home.press("Delete")
    home.driver.switch_to.alert.accept()
    home.sees("None yet", ".jobs")


def test_bad_input_is_explained_and_can_be_put_right(home, study):
    drop(home, ("big.tsv", "1" * 1_100_000))
    home.sees("the server takes at most", ".problem")
    drop(home, ("short.tsv", "gene\ta\tb\tc\ng1\t1\t2\t3\ng2\t1\t2\t3\ng3\t1\n"))
    home.sees("line 4", ".problem")
    assert home.texts(".start button:disabled") == ["Start the run"]

    home.field("Expression matrix").send_keys(str(study / "m.tsv"))
    home.sees("gene000001", ".preview td")
    home.press("Read it differently")
    home.find("[name=transpose]").click()
    home.sees("sample00001", ".preview td")
    home.find("[name=mincorr]").send_keys("7\t")
    home.sees("mincorr", ".problem")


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


def test_a_finished_network_is_added_and_removed(home, study):
    home.field("Expression matrix").send_keys(str(study / "out/network.h5"))
    home.press("Add this network")
    home.sees("48 genes", ".title")
    home.press("All networks")
    home.press("Remove")
    home.driver.switch_to.alert.accept()
    home.sees("None yet", ".networks")
