"""Finding and running the program."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator

import numpy as np

VERSION = "0.2.0"
ERROR_PREFIX = "kincc: error: "

FilePath = str | os.PathLike[str]


class KinccError(RuntimeError):
    """The program failed or is missing, or one of its files cannot be used."""


def find_program() -> str:
    # A notebook's kernel often runs without its conda environment on the PATH.
    folders = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
    name = os.environ.get("KINCC") or "kincc"
    program = shutil.which(name, path=folders)
    if not program:
        raise KinccError(
            f"the program {name} was not found; install kincc {VERSION}, and put it on the PATH "
            "or name it in the environment variable KINCC"
        )
    answer = subprocess.run(
        [program, "--version"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        check=False,
    )
    series = VERSION.rpartition(".")[0]
    if not re.match(rf"kincc {re.escape(series)}\.", answer.stdout):
        raise KinccError(
            f"this package needs kincc {series}.x, but {program} --version says "
            f"'{(answer.stdout or answer.stderr).strip()}'; name another in the environment "
            "variable KINCC"
        )
    return program


def is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def as_text(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, dict):
        return ",".join(f"{key}:{item}" for key, item in value.items())
    if isinstance(value, Iterable) and is_list(value):
        return ",".join(map(str, value))
    return str(value)


def as_flags(options: dict[str, object]) -> Iterator[str]:
    for name, value in options.items():
        repeated = value if isinstance(value, list) and any(map(is_list, value)) else [value]
        for each in repeated:
            if each is not None:
                yield f"--{name.rstrip('_').replace('_', '-')}={as_text(each)}"


def relay(log: Iterable[str]) -> str:
    """Shows the log as it comes, up to an error, whose text it returns."""
    error = ""
    for line in log:
        if error or line.startswith(ERROR_PREFIX):
            error += line
        else:
            print(line, end="", file=sys.stderr, flush=True)
    return error.removeprefix(ERROR_PREFIX).strip()


def run(command: str, /, *operands: FilePath, **options: object) -> str:
    """Runs any command of kincc's, shows its progress, and returns its standard output."""
    words = [find_program(), command, *as_flags(options), *map(str, operands)]
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as output:
        with subprocess.Popen(
            words,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        ) as child:
            try:
                error = relay(child.stderr or ())
                child.wait()
            except BaseException:
                # Not SIGINT: a terminal has sent one already, and a second one would kill.
                child.terminate()
                try:
                    child.communicate()
                finally:
                    child.kill()
                raise
        output.seek(0)
        text = output.read()
    if child.returncode < 0:
        raise KinccError(f"kincc {command} was killed by signal {-child.returncode}")
    if child.returncode:
        raise KinccError(error or f"kincc {command} ended with status {child.returncode}\n{text}")
    return text
