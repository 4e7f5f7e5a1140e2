"""The platform as a plain installed one, in a process of its own."""

import os
import re
import stat

import pytest

from support.command import VENDORS
from support.sanitizer import BRINGS_ITS_ALLOCATOR

PLAIN = {"OCL_ICD_VENDORS": f"{VENDORS}/", "CLARIFY_CHECKS": "none"}

HOST = r"""
#include "case.h"
#include <unistd.h>
static Env env;
static cl_mem buffer;
static cl_kernel kernel;

static void launch(void) { CHECK(clEnqueueTask(env.queue, kernel, 0, NULL, NULL)); }

static void print_value(void) {
  int value;
  launch();
  CHECK(clEnqueueReadBuffer(env.queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
  printf("%d\n", value);
}

int main(int argc, char** argv) {
  char mode = argc > 1 ? argv[1][0] : 'n';
  if (mode == 'l')
    atexit(print_value);
  env = open_env();
  buffer = make_buffer(&env, CL_MEM_READ_WRITE, sizeof(int), NULL);
  kernel = build_kernel(&env, "store", "-I.");
  CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  if (mode == 'n')
    print_value();
  else
    launch();
  if (mode == 'a')
    usleep(atoi(argv[2]));
}
"""
KERNEL = "kernel void store(global int* p) { *p = 7; }"


@pytest.fixture
def program(workspace):
    return workspace.compile_text(HOST, KERNEL)


def output(workspace, *command, **env):
    run = workspace.execute(*command, env={**PLAIN, **env})
    assert (run.status, run.stderr) == (0, "")
    return run.stdout


def entries(folder):
    return {path: path.stat().st_ino for path in folder.rglob("*.entry")}


def test_clinfo_is_clean(workspace):
    text = output(workspace, "clinfo")
    assert "OpenCL 3.0 Clarify" in text and not re.search(r"<.*(error|mismatch)", text)


@pytest.mark.parametrize("setting, answer", [("0", "No devices found"), ("1", "Success")])
def test_device_is_a_gpu_on_request(workspace, setting, answer):
    assert re.search(rf"CL_DEVICE_TYPE_GPU\) +{answer}", output(workspace, "clinfo", CLARIFY_ANY_DEVICE_TYPE=setting))


@pytest.mark.parametrize("any_type, named, reported", [
    ("0", "", "CPU"), ("1", "", "GPU"), ("1", "cpu", "CPU"), ("0", "accelerator", "Accelerator")])
def test_device_has_one_type(workspace, any_type, named, reported):
    text = output(workspace, "clinfo", CLARIFY_ANY_DEVICE_TYPE=any_type, CLARIFY_DEVICE_TYPE=named)
    assert re.search(rf"Device Type +{reported}\n", text)
    assert re.search(rf"CL_DEVICE_TYPE_{reported.upper()}\) +Success", text)


def test_device_has_the_type_that_it_was_chosen_by(workspace):
    script = ("import pyopencl as cl; t = cl.device_type; p = cl.get_platforms()[0]\n"
              "print([p.get_devices(asked)[0].type for asked in (t.CPU, t.ALL, t.ACCELERATOR, t.GPU | t.CPU)])")
    assert output(workspace, "/usr/bin/python3", "-c", script, CLARIFY_ANY_DEVICE_TYPE="1") == "[2, 4, 8, 4]\n"


def test_one_core_is_respected_and_enough(workspace, program):
    pin = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    assert re.search(r"Max compute units +1\n", output(workspace, *pin, "clinfo"))
    assert output(workspace, *pin, program) == "7\n"


def test_cache_is_private_reused_and_mended(workspace, program):
    cache = workspace.folder / "xdg/clarify"
    assert output(workspace, program, CLARIFY_CACHE_DIR="") == "7\n"
    first = entries(cache)
    assert first and all(stat.S_IMODE(path.stat().st_mode) & 0o77 == 0 for path in [cache, *first])
    assert output(workspace, program, CLARIFY_CACHE_DIR="") == "7\n"
    assert entries(cache) == first
    for path in first:
        path.write_bytes(path.read_bytes()[:-9] + bytes(8))
    assert output(workspace, program, CLARIFY_CACHE_DIR="") == "7\n"
    assert all(inode != first[path] for path, inode in entries(cache).items())


def test_unusable_cache_is_no_error(workspace, program):
    assert output(workspace, program, CLARIFY_CACHE_DIR=str(program / "cache")) == "7\n"
    assert output(workspace, "sh", "-c", f"ulimit -f 1; exec '{program}'") == "7\n"


def test_changed_header_is_seen(workspace):
    program = workspace.compile_text(HOST, '#include "value.h"\n' + KERNEL.replace("7", "V"))
    for value in "12":
        (workspace.folder / "value.h").write_text(f"#define V {value}\n")
        assert output(workspace, program) == value + "\n"


def test_exit_handler_may_still_launch(workspace, program):
    assert output(workspace, program, "late") == "7\n"


@pytest.mark.parametrize("microseconds", [0, 1000, 3000, 6000, 12000, 25000])
def test_exit_while_a_kernel_is_being_compiled(workspace, program, microseconds):
    assert output(workspace, program, "abandon", str(microseconds)) == ""


@BRINGS_ITS_ALLOCATOR
def test_leak_checker_finds_nothing_of_ours(workspace):
    assert output(workspace, workspace.compile_text(HOST, KERNEL, "-fsanitize=address")) == "7\n"
