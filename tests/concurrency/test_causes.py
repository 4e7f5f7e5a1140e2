"""A fault hides the ones that may follow from it, and no others."""

import pytest

START = """kernel void test(global int* a, global int* b, int n) {
  local int tile[64];
  int i = get_global_id(0), l = get_local_id(0), unset;
"""
SYNC = "barrier(CLK_LOCAL_MEM_FENCE);"

CASES = {
    "index from a refused load": ("b[a[i + 65536] + i * (n == 0)] = i;", ["out-of-bounds"]),
    "index from other memory": (f"tile[l] = 1; {SYNC} b[a[i]] += tile[l + 1];", ["data-race", "out-of-bounds"]),
    "index from a race": ("int slot = a[0];\n a[0] = slot + 1;\n\n\n b[slot / 2] = i;", ["data-race"]),
    "index from a variable that is not set": ("b[unset] = i;", ["uninitialized"]),
    "holes from a variable that is not set": (f"tile[unset] = i; {SYNC} if (tile[l]) b[i] = 1;", ["uninitialized"]),
    "holes from a race": ("tile[l] = i; if (tile[63 - l]) b[i] = 1;", ["data-race"]),
    "holes beside a race": (f"if (l) tile[l] = i; {SYNC} if (tile[l]) b[i] = 1; a[0] += 1;",
                            ["data-race", "uninitialized"]),
    "variable beside a refused store": ("int few[2] = {0}; few[l % 3] = 1; if (unset + few[0]) b[i] = 1;",
                                        ["out-of-bounds", "uninitialized"]),
    "race across a divergent barrier": (f"tile[l] = i; if (l < 9) {SYNC} b[i] = tile[63 - l];", ["barrier-divergence"]),
    "race before a divergent barrier": (f"tile[0] = i; if (l < 9) {SYNC}", ["barrier-divergence", "data-race"]),
    "race of groups after a divergent barrier": (f"if (i > 250) return; {SYNC} if (l == 0) b[0] += 1;",
                                                 ["barrier-divergence", "data-race"]),
    "step that is not set": ("for (int j = 0; j < n; j += unset) b[i] ^= j;", ["hang", "uninitialized"]),
}


@pytest.mark.parametrize("name", CASES)
def test_each_cause_gives_one_finding(workspace, launcher, name):
    body, checks = CASES[name]
    source = workspace.folder / "kernel.cl"
    source.write_text(f"{START}{body}\n}}\n")
    run = workspace.clarify(launcher, source, "", "256", "1", "64", "1", "64")
    assert sorted(finding["check"] for finding in run.faults) == checks, run.stderr
