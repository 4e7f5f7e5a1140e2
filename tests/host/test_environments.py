"""The host checks under other languages, allocators and tools."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.command import BUILD, fault_lines
from support.sanitizer import BRINGS_ITS_ALLOCATOR, needing_the_heap_map

HERE = Path(__file__).parent
LWJGL = Path("/usr/share/java/lwjgl.jar")
COMMONEST = ["argument-mismatch", "transfer-in-flight", "host-pointer", "api-error"]
CORRECT = ["plain", "correct", "heap", "16"]


def lines_shown(finding, suffix):
    return {place.get("line") for place in finding["locations"] if place["file"].endswith(suffix)}


def lines_marked(source, mark):
    return {number for number in fault_lines(source) if mark in source.read_text().splitlines()[number - 1]}


def assert_pair(scenarios, source, check, *command):
    scenarios.clarify(*command, check, "correct").assert_clean()
    run = scenarios.clarify(*command, check, "faulty")
    assert [finding["check"] for finding in run.faults] == [check], run.stderr
    assert run.faults[0]["locations"][0]["file"] == str(source)
    assert lines_marked(source, check) <= lines_shown(run.faults[0], source.name), run.stderr


@pytest.mark.parametrize("check", COMMONEST)
def test_a_python_fault_is_shown_at_its_python_line(scenarios, check):
    source = HERE / "pyopencl_faults.py"
    assert_pair(scenarios, source, check, "/usr/bin/python3", source)


@pytest.fixture(scope="module")
def bindings_program(scenarios):
    program = scenarios.folder / "bindings"
    subprocess.run(["c++", "-g", "-O1", HERE / "bindings_faults.cpp", "-o", program, "-lOpenCL"], check=True)
    return program


@pytest.mark.parametrize("check", needing_the_heap_map([*COMMONEST, "host-memory"], lambda check: "host-" in check))
def test_a_fault_through_the_cpp_bindings_is_shown_at_the_users_line(scenarios, bindings_program, check):
    assert_pair(scenarios, HERE / "bindings_faults.cpp", check, bindings_program)


def test_without_debug_information_the_function_and_binary_are_named(scenarios):
    program = scenarios.program("object-lifetime", "-g0")
    run = scenarios.clarify(program, "svm_freed_twice", "faulty", "heap", "16")
    assert f"--> svm_freed_twice in {program.name}" in run.stderr


@pytest.mark.parametrize("name", ["plain", "eight_threads_share_a_queue", "writes_the_neighbours_to_a_file",
                                  "makes_system_calls_on_the_page", "threads_come_and_go"])
@BRINGS_ITS_ALLOCATOR
def test_under_address_sanitizer(scenarios, name):
    program = scenarios.program("guest", "-fsanitize=address")
    scenarios.clarify(program, name, *CORRECT[1:], env={"ASAN_OPTIONS": "detect_leaks=0"}).assert_clean()


@BRINGS_ITS_ALLOCATOR
def test_a_read_is_seen_under_address_sanitizer(scenarios):
    program = scenarios.program("transfer-in-flight", "-fsanitize=address")
    run = scenarios.clarify(program, "one_byte_of_the_target_is_read", "faulty", "heap", "16",
                            env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert [finding["check"] for finding in run.faults] == ["transfer-in-flight"]


def test_a_crash_is_still_a_crash(scenarios):
    run = scenarios.clarify(scenarios.program("guest"), "plain", "crashing", "heap", "16")
    assert run.status == -signal.SIGSEGV


@BRINGS_ITS_ALLOCATOR
def test_leak_sanitizer_finds_nothing_of_ours(scenarios):
    program = scenarios.program("guest", "-fsanitize=address")
    scenarios.clarify(program, "releases_everything", *CORRECT[1:]).assert_clean()


@BRINGS_ITS_ALLOCATOR
def test_address_sanitizer_still_finds_its_own_faults(workspace):
    program = workspace.compile_text("#include <stdlib.h>\nint main(void) { return ((volatile char *)malloc(4))[4]; }",
                                     "", "-fsanitize=address")
    stderr = workspace.clarify(program).stderr
    assert "heap-buffer-overflow" in stderr and "libclarify" not in stderr


@pytest.mark.parametrize("how", ["linked", pytest.param("preloaded", marks=BRINGS_ITS_ALLOCATOR)])
def test_with_another_allocator(scenarios, how):
    allocator = HERE / "bump_allocator.c"
    if how == "linked":
        program, env = scenarios.program("guest", str(allocator)), {}
    else:
        library = scenarios.folder / "allocator.so"
        subprocess.run(["cc", "-shared", "-fPIC", allocator, "-o", library], check=True)
        program, env = scenarios.program("guest"), {"LD_PRELOAD": str(library)}
    scenarios.clarify(program, "eight_threads_share_a_queue", *CORRECT[1:], env=env).assert_clean()


@pytest.mark.skipif(os.geteuid() != 0, reason="the other tests already run as an ordinary user")
def test_as_an_ordinary_user(scenarios):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        for part in ("bin", "lib"):
            shutil.copytree(BUILD / part, folder / part, copy_function=shutil.copy)
        program = shutil.copy(scenarios.program("transfer-in-flight"), folder)
        for form, status in ("faulty", 66), ("correct", 0):
            run = subprocess.run([folder / "bin/clarify", program, "read_by_a_new_thread", form, "stack", "16"],
                                 user="nobody", cwd=folder, env={"NO_WATCHPOINTS": "1"}, capture_output=True, text=True)
            assert run.returncode == status, run.stderr


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_under_gdb(scenarios):
    run = scenarios.clarify("gdb", "-nx", "-batch", "-ex", "run", "--args", scenarios.program("guest"), *CORRECT)
    run.assert_clean()
    assert "done\n" in run.stdout and "exited normally" in run.stdout


def test_under_the_jvm(scenarios):
    libraries = ":".join(map(str, [Path("/usr/lib/jni"), *Path("/usr/lib").glob("*/jni")]))
    java = ["java", f"-Djava.library.path={libraries}", "-cp", LWJGL, HERE / "ReadBack.java"]
    run = scenarios.clarify(*java, "correct")
    run.assert_clean()
    assert run.stdout == "55\n"
    assert [finding["check"] for finding in scenarios.clarify(*java, "faulty").faults] == ["transfer-in-flight"]
