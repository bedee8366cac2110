"""KINC's binary files, read and written without kincc, and a way to run its command lines."""

import shlex
import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from support import kincc, write_matrix

EMX, CCM, CMX, CSM, CPM = range(5)


def sh(folder, line, status=0, **options):
    return kincc(*shlex.split(line), cwd=folder, status=status, **options)


@dataclass
class File:
    kind: int
    names: list
    system: dict
    head: bytes
    records: np.ndarray
    user: dict


def record_type(kind, head, order):
    if kind == EMX:
        return np.dtype([("values", f"{order}f4", (struct.unpack(">i", head[4:8])[0],))])
    item = np.dtype({CCM: "u1", CSM: f"{order}f8"}.get(kind, f"{order}f4"))
    count = struct.unpack(">i", head[8:12])[0] // item.itemsize
    return np.dtype([("x", ">i4"), ("y", ">i4"), ("k", "i1"), ("values", item, (count,))])


def load(path):
    data, at = Path(path).read_bytes(), 0

    def take(layout):
        nonlocal at
        at += struct.calcsize(layout)
        return struct.unpack(layout, data[at - struct.calcsize(layout) : at])[0]

    def text():
        assert take(">H") == 0x55AA
        return take(f"{take('>I')}s").decode()

    def meta():
        tag = take("B")
        if tag in (2, 3):
            return take(">d") if tag == 2 else text()
        items = range(take(">I"))
        return [meta() for _ in items] if tag == 5 else {text(): meta() for _ in items}

    assert take(">q") == 584
    kind, names, system = take(">H"), [text(), text()], meta()
    head = take("8s" if kind == EMX else f"{30 + data[at + 29]}s")
    count = int.from_bytes(head[:4] if kind == EMX else head[20:28], "big")
    records = np.frombuffer(data, record_type(kind, head, ">"), count, at).copy()
    at += records.nbytes
    file = File(kind, names, system, head, records, meta())
    assert at == len(data)
    return file


def encode(file, order=">"):
    def text(value):
        return struct.pack(">HI", 0x55AA, len(value.encode())) + value.encode()

    def meta(value):
        if isinstance(value, float):
            return b"\2" + struct.pack(f"{order}d", value)
        if isinstance(value, str):
            return b"\3" + text(value)
        if isinstance(value, list):
            return struct.pack(">BI", 5, len(value)) + b"".join(map(meta, value))
        items = b"".join(text(key) + meta(value[key]) for key in sorted(value))
        return struct.pack(">BI", 6, len(value)) + items

    head = file.head
    if file.kind != EMX:
        head = head[:20] + struct.pack(">q", len(file.records)) + head[28:]
    records = file.records.astype(record_type(file.kind, head, order)).tobytes()
    start = struct.pack(">qH", 584, file.kind) + b"".join(map(text, file.names))
    return start + meta(file.system) + head + records + meta(file.user)


def edit(path, change):
    file = load(path)
    change(file)
    path.write_bytes(encode(file))


SCORE = "--input a.emx --clusmethod gmm --corrmethod spearman --minsamp 12 --mincorr 0.3"
SET = "--emx a.emx --ccm a.ccm --cmx a.cmx"
TEST = f"{SET} --amx amx.txt --feat-tests Group,Time"


def make_project(folder):
    """A matrix with two modes, gaps and an odd number of samples, taken through KINC's steps."""
    random = np.random.default_rng(8)
    time, group = np.arange(61.0), np.arange(61) % 2
    values = random.normal(size=(14, 61))
    values[:5] += time / 15
    values[3:9] += 7 * group + 2 * random.normal(size=61) * group
    values[random.random(values.shape) < 0.03] = np.nan
    write_matrix(folder / "a.txt", values)
    rows = [f"s{i:05}\t{'on' if group[i] else 'off'}\t{time[i]}\n" for i in reversed(range(61))]
    (folder / "amx.txt").write_text("Sample\tGroup\tTime\n" + "".join(rows))
    sh(folder, "run import-emx --input a.txt --output a.emx --contains-row-id true")
    sh(folder, f"run similarity {SCORE} --ccm a.ccm --cmx a.cmx")
    sh(folder, f"run cond-test {TEST} --output a.csm")
    sh(folder, "run export-cpm --emx a.emx --ccm a.ccm --cpm a.cpm")
    return values.astype(np.float32)
