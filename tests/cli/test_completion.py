"""Bash completion."""

import subprocess

import pytest

from support import KINCC, ROOT

SCRIPT = (
    'source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _kincc "$1"; echo "${COMPREPLY[@]}"'
)


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        (["sub"], "submit"),
        (["serve", "--tls"], "--tls-cert --tls-key"),
        (["similarity", "--corrmethod", ""], "pearson spearman bicor"),
        (["similarity", "--clusmethod", "=", "g"], "gmm"),
        (["similarity", "--input", ""], ""),
    ],
)
def test_it_offers_commands_options_and_choices(words, offered):
    command = ["bash", "-c", SCRIPT, ROOT / "scripts/completion/kincc", KINCC, *words]
    assert subprocess.check_output(command, text=True).strip() == offered
