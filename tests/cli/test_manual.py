"""The man pages and --help say the same."""

import re
import subprocess

import pytest

from support import ROOT, kincc

OVERVIEW = kincc("--help").stdout
SUMMARIES = dict(re.findall(r"^  ([a-z-]+) +(.*)", OVERVIEW, re.MULTILINE))
COMMANDS = list(SUMMARIES)
PAGES = sorted((ROOT / "man").glob("*.[1-8]"))
FLAG = r"--([a-z][a-z0-9-]*)"


def source(name):
    return (ROOT / "man" / name).read_text().replace("\\-", "-")


def flags_of(page):
    tags = re.findall(r"^\.T[PQ].*\n(.*)", page, re.MULTILINE)
    return set(re.findall(FLAG, "\n".join(tags))) - {"help"}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_page_documents_exactly_the_options_of_its_command(command):
    offered = set(re.findall(f"^  {FLAG}", kincc(command, "--help").stdout, re.MULTILINE))
    page = source(f"kincc-{command}.1")
    listed = flags_of(page)
    # The flags for reading a matrix or annotations stand once, in a page that the others cite.
    if "kincc-formats (7)" in page:
        for section in source("kincc-formats.7").split("\n.SH ")[1:]:
            listed |= flags_of(section) if flags_of(section) <= offered else set()
    assert offered or command in ("dump", "settings")
    assert listed == offered


def test_the_main_page_has_the_groups_and_summaries_of_help():
    page = source("kincc.1")
    assert re.findall(r"kincc-(\S+) \(1\)\n(.*)", page) == list(SUMMARIES.items())
    assert re.findall(r"^\.SS (.*)\n\.TP.*\n.BR kincc-(\S+)", page, re.MULTILINE) == re.findall(
        r"^([A-Z][a-z].*):\n  ([a-z-]+)", OVERVIEW, re.MULTILINE
    )


@pytest.mark.parametrize(("command", "summary"), SUMMARIES.items(), ids=COMMANDS)
def test_a_summary_is_a_short_phrase_that_heads_the_page(command, summary):
    assert re.fullmatch(r"[a-z].{,64}[^.]", summary)
    assert f".SH NAME\nkincc-{command} - {summary}\n" in source(f"kincc-{command}.1")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_is_well_formed_installed_and_refers_to_real_pages(page):
    groff = ["groff", "-man", "-t", "-ww", "-z", "-Tutf8", page]
    assert subprocess.run(groff, capture_output=True, text=True, check=True).stderr == ""
    referred = re.findall(r"(kincc[a-z-]*) ?\((\d)\)", source(page.name))
    assert {".".join(reference) for reference in referred} <= {other.name for other in PAGES}
    fragments = [ROOT / "Makefile.am", *ROOT.glob("src/**/*.am"), *ROOT.glob("tests/**/*.am")]
    assert any(f"man/{page.name}" in fragment.read_text() for fragment in fragments)
