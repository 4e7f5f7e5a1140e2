"""The programs of examples/ get the diagnoses that its README and the project's promise."""

import shutil

import pytest

from support.command import BUILD, ROOT

EXAMPLES = ROOT / "examples"


@pytest.mark.parametrize("name, check, text", [
    ("argmin", "out-of-bounds", "index[id + step]"),
    ("prefix_sum", "barrier-divergence", "barrier(CLK_GLOBAL_MEM_FENCE)"),
])
def test_a_kernel_fault(workspace, name, check, text):
    shutil.copy(EXAMPLES / f"{name}.cl", workspace.folder)
    run = workspace.clarify(BUILD / "examples" / name)
    [finding] = run.faults
    assert (run.status, run.verdict, finding["check"]) == (66, "kernel", check)
    assert text in finding["locations"][0]["text"]


def test_a_host_fault_in_python(workspace):
    run = workspace.clarify("/usr/bin/python3", EXAMPLES / "local_size.py")
    [finding] = run.faults
    assert (run.verdict, finding["check"]) == ("host", "api-error")
    assert "program.twice(" in finding["locations"][0]["text"]
