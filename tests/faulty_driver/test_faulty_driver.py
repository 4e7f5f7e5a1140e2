"""The driver with bugs makes correct programs fail their own comparison, and only when told to."""

import signal

import pytest

from support.command import ROOT
from support.faulty_driver import OCLGRIND, faulty_driver

CORRECT = ROOT / "tests/cases/correct"


@pytest.mark.parametrize("bug, case, wrong", [
    ("pitched-read", "read_rect_pitches", 15),
    ("first-launch", "rng_first_launch", 4),
    ("loop-barrier", "argmin_reduction", 1),
    ("integer", "argmin_reduction", 1),
    ("float", "rng_first_launch", 4),
])
def test_the_bug_shows_in_the_program(workspace, bug, case, wrong):
    program = workspace.compile(CORRECT / f"{case}.c")
    assert workspace.execute(program, env=faulty_driver("", over=OCLGRIND)).status == 0
    assert f"\n{wrong} of " in "\n" + workspace.execute(program, env=faulty_driver(bug, over=OCLGRIND)).stdout


def test_only_the_named_kernel_crashes(workspace):
    program = workspace.compile(CORRECT / "rng_first_launch.c")
    assert workspace.execute(program, env=faulty_driver("crash", over=OCLGRIND, kernel="other")).status == 0
    assert workspace.execute(program, env=faulty_driver("crash", over=OCLGRIND, launch=3)).status == -signal.SIGSEGV
