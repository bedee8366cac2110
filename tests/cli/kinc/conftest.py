import shutil

import pytest
from kinc_files import make_project


@pytest.fixture(scope="session")
def kinc_project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinc")
    return folder, make_project(folder)


@pytest.fixture
def here(kinc_project, tmp_path):
    """A folder with a.txt, amx.txt, and a.emx, a.ccm, a.cmx, a.csm and a.cpm made from them."""
    return shutil.copytree(kinc_project[0], tmp_path / "here")
