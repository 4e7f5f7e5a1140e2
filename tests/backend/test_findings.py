"""Bounds and barrier findings, which must be the same for every gang."""

import pytest

HOST = r"""
#include "case.h"
int main(void) {
  Env env = open_env();
  int values[40];
  for (int i = 0; i < 40; i++) values[i] = i;
  cl_mem a = make_buffer(&env, CL_MEM_COPY_HOST_PTR, sizeof values, values);
  cl_mem b = make_buffer(&env, CL_MEM_COPY_HOST_PTR, 10 * sizeof(int), values);
  cl_kernel k = build_kernel(&env, "k", "");
  CHECK(clSetKernelArg(k, 0, sizeof a, &a));
  CHECK(clSetKernelArg(k, 1, sizeof b, &b));
  size_t global = 40, local = 20;
  CHECK(clEnqueueNDRangeKernel(env.queue, k, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, a, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
  printf("%d\n", values[39]);
  return 0;
}
"""
GANGS = [{}, {"CLARIFY_PLAIN": "1"}, {"CLARIFY_GANG": "4x2"}]


def runs(workspace, body, helpers=""):
    kernel = (f"{helpers}\nkernel void k(global int* a, global const int* b) {{\n"
              f"int i = get_global_id(0), l = get_local_id(0);\n{body}\n}}")
    program = workspace.compile_text(HOST, kernel)
    return [workspace.clarify("--checks", "out-of-bounds,barrier-divergence", program, env=env) for env in GANGS]


@pytest.mark.parametrize("body, count, words, last", [
    ("a[i] = b[i];", 30, "element 10, but `b` has 10", 0),
    ("a[i] = b[i % 10 - 1];", 4, "read before the start of buffer `b`", 8),
    ("a[i + 1] = 7;", 1, "work-item (19,0,0) of group (1,0,0)", 7),
    ("a[i] = b[(i % 10) + (i == 39 ? 1L << 32 : 0)];", 1, "element 4294967305", 0),
    ("a[i] = vload4(i % 3, b).x + 1;", 13, "16 bytes at offset 32, but `b` has 40 bytes", 1),
    ("global const int* p = i < 30 ? a : b; a[i] = p[i];", 10, "buffer `b`", 0),
    ("struct { global const int* p; } s = {b}; a[i] = s.p[i];", 30, "buffer `b`", 0),
    ("int t[4] = {1, 2, 3, 4}; a[i] = t[a[i] % 5];", 8, "element 4, but `t` has 4", 0),
    ("int t[4] = {1, 2, 3, 4}; a[i] = t[4];", 40, "private array `t`", 0),
    ("struct { int x[2], y; } s = {{1, 2}, 3}; a[i] = s.x[a[i] % 3] + 5;", 13, "element 2, but `s.x` has 2", 6),
    ("local int t[3][4]; if (l < 5) t[1][l] = 1;", 2, "subscript 2 is 4", 39),
    ("global int* p = 0; if (i == 3) *p = 1;", 1, "write through a null pointer", 39),
    ("if (i == 3) *(global int*)(ulong)(a[i] * 4096) = 1;", 1, "address 0x3000", 39),
    ("if (i > 37) atomic_inc(&a[i + 2]);", 2, "write past the end of buffer `a`", 39),
    ("int x = b[i]; if (i < 10) a[i] = x;", 30, "read past the end of buffer `b`", 39),
])
def test_out_of_bounds(workspace, body, count, words, last):
    for run in runs(workspace, body):
        [finding] = run.faults
        assert (finding["check"], finding["count"], finding["locations"][0]["line"]) == ("out-of-bounds", count, 4)
        assert words in run.stderr
        assert int(run.stdout) == last


def test_one_missing_guard_is_one_finding(workspace):
    for run in runs(workspace, "int x = b[i];\nint y = b[i] * 2;\na[i] = x + y;"):
        [finding] = run.faults
        assert [place["line"] for place in finding["locations"] if place["role"] in ("access", "also")] == [4, 5]


def test_a_flood_does_not_hide_another_fault(workspace):
    for run in runs(workspace, "int x = b[i];\nif (i == 0) a[-1] = x;"):
        assert [finding["count"] for finding in run.faults] == [30, 1]


@pytest.mark.parametrize("body", [
    "global const int* p = b + 1000; a[i] = p[i % 10 - 1000];",
    "int t[4]; for (int* p = t; p != t + 4; p++) *p = i; a[i] = t[a[i] & 3];",
    "local int t[5][4]; t[0][l] = l; barrier(CLK_LOCAL_MEM_FENCE); a[i] = (&t[0][0])[19 - l];",
    "global const int* rows[2] = {b - 5, b}; a[i] = rows[a[i] & 1][5];",
    "for (int k = 0; k <= l; k++) if (b[0]) barrier(CLK_LOCAL_MEM_FENCE);",
    "if (i >= 20) return; barrier(CLK_LOCAL_MEM_FENCE);",
])
def test_correct_twins_are_silent(workspace, body):
    for run in runs(workspace, body):
        run.assert_clean()


@pytest.mark.parametrize("body, groups", [
    ("if (i > 30) return; barrier(CLK_LOCAL_MEM_FENCE); a[i + 15] = 0;", 1),
    ("if (l < 16) barrier(CLK_LOCAL_MEM_FENCE); else barrier(CLK_LOCAL_MEM_FENCE);", 2),
    ("if (l < 16) meet(); else meet();", 2),
    ("for (int k = 0; k < 2 + b[0]; k++) if (k == l / 16) barrier(CLK_LOCAL_MEM_FENCE);", 2),
    ("for (int k = 0; k < 2; k++) if (k == l % 2) barrier(CLK_LOCAL_MEM_FENCE);", 2),
    ("barrier(l == 5 ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE);", 2),
])
def test_barrier_divergence(workspace, body, groups):
    for run in runs(workspace, body, helpers="void meet(void) { barrier(CLK_LOCAL_MEM_FENCE); }"):
        [finding] = run.faults
        assert (finding["check"], finding["count"]) == ("barrier-divergence", groups)
