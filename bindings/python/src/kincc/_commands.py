"""The commands that take data in memory, and give their results back."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import pandas as pd

from ._inputs import Options, write_inputs, write_options
from ._network import Network
from ._program import FilePath, run
from ._tables import read_eigengenes, read_table


class Contrast(NamedTuple):
    links: pd.DataFrame
    genes: pd.DataFrame


class Preservation(NamedTuple):
    modules: pd.DataFrame
    eigengenes: pd.DataFrame
    associations: pd.DataFrame


@contextmanager
def scratch() -> Iterator[Path]:
    with TemporaryDirectory(prefix="kincc-") as folder:
        yield Path(folder)


def destination(output: FilePath | None, default: Path) -> Path:
    return default if output is None else Path(output).expanduser().absolute()


def beside(table: Path, kind: str) -> Path:
    return table.with_name(f"{Path(table.name.removesuffix('.gz')).stem}.{kind}.tsv")


def as_network(net: Network | FilePath) -> Network:
    return net if isinstance(net, Network) else Network(net)


def build(
    command: str, name: str, x: Any, annotations: Any, output: FilePath | None, options: Options
) -> Network:
    if options.get("dry_run"):
        raise ValueError("a dry run gives no network; use kincc.plan() or kincc.run()")
    owner = TemporaryDirectory(prefix="kincc-") if output is None else None
    path = destination(output, Path(owner.name if owner else "", name))
    with scratch() as folder:
        run(command, output=path, **write_inputs(folder, "input", x, annotations, options))
    return Network(path, owner=owner)


def network(
    x: Any, annotations: Any = None, output: FilePath | None = None, **options: Any
) -> Network:
    """Goes from a matrix to a tested network with its modules, as `kincc network` does.

    x: a path, an AnnData, or a frame, array or sparse matrix with genes in rows.
    annotations: a path, or a frame with a row for each sample.
    output: the folder for the results, in which a second call resumes. Without it, they are in
        a temporary one, which is deleted with the returned object.
    """
    return build("network", "results", x, annotations, output, options)


def plan(x: Any, annotations: Any = None, **options: Any) -> str:
    """What network() would do, with estimates of time, edges and disk."""
    with scratch() as folder:
        inputs = write_inputs(folder, "input", x, annotations, options)
        return run("network", **{"output": folder / "results", **inputs, "dry_run": True})


def similarity(x: Any, output: FilePath | None = None, **options: Any) -> Network:
    """Scores every pair of genes of the matrix as it is. `output` is the network file."""
    return build("similarity", "network.h5", x, None, output, options)


def contrast(
    x: Any, annotations: Any = None, output: FilePath | None = None, **options: Any
) -> Contrast:
    """The links that differ between `groups=[COLUMN, A, B]`, and the genes ranked by them."""
    with scratch() as folder:
        links = destination(output, folder / "contrast.tsv")
        genes = Path(options.setdefault("nodes", beside(links, "nodes")))
        run("contrast", output=links, **write_inputs(folder, "input", x, annotations, options))
        return Contrast(read_table(links), read_table(genes))


def propagate(
    net: Network | FilePath,
    seeds: Iterable[str] | FilePath,
    output: FilePath | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Ranks all genes by closeness to the seeds: a list of names or symbols, or a file's path."""
    with scratch() as folder:
        table = destination(output, folder / "candidates.tsv")
        inputs = write_options(folder, {"seeds": seeds, **options})
        run("propagate", input=as_network(net).file, output=table, **inputs)
        return read_table(table)


def preserve(
    net: Network | FilePath,
    x: Any,
    annotations: Any = None,
    output: FilePath | None = None,
    **options: Any,
) -> Preservation:
    """Tests whether the modules of a result of network() hold in the samples of `x`."""
    with scratch() as folder:
        table = destination(output, folder / "preservation.tsv")
        eigengenes = Path(options.setdefault("eigengenes", beside(table, "eigengenes")))
        tests = Path(options.setdefault("associations", beside(table, "associations")))
        inputs = write_inputs(folder, "matrix", x, annotations, options)
        run("preserve", input=as_network(net).path, output=table, **inputs)
        associations = read_table(tests) if tests.exists() else pd.DataFrame()
        return Preservation(read_table(table), read_eigengenes(eigengenes), associations)
