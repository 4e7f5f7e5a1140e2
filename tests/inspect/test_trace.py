"""`--trace`."""

import re

import pytest

from support.launching import launch, words

CELLS = """typedef struct { int id; float2 v; uchar tag[3]; } Cell;
constant int table[4] = {10, 20, 30, 40};
int twice(int x) {
  return 2 * x;
}
kernel void k(global int* in, global Cell* out) {
  local int tile[2][4];
  int i = get_global_id(0);
  uint big = -1;
  float4 f = convert_float4(vload4(i, in)) / 2;
  global int* p = i > 100 ? 0 : in + i;
  int a[2];
  for (int j = 0; j < 2; j++)
    a[j] = twice(p[j]);
  tile[i / 4][i % 4] = a[1];
  barrier(CLK_LOCAL_MEM_FENCE);
  Cell c = {tile[0][1], f.xy, {1, 2, 250}};
  out[i] = c;
  out[i].v.y += table[i % 4];
  if (i > 100)
    big = 0;
  atomic_inc(&in[1000 + i]);
}"""


def rows(run):
    return [(int(line), values) for line, values in re.findall(r"^ *(\d+) \| .*?(?:  // (.*))?$", run.stderr, re.M)]


@pytest.mark.parametrize("checks", ["all", "none"])
def test_lines_and_values_are_as_the_source_has_them(workspace, checks):
    run = launch(workspace, ["--trace", "k:5", "--checks", checks], CELLS, "8", "8")
    run.assert_clean()
    cell = "{.id = 4, .v = (10, 10.5), .tag = {1, 2, 250}}"
    assert rows(run) == [
        (6, "in = &in[0], out = &out[0]"),
        (8, "i = 5"),
        (9, "big = 4294967295"),
        (10, "in[20..23] -> (20, 21, 22, 23), f = (10, 10.5, 11, 11.5)"),
        (11, "p = &in[5]"),
        (13, "j = 0"), (14, "in[5] -> 5"), (3, "x = 5"), (4, ""), (14, "a[0] = 10"),
        (13, "j = 1"), (14, "in[6] -> 6"), (3, "x = 6"), (4, ""), (14, "a[1] = 12"),
        (13, "j = 2"),
        (15, "a[1] -> 12, tile[1][1] = 12"),
        (16, ""),
        (17, "tile[0][1] -> 4, c.id = 4, c.v = (10, 10.5), c.tag[0] = 1, c.tag[1] = 2, c.tag[2] = 250"),
        (18, f"c -> {cell}, out[5] = {cell}"),
        (19, "table[1] -> 20, out[5].v.y -> 10.5, out[5].v.y = 30.5"),
        (20, ""),
        (22, "in[1005] was 1005"),
        (23, ""),
    ]


def test_a_stray_access_is_shown_and_still_reported(workspace):
    source = "kernel void k(global int* in, global int* out) {\n  out[0] = in[(int)get_global_id(0) - 2];\n}"
    run = launch(workspace, ["--trace", "k:0"], source, "1")
    assert (2, "in[-2] -> 0, out[0] = 0") in rows(run)
    assert [finding["check"] for finding in run.faults] == ["out-of-bounds"]


def test_a_pointer_that_was_kept_in_memory_is_placed_in_its_buffer(workspace):
    source = """typedef struct { global int* at; } Cursor;
    kernel void k(global int* in, global int* out) {
      Cursor cursor = {in + 7};
      out[0] = *cursor.at;
    }"""
    run = launch(workspace, ["--trace", "k:0"], source, "1")
    assert (4, "cursor.at -> &in[7], in[7] -> 7, out[0] = 7") in rows(run)


def test_a_union_is_shown_by_the_member_that_is_used(workspace):
    source = """kernel void k(global int* in, global int* out) {
      union { float f; uint u; } bits;
      bits.f = 1; out[0] = bits.u;
    }"""
    run = launch(workspace, ["--trace", "k:0"], source, "1")
    assert (3, "bits.f = 1, bits.u -> 1065353216, out[0] = 1065353216") in rows(run)


def test_a_work_item_is_found_in_a_ragged_range_and_in_a_sub_group(workspace):
    source = """kernel void k(global int* in, global int* out) {
      int sum = sub_group_reduce_add((int)get_global_id(0));
      out[get_global_id(1) * 10 + get_global_id(0)] = sum;
    }"""
    run = launch(workspace, ["--trace", "k:9,2"], source, "10,3", "4,2", "-cl-std=CL3.0")
    assert rows(run)[1:3] == [(2, "sum = 17"), (3, "out[29] = 17")]
    assert words(run)[29] == 17


def test_a_long_run_keeps_its_start_and_its_end(workspace):
    source = "kernel void k(global int* in, global int* out) {\n  for (int j = 0; j < 100000; j++)\n    out[0] = j;\n}"
    run = launch(workspace, ["--trace", "k:0"], source, "1")
    assert len(rows(run)) == 500
    assert rows(run)[2] == (3, "out[0] = 0") and rows(run)[-3] == (3, "out[0] = 99999")
    assert f"... {2 * 100000 + 3 - 500} more lines" in run.stderr


COUNT = "kernel void k(global int* in, global int* out) {\n  out[get_global_id(0)]++;\n}"


def test_only_the_first_launches_are_traced_unless_others_are_chosen(workspace):
    run = launch(workspace, ["--trace", "k:0"], COUNT, "1", times=20)
    assert run.stderr.count("trace: ") == 8 and "only 8 of 20 launches" in run.stderr
    run = launch(workspace, ["--trace", "k:0", "--launches", "15"], COUNT, "1", times=20)
    assert [values for line, values in rows(run) if line == 2] == ["out[0] -> 14, out[0] = 15"]


@pytest.mark.parametrize("item", ["other:0", "k:4", "k:0,1"])
def test_a_work_item_that_never_ran_is_said_so(workspace, item):
    assert "nothing was traced" in launch(workspace, ["--trace", item], COUNT, "4").stderr


def test_source_text_stays_text(workspace):
    run = launch(workspace, ["--trace", "k:0"], COUNT.replace("++;", "++; /* \x1b[2J */"), "1")
    assert "\x1b" not in run.stderr and "\\x1b[2J" in run.stderr
