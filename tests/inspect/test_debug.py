"""`clarify debug`, with the real gdb."""

import itertools
import re

import pytest

from support.launching import command_for, debug

SCAN = """typedef struct { int id; float2 v; } Cell;
constant int table[3] = {10, 20, 30};
int twice(int x) {
  return 2 * x;
}
kernel void k(global int* in, global int* out) {
  local int tile[4];
  int i = get_local_id(0);
  int a[2] = {twice(in[i]), table[i % 3]};
  Cell c = {i, (float2)(0.5f, i)};
  tile[i] = a[0];
  for (int round = 0; round < 2; round++) {
    int other = round + 100;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0) + 8 * get_global_id(1)] = tile[3 - i] + c.id;
}"""


def printed(output):
    return re.findall(r"^\$\d+ = (.*)", output, re.M)


def ran_to_its_end(output):
    return re.search(r"^-?\d+$", output, re.M) is not None


def test_one_work_item_shows_its_variables_after_barriers(workspace):
    output = debug(workspace, ["break-item k.cl:16 6,1", "run", "p i", "p a", "p c", "p c.v.y", "p tile",
                               "p table", "p in[1]@2", "p work_item", "continue"],
                   *command_for(workspace, SCAN, "8,2", "4,1"))
    assert printed(output) == ["2", "{4, 30}", "{id = 2, v = {0.5, 2}}", "2", "{0, 2, 4, 6}", "{10, 20, 30}", "{1, 2}",
                               "{global_id = {6, 1, 0}, local_id = {2, 0, 0}, group_id = {1, 1, 0}}"], output
    assert "16\t  out[get_global_id(0)" in output and ran_to_its_end(output)


def test_a_chosen_launch_has_its_groups_after_one_that_ignored_them(workspace):
    source = "kernel void k(global int* in, global int* out) {\n  out[get_global_id(0)] = 1;\n}"
    output = debug(workspace, ["break-item k.cl:2 6", "run", "p work_item", "continue"], "--launches", "2",
                   *command_for(workspace, source, "8", "4", times=2))
    assert printed(output) == ["{global_id = {6, 0, 0}, local_id = {2, 0, 0}, group_id = {1, 0, 0}}"], output


def test_a_line_between_barriers_stops_in_every_round(workspace):
    output = debug(workspace, ["break-item k.cl:14 3", "run", "p other", "continue", "p other", "continue"],
                   *command_for(workspace, SCAN, "4", "4"))
    assert printed(output) == ["100", "101"] and ran_to_its_end(output), output


def test_stepping_follows_the_source_into_functions(workspace):
    commands = ["run", "next", "step", "backtrace 2", "p work_item.global_id[0]", "finish", *["next"] * 9]
    output = debug(workspace, commands, "--item", "k:6", *command_for(workspace, SCAN, "8", "4"))
    lines = [int(line) for line, _ in itertools.groupby(re.findall(r"^(\d+)\t", output, re.M))]
    assert lines[:10] == [8, 9, 4, 9, 10, 11, 12, 13, 14, 8], output
    assert re.search(r"#0 .*twice \(x=2\).*k.cl:4\n#1 .*k \(in=.*k.cl:9", output), output
    assert printed(output) == ["6"]


def test_a_breakpoint_on_the_kernel_stops_each_work_item_with_its_arguments(workspace):
    output = debug(workspace, ["break k", "run", "p in[3]", "continue", "p work_item.global_id[0]"],
                   *command_for(workspace, SCAN, "4", "4"))
    assert printed(output) == ["3", "1"], output


@pytest.mark.parametrize("line, check, value", [
    ("int a[4] = {0}; out[i] = a[i];", "out-of-bounds", "4"),
    ("out[i] = 100 / (i - 3);", "undefined-arithmetic", "3"),
    ("int u; if (i < 5) u = i; if (u) out[i] = 1;", "uninitialized", "5"),
])
def test_a_finding_stops_its_work_item_on_its_line(workspace, line, check, value):
    source = f"kernel void k(global int* in, global int* out) {{\n  int i = get_global_id(0);\n  {line}\n}}"
    output = debug(workspace, ["run", "p i", "continue"], *command_for(workspace, source, "8"))
    assert printed(output) == [value] and "k.cl:3" in output, output
    assert output.count(f"[{check}]") == 1 and ran_to_its_end(output)


def test_a_host_finding_stops_at_the_programs_call(workspace):
    program = workspace.compile_text("""#include "case.h"
    int main(void) {
      Env env = open_env();
      int mine = 42;
      cl_mem buffer = make_buffer(&env, 0, 4, NULL);
      clReleaseMemObject(buffer);
      clReleaseMemObject(buffer);
    }""")
    output = debug(workspace, ["run", "p mine"], program)
    assert "[object-lifetime]" in output and "main.c:7" in output and printed(output) == ["42"], output


def test_a_kernel_in_the_hosts_source_is_given_a_file(workspace):
    (workspace.folder / "host.py").write_text("""import numpy, pyopencl as cl
context = cl.create_some_context(False)
source = 'typedef struct { int n; } P;\\nkernel void k(P p) {\\n  printf("%d", p.n);\\n}'
program = cl.Program(context, source).build()
program.k(cl.CommandQueue(context), (1,), None, numpy.int32(7)).wait()
""")
    output = debug(workspace, ["break program-1.cl:3", "run", "p p"], "/usr/bin/python3", "host.py")
    assert printed(output) == ["{n = 7}"] and "3\t  printf(" in output, output


def test_a_child_that_gdb_does_not_follow_is_not_stopped(workspace):
    command = command_for(workspace, "kernel void k(global int* in, global int* out) { out[0] = in[-1]; }", "1")
    output = debug(workspace, ["run"], "sh", "-c", '"$@"; echo status $?', "sh", *command)
    assert "[out-of-bounds]" in output and "status 0" in output, output


def test_sub_groups_are_stepped_at_size_1(workspace):
    source = """kernel void k(global int* in, global int* out) {
      int sum = sub_group_reduce_add(in[get_global_id(0)]);
      out[get_global_id(0)] = sum;
    }"""
    command = command_for(workspace, source, "4", "4")
    assert "Add --sub-group-size 1" in debug(workspace, ["run"], *command)
    output = debug(workspace, ["break-item k.cl:3 2", "run", "p sum"], "--sub-group-size", "1", *command)
    assert printed(output) == ["2"], output
