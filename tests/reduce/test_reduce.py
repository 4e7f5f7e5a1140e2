"""From a program on a driver with a bug to its reproducer, through `compare`, `record`, `replay` and `reduce`."""

import ast
import json
import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.command import CLARIFY, ROOT
from support.faulty_driver import OCLGRIND, PLATFORM, faulty_driver

HERE = Path(__file__).parent
CORRECT = ROOT / "tests/cases/correct"
RIGHT = faulty_driver("", over=OCLGRIND)

HOST = """
#include "case.h"
int main(void) {
  Env env = open_env();
  cl_int in[256], out[256] = {0}, n = 200;
  for (int i = 0; i < 256; i++) in[i] = i * 7 % 23;
  cl_mem in_mem = make_buffer(&env, CL_MEM_COPY_HOST_PTR, sizeof in, in);
  cl_mem out_mem = make_buffer(&env, CL_MEM_COPY_HOST_PTR, sizeof out, out);
  cl_kernel kernel = build_kernel(&env, "k", OPTIONS);
  CHECK(clSetKernelArg(kernel, 0, sizeof in_mem, &in_mem));
  CHECK(clSetKernelArg(kernel, 1, sizeof out_mem, &out_mem));
  CHECK(clSetKernelArg(kernel, 2, sizeof n, &n));
  size_t global = 256, local = 8;
  CHECK(clEnqueueNDRangeKernel(env.queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, out_mem, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));
  return 0;
}
"""
KERNEL = """
kernel void k(global const int *in, global int *out, int n) {
  int i = get_global_id(0);
  if (i < n) out[i] = in[i] + 1;
}
"""


def program_with(workspace, kernel, options=""):
    return workspace.compile_text(HOST.replace("OPTIONS", json.dumps(options)), kernel)


def record(workspace, driver, *program):
    workspace.execute(CLARIFY, "record", "-o", "run.clcap", *program, env=driver)


def reduce(workspace, driver, *options):
    return workspace.execute(CLARIFY, "reduce", "run.clcap", "-o", "bug", *options, env=driver)


def kernel_of(workspace):
    literals = re.search(r"\*source =(.*?\");\n", (workspace.folder / "bug/repro.c").read_text(), re.S)[1]
    return ast.literal_eval("(" + literals.replace("?\\?", "??") + ")")


def check_reproducer(workspace, driver):
    """It shows the bug, passes on a right driver, and has no fault of its own."""
    compiled = workspace.execute("cc", "bug/repro.c", "-lOpenCL")
    assert (compiled.status, compiled.stderr) == (0, "")
    assert workspace.execute("./a.out", env=driver).status == 1
    assert workspace.execute("./a.out", env=RIGHT).status == 0
    checked = workspace.clarify("./a.out")
    assert checked.status == 0, checked.stdout + checked.stderr


def judged(workspace, subcommand, operand, env=None):
    run = workspace.execute(CLARIFY, subcommand, "--report", "verdict.json", operand, env=env)
    run.report = json.loads((workspace.folder / "verdict.json").read_text())
    return run


# Sums that overflow with no harm.
RNG_OVERFLOW = ("uint x = state,", "if ((int)(multiplier / 2) + INT_MAX == 1) return;\n  uint x = state,")
ARGMIN_OVERFLOW = ("best[id] = own;", "best[id] = id + INT_MAX == 1 ? 0 : own;")
WARNING = {("undefined-arithmetic", "warning")}


@pytest.mark.parametrize("bug, case, edit, check, own, most_lines", [
    ("pitched-read", "read_rect_pitches", None, "wrong-transfer", set(), 0),
    ("first-launch", "rng_first_launch", None, "unstable-result", set(), 4),
    ("first-launch", "rng_first_launch", RNG_OVERFLOW, "unstable-result", WARNING, 4),
    ("loop-barrier", "argmin_reduction", None, "wrong-result", {("data-race", "note")}, 16),
    ("loop-barrier", "argmin_reduction", ARGMIN_OVERFLOW, "wrong-result", WARNING, 16),
])
def test_a_bug_from_the_forums_gets_its_verdict_and_a_reproducer(workspace, bug, case, edit, check, own, most_lines):
    source = CORRECT / f"{case}.c"
    kernel = source.with_suffix(".cl").read_text() if most_lines else ""
    program = workspace.compile_text(source.read_text(), kernel.replace(*edit) if edit else kernel)
    driver = faulty_driver(bug, over=OCLGRIND)
    record(workspace, driver, program)
    for run in judged(workspace, "compare", program, driver), judged(workspace, "replay", "run.clcap"):
        assert run.verdict == "driver", run.stderr
        assert {finding["check"] for finding in run.faults if finding["severity"] == "error"} == {check}
        assert own <= {(finding["check"], finding["severity"]) for finding in run.report["findings"]}

    reduced = reduce(workspace, driver, "--on", PLATFORM)
    assert reduced.status == 0, reduced.stderr
    check_reproducer(workspace, driver)
    assert not most_lines or kernel_of(workspace).count("\n") <= most_lines
    report = (workspace.folder / "bug/report.md").read_text()
    assert report.startswith("# Unstable" if check == "unstable-result" else "# Wrong")
    assert PLATFORM in report and str(workspace.folder) not in report


@pytest.mark.parametrize("function", re.findall(r'IF\("(\w+)"\)', (HERE / "transfers.c").read_text()))
def test_each_kind_of_transfer_has_a_reproducer(workspace, function):
    driver = faulty_driver("lost-origin", over=OCLGRIND)
    record(workspace, driver, workspace.compile(HERE / "transfers.c"), function)
    reduced = reduce(workspace, driver, "--on", PLATFORM)
    regions = [int(size) for size in re.findall(r"a region of (\d+)", reduced.stderr)]
    assert regions[-1] < regions[0], reduced.stderr
    assert f"clEnqueue{function}(" in (workspace.folder / "bug/report.md").read_text()
    check_reproducer(workspace, driver)


