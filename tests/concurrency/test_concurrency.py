"""Races, hangs and asynchronous copies, in pairs: a faulty kernel, and its nearest correct twin.

The two differ in `PICK(faulty, correct)` and `#ifdef FIXED`.
The first lines of a kernel say what must come of it:

    // expect: CHECK, words of the finding      one finding, which quotes exactly the lines that say FAULT
    // range: GLOBAL LOCAL                      as 256x1 64x1, which is the default
    // options: ...                             for the build; see launch.c
    // n: ...                                   the last argument, for one launch each; 64 by default
"""

import re
from pathlib import Path

import pytest

from support.command import fault_lines

HERE = Path(__file__).parent
KERNELS = sorted(HERE.glob("kernels/*.cl"))


def header(source, name, default=""):
    found = re.search(rf"^// {name}: (.*)", source.read_text(), re.M)
    return found[1] if found else default


def launch(workspace, launcher, source, *flags, fixed=False, env=None):
    sizes = re.split("[ x]", header(source, "range", "256x1 64x1"))
    twin = "-DFIXED -DPICK(faulty,correct)=correct" if fixed else "-DPICK(faulty,correct)=faulty"
    options = f"-cl-std=CL3.0 {header(source, 'options')} {twin}"
    return workspace.clarify(*flags, launcher, source, options, *sizes, *header(source, "n", "64").split(), env=env)


@pytest.mark.parametrize("source", KERNELS, ids=lambda source: source.stem)
def test_the_fault_is_found_once(workspace, launcher, source, path):
    check, words = header(source, "expect").split(", ", 1)
    run = launch(workspace, launcher, source, env=path)
    assert [finding["check"] for finding in run.faults] == [check], run.stderr
    places = run.faults[0]["locations"]
    lines = {place["line"] for place in places if place["file"] == "<program 1>" and place["role"] != "called"}
    assert lines == fault_lines(source), run.stderr
    assert words in " ".join(run.stderr.split())
    assert ("failed" in run.stdout) == ("the launch was ended" in run.stderr)


@pytest.mark.parametrize("source", KERNELS, ids=lambda source: source.stem)
def test_the_twin_is_silent(workspace, launcher, source, path):
    run = launch(workspace, launcher, source, fixed=True, env=path)
    run.assert_clean()
    assert set(run.stdout.split()) == {"complete"}


def test_the_same_value_is_a_note(workspace, launcher):
    run = launch(workspace, launcher, HERE / "kernels/flag_values_differ.cl", fixed=True)
    assert [finding["severity"] for finding in run.findings("data-race")] == ["note"]


def test_a_race_names_both_work_items(workspace, launcher):
    run = launch(workspace, launcher, HERE / "kernels/one_pair_between_groups.cl")
    assert "written by work-item (5,0,0) of group (0,0,0)" in run.stderr
    assert "read by work-item (8,0,0) of group (3,0,0)" in run.stderr
    assert "element 7 of `a`" in run.stderr


def test_a_search_that_runs_off_its_buffer_is_ended(workspace, launcher, path):
    source = workspace.folder / "search.cl"
    source.write_text("kernel void test(global int* a, global int* b, int n) {"
                      "  int i = 0; while (a[i] != n) ++i; b[get_global_id(0)] = i; }")
    run = launch(workspace, launcher, source, env=path)
    assert [finding["check"] for finding in run.faults] == ["out-of-bounds", "hang"], run.stderr
    assert run.stdout == "failed\n"


def test_races_are_found_without_the_bounds_check(workspace, launcher):
    run = launch(workspace, launcher, HERE / "kernels/one_pair_between_groups.cl", "--checks", "data-race")
    assert [finding["check"] for finding in run.faults] == ["data-race"]


def test_a_lone_pair_is_found_in_every_launch(workspace, launcher):
    """Each launch has another pair, an eighth of the range apart as the threads are."""
    source = workspace.folder / "pair.cl"
    source.write_text("kernel void test(global int* a, global int* b, int n) {"
                      "  int i = get_global_id(0); a[i == n ? n + 4096 : i] = i; }")
    run = workspace.clarify(launcher, source, "", "32768", "1", "64", "1", *map(str, range(1000)))
    assert [(finding["check"], finding["count"]) for finding in run.faults] == [("data-race", 1000)], run.stderr


@pytest.mark.parametrize("other", ["i + 1", "i * i % 4093"], ids=["few differences", "too many differences"])
@pytest.mark.parametrize("writes", ["own", "other"])
def test_either_of_two_readers_races_with_the_other(workspace, launcher, path, other, writes):
    """One record may stand for both readers. One work-item then stores to an element that it has read."""
    source = workspace.folder / "readers.cl"
    source.write_text("kernel void test(global int* a, global int* b, int n) {\n"
                      f"  int i = get_global_id(0), own = i + b[i], other = i < 2046 ? {other} : 4096 + i;\n"
                      "  b[i] = a[own] + a[other];\n"
                      f"  if (i == n) a[{writes}] = 1; }}")
    target = {"i + 1": lambda i: i + 1, "i * i % 4093": lambda i: i * i % 4093}[other]
    writer = next(i for i in range(1900, 2046) if i in map(target, range(2046)) and target(i) != i)
    element = writer if writes == "own" else target(writer)
    reader, = (i for i in range(4096) if i != writer and element in (i, target(i) if i < 2046 else None))
    run = workspace.clarify(launcher, source, "", "4096", "1", "1", "1", str(writer), env=path)
    assert [finding["check"] for finding in run.faults] == ["data-race"], run.stderr
    assert f"written by work-item (0,0,0) of group ({writer},0,0)" in run.stderr
    assert f"read by work-item (0,0,0) of group ({reader},0,0)" in run.stderr
    assert f"element {element} of `a`" in run.stderr
