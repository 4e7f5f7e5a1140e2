"""`clarify compare` and `clarify record` in front of real drivers: what reaches the judge, what the program sees."""

import os
import signal
import stat
import subprocess
import time
from pathlib import Path

import pytest

from support.command import BUILD, CLARIFY, VENDORS, Workspace
from support.faulty_driver import OCLGRIND, POCL, faulty_driver

PROGRAMS = Path(__file__).parent / "programs"
ON_OCLGRIND = faulty_driver("", over=OCLGRIND)
ON_POCL = faulty_driver("", over=POCL)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Holds the programs, and the caches, since PoCL takes a second to compile anything."""
    shared = Workspace(tmp_path_factory.mktemp("shared"))
    for name in ("launches", "transfers"):
        shared.compile(PROGRAMS / f"{name}.c")
    return shared


@pytest.fixture
def launches(workspace, built):
    workspace.env = built.env
    return built.folder / "launches"


def assert_only_driver_fault(run, check):
    assert (run.verdict, [finding["check"] for finding in run.faults]) == ("driver", [check]), run.stderr


def test_every_kind_of_transfer_agrees(workspace, built):
    workspace.env = built.env
    workspace.clarify("compare", built.folder / "transfers", env=ON_POCL).assert_clean()


def test_a_short_transfer_is_caught(workspace, built):
    run = workspace.clarify("compare", built.folder / "transfers", env=faulty_driver("short-transfer"))
    assert (run.verdict, run.faults[0]["check"]) == ("driver", "wrong-transfer"), run.stderr


@pytest.mark.parametrize("way, count", [("behind_user_events", 3), ("from_callback", 2), ("linked", 3),
                                        ("with_vendor_macro", 3), ("in_svm", 1), ("around_fork", 4),
                                        ("in_large_group", 1), ("overtaking", 1), ("with_macro_of_the_language", 3)])
def test_each_launch_is_judged(workspace, launches, way, count):
    run = workspace.clarify("compare", launches, way, env=ON_POCL)
    run.assert_clean()
    assert run.report["launches"] == count


def test_a_bug_in_the_first_launch_is_not_masked(workspace, built):
    run = workspace.clarify("compare", built.folder / "launches", "thrice",
                            env=faulty_driver("first-launch", over=OCLGRIND))
    assert run.verdict == "driver", run.stderr
    assert not run.stdout.startswith("0 of")


def test_a_capture_holds_the_headers(workspace, launches):
    folder = workspace.folder / "include/kernels"
    folder.mkdir(parents=True)
    (folder / "outer.h").write_bytes(b'\xef\xbb\xbf#define NO_COMMENT "\\"/*"\r\n'
                                     b'#  include /* beside this file */ \\\r\n  "inner.h"\r\n')
    (folder / "inner.h").write_text("kernel void advance(global int* d) { d[get_global_id(0)] += 5; }\n")
    assert workspace.clarify("record", launches, "with_headers", env=ON_OCLGRIND).status == 0
    folder.rename(workspace.folder / "gone")
    run = workspace.clarify("replay", "run.clcap")
    run.assert_clean()
    assert run.report["launches"] == 3


def test_a_cache_of_binaries_hides_nothing(workspace, launches):
    assert workspace.execute(launches, "with_binary_cache", env=ON_OCLGRIND).status == 0
    first, second = (workspace.clarify("compare", launches, "with_binary_cache", env=ON_OCLGRIND) for _ in range(2))
    assert "loaded" not in first.stdout and "loaded" in second.stdout
    second.assert_clean()
    assert second.report["launches"] == 3


def test_a_binary_stays_the_vendors(workspace, launches):
    workspace.clarify("compare", launches, "with_one_binary", env=ON_OCLGRIND).assert_clean()
    assert workspace.execute(launches, "with_one_binary", env=ON_OCLGRIND).stdout == "loaded\n0 of 64 values wrong\n"


def test_an_unknown_binary_runs_and_is_not_called_clean(workspace, built):
    assert workspace.execute(built.folder / "launches", "with_one_binary", env=ON_OCLGRIND).status == 0
    run = workspace.clarify("compare", built.folder / "launches", "with_one_binary", env=ON_OCLGRIND)
    assert (run.status, run.verdict) == (0, "inconclusive")
    assert ["binary" in reason and "advance" in reason for reason in run.report["not_checked"]] == [True]


def test_an_extension_runs_and_is_not_called_clean(workspace, launches):
    run = workspace.clarify("compare", launches, "in_command_buffer", env=ON_POCL)
    assert (run.status, run.verdict, run.report["launches"]) == (0, "inconclusive", 2), run.stderr
    assert "clEnqueueCommandBufferKHR" in run.report["not_checked"][0]


def test_a_reused_descriptor_is_left_alone(workspace, launches):
    run = workspace.clarify("compare", launches, "after_closing_descriptors", env=ON_OCLGRIND)
    assert (run.status, run.verdict) == (0, "inconclusive"), run.stderr
    assert (workspace.folder / "own.txt").read_text() == ""


def test_filters_choose_the_launches(workspace, launches):
    bug = faulty_driver("integer", over=OCLGRIND, launch=2)
    passed_over = workspace.clarify("compare", "--launches", "1,3", launches, "thrice", env=bug)
    assert (passed_over.faults, passed_over.report["launches"]) == ([], 2)
    assert workspace.clarify("compare", "--launches", "2", launches, "thrice", env=bug).verdict == "driver"


def test_the_program_sees_the_platforms_that_it_would_anyway(workspace):
    vendors = workspace.folder / "vendors"
    vendors.mkdir()
    for name, line in [("a", POCL + "\n"), ("b", "libmissing.so\n"), ("c", OCLGRIND)]:
        (vendors / f"{name}.icd").write_text(line)
    for chosen, count in [(vendors, 2), (vendors / "c.icd", 1), (POCL, 1)]:
        env = {"OCL_ICD_VENDORS": str(chosen)}
        plain = workspace.execute("clinfo", "--list", env=env).stdout
        assert plain.count("Platform #") == count
        assert workspace.clarify("compare", "clinfo", "--list", env=env).stdout == plain


@pytest.mark.parametrize("recorded", [False, True])
def test_a_crash_of_the_driver_names_the_launch(workspace, launches, recorded):
    run = workspace.clarify("record" if recorded else "compare", launches, "thrice",
                            env=faulty_driver("crash", over=OCLGRIND, launch=2))
    assert run.status == -signal.SIGSEGV
    run = workspace.clarify("replay", "run.clcap") if recorded else run
    assert (run.verdict, run.faults[0]["kernel"]) == ("driver", "advance"), run.stderr
    assert any(place["file"].endswith("launches.c") for place in run.faults[0]["locations"])


@pytest.mark.parametrize("how, number", [("fault", signal.SIGSEGV), ("guarded", signal.SIGSEGV),
                                         ("abort", signal.SIGABRT), ("handled abort", signal.SIGABRT)])
def test_a_crash_of_another_thread_is_not_the_drivers(workspace, launches, how, number):
    driver = {**faulty_driver("hang", over=OCLGRIND, kernel="advance"), "FAULTY_DRIVER_MARK": "crash-now",
              "CRASH": how}
    run = workspace.clarify("compare", launches, "beside_a_crashing_thread", env=driver)
    assert (run.status, run.faults) == (-number, []), run.stderr
    assert run.stderr.count("the handler ran") == (how == "handled abort")
    assert run.report["not_checked"] == ["kernel `advance`: its process ended while the driver was running it"]


def test_a_write_out_of_bounds_is_withheld_though_it_is_reported_with_a_read(workspace, launches):
    run = workspace.clarify("compare", launches, "copying_out_of_bounds", env=faulty_driver("crash", over=OCLGRIND))
    assert (run.status, [finding["message"].split()[0] for finding in run.faults]) == (66, ["read"]), run.stderr


def test_a_handler_that_the_program_has_removed_does_not_run(workspace, launches):
    run = workspace.clarify("compare", launches, "with_a_handler_for_a_while", env=ON_OCLGRIND)
    assert "ended by signal 6" in run.stderr and "the handler ran" not in run.stderr


def test_a_replay_knows_what_the_recording_left_out(workspace, launches):
    workspace.clarify("record", "--kernel", "other", launches, "thrice", env=ON_OCLGRIND)
    run = workspace.clarify("replay", "run.clcap")
    assert (run.verdict, run.report["skipped_launches"]) == ("inconclusive", 3)
    assert run.report["not_checked"] == ["the kernels, since --kernel and --launches left out every launch"]


def test_a_replay_heeds_a_comment_above_a_line_of_the_host(workspace, launches):
    workspace.clarify("record", launches, "with_ignored_fault", env=ON_OCLGRIND)
    run = workspace.clarify("replay", "run.clcap")
    assert (run.status, run.faults, len(run.report["suppressed"])) == (0, [], 1), run.stderr


def test_a_crash_in_a_launch_that_is_left_out_is_named(workspace, launches):
    run = workspace.clarify("compare", "--launches", "1", launches, "thrice",
                            env=faulty_driver("crash", over=OCLGRIND, launch=2))
    assert run.report["not_checked"][0] == "kernel `advance`: its process ended while the driver was in it"


def test_processes_share_one_private_capture(workspace, launches):
    script = f"{launches} thrice & {launches} thrice; wait; FAULTY_DRIVER_BUG=integer {launches} thrice; true"
    recorded = workspace.clarify("record", "-o", "all.clcap", "sh", "-c", script, env=ON_OCLGRIND)
    assert (recorded.status, recorded.verdict) == (0, "inconclusive")
    assert stat.S_IMODE((workspace.folder / "all.clcap").stat().st_mode) == 0o600
    run = workspace.clarify("replay", "all.clcap")
    assert_only_driver_fault(run, "wrong-result")
    assert run.report["launches"] == 9


def test_a_missing_driver_is_named(workspace, launches):
    run = workspace.clarify("compare", launches, "thrice", env={"OCL_ICD_VENDORS": str(VENDORS)})
    assert run.verdict == "unchecked" and "no OpenCL driver" in run.stderr


def test_a_killed_recording_replays_as_far_as_it_goes(workspace, launches):
    with subprocess.Popen([CLARIFY, "record", launches, "then_wait"], cwd=workspace.folder, stdout=subprocess.PIPE,
                          env={**workspace.env, **ON_OCLGRIND, "TMPDIR": str(workspace.folder)}) as process:
        assert process.stdout.readline() == b"waiting\n"
        deadline = time.monotonic() + 60
        while workspace.clarify("replay", "run.clcap").report.get("launches") != 3 and time.monotonic() < deadline:
            time.sleep(0.1)
        process.kill()
    run = workspace.clarify("replay", "run.clcap")
    assert (run.verdict, run.report["launches"]) == ("inconclusive", 3)


def test_recording_needs_no_compiler(workspace, launches):
    for name in ("bin/clarify", "lib/clarify/libclarify-recorder.so", "lib/clarify/libclarify-preload.so",
                 "lib/clarify/clarify-probe"):
        (workspace.folder / name).parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["cp", BUILD / name, workspace.folder / name], check=True)
    assert workspace.execute("bin/clarify", "record", launches, "thrice", env=ON_OCLGRIND).status == 0
    workspace.clarify("replay", "run.clcap").assert_clean()


def test_recording_loses_no_file(workspace, launches):
    notes = workspace.folder / "notes.txt"
    notes.write_text("mine")
    refused = workspace.clarify("record", "-o", notes, launches, "thrice", env=ON_OCLGRIND)
    assert (refused.status, refused.stdout, notes.read_text()) == (125, "", "mine")

    workspace.clarify("record", launches, "thrice", env=ON_OCLGRIND)
    earlier = (workspace.folder / "run.clcap").read_bytes()
    assert workspace.clarify("record", "./missing").status == 127
    assert (workspace.folder / "run.clcap").read_bytes() == earlier
    assert not [name for name in os.listdir(workspace.folder) if name.startswith(".clarify")]


def test_a_full_disk_stops_the_recording_and_not_the_program(workspace, launches):
    run = workspace.clarify("record", "-o", "/dev/full", launches, "thrice", env=ON_OCLGRIND)
    assert (run.status, run.stdout) == (125, "0 of 64 values wrong\n")
    assert "No space left" in run.stderr
