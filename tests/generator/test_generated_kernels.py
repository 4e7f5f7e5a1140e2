import re
import shlex

import pytest

from support.command import CLARIFY, ROOT

COMPARE = ROOT / "tests/generator/compare.py"
PLANTED = {"access-mode", "aliasing", "async-copy", "barrier-divergence", "data-race", "misaligned-access",
           "non-finite", "out-of-bounds", "printf-format", "undefined-arithmetic", "uninitialized"}


@pytest.mark.parametrize("arguments", [
    ["--seeds", "1..40"],
    ["--seeds", "41..50", "--size", "25", "8x1+checks", "16x2"],
    ["--seeds", "51..60", "auto@x86-64-v2", "8x2+checks@x86-64-v2"],
], ids=["every shape", "large kernels", "SSE"])
def test_generated_kernels_agree_with_the_plain_path(workspace, arguments):
    run = workspace.execute(COMPARE, *arguments, timeout=600)
    assert run.status == 0, run.stdout + run.stderr


def test_planted_faults_give_the_findings_of_the_plain_path(workspace):
    run = workspace.execute(COMPARE, "--seeds", "1..120", "--faults", "auto", timeout=600)
    assert run.status == 0, run.stdout + run.stderr
    assert set(re.findall(r"(\S+) fired in", run.stdout)) == PLANTED


def test_a_platform_with_other_outputs_is_caught(workspace):
    tampering = f"""tampering=sh -c '"$@" | sed s/result=/result=f/' sh {shlex.quote(str(CLARIFY))}"""
    run = workspace.execute(COMPARE, "--seeds", "7", tampering)
    assert run.status == 1
    assert "seed 7: tampering gave other outputs" in run.stdout
    assert "kernel void seed7(" in run.stdout
