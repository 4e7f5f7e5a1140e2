"""Clarify and a platform with another LLVM and another C++ library work in one process.

The tests of Intel's runtime need its folder in CLARIFY_TEST_INTEL, as made by
`micromamba create -p FOLDER -c conda-forge intel-opencl-rt`.
"""

import os
from pathlib import Path

import pytest

from support.command import VENDORS

INTEL = os.environ.get("CLARIFY_TEST_INTEL")


@pytest.mark.parametrize("clarify_first", [True, False], ids=["first", "last"])
@pytest.mark.parametrize("prefix, pattern", [
    pytest.param("/", "pocl.icd", id="PoCL"),
    pytest.param(INTEL, "intel*.icd", id="Intel", marks=pytest.mark.skipif(not INTEL, reason="no CLARIFY_TEST_INTEL")),
])
def test_both_platforms_run_a_kernel(workspace, prefix, pattern, clarify_first):
    ours = next(VENDORS.glob("*.icd")).read_text()
    theirs = next(Path(prefix, "etc/OpenCL/vendors").glob(pattern)).read_text()
    vendors = workspace.folder / "vendors"
    vendors.mkdir()
    # The loader opens libraries in the folder's own order, whatever that is, so exchanging the contents reverses it.
    (vendors / "a.icd").write_text(ours if clarify_first else theirs)
    (vendors / "b.icd").write_text(theirs if clarify_first else ours)

    program = workspace.compile(Path(__file__).with_name("every_platform.c"))
    run = workspace.execute(program, *([] if clarify_first else ["last"]), env={"OCL_ICD_VENDORS": f"{vendors}/"})
    lines = run.stdout.splitlines()
    assert run.status == 0, run.stderr
    assert [line.endswith(": 0 wrong") for line in lines] == [True, True]
    assert "Clarify" in lines[0 if clarify_first else 1]