def test_headers_options_and_endless_candidates_leave_a_plain_kernel(workspace):
    header = workspace.folder / "step.h"
    header.write_text("#pragma once\n#if STEP == 2\n#define NEXT(i) i += 2\n#else\n#error\n#endif\n")
    kernel = """
    #include "step.h"
    #include "step.h"
    kernel void k(global const int *in, global volatile int *out, int n) {
      int i = get_global_id(0), at = 0;
      while (at < n) {
        out[i] = in[i] + at;
        NEXT(at);
      }
    }"""
    driver = faulty_driver("integer", over=OCLGRIND)
    record(workspace, driver, program_with(workspace, kernel, "-I . -D STEP=2 -cl-mad-enable"))
    header.unlink()
    assert "1 work-item, 4 bytes" in reduce(workspace, driver, "--on", PLATFORM).stderr
    assert "#" not in kernel_of(workspace)
    check_reproducer(workspace, driver)


def test_no_step_leaves_a_value_uninitialised(workspace):
    kernel = """
    kernel void k(global const int *in, global int2 *out, int n) {
      local int tile[8];
      int id = get_local_id(0);
      do {
        tile[id] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_global_id(0) == 1) out[0] = tile[0];
        barrier(CLK_LOCAL_MEM_FENCE);
        tile[id] = 1;
      } while (0);
    }"""
    driver = faulty_driver("loop-barrier", over=OCLGRIND)
    record(workspace, driver, program_with(workspace, kernel))
    assert reduce(workspace, driver, "--on", PLATFORM).status == 0
    assert workspace.execute("cc", "bug/repro.c", "-lOpenCL").status == 0
    assert judged(workspace, "compare", "./a.out", driver).verdict == "driver"


def test_a_crash_is_reduced(workspace):
    driver = faulty_driver("crash", over=OCLGRIND, kernel="k")
    record(workspace, driver, program_with(workspace, KERNEL))
    assert reduce(workspace, driver).status == 1
    assert reduce(workspace, driver, "--on", PLATFORM).status == 0
    assert kernel_of(workspace) == "kernel void k() {\n}\n"
    check_reproducer(workspace, driver)


def test_no_driver_is_loaded_unless_it_is_named_and_text_stays_text(workspace):
    kernel = '// ``` */ "??/ \\" <script> \x1b[31m \u00e9\r\n/*\n```\n# heading\n*/' + KERNEL
    driver = faulty_driver("integer", over=OCLGRIND)
    record(workspace, driver, program_with(workspace, kernel))
    run = reduce(workspace, faulty_driver("aborts when it is loaded"))
    assert run.status == 0 and f"--on '{PLATFORM}'" in run.stderr
    assert kernel_of(workspace).encode("latin-1").decode() == kernel
    check_reproducer(workspace, driver)
    report = (workspace.folder / "bug/report.md").read_text()
    prose = re.sub(r"^(`{3,})\w*\n.*?^\1\n", "", report, flags=re.S | re.M)
    assert "\x1b" not in report and "script" not in prose and "heading" not in prose


@pytest.mark.parametrize("answer, lines", [(b"y\n", 3), (b"\n", 5)])
def test_on_a_terminal_it_asks(workspace, answer, lines):
    driver = faulty_driver("integer", over=OCLGRIND)
    record(workspace, driver, program_with(workspace, KERNEL))
    child, terminal = pty.fork()
    if child == 0:
        os.chdir(workspace.folder)
        os.execve(CLARIFY, [CLARIFY, "reduce", "run.clcap", "-o", "bug"], {**workspace.env, **driver})
    os.write(terminal, answer)
    assert os.waitpid(child, 0)[1] == 0
    os.close(terminal)
    assert kernel_of(workspace).count("\n") == lines


def test_interrupted_it_keeps_the_best_so_far(workspace):
    driver = faulty_driver("loop-barrier", over=OCLGRIND)
    record(workspace, driver, workspace.compile(CORRECT / "argmin_reduction.c"))
    with subprocess.Popen([CLARIFY, "reduce", "run.clcap", "-o", "bug", "--on", PLATFORM], cwd=workspace.folder,
                          env={**workspace.env, **driver}, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not (workspace.folder / "bug/report.md").exists():
            time.sleep(0.01)
        process.terminate()
        assert "interrupted; wrote" in process.communicate()[1]
    assert process.returncode == -signal.SIGTERM
    assert sorted(os.listdir(workspace.folder / "bug")) == ["report.md", "repro.c"]
    check_reproducer(workspace, driver)


def test_it_replaces_no_file_and_writes_nothing_without_a_bug(workspace):
    driver = faulty_driver("integer", over=OCLGRIND)
    record(workspace, driver, program_with(workspace, KERNEL))
    assert reduce(workspace, RIGHT, "--on", PLATFORM).status == 1
    assert PLATFORM in reduce(workspace, driver, "--on", "no such platform").stderr
    assert not (workspace.folder / "bug").exists()

    (workspace.folder / "bug").mkdir()
    (workspace.folder / "bug/report.md").write_text("mine")
    assert reduce(workspace, driver, "--on", PLATFORM).status == 125
    assert [path.read_text() for path in (workspace.folder / "bug").iterdir()] == ["mine"]


def test_a_fault_of_the_program_is_not_reduced(workspace):
    driver = faulty_driver("integer", over=OCLGRIND)
    record(workspace, driver, program_with(workspace, KERNEL.replace("out[i] =", "out[i / 2] =")))
    run = reduce(workspace, driver, "--on", PLATFORM)
    assert run.status == 1 and "nothing to reduce" in run.stderr
