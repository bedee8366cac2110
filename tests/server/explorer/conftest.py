import pandas as pd
import pytest
from browser import browser

from support import kincc


@pytest.fixture(scope="session")
def only_page(tmp_path_factory):
    with browser(tmp_path_factory.mktemp("downloads")) as page:
        yield page


@pytest.fixture
def page(only_page):
    yield only_page
    assert only_page.faults() == []


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """A matrix with three planted modules, its annotations, and its tested network."""
    folder = tmp_path_factory.mktemp("study")
    matrix, table = folder / "m.tsv", folder / "m.annotations.tsv"
    size = "--genes 48 --samples 100 --modules 3 --module-size 12 --specific 1 --missing 0.01"
    kincc("simulate", "--output", matrix, *size.split())
    planted = pd.read_csv(folder / "m.truth.tsv", sep="\t", index_col=0).module.dropna()
    sets = [[module, "", *genes.index[:8]] for module, genes in planted.groupby(planted)]
    (folder / "sets.gmt").write_text("".join("\t".join(row) + "\n" for row in sets))
    flags = f"--gene-sets {folder}/sets.gmt --background measured"
    flags += " --clusmethod gmm --backend cpu --threads 1"
    kincc("network", "--input", matrix, "--amx", table, "--output", folder / "out", *flags.split())
    return folder
