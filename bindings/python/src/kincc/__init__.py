"""Gene co-expression networks. This package runs the kincc program, and reads its files.

Keyword options are the program's flags: `top_k=20` is `--top-k 20`, and `lambda_=2` is
`--lambda 2`. A list is joined by commas, and a list of lists repeats the flag.
`print(kincc.run("network", "--help"))` lists a command's flags.
"""

from ._commands import (
    Contrast,
    Preservation,
    contrast,
    network,
    plan,
    preserve,
    propagate,
    similarity,
)
from ._network import Network, open
from ._program import VERSION, KinccError, run

__version__ = VERSION
__all__ = [
    "Contrast",
    "KinccError",
    "Network",
    "Preservation",
    "contrast",
    "network",
    "open",
    "plan",
    "preserve",
    "propagate",
    "run",
    "similarity",
]
