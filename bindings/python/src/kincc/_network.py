"""A results folder or a network file. kincc-network(5) describes the file."""

import base64
import html
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from ._program import FilePath, KinccError
from ._tables import read_eigengenes, read_table

NEWEST_FORMAT = 2
SHOWN_FIGURES = "module-map.svg", "module-traits-*.svg", "degrees.svg"


def read_texts(file: h5py.File, name: str) -> list[str]:
    return [text.decode("utf-8") for text in file[name][:]]


def read_edges(file: h5py.File, rows: Any = slice(None), tests: bool = False) -> pd.DataFrame:
    genes = read_texts(file, "genes")
    columns = {
        end: pd.Categorical.from_codes(file["edges"][end][rows], genes)
        for end in ("source", "target")
    }
    for name in "r", "size", "cluster", "clusters", "margin":
        if name in file["edges"]:
            columns[name] = file["edges"][name][rows]
    for number, name in enumerate(read_texts(file, "extra/names")):
        if name.startswith("test/") == tests:
            columns[name] = file[f"extra/{number}"][rows]
    return pd.DataFrame(columns)


def rows_of_gene(file: h5py.File, gene: int) -> list[int]:
    offsets, targets = file["index/source_offsets"][:], file["edges/target"]
    rows = list(range(offsets[gene], offsets[gene + 1]))
    first, end = file["index/target_offsets"][gene : gene + 2]
    for source in np.unique(gene + file["index/source_steps"][first:end].cumsum()):
        first, end = offsets[source : source + 2]
        rows.extend(first + np.flatnonzero(targets[first:end] == gene))
    return rows


