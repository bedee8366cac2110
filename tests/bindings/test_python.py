"""The Python package gives what the command line gives."""

import gc
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tarfile

import anndata
import h5py
import kincc
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from support import KINCC, ROOT
from support import kincc as command

QUICK = {"threads": 1, "backend": "cpu"}
ODD_NAMES = ["NA", "007", "=1+1", 'say "hi"', "βeta", "a,b", "$(touch x)", "1e5"]


@pytest.fixture(scope="module", autouse=True)
def program():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KINCC", str(KINCC))
        yield


def digest_of(path):
    return json.loads(command("info", path, "--json").stdout)["digest"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A matrix with odd names and its annotations, and the command line's results for them."""
    folder = tmp_path_factory.mktemp("study")
    sizes = "--genes", 60, "--samples", 60, "--modules", 2, "--module-size", 20, "--traits", 1
    command("simulate", "--output", folder / "m.tsv", *sizes, "--missing", 0.01)
    frame = pd.read_csv(folder / "m.tsv", sep="\t", index_col=0)
    frame.index = pd.Index([*ODD_NAMES, *frame.index[len(ODD_NAMES) :]], name="gene")
    frame.to_csv(folder / "m.tsv", sep="\t", na_rep="NA")
    files = "--input", folder / "m.tsv", "--amx", folder / "m.annotations.tsv"
    command("network", *files, "--output", folder / "results", "--threads", 1)
    return folder, frame, pd.read_csv(folder / "m.annotations.tsv", sep="\t", index_col=0)


@pytest.fixture
def net(study):
    return kincc.open(study[0] / "results")


def as_anndata(frame, **parts):
    values = frame.to_numpy(np.float32).T
    adata = anndata.AnnData(values, **parts)
    adata.obs_names, adata.var_names = frame.columns, frame.index
    return adata


def test_the_versions_agree():
    assert command("--version").stdout.split()[1] == kincc.__version__
    assert f"Version: {kincc.__version__}\n" in (ROOT / "bindings/r/DESCRIPTION").read_text()


@pytest.mark.parametrize("kind", ["frame", "columns", "anndata", "path"])
def test_network_gives_the_command_lines_digest(study, kind, capsys):
    folder, frame, samples = study
    inputs = {
        "frame": (frame, samples[::-1]),
        "columns": (frame.reset_index(), samples.reset_index()),
        "anndata": (as_anndata(frame, obs=samples.copy()),),
        "path": (folder / "m.tsv", samples),
    }
    result = kincc.network(*inputs[kind], no_modules=True, groups="none", **QUICK)
    assert result.digest == digest_of(folder / "results/network.h5")
    assert "60 genes by 60 samples" in capsys.readouterr().err
    path = result.path
    del result
    gc.collect()
    assert not path.exists()


def test_values_arrive_exactly_in_every_container():
    rng = np.random.default_rng(1)
    values = rng.normal(size=(5, 40)) * 10.0 ** rng.integers(-20, 20, (5, 40))
    values[rng.random(values.shape) < 0.3] = 0
    values[0, 0] = np.nan
    halves = sparse.csr_matrix(values / 2)
    doubled = halves.data.repeat(2), halves.indices.repeat(2), 2 * halves.indptr
    for x, options in (
        (values, {}),
        (values.T, {"transpose": True}),
        (np.ma.masked_equal(np.nan_to_num(values, nan=7), 7), {}),
        (sparse.coo_matrix(values), {}),
        (sparse.csr_matrix(doubled), {}),
        (pd.DataFrame(values).astype("Float64"), {}),
        (pd.DataFrame(values).astype(pd.SparseDtype(float, 0)), {}),
    ):
        result = kincc.similarity(x, **options, **QUICK)
        with h5py.File(result.file) as file:
            np.testing.assert_array_equal(file["matrix"][:], values.astype(np.float32))


def test_sparse_data_stay_sparse():
    # Dense, these would be 80 GB.
    x = sparse.csr_matrix(([1.0], ([0], [0])), shape=(100_000, 100_000))
    with pytest.raises(kincc.KinccError, match="--no-such-flag"):
        kincc.network(x, no_such_flag=1)


def test_pooled_cells_come_from_the_counts_and_get_their_own_eigengenes(tmp_path):
    rng = np.random.default_rng(2)
    programmes = np.exp(rng.normal(size=(400, 2))).repeat(20, axis=1)
    rates = np.hstack([programmes, np.ones((400, 60))])
    counts = sparse.csr_matrix(rng.poisson(rates).astype(np.float32))
    adata = anndata.AnnData(counts.log1p(), layers={"counts": counts})
    adata.var_names = [f"ENSG{i:011}" for i in range(100)]
    adata.var["gene_name"] = [f"SYM{i}" for i in range(100)]
    adata.write_h5ad(tmp_path / "cells.h5ad")
    flags = "--output", tmp_path / "cli", "--pool", 8, "--threads", 1
    command("network", "--input", tmp_path / "cells.h5ad", *flags)
    result = kincc.network(adata, pool=8, **QUICK)
    assert result.digest == digest_of(tmp_path / "cli/network.h5")
    assert result.neighbours("SYM3").equals(result.neighbours(adata.var_names[3]))
    result.annotate(adata)
    module = adata.var["kincc_module"].iloc[0]
    scores = adata.obsm["kincc_eigengenes"][f"module_{module}"]
    assert np.corrcoef(scores, np.log(programmes[:, 0]))[0, 1] > 0.7


def test_numbered_categories_stay_labels(study):
    folder, frame, samples = study
    numbered = pd.DataFrame({"kind": pd.Categorical(np.arange(60) % 3)}, samples.index)
    result = kincc.network(frame, numbered, clusmethod="none", groups="none", **QUICK)
    assert set(result.associations["label"]) == {"", "0", "1", "2"}
    with pytest.raises(ValueError, match="categories of kind"):
        kincc.network(folder / "m.tsv", numbered)


def test_edges_and_neighbours_are_those_that_extract_writes(net):
    text = command("extract", "--input", net.file, "--output", "-", "--format", "csv").stdout
    edges = net.edges
    assert len(edges) == len(text.splitlines()) - 1 and edges["clusters"].max() > 1
    written = net.table("edges")
    for ours, theirs in ("source", "Source"), ("target", "Target"), ("size", "Cluster_Size"):
        assert list(edges[ours]) == list(written[theirs])
    assert list(edges["r"]) == list(written["Similarity_Score"].astype(np.float32))
    assert any(name.startswith("test/") for name in net.edge_tests)
    for gene in net.genes:
        own = written[(written["Source"] == gene) | (written["Target"] == gene)]
        others = own["Source"].where(own["Source"] != gene, own["Target"])
        found = net.neighbours(gene)
        expected = zip(others, own["Similarity_Score"].astype(np.float32), strict=True)
        assert sorted(zip(found["gene"], found["r"], strict=True)) == sorted(expected)
        assert found["r"].abs().is_monotonic_decreasing
    with pytest.raises(KeyError, match="no gene absent"):
        net.neighbours("absent")


def test_graphs_are_the_adjacency_that_extract_writes(net, tmp_path):
    command("extract", "--input", net.file, "--output", tmp_path / "a.mtx")
    expected = np.sort(io.mmread(tmp_path / "a.mtx").data.astype(np.float32))
    matrix, genes = net.to_sparse(), net.genes
    np.testing.assert_array_equal(np.sort(matrix.data), expected)
    graph, other = net.to_igraph(), net.to_networkx()
    assert graph.ecount() == other.number_of_edges() == matrix.nnz // 2
    for edge in graph.es:
        a, b = graph.vs[edge.tuple]["name"]
        assert edge["r"] == other[a][b]["r"] == matrix[genes.index(a), genes.index(b)]
    assert graph.vs["Neighbours"] == graph.degree()
    assert all(other.nodes[gene]["Neighbours"] == degree for gene, degree in other.degree)
    assert kincc.open(net.file).nodes["Degree"].equals(net.nodes["Degree"])


def test_modules_go_back_into_an_anndata(study, net, tmp_path):
    _, frame, _ = study
    adata = as_anndata(frame.iloc[::-1, ::-1])
    net.annotate(adata)
    adata.write_h5ad(tmp_path / "annotated.h5ad")
    assert sorted(adata.var["kincc_module"].value_counts()) == sorted(net.modules["genes"])
    members = net.table("modules/membership").dropna(subset="module")
    assert set(ODD_NAMES) & set(members["gene"])
    for gene, module, membership in members[["gene", "module", "membership"]].to_numpy():
        assert adata.var["kincc_module"][gene] == module
        r = frame.loc[gene].corr(adata.obsm["kincc_eigengenes"][f"module_{module}"])
        assert r == pytest.approx(membership, abs=0.05)
    with pytest.raises(ValueError, match="none of the AnnData's genes"):
        net.annotate(as_anndata(frame.rename(index="x{}".format)))


def test_contrast_propagate_and_preserve_give_the_command_lines_tables(study, net, tmp_path):
    folder, frame, samples = study
    matrix, amx = folder / "m.tsv", ("--amx", folder / "m.annotations.tsv")
    groups = [samples.columns[0], *samples.iloc[:, 0].unique()]
    (tmp_path / "seeds").write_text("007\nβeta\n")

    def is_as_written(name, *words):
        command(name, *words, "--output", tmp_path / "expected.tsv")
        return (tmp_path / "expected.tsv").read_bytes() == (tmp_path / name).read_bytes()

    changed = kincc.contrast(frame, samples, tmp_path / "contrast", groups=groups)
    assert is_as_written("contrast", "--input", matrix, *amx, "--groups", ",".join(groups))
    assert len(changed.links) and changed.genes["changed"].sum() == 2 * len(changed.links)
    ranked = kincc.propagate(net, ["007", "βeta"], tmp_path / "propagate", lambda_=2)
    seeds = "--seeds", tmp_path / "seeds"
    assert is_as_written("propagate", "--input", net.file, *seeds, "--lambda", 2)
    assert set(ranked["gene"][ranked["seed"]]) == {"007", "βeta"}
    assert set(ranked["gene"]) == set(frame.index)
    held = kincc.preserve(net, frame, samples, tmp_path / "preserve")
    assert is_as_written("preserve", "--input", net.path, "--matrix", matrix, *amx)
    pd.testing.assert_frame_equal(held.eigengenes, net.eigengenes, atol=1e-6)
    assert len(held.associations) == len(net.associations)
    assert kincc.preserve(net, frame).associations.empty


def test_options_reach_the_program_untouched(study, tmp_path, monkeypatch):
    _, frame, samples = study
    monkeypatch.chdir(tmp_path)
    name = "-a b; $(touch x) 'q'.h5"
    result = kincc.similarity(frame, name, preout=False, top_n=1e1, mincorr=None, **QUICK)
    assert len(result.edges) == 10 and {path.name[:4] for path in tmp_path.iterdir()} == {"-a b"}
    assert "--preout false" in kincc.run("info", result.file)
    halves = samples.assign(a=np.arange(60), b=np.arange(60))
    plan = json.loads(kincc.plan(frame, halves, samples=[["a>9"], ["b<50"]], json=True))
    assert re.search(r'"samples": 40\b', json.dumps(plan))
    with pytest.raises(ValueError, match="dry run"):
        kincc.network(frame, dry_run=True)


def test_errors_name_their_cause(study, net, tmp_path, monkeypatch):
    folder, frame, _ = study
    with pytest.raises(kincc.KinccError, match=r"^unknown option --topk.*--top-k"):
        kincc.network(frame, topk=3)
    with pytest.raises(TypeError, match="numbers as text"):
        kincc.network(frame.astype({frame.columns[3]: str}))
    with pytest.raises(kincc.KinccError, match="not a network"):
        kincc.open(folder / "m.tsv")
    with pytest.raises(kincc.KinccError, match=r"has no modules/modules\.tsv"):
        kincc.open(net.file).table("modules/modules")
    with h5py.File(shutil.copy(net.file, tmp_path), "r+") as file:
        file.attrs["format_version"] = 99
    with pytest.raises(kincc.KinccError, match="later kincc"):
        kincc.open(tmp_path)
    monkeypatch.setenv("KINCC", str(tmp_path / "old"))
    with pytest.raises(kincc.KinccError, match="/old was not found"):
        kincc.similarity(frame)
    (tmp_path / "old").write_text("#!/bin/sh\necho kincc 0.1.0\n")
    (tmp_path / "old").chmod(0o755)
    with pytest.raises(kincc.KinccError, match=r"/old --version says 'kincc 0\.1\.0'"):
        kincc.similarity(frame)


def test_an_interrupt_stops_the_program_and_keeps_its_journal(tmp_path):
    script = (
        "import kincc, numpy, signal\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "x = numpy.random.default_rng(1).normal(size=(3000, 200))\n"
        "kincc.similarity(x, 'net.h5', clusmethod='gmm', threads=1, backend='cpu')"
    )
    (tmp_path / "tmp").mkdir()
    paths = {"PYTHONPATH": str(ROOT / "bindings/python/src"), "TMPDIR": str(tmp_path / "tmp")}
    with subprocess.Popen(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env={**os.environ, **paths},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as python:
        assert any("scored" in line for line in python.stderr)
        python.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in python.stderr.read()
    with pytest.raises(ProcessLookupError):
        os.killpg(python.pid, 0)
    assert [path.name for path in tmp_path.glob("net*")] == ["net.h5.journal"]
    assert not list((tmp_path / "tmp").iterdir())


def test_a_notebook_shows_the_summary_and_figures(net, tmp_path):
    page = kincc.open(shutil.copytree(net.path, tmp_path / "<b>"))._repr_html_()
    assert f"60 genes, 60 samples and {len(net.edges):,} edges" in page and "<b>" not in page
    assert "<table" in page and '<img alt="module-map" src="data:image/svg+xml' in page


def test_the_first_releases_folder_opens(tmp_path):
    with tarfile.open(ROOT / "tests/stored/0.1.0.tar.xz") as archive:
        archive.extractall(tmp_path)
    old = kincc.open(tmp_path / "results")
    assert len(old.edges) == len(old.table("edges")) == old.nodes["Degree"].sum() / 2
    assert old.eigengenes.shape[1] == len(old.modules) == old.associations["module"].nunique()
    assert old.to_igraph().ecount() == old.to_sparse().nnz / 2
