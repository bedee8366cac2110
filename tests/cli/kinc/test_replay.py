"""Replays the manifest of what KINC 3.4.2 wrote for its rice example."""

import gzip
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from kinc_files import CMX, CSM, load, sh

from support import shared

KINC_ROUNDING = 1e-4  # its one-pass float32 sums are off by up to 4e-5 on these data
LEAST_AGREEMENT = 0.98  # of mixtures, whose fit turns last-bit differences into other clusters


def reference(name):
    return shared(f"kinc/outputs/{name}")


def unpacked(name):
    return gzip.decompress(reference(f"{name}.gz").read_bytes())


def manifest(section):
    """Each file of a section, and the commands that made it."""
    text = reference("MANIFEST.md").read_text().split(f"## {section}/")[1].split("\n## ")[0]
    rows = re.findall(r"^\| `(\S+?)(?:\.gz)?` \|(.*)", text, re.MULTILINE)
    found = {name: re.findall(r"`(run [^`]+)`", rest) for name, rest in rows}
    return {name: commands for name, commands in found.items() if commands}


def import_matrices(folder, *names):
    (folder / "annotations.txt").write_bytes(unpacked("input/annotations.txt"))
    for name in names:
        (folder / f"{name}.txt").write_bytes(unpacked(f"input/{name}.txt"))
        sh(folder, *manifest("input")[f"{name}.txt"])


def graph(data):
    root = ElementTree.fromstring(data)
    names = {key.get("id"): key.get("attr.name") for key in root.iterfind("{*}key")}
    edges = [
        (edge.attrib, {names[item.get("key")]: item.text.lower() for item in edge})
        for edge in root.iterfind(".//{*}edge")
    ]
    return sorted(node.get("id") for node in root.iterfind(".//{*}node")), edges


def check_text(folder, section, name):
    ours, theirs = (folder / name).read_bytes(), unpacked(f"{section}/{name}")
    if "graphml" in name:
        assert graph(ours) == graph(theirs), name
    else:
        assert ours.split(b"\n") == theirs.split(b"\n"), name


def check_agreement(ours, theirs, least, name):
    """Clusters are matched by their samples, as ours are numbered by size."""
    ours, theirs = (
        {(row[0], row[1], row[6]): float(row[5]) for row in map(bytes.split, text.splitlines())}
        for text in (ours, theirs)
    )
    pairs = {key[:2] for key in ours.keys() | theirs.keys()}
    differing = {key[:2] for key in ours.keys() ^ theirs.keys()}
    assert len(differing) <= (1 - least) * len(pairs), name
    assert max(abs(ours[key] - theirs[key]) for key in ours.keys() & theirs.keys()) < KINC_ROUNDING


@pytest.fixture
def tiny(tmp_path):
    import_matrices(tmp_path, "g30")
    for path in reference("tiny").glob("*.[ce][cmsp][mx]"):
        shutil.copyfile(path, tmp_path / path.name)
    return tmp_path


def test_every_text_export_of_kincs_own_files_is_the_same(tiny):
    texts = {name: lines for name, lines in manifest("tiny").items() if name.endswith(".txt")}
    assert len(texts) == 15
    for name, commands in texts.items():
        sh(tiny, commands[-1])
        check_text(tiny, "tiny", name)


def test_every_binary_file_is_made_again_from_kincs_own_inputs(tiny):
    binaries = {name: lines for name, lines in manifest("tiny").items() if ".txt" not in name}
    assert len(binaries) == 12
    for name, (command,) in binaries.items():
        sh(tiny, command)
        ours, theirs = load(tiny / name), load(reference(f"tiny/{name}"))
        assert (ours.names, ours.user) == (theirs.names, theirs.user), name
        assert ours.system["input"] == theirs.system["input"], name
        command_of = [file.system["command"] for file in (ours, theirs)]
        for made in command_of:
            made["options"].pop("missing", None)
        assert command_of[0] == command_of[1], name
        if "similarity" in command and "gmm" in command:
            assert ours.head[:20] == theirs.head[:20]
        else:
            assert ours.head == theirs.head, name
            tolerance = {CMX: 1e-6 * ("similarity" in command), CSM: 1e-14}.get(ours.kind, 0)
            for field in ours.records.dtype.names:
                np.testing.assert_allclose(ours.records[field], theirs.records[field], 0, tolerance)
        for changed in re.findall(r"\S+\.(?:emx|ccm|cmx|csm)\b", command):
            shutil.copyfile(reference(f"tiny/{changed}"), tiny / changed)


@pytest.mark.parametrize(
    "section, matrix, stem",
    [
        ("stages", "g200", "g200.gmm.out.spearman"),
        pytest.param("full", "g1166", "g1166.gmm", marks=pytest.mark.heavy),
    ],
)
def test_the_later_steps_give_kincs_output_from_its_edge_list(tmp_path, section, matrix, stem):
    import_matrices(tmp_path, matrix)
    sh(
        tmp_path,
        f"run import-cmx --input {reference(f'{section}/{stem}.cmx.txt.gz')} "
        f"--ccm {stem}.ccm --cmx {stem}.cmx --genes {matrix[1:]} --samples 60 "
        "--maxclusters 5 --corrname spearman",
    )
    done = set()
    for name, commands in manifest(section).items():
        for command in commands:
            if "similarity" not in command and command not in done:
                sh(tmp_path, command)
                done.add(command)
        if section == "full" and "graphml" in name:
            continue  # slow to parse; the smaller ones are compared
        check_text(tmp_path, section, name)


@pytest.mark.heavy
@pytest.mark.parametrize("section", ["matrix", "self"])
def test_similarity_finds_kincs_edges(tmp_path, section):
    import_matrices(tmp_path, "g1166", "g200", "g200perm", "g200rev")
    for name, commands in manifest(section).items():
        for command in commands:
            sh(tmp_path, command)
        ours, theirs = (tmp_path / name).read_bytes(), unpacked(f"{section}/{name}")
        check_agreement(ours, theirs, LEAST_AGREEMENT if "gmm" in name else 0.999, name)


def table(text):
    return [line.split("\t") for line in text.splitlines()]


@pytest.mark.heavy
def test_the_traditional_workflow_gives_kincs_threshold_and_edges(tmp_path):
    import_matrices(tmp_path, "g1166")
    header, *genes = (tmp_path / "g1166.txt").read_text().splitlines(keepends=True)
    (tmp_path / "g1166rev.txt").write_text(header + "".join(reversed(genes)))
    sh(tmp_path, "run import-emx --input g1166rev.txt --output g1166rev.emx")
    for name, commands in manifest("threshold").items():
        for command in commands:
            sh(tmp_path, command)
        ours = table((tmp_path / name).read_text())
        theirs = table(unpacked(f"threshold/{name}").decode())
        assert [row[:2] for row in ours] == [row[:2] for row in theirs], name
        if "rmt" in name:
            assert ours[-1] == ["0.823002" if "rev" in name else "0.826002"]
            distinct = [np.array([int(row[2]) for row in log[:-1]]) for log in (ours, theirs)]
            np.testing.assert_allclose(*distinct, rtol=0.05, atol=2)
            continue
        is_network = "tidy" in name
        assert len(ours) == (3823 if is_network else 50)
        assert [row[3:] for row in ours] == [row[3:] for row in theirs]
        scores = [[float(row[2]) for row in rows[is_network:]] for rows in (ours, theirs)]
        np.testing.assert_allclose(*scores, rtol=0, atol=1e-6 if is_network else KINC_ROUNDING)
