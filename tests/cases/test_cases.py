"""Whole programs, modelled on faults that people report in public. They are model-written and model-labelled.

A case is name.c, with name.cl if it has a kernel. In a faulty one, `expect:` names the check that must fire, the lines
that the finding may point at say FAULT, and -DFIXED builds the corrected twin. A `driver:` line names a driver that is
known to get a correct program wrong.
"""

import re
from pathlib import Path

import pytest

from support.command import fault_lines

HERE = Path(__file__).parent
FAULTY = sorted(HERE.glob("faulty/*.c"))
CORRECT = sorted(HERE.glob("correct/*.c"))


def stem(source):
    return source.stem


@pytest.mark.parametrize("source", FAULTY, ids=stem)
def test_the_fault_is_found_at_its_line(workspace, source):
    check = re.search(r"expect: *([a-z-]+)", source.read_text())[1]
    run = workspace.clarify(workspace.compile(source))
    assert {finding["check"] for finding in run.faults} == {check}, run.stderr
    assert run.status != 0 or all(finding["severity"] == "warning" for finding in run.faults)
    assert run.verdict == "kernel"
    lines = {finding["locations"][0]["line"] for finding in run.faults}
    assert lines & fault_lines(source.with_suffix(".cl")), run.stderr


@pytest.mark.parametrize("source", FAULTY + CORRECT, ids=stem)
def test_the_correct_program_passes_in_silence(workspace, source):
    run = workspace.clarify(workspace.compile(source, fixed=True))
    run.assert_clean()
    assert re.search(r"^0 of \d+ values wrong", run.stdout, re.M)


@pytest.mark.parametrize("source", CORRECT, ids=stem)
def test_the_correct_program_passes_unchecked(workspace, source):
    run = workspace.clarify("--checks", "none", workspace.compile(source))
    assert run.status == 0, run.stdout + run.stderr
    assert re.search(r"^0 of \d+ values wrong", run.stdout, re.M)
