"""Data in memory, as files for the program. Matrices go as AnnData, which keeps every bit."""

import os
import sys
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
from scipy import sparse

Options = dict[str, Any]


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def is_numeric(column: pd.Series) -> bool:
    return bool(pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column))


def is_unnamed(index: pd.Index) -> bool:
    return index.name is None and bool(pd.api.types.is_integer_dtype(index))


def share_of_numbers(column: pd.Series) -> float:
    return float(pd.to_numeric(column.dropna().astype(str), errors="coerce").notna().mean())


def named(names: Any) -> pd.DataFrame:
    return pd.DataFrame(index=pd.Index(names).to_flat_index().map(str))


def put_texts(group: h5py.Group, name: str, texts: Any) -> None:
    group.create_dataset(name, data=[str(text) for text in texts], dtype=h5py.string_dtype())


def put_frame(file: h5py.File, path: str, frame: pd.DataFrame) -> None:
    group = file.create_group(path)
    headings = [str(heading).replace("/", "_") for heading in frame.columns]
    if len(set(headings)) < len(headings):
        raise ValueError(f"some columns share a name: {', '.join(headings)}")
    group.attrs["_index"] = "_index"
    group.attrs["column-order"] = np.array(headings, dtype=h5py.string_dtype())
    put_texts(group, "_index", frame.index)
    for heading, (_, column) in zip(headings, frame.items(), strict=True):
        column_values = column.infer_objects()
        if not is_numeric(column_values):
            codes, labels = pd.factorize(column_values)
            group[f"{heading}/codes"] = codes
            put_texts(group[heading], "categories", labels)
        elif isinstance(column_values.dtype, np.dtype):
            group[heading] = column_values.to_numpy()
        else:
            group[heading] = column_values.to_numpy(np.float64, na_value=np.nan)


def put_values(file: h5py.File, path: str, values: Any) -> None:
    """The rows are samples."""
    if values.dtype.kind not in "iuf":
        raise TypeError(f"a matrix must hold numbers, not {values.dtype}")
    if not sparse.issparse(values):
        file[path] = np.asarray(values)
        return
    if values.format not in ("csr", "csc") or not values.has_canonical_format:
        values = values.tocsr(copy=True)
        values.sum_duplicates()
    group = file.create_group(path)
    group.attrs.update({"encoding-type": f"{values.format}_matrix", "shape": values.shape})
    for part in "data", "indices", "indptr":
        group[part] = getattr(values, part)


def split_frame(frame: pd.DataFrame) -> tuple[Any, pd.DataFrame, pd.DataFrame]:
    """The values, and what is known of the rows and of the columns."""
    frame = frame.infer_objects()
    holds_numbers = np.array([is_numeric(column) for _, column in frame.items()], dtype=bool)
    numbers, rows = frame.loc[:, holds_numbers], frame.loc[:, ~holds_numbers]
    if is_unnamed(rows.index) and rows.shape[1]:
        rows = rows.iloc[:, 1:].set_axis(rows.iloc[:, 0])
    for heading, column in rows.items():
        if share_of_numbers(column) > 0.5:
            raise TypeError(f"the column {heading} holds numbers as text; convert it or drop it")
        print(f"kincc: the column {heading} holds text, not values", file=sys.stderr)
    if all(isinstance(kind, pd.SparseDtype) and kind.fill_value == 0 for kind in numbers.dtypes):
        values = numbers.sparse.to_coo() if numbers.shape[1] else np.empty(numbers.shape)
    else:
        values = numbers.to_numpy(np.float64, na_value=np.nan)
    return values, rows.set_axis(named(rows.index).index), named(numbers.columns)


