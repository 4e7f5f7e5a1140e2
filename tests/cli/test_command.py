"""The command's interface: options, variables, exit statuses, signals, processes and output."""

import json
import os
import pty
import shutil
import signal
import subprocess

import pytest

from support.command import BUILD, CLARIFY, VENDORS

HOST = r"""#include "case.h"
#include <signal.h>
#include <unistd.h>
int main(int argc, char **argv) { /* ITEMS [STATUS | abort | wait] */
  Env env = open_env();
  cl_mem buffer = make_buffer(&env, CL_MEM_READ_WRITE, 8 * sizeof(int), NULL);
  cl_kernel kernel = build_kernel(&env, "fill", "");
  CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  size_t items = atoi(argv[1]);
  CHECK(clEnqueueNDRangeKernel(env.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
  CHECK(clFinish(env.queue));
  puts("finished");
  if (argc > 2 && !strcmp(argv[2], "abort")) abort();
  if (argc > 2 && !strcmp(argv[2], "wait")) fflush(stdout), pause();
  return argc > 2 ? atoi(argv[2]) : 0;
}
"""
KERNEL = "kernel void fill(global int *out) {\n  out[get_global_id(0)] = 1;\n}\n"
LAUNCH_LINE = 10
PLAIN = {"OCL_ICD_VENDORS": f"{VENDORS}/"}


@pytest.fixture
def app(workspace):
    """Correct with 8 work-items; with more it writes out of bounds."""
    return workspace.compile_text(HOST, KERNEL)


