"""Reading the program's tables."""

import re
from pathlib import Path

import pandas as pd

# Names stay text, also where they look like numbers or are spelt NA.
NAME_HEADING = re.compile(
    r"(gene|symbol)(_[12])?|genes|symbols|name|source|target|sample|cell|hubs|hub_symbols|label"
    r"|annotation|feature|set|description",
    re.IGNORECASE,
)


def read_table(path: Path) -> pd.DataFrame:
    headings = pd.read_csv(path, sep="\t", nrows=0).columns
    names = [heading for heading in headings if NAME_HEADING.fullmatch(heading)]
    if "set" not in names and "genes" in names:  # elsewhere it is their number
        names.remove("genes")
    table = pd.read_csv(
        path,
        sep="\t",
        dtype=dict.fromkeys(names, str),
        keep_default_na=False,
        na_values={heading: ["NA", ""] for heading in headings if heading not in names},
        float_precision="round_trip",
        low_memory=False,
    )
    for heading in headings:
        if heading.lower() in ("module", "hub_rank") and table[heading].hasnans:
            table[heading] = table[heading].astype("Int64")
        elif pd.api.types.infer_dtype(table[heading]) == "string":
            # kincc's apostrophe, which keeps a spreadsheet from running a name.
            table[heading] = table[heading].str.replace(r"^'([=+@-])", r"\1", regex=True)
    return table


def read_eigengenes(path: Path) -> pd.DataFrame:
    table = read_table(path)
    wide = table.pivot(index="sample", columns="module", values="eigengene")
    return wide.reindex(table["sample"].unique()).add_prefix("module_").rename_axis(columns=None)
