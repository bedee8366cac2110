"""Replays the corpus of every fuzz target; under the sanitizers in CI."""

import os
import subprocess
from pathlib import Path

import pytest
from seeds import CORPUS, write_seeds

from support import KINCC

TARGETS = sorted(path.stem for path in (CORPUS.parent / "targets").glob("*.c"))


def test_every_target_survives_its_corpus(tmp_path):
    replay = Path(KINCC).with_name("fuzz-replay")
    if not replay.exists():
        pytest.skip("fuzz-replay is not built: run make check")
    write_seeds(str(KINCC), tmp_path)
    for target in TARGETS:
        inputs = [*CORPUS.glob(f"{target}/*"), *tmp_path.glob(f"{target}/*")]
        env = {**os.environ, "KINCC_FUZZ_TARGET": target, "KINCC_FUZZ_SEEDS": str(tmp_path)}
        done = subprocess.run([replay, *inputs], capture_output=True, env=env, check=False)
        assert done.returncode == 0, done.stderr[-3000:].decode(errors="replace")
        assert int(done.stdout) == len(inputs) > 0, target