@pytest.fixture
def waiting(workspace, app):
    """The command, running a program that has made its fault and now sleeps."""
    (workspace.folder / "tmp").mkdir()
    with subprocess.Popen([CLARIFY, "--report", "report.json", app, "11", "wait"], cwd=workspace.folder, text=True,
                          env={**workspace.env, "TMPDIR": str(workspace.folder / "tmp")}, start_new_session=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == "finished\n"
        yield process
        process.kill()


def test_the_report_of_a_fault(workspace, app):
    run = workspace.clarify(app, "11")
    assert (run.status, run.stdout) == (66, "finished\n")
    assert run.stderr.startswith("error[out-of-bounds]: ")
    assert f"in kernel `fill`, launched at main.c:{LAUNCH_LINE}\n" in run.stderr
    assert " 2 |   out[get_global_id(0)] = 1;\n   |   ^^^^^^^^^^^^^^^^^^^^^ " in run.stderr
    assert run.stderr.splitlines()[-1].startswith("clarify: 1 launch checked, 1 error")
    assert run.stderr.endswith("The fault is in the kernel.\n")

    assert [run.report[key] for key in ("schema", "verdict", "launches", "not_checked")] == [1, "kernel", 1, []]
    [finding] = run.faults
    assert [finding[key] for key in ("check", "severity", "blame", "kernel", "count")] == [
        "out-of-bounds", "error", "kernel", "fill", 3]
    [launch] = [place for place in finding["locations"] if place["role"] == "launched"]
    assert (launch["file"], launch["line"]) == (str(workspace.folder / "main.c"), LAUNCH_LINE)
    assert "clEnqueueNDRangeKernel" in launch["text"]


@pytest.mark.parametrize("options, env, arguments, status", [
    ([], {}, ["8"], 0),
    ([], {}, ["8", "3"], 3),
    ([], {}, ["11", "3"], 3),
    (["--error-exitcode", "9"], {}, ["11"], 9),
    (["--error-exitcode=0"], {}, ["11"], 0),
    ([], {"CLARIFY_ERROR_EXITCODE": "7"}, ["11"], 7),
    (["--error-exitcode", "9"], {"CLARIFY_ERROR_EXITCODE": "junk"}, ["11"], 9),
    (["--checks", "-out-of-bounds"], {}, ["9"], 0),
    ([], {"CLARIFY_CHECKS": "none"}, ["9"], 0),
    (["--checks", "all"], {"CLARIFY_CHECKS": "none"}, ["9"], 66),
])
def test_exit_status(workspace, app, options, env, arguments, status):
    assert workspace.clarify(*options, app, *arguments, env=env).status == status


def test_it_is_loud_when_no_work_reached_it(workspace):
    run = workspace.clarify("true")
    assert (run.status, run.verdict) == (67, "unchecked")
    assert "NOTHING WAS CHECKED" in run.stderr


def test_input_output_and_arguments_are_the_programs(workspace):
    done = subprocess.run([CLARIFY, "sh", "-c", 'cat; echo "$0 $1" >&2; ls /proc/$$/fd; exit 4', "--help", "a b"],
                          input="typed\n", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (4, "typed\n0\n1\n2\n")
    assert done.stderr.startswith("--help a b\n")


def test_the_program_starts_with_the_signal_state_of_the_command(workspace):
    show = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
    ignoring = ["env", "--ignore-signal=HUP,CHLD", "--block-signal=USR1"]
    assert workspace.execute(*ignoring, CLARIFY, *show).stdout == workspace.execute(*ignoring, *show).stdout


def test_the_findings_of_child_processes_are_merged(workspace, app):
    run = workspace.clarify("sh", "-c", f"cd /; {app} 11 2>/dev/null & {app} 10; {app} 8; wait")
    [finding] = run.faults
    assert (run.status, run.report["launches"], finding["count"]) == (66, 3, 5)
    assert run.stderr.count("error[") == 1


def test_a_crash_leaves_a_report(workspace, app):
    run = workspace.clarify(app, "11", "abort")
    assert (run.status, run.verdict, run.report["launches"]) == (-signal.SIGABRT, "kernel", 1)
    assert "ended by signal 6" in run.stderr


@pytest.mark.parametrize("number, target", [
    (signal.SIGINT, "group"), (signal.SIGTERM, "command"), (signal.SIGHUP, "command"), (signal.SIGKILL, "program")])
def test_an_interrupted_run_leaves_a_report_and_nothing_else(workspace, waiting, number, target):
    program = int(open(f"/proc/{waiting.pid}/task/{waiting.pid}/children").read())
    os.kill({"group": -waiting.pid, "command": waiting.pid, "program": program}[target], number)
    assert waiting.wait(timeout=30) == -number
    assert json.loads((workspace.folder / "report.json").read_text())["verdict"] == "kernel"
    assert not list((workspace.folder / "tmp").iterdir())


def test_findings_appear_while_the_program_runs_and_it_dies_with_the_command(waiting):
    assert waiting.stderr.readline().startswith("error[out-of-bounds]")
    waiting.kill()
    assert waiting.stdout.read() == ""


def test_a_killed_command_has_already_written_its_findings(workspace, waiting):
    report = workspace.folder / "report.json"
    while not report.exists():
        with pytest.raises(subprocess.TimeoutExpired):
            waiting.wait(timeout=0.1)
    waiting.kill()
    assert json.loads(report.read_text())["verdict"] == "kernel"


def test_notes_are_counted_and_shown_on_request(workspace, app):
    assert "note[" not in (quiet := workspace.clarify(app, "8").stderr) and "notes (see --notes)" in quiet
    assert "note[leak]" in workspace.clarify("--notes", app, "8").stderr
    assert "note[leak]" in workspace.clarify(app, "8", env={"CLARIFY_NOTES": "1"}).stderr


@pytest.mark.parametrize("options, env, coloured", [
    ([], {}, True), ([], {"NO_COLOR": "1"}, False), (["--color", "never"], {}, False),
    (["--color", "always"], {"NO_COLOR": "1"}, True)])
def test_colour_on_a_terminal(workspace, options, env, coloured):
    screen, terminal = pty.openpty()
    subprocess.run([CLARIFY, *options, "true"], stderr=terminal, env={"TERM": "xterm", **env})
    assert (b"\x1b[" in os.read(screen, 4096)) == coloured


@pytest.mark.parametrize("arguments, status, message", [
    ([], 125, "name the program"),
    (["--nonsense", "true"], 125, "there is no option --nonsense"),
    (["--checks"], 125, "--checks needs a value"),
    (["--checks", "out-of-bound", "true"], 125, "no check called `out-of-bound`"),
    (["--checks", "", "true"], 125, "empty"),
    (["--error-exitcode", "256", "true"], 125, "from 0 to 255"),
    (["--report", "main.c", "true"], 125, "must end in .json"),
    (["--report", "missing/r.json", "echo", "ran"], 125, "cannot write the report"),
    (["./missing"], 127, "No such file"),
    (["/etc/passwd"], 126, "Permission denied"),
    (["\x1b[31m"], 127, "\\x1b[31m"),
])
def test_a_mistake_gets_a_clear_message(workspace, arguments, status, message):
    run = workspace.execute(CLARIFY, *arguments)
    assert (run.status, run.stdout) == (status, "")
    assert message in run.stderr


def test_a_missing_program_leaves_an_old_report_alone(workspace):
    (workspace.folder / "old.json").write_text("old")
    workspace.execute(CLARIFY, "--report", "old.json", "./missing")
    assert (workspace.folder / "old.json").read_text() == "old"


def test_a_full_disk_is_reported_and_the_other_report_still_written(workspace, app):
    (workspace.folder / "full.json").symlink_to("/dev/full")
    run = workspace.clarify("--report", "full.json", app, "8")
    assert (run.status, run.verdict) == (125, "clean")
    assert "No space left on device" in run.stderr


def test_help_and_version(workspace):
    assert "--error-exitcode N" in workspace.execute(CLARIFY, "--help").stdout
    assert workspace.execute(CLARIFY, "--version").stdout.split()[0] == "clarify"


def test_it_runs_from_any_folder_through_a_link(workspace, app):
    tree = workspace.folder / "odd: name"
    shutil.copytree(BUILD / "bin", tree / "bin")
    shutil.copytree(BUILD / "lib", tree / "lib")
    (workspace.folder / "link").symlink_to(tree / "bin/clarify")
    run = workspace.execute("./link", app, "11")
    assert run.status == 66 and run.stderr.startswith("error[out-of-bounds]")


def test_as_a_plain_platform_it_is_silent_unless_it_finds_something(workspace, app):
    assert workspace.execute(app, "8", env=PLAIN).stderr == ""
    run = workspace.execute(app, "11", env=PLAIN)
    assert run.status == 0
    assert f"launched at main.c:{LAUNCH_LINE}" in run.stderr and run.stderr.endswith("The fault is in the kernel.\n")


@pytest.mark.parametrize("ending, status, stdout", [("0", 5, "finished\n"), ("abort", -signal.SIGABRT, "")])
def test_as_a_plain_platform_it_takes_its_options_from_variables(workspace, app, ending, status, stdout):
    options = {"CLARIFY_REPORT": "a.json:b.json", "CLARIFY_ERROR_EXITCODE": "5"}
    run = workspace.execute(app, "11", ending, env={**PLAIN, **options})
    assert (run.status, run.stdout) == (status, stdout)
    for name in ("a.json", "b.json"):
        assert json.loads((workspace.folder / name).read_text())["verdict"] == "kernel"