class Network:
    """Each property is read from the files when it is used, so keep a large one in a variable."""

    def __init__(self, path: FilePath, *, owner: object = None) -> None:
        self.path = Path(path).expanduser().absolute()
        self.file = self.path / "network.h5" if self.path.is_dir() else self.path
        self._owner = owner  # of a temporary folder, which lasts as long as it does
        self._open().close()

    def _open(self) -> h5py.File:
        if not self.file.exists():
            raise FileNotFoundError(f"{self.file}: there is no such file")
        if h5py.is_hdf5(self.file):
            file = h5py.File(self.file, "r")
            is_network = file.attrs.get("format") == b"kincc-network"
            if is_network and file.attrs["format_version"] <= NEWEST_FORMAT:
                return file
            file.close()
            if is_network:
                raise KinccError(f"{self.file} is from a later kincc; upgrade this package")
        raise KinccError(f"{self.file} is not a network of kincc's")

    def _table_path(self, name: str) -> Path:
        path = self.path / f"{name}.tsv"
        if not path.is_file():
            raise KinccError(
                f"{self.path} has no {name}.tsv; only a folder from network() has tables, "
                "and only those of the steps that ran: associations need annotations"
            )
        return path

    def table(self, name: str) -> pd.DataFrame:
        """Any table of the folder, such as "edge_conditions" or "modules/enrichment"."""
        return read_table(self._table_path(name))

    @property
    def digest(self) -> str:
        """What `kincc info` prints: equal for equal networks."""
        with self._open() as file:
            return str(file.attrs["digest"].decode())

    @property
    def genes(self) -> list[str]:
        """All genes, with an edge or not, in the order of to_sparse()."""
        with self._open() as file:
            return read_texts(file, "genes")

    @property
    def edges(self) -> pd.DataFrame:
        """A row for each edge. A pair has several if it is linked in several clusters."""
        with self._open() as file:
            return read_edges(file)

    @property
    def edge_tests(self) -> pd.DataFrame:
        """The edges, with their tests against the annotations."""
        with self._open() as file:
            return read_edges(file, tests=True)

    @property
    def nodes(self) -> pd.DataFrame:
        """The genes that have an edge, by name, with their degrees and any modules."""
        if self.path.is_dir():
            return self.table("nodes").set_index("name")
        with self._open() as file:
            degrees = np.diff(file["index/source_offsets"][:] + file["index/target_offsets"][:])
        return pd.DataFrame({"Degree": degrees}, pd.Index(self.genes, name="name"))[degrees > 0]

    @property
    def modules(self) -> pd.DataFrame:
        """A row for each module, with its size and hubs."""
        return self.table("modules/modules")

    @property
    def eigengenes(self) -> pd.DataFrame:
        """A row for each sample or pool, and a column for each module."""
        return read_eigengenes(self._table_path("modules/eigengenes"))

    @property
    def associations(self) -> pd.DataFrame:
        """The tests of the eigengenes against the annotations."""
        return self.table("modules/associations")

    def neighbours(self, gene: str) -> pd.DataFrame:
        """The edges of one gene, by its name or symbol, strongest first. No others are loaded."""
        genes = self.genes
        if gene not in genes:
            gene = self._name_of_symbol(gene, genes)
        with self._open() as file:
            edges = read_edges(file, rows_of_gene(file, genes.index(gene)) or slice(0))
        source, target = edges.pop("source"), edges.pop("target")
        edges.insert(0, "gene", source.where(source != gene, target).astype(str))
        return edges.sort_values("r", key=lambda r: -r.abs(), kind="stable", ignore_index=True)

    def _name_of_symbol(self, symbol: str, genes: list[str]) -> str:
        names: list[str] = []
        if (self.path / "symbols.tsv").is_file():
            table = self.table("symbols")
            names = list(table["gene"][(table.get("symbol") == symbol) & table["gene"].isin(genes)])
        if len(names) > 1:
            raise KeyError(f"{symbol} stands for {', '.join(names)}; name one of them")
        if not names:
            raise KeyError(f"the network has no gene {symbol}")
        return names[0]

    def _links(self) -> pd.DataFrame:
        edges = self.edges.assign(weight=lambda edges: edges["r"].abs())
        edges = edges.sort_values("weight", ascending=False, kind="stable")
        return edges.drop_duplicates(["source", "target"]).sort_index()

    def to_sparse(self) -> sparse.csr_matrix:
        """The symmetric matrix of `genes`, with the r of each pair's strongest edge."""
        links, size = self._links(), len(self.genes)
        ends = links["source"].cat.codes, links["target"].cat.codes
        lower = sparse.csr_matrix((links["r"], ends), shape=(size, size))
        return lower + lower.T

    def to_igraph(self) -> Any:
        """Each pair's strongest edge, with |r| as `weight`, and the columns of `nodes`."""
        import igraph

        links, nodes = self._links(), self.nodes
        ends = [nodes.index.get_indexer(links.pop(end)).tolist() for end in ("source", "target")]
        return igraph.Graph(
            len(nodes),
            list(zip(*ends, strict=True)),
            vertex_attrs=nodes.reset_index().to_dict("list"),
            edge_attrs=links.to_dict("list"),
        )

    def to_networkx(self) -> Any:
        """The same graph as to_igraph()."""
        import networkx

        graph = networkx.from_pandas_edgelist(self._links(), edge_attr=True)
        graph.add_nodes_from(self.nodes.to_dict("index").items())
        return graph

    def annotate(self, adata: Any, key: str = "kincc") -> None:
        """Sets var[KEY_module], var[KEY_membership] and obsm[KEY_eigengenes] of an AnnData.

        Pooled cells get their own values. What the network left out is missing.
        """
        eigengenes = self.eigengenes
        if (self.path / "modules/cell_eigengenes.tsv").is_file():
            cells = self.table("modules/cell_eigengenes")
            eigengenes = cells.set_index(cells.columns[0])[eigengenes.columns]
        for kind, names, known in (
            ("genes", adata.var_names, self.genes),
            ("samples", adata.obs_names, eigengenes.index),
        ):
            if not names.is_unique:
                raise ValueError(f"some of the AnnData's {kind} share a name; make them unique")
            if not names.isin(known).any():
                raise ValueError(f"none of the AnnData's {kind} is in the network")
        nodes = self.nodes.reindex(adata.var_names)
        adata.var[f"{key}_module"] = nodes["Module"].astype("Int32")
        adata.var[f"{key}_membership"] = nodes["Membership"]
        adata.obsm[f"{key}_eigengenes"] = eigengenes.reindex(adata.obs_names)

    def __repr__(self) -> str:
        with self._open() as file:
            sizes = [len(file[name]) for name in ("genes", "samples", "edges/r")]
        text = "kincc network of {:,} genes, {:,} samples and {:,} edges".format(*sizes)
        return f"<{text}, in {self.path}>"

    def _repr_html_(self) -> str:
        parts = [f"<p>{html.escape(repr(self)[1:-1])}</p>"]
        if (self.path / "modules/modules.tsv").is_file():
            parts.append(self.modules.to_html(index=False, max_rows=20))
        for pattern in SHOWN_FIGURES:
            for figure in sorted(self.path.glob(f"figures/{pattern}")):
                data = base64.b64encode(figure.read_bytes()).decode()
                name = html.escape(figure.stem)
                parts.append(f'<img alt="{name}" src="data:image/svg+xml;base64,{data}">')
        return "\n".join(parts)


def open(path: FilePath) -> Network:
    """Opens a results folder or a network file. This needs no program."""
    return Network(path)
