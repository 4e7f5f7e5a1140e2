"""A launch that repeats a clean one needs no shadow memory, and one that differs where it matters is checked again."""

from pathlib import Path

import pytest

PROGRAM = Path(__file__).with_name("repeated_launches.py")
STEERED_BY_ARGUMENTS = ["scalar", "contents", "branch", "loop", "private_array", "local_array", "missing_barrier"]


@pytest.mark.parametrize("kernel", [*STEERED_BY_ARGUMENTS, "written", "atomic", "kept_pointer"])
def test_a_race_after_clean_repeats_is_found(workspace, kernel):
    run = workspace.clarify("/usr/bin/python3", PROGRAM, kernel)
    assert [(finding["check"], finding["count"]) for finding in run.faults] == [("data-race", 1)], run.stderr
    assert (run.stdout == "proved\n") == (kernel in STEERED_BY_ARGUMENTS)
