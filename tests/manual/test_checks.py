"""Each example of docs/checks.md gets its finding, and its mend gets none."""

import re
from pathlib import Path

import pytest

from support.command import CLARIFY, ROOT
from support.sanitizer import needing_the_heap_map

PAGE = (ROOT / "docs/checks.md").read_text()
KERNEL_FRAME, HOST_KERNEL = re.findall(r"```c\n(.*?)```", PAGE, re.DOTALL)
EXAMPLES = dict(re.findall(r"### (\S+)\n.*?```diff\n(.*?)```", PAGE, re.DOTALL))


def run_example(workspace, check, dropped):
    code = "".join(line[1:] + "\n" for line in EXAMPLES[check].splitlines() if line[0] != dropped)
    frame = (Path(__file__).parent / "frame.c").read_text()
    if PAGE.index(f"### {check}") < PAGE.index("## In host code"):
        program = workspace.compile_text(frame, KERNEL_FRAME.replace("...", code))
    else:
        (workspace.folder / "example.h").write_text(code)
        program = workspace.compile_text(frame, HOST_KERNEL, '-DHOST_EXAMPLE="example.h"')
    return workspace.clarify("--checks", f"+{check}", program)


@pytest.mark.parametrize("check", needing_the_heap_map(EXAMPLES, lambda check: check == "host-memory"))
def test_the_fault_and_its_mend(workspace, check):
    faulty = run_example(workspace, check, "+")
    if not faulty.faults and "perf_event" in str(faulty.report):
        pytest.skip("the system allows no watchpoints")
    assert {finding["check"] for finding in faulty.faults} == {check}, faulty.stderr
    run_example(workspace, check, "-").assert_clean()


def test_every_check_has_an_entry(workspace):
    listed = re.search(r"Checks:\n(.*?)\n\n", workspace.execute(CLARIFY, "--help").stdout, re.DOTALL)[1]
    in_drivers = re.findall(r"^\| `(\S+)`", PAGE, re.MULTILINE)
    assert sorted(listed.replace(",", " ").split()) == sorted([*EXAMPLES, *in_drivers])