def split(x: Any, transpose: bool) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    """The matrices and the frames of an AnnData file, by their paths."""
    if hasattr(x, "obs") and hasattr(x, "var"):
        if transpose:
            raise ValueError("an AnnData has its genes in columns; transpose is not for it")
        x = x.to_memory() if x.isbacked else x
        matrices = {"X": x.X, **{f"layers/{name}": x.layers[name] for name in x.layers if name}}
        frames = {"obs": x.obs, "var": x.var}
        if x.raw is not None:
            matrices["raw/X"], frames["raw/var"] = x.raw.X, x.raw.var
        return {path: values for path, values in matrices.items() if values is not None}, frames
    if isinstance(x, pd.DataFrame):
        values, rows, columns = split_frame(x)
    else:
        if isinstance(x, np.ma.MaskedArray):
            x = np.where(x.mask, np.nan, x.data)
        values = x if sparse.issparse(x) else np.asarray(x)
        if values.ndim != 2:
            raise TypeError(f"a matrix must have 2 dimensions, not {values.ndim}")
        rows, columns = (named(range(length)) for length in values.shape)
    if transpose:
        return {"X": values}, {"obs": rows, "var": columns}
    return {"X": values.T}, {"obs": columns, "var": rows}


def write_table(path: Path, table: Any) -> Any:
    """A frame as text. Anything else is passed on."""
    if not isinstance(table, pd.DataFrame):
        return table
    table.to_csv(path, sep="\t", na_rep="NA", index=not is_unnamed(table.index))
    return path


def write_annotations(path: Path, annotations: Any) -> Any:
    if isinstance(annotations, pd.DataFrame):
        for heading, column in annotations.select_dtypes("category").items():
            if share_of_numbers(column) == 1 and column.nunique() > 2:
                raise ValueError(
                    f"the categories of {heading} would be taken for amounts; rename them, or "
                    "give the matrix in memory, and every sample's name in the annotations' index"
                )
    elif annotations is not None and not is_path(annotations):
        raise TypeError("annotations must be a data frame or a path")
    return write_table(path, annotations)


def write_dataset(stem: Path, x: Any, annotations: Any, transpose: bool) -> tuple[Any, Any]:
    """The paths of the matrix and of the annotations that are not inside it."""
    if isinstance(annotations, pd.Series):
        annotations = annotations.to_frame()
    if not is_path(x):
        matrices, frames = split(x, transpose)
        obs = frames["obs"]
        # Inside the file they keep their types. Other tables are for kincc to join.
        if isinstance(annotations, pd.DataFrame):
            table = annotations.set_axis(named(annotations.index).index)
            if table.index.is_unique and obs.index.isin(table.index).all():
                kept = obs.drop(columns=table.columns, errors="ignore")
                frames["obs"] = pd.concat([kept, table.loc[obs.index]], axis=1)
                annotations = None
        x = stem.with_suffix(".h5ad")
        with h5py.File(x, "w") as file:
            file.attrs["encoding-type"] = "anndata"
            for path, values in matrices.items():
                put_values(file, path, values)
            for path, frame in frames.items():
                put_frame(file, path, frame)
    return x, write_annotations(stem.with_suffix(".samples.tsv"), annotations)


def write_options(folder: Path, options: Options) -> Options:
    """The options, with files in place of those that hold data."""
    options = dict(options)
    seeds = options.get("seeds")
    if seeds is not None and not is_path(seeds) and not isinstance(seeds, pd.DataFrame):
        options["seeds"] = folder / "seeds.txt"
        options["seeds"].write_text("".join(f"{seed}\n" for seed in seeds), encoding="utf-8")
    if options.get("replicate") is not None:
        options["replicate"], options["replicate_amx"] = write_dataset(
            folder / "replicate", options["replicate"], options.get("replicate_amx"), False
        )
    return {name: write_table(folder / f"{name}.tsv", value) for name, value in options.items()}


def write_inputs(folder: Path, flag: str, x: Any, annotations: Any, options: Options) -> Options:
    """The options for a command that takes its matrix after this flag."""
    options = dict(options)
    if annotations is None:
        annotations = options.pop("amx", None)
    elif "amx" in options:
        raise TypeError("give either annotations or amx")
    transpose = not is_path(x) and options.pop("transpose", False)
    matrix, amx = write_dataset(folder / "matrix", x, annotations, transpose)
    return {flag: matrix, "amx": amx, **write_options(folder, options)}
