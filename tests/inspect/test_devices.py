"""`clarify devices`, and the options that make the device stand in for another."""

import json
import re

import pytest

from support.command import CLARIFY, ROOT
from support.launching import launch, words

POCL = {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd"}
STORE_ID = "kernel void k(global int* in, global int* out) { out[get_global_id(0)] = %s; }"


def described(workspace, queries, **rest):
    path = workspace.folder / "device.json"
    path.write_text(json.dumps({"clarify_device": 1, "queries": queries, **rest}))
    return ["--like", path]


def answers(run):
    return dict(re.findall(r"\b(CL_\w+) +(.*)", run.stdout))


def test_a_saved_device_answers_as_the_real_one(workspace):
    real = answers(workspace.execute("clinfo", "--raw", env=POCL))
    assert real["CL_DEVICE_NAME"] in workspace.execute(CLARIFY, "devices", env=POCL).stdout
    assert workspace.execute(CLARIFY, "devices", "--save", "pocl.json", env=POCL).status == 0
    ours = answers(workspace.clarify("--like", "pocl.json", "clinfo", "--raw"))

    for query in ("CL_PLATFORM_NAME", "CL_DEVICE_NAME", "CL_DEVICE_TYPE", "CL_DEVICE_MAX_WORK_ITEM_SIZES",
                  "CL_DEVICE_LOCAL_MEM_SIZE", "CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT", "CL_DEVICE_IMAGE2D_MAX_WIDTH",
                  "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"):
        assert ours[query] == real[query]
    assert ours["CL_DRIVER_VERSION"].startswith(real["CL_DRIVER_VERSION"] + " Clarify")
    assert "cl_khr_spir" in real["CL_DEVICE_EXTENSIONS"] and "cl_khr_spir" not in ours["CL_DEVICE_EXTENSIONS"]
    run = launch(workspace, ["--like", "pocl.json"], STORE_ID % "POCL_DEVICE_ADDRESS_BITS", "1")
    assert words(run) == [64]


def test_a_description_of_version_1_still_opens(workspace):
    source = """kernel void k(global int* in, global int* out) {
    #if defined(__INTEL_LLVM_COMPILER) && !defined(cl_intel_subgroups)
      out[get_global_id(0)] = get_local_size(0) + get_max_sub_group_size();
    #endif
    }"""
    run = launch(workspace, ["--like", ROOT / "tests/inspect/intel-cpu.json"], source, "8192", "8192")
    run.assert_clean()
    assert set(words(run)) == {8192 + 16}


@pytest.mark.parametrize("queries, source, group, sentence", [
    ({"CL_DEVICE_MAX_WORK_GROUP_SIZE": 64}, STORE_ID % 1, "128,1,1", "CL_KERNEL_WORK_GROUP_SIZE, 64"),
    ({"CL_DEVICE_MAX_WORK_ITEM_SIZES": [256, 256, 4]}, STORE_ID % 1, "1,1,8", "exceeds CL_DEVICE_MAX_WORK_ITEM_SIZES"),
    ({"CL_DEVICE_LOCAL_MEM_SIZE": 1024},
     "kernel void k(global int* in, global int* out) { local int a[512]; a[0] = 1; out[0] = a[0]; }", "1,1,1",
     "CL_DEVICE_LOCAL_MEM_SIZE is 1024"),
    ({"CL_DEVICE_MAX_MEM_ALLOC_SIZE": 4096}, STORE_ID % 1, "1,1,1", "CL_DEVICE_MAX_MEM_ALLOC_SIZE, 4096"),
    ({"CL_DEVICE_EXTENSIONS": "cl_khr_fp16"}, STORE_ID % "(double)1", "1,1,1", "cl_khr_fp64"),
])
def test_what_the_other_device_would_refuse_is_refused(workspace, queries, source, group, sentence):
    run = launch(workspace, described(workspace, queries), source, "128,1,8", group)
    assert run.status == 2 and sentence in run.stderr


def test_a_chosen_local_size_is_within_the_limits(workspace):
    run = launch(workspace, described(workspace, {"CL_DEVICE_MAX_WORK_GROUP_SIZE": 40}),
                 STORE_ID % "get_local_size(0)", "1024")
    assert set(words(run)) == {32}


def test_more_than_can_be_run_is_not_advertised(workspace):
    like = described(workspace, {"CL_DEVICE_GLOBAL_MEM_SIZE": 1 << 60, "CL_DEVICE_PIPE_SUPPORT": 1,
                                 "CL_DEVICE_MAX_WORK_GROUP_SIZE": 1 << 40, "CL_DEVICE_WARP_SIZE_NV": 32,
                                 "CL_DEVICE_EXTENSIONS": "cl_nv_device_attribute_query cl_khr_gl_sharing cl_khr_fp64"})
    ours = answers(workspace.clarify(*like, "clinfo", "--raw"))
    assert int(ours["CL_DEVICE_GLOBAL_MEM_SIZE"]) < 1 << 50
    assert (ours["CL_DEVICE_PIPE_SUPPORT"], ours["CL_DEVICE_MAX_WORK_GROUP_SIZE"]) == ("CL_FALSE", "8192")
    assert ours["CL_DEVICE_WARP_SIZE_NV"] == "32"
    assert {"cl_khr_gl_sharing", "cl_khr_fp16", "cl_khr_fp64"} & set(ours["CL_DEVICE_EXTENSIONS"].split()) == {
        "cl_khr_fp64"}


def test_build_options_win_over_the_devices_macros(workspace):
    like = described(workspace, {}, macros={"__NV_CL_C_VERSION": "120", "__OPENCL_C_VERSION__": "300"})
    source = STORE_ID % "__NV_CL_C_VERSION + __OPENCL_C_VERSION__"
    assert words(launch(workspace, like, source, "1")) == [420]
    assert words(launch(workspace, like, source, "1", build="-D__NV_CL_C_VERSION=1 -cl-std=CL1.1")) == [111]


@pytest.mark.parametrize("size", [1, 2, 4, 8, 16, 32, 64])
def test_sub_groups_have_the_size_asked_for(workspace, size):
    source = """kernel void k(global int* in, global int* out) {
      int i = get_global_id(0);
      int sum = sub_group_reduce_add(in[i]) + sub_group_shuffle(i, get_sub_group_size() - 1);
      int votes = sub_group_ballot_bit_count(sub_group_ballot(i % 3 == 0));
      int rank = i % 2 ? sub_group_non_uniform_scan_inclusive_add(1) : 0;
      out[i] = sum * 10000 + votes * 100 + rank;
    }"""
    items = 101
    expected = []
    for i in range(items):
        peers = range(i - i % size, min(i - i % size + size, items))
        rank = sum(peer % 2 for peer in peers if peer <= i) * (i % 2)
        expected.append((sum(peers) + peers[-1]) * 10000 + sum(peer % 3 == 0 for peer in peers) * 100 + rank)
    run = launch(workspace, ["--sub-group-size", str(size)], source, str(items), str(items))
    run.assert_clean()
    assert words(run) == expected


PICKY = """#include "case.h"
int main(void) {
  cl_platform_id platforms[8];
  cl_uint count;
  char name[100];
  cl_device_id device;
  clGetPlatformIDs(8, platforms, &count);
  if (count < 2 || clGetPlatformInfo(platforms[1], CL_PLATFORM_NAME, 100, name, NULL) || !strstr(name, "NVIDIA"))
    return puts("no GPU"), 0;
  CHECK(clGetDeviceIDs(platforms[1], CL_DEVICE_TYPE_GPU, 1, &device, NULL));
  return clReleaseContext(clCreateContext(NULL, 1, &device, NULL, NULL, NULL));
}"""


def test_the_closing_line_says_how_to_run_a_picky_program(workspace):
    program = workspace.compile_text(PICKY)
    run = workspace.clarify(program)
    assert run.status == 67
    advised = re.findall(r"add (--\w+) (\w+)", run.stderr.splitlines()[-1])
    workspace.clarify(*[word for option in advised for word in option], program).assert_clean()
    workspace.clarify(*described(workspace, {"CL_PLATFORM_NAME": "NVIDIA CUDA"}, platform_index=1),
                      program).assert_clean()


@pytest.mark.parametrize("text, sentence", [
    ("", "not JSON"),
    ("[" * 100000, "nested"),
    ('{"schema": 1}', "clarify devices --save"),
    ('{"clarify_device": 2}', "version 2"),
    ('{"clarify_device": 1, "queries": {"CL_DEVICE_LOCAL_MEM_SIZE": -1}}', "CL_DEVICE_LOCAL_MEM_SIZE"),
    ('{"clarify_device": 1, "queries": {"CL_DEVICE_MAX_WORK_ITEM_SIZES": [1]}}', "three sizes"),
    ('{"clarify_device": 1, "macros": {"A": "1\\n#include \\"k.h\\""}}', "plain value"),
], ids=range(7))
def test_a_bad_description_is_refused_before_the_program_runs(workspace, text, sentence):
    (workspace.folder / "bad.json").write_text(text)
    run = workspace.clarify("--like", "bad.json", "echo", "ran")
    assert (run.status, run.stdout) == (125, "") and sentence in run.stderr


def test_an_edited_description_may_have_a_bom_and_unknown_keys(workspace):
    (workspace.folder / "new.json").write_bytes(
        b'\xef\xbb\xbf{"clarify_device": 1,\r\n"later": [], "queries": {"CL_LATER": 1, "CL_DEVICE_NAME": "Mine"}}\r\n')
    assert "Mine" in workspace.clarify("--like", "new.json", "clinfo", "-l").stdout
