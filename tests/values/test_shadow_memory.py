"""The table of shadow memory in docs/kernel-checks.md, which `SHADOW_MIB=256 pytest -s` on this file prints."""

import os
from pathlib import Path

import pytest

from support.command import Workspace
from support.sanitizer import unsanitized

SIZE_BYTES = int(os.environ.get("SHADOW_MIB", "40")) << 20
NOISE_BYTES = 20 << 20
# The output's first state, the kernels, and the bytes for each int during the last of them.
USES = [("filled update", 0), ("new copy", 4), ("filled scatter", 8), ("new scatter", 8), ("new sparse_scatter", 8),
        ("filled stencil", 8), ("new copy read", 0), ("new copy_half read", 0), ("new copy_even read", 0),
        ("rows read read", 0)]
DEARER_USES = [("new scatter_and_read", 12), ("filled random_readers", 16), ("new copy_some read", 4)]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("shadow_memory"))
    return workspace, workspace.compile(Path(__file__).with_name("shadow_memory.c"))


@pytest.mark.parametrize(("use", "most"), USES + (DEARER_USES if "SHADOW_MIB" in os.environ else []))
@unsanitized("the memory that AddressSanitizer holds would be measured too")
def test_the_shadow_is_no_larger_than_the_manual_says(built, use, most):
    workspace, program = built
    runs = [workspace.clarify(checks, program, str(SIZE_BYTES), *use.split())
            for checks in ("--checks=all", "--checks=none")]
    if runs[0].status == 3:
        pytest.skip("the peak of resident memory cannot be measured here")
    runs[0].assert_clean()
    shadow_bytes = (int(runs[0].stdout) - int(runs[1].stdout)) * 1024
    count = SIZE_BYTES // 4
    print(f"{use}: {shadow_bytes / count:.1f} bytes for each int")
    assert shadow_bytes <= most * count + NOISE_BYTES
