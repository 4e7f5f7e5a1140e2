"""Absurd input, each under a cap on memory and processor time; and a machine that does not cooperate."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from support.command import CLARIFY, SANITIZER, Workspace
from support.sanitizer import unsanitized

# AddressSanitizer maps terabytes.
CAPS = ["prlimit", "--cpu=60", *([] if SANITIZER.exists() else [f"--data={4 << 30}"])]


def storing(expression, before=""):
    return f"{before}\nkernel void k(global int *out) {{ *out = {expression}; }}"


@pytest.fixture(scope="module")
def launcher(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("abuse")).compile(Path(__file__).with_name("launch.c"))


def launch(workspace, launcher, source, items=1, size=4, **options):
    (workspace.folder / "k.cl").write_text(source)
    return workspace.clarify(*CAPS, launcher, "k.cl", str(items), str(size), **options)


ABSURD = {
    "nested brackets": (storing("(" * 50_000 + "1" + ")" * 50_000), 1, 4, "bracket nesting"),
    "nested casts": (storing("(int)" * 100_000 + "1"), 1, 4, "nested too deeply"),
    "endless statement": (storing("*out + " * 1_000_000 + "1"), 1, 4, "more than 20000 operators"),
    "includes itself": ('#include "k.cl"\n', 1, 4, "k.cl"),
    "recursion": (storing("f(9)", "int f(int x) { return x ? f(x - 1) : 0; }"), 1, 4, "'f' is recursive"),
    "private array": ("kernel void k(global int *out) { int a[1L << 34]; a[*out] = 1; }", 1, 4, "private variables"),
    "local array": ("kernel void k(global int *out) { local int a[1 << 28]; a[*out] = 1; }", 1, 4, "local memory"),
    "range": (storing("1"), 1 << 62, 4, "global_work_size"),
    "allocation": (storing("1"), 1, 1 << 60, "CL_INVALID_BUFFER_SIZE"),
}


@pytest.mark.parametrize("name", ABSURD)
def test_it_is_refused_with_its_cause(workspace, launcher, name):
    source, items, size, cause = ABSURD[name]
    run = launch(workspace, launcher, source, items, size)
    assert run.status in (1, 2), run.stderr
    assert [finding["check"] for finding in run.faults] == ["api-error"]
    assert cause in run.stderr and len(run.stderr) < 20_000, run.stderr[:20_000]


@unsanitized("AddressSanitizer cannot start under a cap on memory")
def test_an_allocation_past_the_cap_fails_as_a_call(workspace, launcher):
    (workspace.folder / "k.cl").write_text(storing("1"))
    run = workspace.clarify("prlimit", f"--data={400 << 20}", launcher, "k.cl", "1", str(512 << 20))
    assert run.status == 2 and "clCreateBuffer failed" in run.faults[0]["message"], run.stderr


def test_a_huge_source_builds(workspace, launcher):
    comments = "// " + "x" * 97 + "\n"
    functions = "".join(f"static int f{n}(void) {{ return {n}; }}\n" for n in range(20_000))
    run = launch(workspace, launcher, storing("f19999()", comments * 200_000 + functions))
    run.assert_clean()
    assert run.stdout == "19999\n"


def test_many_runs_share_one_cache(workspace, launcher):
    for number in range(2):
        (workspace.folder / f"{number}.cl").write_text(storing(number))
    runs = [subprocess.Popen([CLARIFY, "--report", f"{run}.json", launcher, f"{run % 2}.cl", "1", "4"], text=True,
                             cwd=workspace.folder, env=workspace.env, stdout=subprocess.PIPE) for run in range(12)]
    for number, run in enumerate(runs):
        assert (run.communicate()[0], run.returncode) == (f"{number % 2}\n", 0)
        assert json.loads((workspace.folder / f"{number}.json").read_text())["verdict"] == "clean"


def test_a_run_on_a_disk_that_takes_nothing_says_so(workspace, launcher):
    (workspace.folder / "k.cl").write_text(storing("1"))
    (workspace.folder / "tmp").mkdir()
    run = workspace.execute("sh", "-c", 'trap "" XFSZ; ulimit -f 0; exec "$@"', "sh", CLARIFY, launcher, "k.cl",
                            "1", "4", env={"TMPDIR": str(workspace.folder / "tmp")})
    assert run.status == 125 and "cannot write in" in run.stderr
    assert not os.listdir(workspace.folder / "tmp")


def test_findings_are_shown_when_the_disk_fills_up_under_the_program(workspace, launcher):
    (workspace.folder / "k.cl").write_text(storing("out[1]"))
    run = workspace.clarify("sh", "-c", 'trap "" XFSZ; ulimit -f 0; exec "$@"', "sh", launcher, "k.cl", "1", "4")
    assert "error[out-of-bounds]" in run.stderr and "reports on its own" in run.stderr
    assert run.status != 0 and run.verdict != "clean"


def test_a_cache_that_cannot_be_made_is_named_and_done_without(workspace, launcher):
    run = launch(workspace, launcher, storing("7"), env={"CLARIFY_CACHE_DIR": "k.cl/cache"})
    run.assert_clean()
    assert run.stdout == "7\n" and run.stderr.count("not cached, since k.cl/cache cannot be written") == 1
