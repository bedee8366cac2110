"""What the server keeps on its disk, what it deletes, and what it does when the disk is full."""

import contextlib
import errno
import subprocess

import numpy as np
import pytest
from servers import Server

from support import ROOT, write_matrix

MATRIX = ROOT / "data/simulated.tsv"


def test_uploads_go_with_their_last_user(tmp_path):
    (tmp_path / "samples.txt").write_text("id\tgroup\nsample00001\tprivate\n")
    with Server("--devices", "cpu", state=tmp_path / "state") as server:

        def stored():
            listed = {upload["id"]: upload["uses"] for upload in server.get("uploads")["items"]}
            assert {path.name for path in server.state.glob("uploads/*")} == set(listed)
            return listed

        matrix, table = server.upload(MATRIX), server.upload(tmp_path / "samples.txt")
        first, second = server.submit(matrix, annotations=table), server.submit(matrix)
        server.wait(second)
        files = server.state.glob(f"jobs/{second}/**/*")
        size = sum(path.stat().st_size for path in files if path.is_file())
        assert server.get(f"jobs/{second}")["bytes"] == size
        network = server.ask("POST", "uploads", server.fetch(first), 201)["id"]
        added = server.ask("POST", "networks", {"network": network, "annotations": table}, 201)
        server.ask("POST", "networks", {"network": matrix}, 422)
        assert stored() == {matrix: 2, table: 2, network: 1}

        server.ask("DELETE", f"jobs/{first}", status=204)
        assert stored() == {matrix: 1, table: 1, network: 1}
        server.ask("DELETE", f"networks/{added['id']}", status=204)
        assert stored() == {matrix: 1}
        server.ask("DELETE", f"jobs/{second}", status=204)
        assert stored() == {}
        assert [*server.state.glob("*/*")] == []


@pytest.mark.parametrize("name", ["../../up", ".hidden", "-*[a]?\n", "é" * 300])
def test_any_name_runs_and_stays_in_its_folder(tmp_path, name):
    with Server("--devices", "cpu", state=tmp_path / "state") as server:
        job = server.wait(server.submit(server.upload(MATRIX, name)))
        assert (job["state"], job["inputs"]["matrix"]["name"]) == ("done", name)
        (kept,) = (server.state / "jobs" / job["id"] / "matrix").iterdir()
        assert kept.read_bytes() == MATRIX.read_bytes()


def small_disk(folder):
    """A launcher whose program alone sees a disk of 70 MB at this folder."""
    script = 'mount -t tmpfs -o size=70m disk "$0" && exec "$@"'
    launcher = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder]
    folder.mkdir()
    if subprocess.run([*launcher, "true"], capture_output=True, check=False).returncode:
        pytest.skip("needs a mount namespace")
    return launcher


def fill(path, but=0):
    with open(path, "ab", buffering=0) as file:
        with pytest.raises(OSError) as refusal:
            while True:
                file.write(bytes(1 << 20))
        assert refusal.value.errno == errno.ENOSPC
        file.truncate(file.tell() - but)


def test_a_full_disk_fails_a_job_and_can_be_cleared(tmp_path):
    large = write_matrix(tmp_path / "large.tsv", np.random.default_rng(0).normal(size=(1200, 30)))
    state = tmp_path / "disk/state"
    with Server("--devices", "cpu", state=state, launcher=small_disk(state.parent)) as server:
        small = server.upload(MATRIX)
        good = server.wait(server.submit(small))["id"]
        expected, upload = server.fetch(good), server.upload(large)
        ballast = server.state.parent / "ballast"

        fill(ballast, but=300_000)
        assert "no room" in server.ask("POST", "uploads", b"gene", 507)
        job = server.wait(server.submit(upload, options={"mincorr": 0, "minsamp": 10}))
        assert job["state"] == "failed" and "No space left" in job["error"]
        files = server.get(f"jobs/{job['id']}/files")["items"]
        assert [file["name"] for file in files] == ["job.log"]

        # With not a byte left, and not even the room that the server sets aside.
        with contextlib.suppress(FileNotFoundError):
            (server.state / "spare").unlink()
        fill(ballast)
        assert server.fetch(good) == expected
        server.ask("DELETE", f"jobs/{job['id']}", status=204)
        assert [stored["id"] for stored in server.get("uploads")["items"]] == [small]
        ballast.unlink()
        assert server.fetch(server.wait(server.submit(server.upload(MATRIX)))["id"]) == expected
