import pytest
from browser import chromium

from support import kincc


@pytest.fixture(scope="session")
def chromium_page(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("downloads")) as page:
        yield page


@pytest.fixture
def page(chromium_page):
    yield chromium_page
    assert chromium_page.faults() == []


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """A matrix with three planted modules, its annotations, and its tested network."""
    folder = tmp_path_factory.mktemp("study")
    matrix, table = folder / "m.tsv", folder / "m.annotations.tsv"
    size = "--genes 48 --samples 100 --modules 3 --module-size 12 --specific 1 --missing 0.01"
    kincc("simulate", "--output", matrix, *size.split())
    flags = "--clusmethod gmm --backend cpu --threads 1"
    kincc("network", "--input", matrix, "--amx", table, "--output", folder / "out", *flags.split())
    return folder
