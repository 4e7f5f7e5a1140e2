"""Each thing that Clarify writes, on a small file system that is really full."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from support.command import CLARIFY, ROOT, Workspace
from support.faulty_driver import OCLGRIND, faulty_driver
from support.launching import command_for

FULL = "No space left on device"
FAULTY = "kernel void k(global int *in, global int *out) { out[0] = out[1 << 20]; }"
PAGE = 4096


class Disk:
    """A tmpfs at `disk` in the workspace, which only the commands that are started here see."""

    def __init__(self, workspace: Workspace, holder: int):
        self.workspace = workspace
        self.enter = ["nsenter", f"--target={holder}", "--user", "--mount", "--preserve-credentials",
                      "env", f"--chdir={workspace.folder}"]
        self.path = Path(f"/proc/{holder}/root{workspace.folder.resolve()}/disk")

    def fill(self, but_pages=0):
        (self.path / "filler").write_bytes(b"")
        (self.path / "filler").write_bytes(bytes((os.statvfs(self.path).f_bfree - but_pages) * PAGE))

    def names(self):
        return sorted(path.name for path in self.path.rglob("*") if path.is_file() and path.name != "filler")

    def clarify(self, *arguments, env=None):
        return self.workspace.execute(*self.enter, CLARIFY, *arguments, env=env)


@pytest.fixture
def disk(workspace):
    (workspace.folder / "disk").mkdir()
    script = "unshare --map-root-user --mount sh -c 'mount -t tmpfs -o size=256k,mode=700 tmpfs disk && echo $$ && cat'"
    with subprocess.Popen(script, shell=True, cwd=workspace.folder, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as holder:
        disk = Disk(workspace, int(holder.stdout.readline() or 0))
        if workspace.execute(*disk.enter, "true").status != 0 or not os.access(disk.path, os.W_OK):
            pytest.skip("this system allows no mount in a namespace")
        if os.statvfs(disk.path).f_blocks * PAGE != 256 << 10:
            pytest.skip("this system's tmpfs takes no size")
        yield disk


@pytest.fixture(scope="module")
def launches(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("launches")).compile(ROOT / "tests/capture/programs/launches.c")


def test_an_earlier_report_stays_and_the_others_are_written(workspace, disk):
    (disk.path / "report.json").write_text("earlier")
    disk.fill()
    run = disk.clarify("--report", "disk/report.json", "--report", "other.json", *command_for(workspace, FAULTY, "1"))
    assert run.status == 66 and "error[out-of-bounds]" in run.stderr and f"report.json: {FULL}" in run.stderr
    assert (disk.names(), (disk.path / "report.json").read_text()) == (["report.json"], "earlier")
    assert json.loads((workspace.folder / "other.json").read_text())["verdict"] == "kernel"


def test_no_part_of_a_suppression_is_left(workspace, disk):
    earlier = "version 1\n".ljust(PAGE - 20, "#") + "\n"
    (disk.path / "rules").write_text(earlier)
    disk.fill()
    run = disk.clarify("--gen-suppressions", "disk/rules", *command_for(workspace, FAULTY, "1"))
    assert run.status == 66 and f"rules: {FULL}" in run.stderr
    assert (disk.path / "rules").read_text() == earlier


def test_the_cache_is_named_and_done_without(workspace, disk):
    disk.fill()
    run = disk.clarify(*command_for(workspace, "kernel void k(global int *in, global int *out) { *out = 7; }", "1"),
                       env={"CLARIFY_CACHE_DIR": "disk/cache"})
    assert (run.status, run.stdout.split()[0], disk.names()) == (0, "7", [])
    assert run.stderr.count("not cached, since disk/cache is on a full disk") == 1


def test_however_little_room_the_temporary_folder_has_no_finding_is_lost(workspace, disk):
    outcomes = set()
    for pages in range(12):
        disk.fill(but_pages=pages)
        run = disk.clarify("--report", "report.json", *command_for(workspace, FAULTY, "1"), env={"TMPDIR": "disk"})
        assert disk.names() == []
        assert run.status == 66 or (run.status == 125 and FULL in run.stderr), run.stderr
        assert ("error[out-of-bounds]" in run.stderr) == (run.stdout != ""), run.stderr
        outcomes.add(json.loads((workspace.folder / "report.json").read_text())["verdict"] if run.stdout else "refused")
    assert outcomes == {"refused", "inconclusive", "kernel"}


def test_a_finding_that_no_longer_fits_in_the_temporary_folder_is_printed(workspace, disk):
    source = FAULTY + " // " + "x" * 3 * PAGE
    disk.fill(but_pages=6)
    run = disk.clarify(*command_for(workspace, source, "1"), env={"TMPDIR": "disk"})
    assert run.status == 125 and f"journals: {FULL}" in run.stderr and "error[out-of-bounds]" in run.stderr


def test_a_comparison_whose_judge_has_no_room_is_not_called_clean(disk, launches):
    disk.fill(but_pages=9)
    run = disk.clarify("compare", launches, "thrice", env={**faulty_driver("integer", over=OCLGRIND), "TMPDIR": "disk"})
    assert "error[wrong-result]" in run.stderr and FULL in run.stderr and "No fault found" not in run.stderr


def test_a_capture_that_runs_out_of_room_stops_nothing_and_still_opens(disk, launches):
    disk.fill(but_pages=1)
    run = disk.clarify("record", "-o", "disk/run.clcap", "sh", "-c", '"$0" thrice && "$0" thrice && "$0" thrice',
                       launches, env=faulty_driver("", over=OCLGRIND))
    assert (run.status, run.stdout) == (125, "0 of 64 values wrong\n" * 3) and FULL in run.stderr
    run = disk.clarify("replay", "disk/run.clcap")
    assert "cut short" in run.stderr and "Inconclusive" in run.stderr


def test_an_earlier_capture_stays_if_the_new_one_cannot_begin(disk, launches):
    disk.clarify("record", "-o", "disk/run.clcap", launches, "thrice", env=faulty_driver("", over=OCLGRIND))
    earlier = (disk.path / "run.clcap").read_bytes()
    disk.fill()
    run = disk.clarify("record", "-o", "disk/run.clcap", launches, "thrice", env=faulty_driver("", over=OCLGRIND))
    assert run.status == 125 and FULL in run.stderr
    assert (disk.names(), (disk.path / "run.clcap").read_bytes()) == (["run.clcap"], earlier)


def test_no_part_of_a_reproducer_is_left(disk, launches):
    disk.clarify("record", launches, "thrice", env=faulty_driver("integer", over=OCLGRIND))
    disk.fill()
    run = disk.clarify("reduce", "run.clcap", "-o", "disk/bug")
    assert (run.status, disk.names()) == (125, []) and f"disk/bug/repro.c: {FULL}" in run.stderr
