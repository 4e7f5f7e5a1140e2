"""Unmodified programs from Debian give right results under the command, and no false finding."""

import hashlib
import re
import subprocess
from pathlib import Path

import pytest

PIGLIT = next(Path("/usr/lib").glob("*/piglit"))
PIGLIT_API = ["create-buffer", "create-context", "create-kernel", "create-program-with-source", "enqueue-copy-buffer",
              "enqueue-copy-buffer-rect", "enqueue-fill-buffer", "enqueue-map-buffer", "enqueue-read_write-buffer",
              "get-event-info", "get-kernel-arg-info", "get-mem-object-info", "link-program", "set-kernel-arg"]
PIGLIT_KERNELS = ["amdgcn-f32-inline-immediates", "calls-struct", "for-loop", "get-global-id", "global-offset",
                  "i32-stack-array", "image-read-2d", "local-memory", "program-scope-arrays", "switch-case",
                  "vector-conversion"]
PIGLIT_PASS = 'PIGLIT: {"result": "pass" }'


def piglit_kernel(name):
    return PIGLIT / "bin/cl-program-tester", PIGLIT / f"tests/cl/program/execute/{name}.cl"


def test_clinfo_gets_an_answer_to_every_query(workspace):
    run = workspace.clarify("clinfo")
    run.assert_clean()
    assert re.search(r"Platform Name +Clarify", run.stdout)
    assert not re.findall(r"<.*(?:error|size mismatch).*>", run.stdout)


@pytest.mark.parametrize("checks", ["all", "none"])
def test_pyopencl(workspace, checks):
    script = Path(__file__).with_name("pyopencl_algorithms.py")
    run = workspace.clarify("--checks", checks, "/usr/bin/python3", script, timeout=400)
    assert (run.status, run.stdout) == (0, "right on Clarify\n"), run.stderr
    # The second level of a scan is given one buffer for its input and for its `restrict` output.
    # The first reads an interval's total from global memory after a barrier that fences only local memory.
    found = {(finding["check"], finding["kernel"].rpartition("_")[2]) for finding in run.faults}
    assert found == ({("aliasing", "lev2"), ("data-race", "lev1")} if checks == "all" else set()), run.stderr


def test_clblast_axpy(workspace):
    run = workspace.clarify("clblast_test_xaxpy", timeout=400)
    run.assert_clean()
    assert sum(map(int, re.findall(r"(\d+) test\(s\) passed", run.stdout))) > 100
    assert set(re.findall(r"(\d+) test\(s\) failed", run.stdout)) == {"0"}


@pytest.mark.parametrize("checks", ["all", "none"])
def test_clfft(workspace, checks):
    run = workspace.clarify("--checks", checks, "/usr/bin/python3", Path(__file__).with_name("clfft_transforms.py"))
    assert (run.status, run.stdout, run.faults) == (0, "right on Clarify\n", []), run.stderr


def test_opencv_takes_the_device_unasked(workspace):
    program = workspace.folder / "filters"
    subprocess.run(["c++", "-I/usr/include/opencv4", Path(__file__).with_name("opencv_filters.cpp"), "-o", program,
                    "-lopencv_imgproc", "-lopencv_core"], check=True)
    run = workspace.clarify(program)
    run.assert_clean()
    assert [line.split()[1] for line in run.stdout.splitlines()] == ["right"] * 7, run.stdout
    assert run.report["launches"] >= 7


def test_hashcat_cracks_an_md5(workspace):
    digest = hashlib.md5(b"abc").hexdigest()
    run = workspace.clarify("hashcat", "--quiet", "--potfile-disable", "--hash-type=0", "--attack-mode=3",
                            "--optimized-kernel-enable", "--force", "--kernel-accel=1", "--kernel-loops=32",
                            "--kernel-threads=32", digest, "?l?l?l", env={"XDG_DATA_HOME": str(workspace.folder)},
                            timeout=400)
    assert run.stdout == f"{digest}:abc\n", run.stderr
    # It fills its CL_MEM_READ_ONLY buffers with kernels.
    assert {finding["check"] for finding in run.faults} == {"access-mode"}, run.stderr


@pytest.mark.parametrize("name", PIGLIT_API)
def test_piglit_api(workspace, name):
    """These make invalid calls on purpose, so only their own verdict counts."""
    run = workspace.clarify(PIGLIT / f"bin/cl-api-{name}")
    assert PIGLIT_PASS in run.stdout, run.stdout + run.stderr


@pytest.mark.parametrize("name", PIGLIT_KERNELS)
def test_piglit_kernels(workspace, name):
    run = workspace.clarify(*piglit_kernel(name))
    run.assert_clean()
    assert PIGLIT_PASS in run.stdout


@pytest.mark.parametrize("name, access", [
    ("constant-load", "out[0]"),  # An int2 stored in a buffer of one int.
    ("pyrit-wpa-psk", "outbuffer[idx].pmk2"),  # A struct of 40 bytes in a buffer of 32.
])
def test_the_real_overruns_in_piglit_are_found(workspace, name, access):
    [finding] = workspace.clarify(*piglit_kernel(name)).faults
    assert finding["check"] == "out-of-bounds"
    assert access in finding["locations"][0]["text"]
