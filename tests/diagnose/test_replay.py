"""`clarify replay` on captures of real programs, recorded on the driver with bugs."""

import json
import os
import re

import pytest

from support.command import CLARIFY, ROOT, Run, Workspace
from support.faulty_driver import OCLGRIND, PLATFORM, faulty_driver

CASES = ROOT / "tests/cases"
NO_DRIVER = {"OCL_ICD_VENDORS": "/nonexistent/"}


def record(workspace: Workspace, case: str, bug: str = "", *flags: str) -> str:
    program = workspace.compile(CASES / f"{case}.c", *flags)
    workspace.execute(CLARIFY, "record", "-o", "run.clcap", program, env=faulty_driver(bug, over=OCLGRIND))
    return "run.clcap"


def replay(workspace: Workspace, *arguments: str, env: dict[str, str] = NO_DRIVER) -> Run:
    report = workspace.folder / "replay.json"
    report.unlink(missing_ok=True)
    run = workspace.execute(CLARIFY, "replay", "--report", report, *arguments, env=env)
    run.report = json.loads(report.read_text()) if report.exists() else {}
    return run


def test_a_wrong_float_is_found_without_the_driver(workspace):
    run = replay(workspace, record(workspace, "correct/sine_of_mixed_magnitudes", "float"))
    [finding] = run.faults
    assert (run.status, run.verdict, finding["check"]) == (66, "driver", "wrong-result")
    assert finding["locations"][0]["text"].strip() == "wave[i] = sin(phase[i]);"
    assert "clEnqueueNDRangeKernel" in finding["locations"][1]["text"]


def test_a_call_without_debug_information_keeps_its_function(workspace):
    run = replay(workspace, record(workspace, "correct/sine_of_mixed_magnitudes", "float", "-g0"))
    assert run.faults[0]["locations"][-1]["function"] == "main"


def test_a_kernels_fault_is_found_and_acquits_the_driver(workspace):
    run = replay(workspace, record(workspace, "faulty/histogram_without_atomics", "integer"))
    assert [finding["check"] for finding in run.faults] == ["data-race"]


def test_shards_and_filters_divide_the_launches(workspace):
    capture = record(workspace, "correct/rng_first_launch", "first-launch")
    outcomes = [replay(workspace, *options, capture) for options in
                (["--shard", "1/3"], ["--shard", "2/3"], ["--shard", "3/3"], ["--launches", "2-"], ["--kernel", "x*"])]
    assert [(run.report["launches"], len(run.faults)) for run in outcomes] == [(2, 1), (1, 0), (1, 0), (3, 0), (0, 0)]


def test_the_manuals_recipe_for_slurm_gives_one_report(workspace):
    record(workspace, "correct/rng_first_launch", "first-launch")
    recipe = re.search(r"^sbatch --wait --array 1-4 --wrap ('.*')\n(.*)", (ROOT / "docs/ci.md").read_text(), re.M)
    # As sbatch(1) describes an array: `sh` runs the wrapped text once for each index.
    run = workspace.execute("sh", "-c", f"for i in 1 2 3 4; do SLURM_ARRAY_TASK_ID=$i sh -c {recipe[1]}; done 2>log; "
                            + recipe[2], env={**NO_DRIVER, "PATH": f"{CLARIFY.parent}:{os.defpath}"})
    assert run.status == 66 and "4 launches checked, 1 error" in run.stderr, run.stderr
    assert "wrong-result" in (workspace.folder / "run.html").read_text()


@pytest.mark.parametrize("case, bug, check", [
    ("border_alpha", "", None),
    ("fill_image_rounding", "", None),
    ("read_rect_pitches", "", None),
    ("read_rect_pitches", "pitched-read", "wrong-transfer"),
    ("local_reverse_in_place", "first-launch", "unstable-result"),
    ("local_reverse_in_place", "crash", "wrong-result"),
])
def test_another_driver_is_judged_on_the_same_commands(workspace, case, bug, check):
    capture = record(workspace, f"correct/{case}")
    driver = faulty_driver(bug, over=OCLGRIND, kernel="reverse")
    run = replay(workspace, "--on", PLATFORM.lower(), "--repeat", "3", capture, env=driver)
    assert [finding["check"] for finding in run.faults] == ([check] if check else []), run.stderr
    assert run.verdict == ("driver" if check else "clean")


def test_a_capture_that_was_cut_short_is_not_called_clean(workspace):
    capture = workspace.folder / record(workspace, "correct/rng_first_launch")
    for kept, launches in [(-8, 4), (30, 0)]:
        capture.write_bytes(capture.read_bytes()[:kept])
        run = replay(workspace, capture.name)
        assert (run.verdict, run.report["launches"]) == ("inconclusive", launches)
        assert "cut short" in run.report["not_checked"][-1]


@pytest.mark.parametrize("arguments, words", [
    (["missing.clcap"], "missing.clcap"),
    ([str(CASES / "correct/border_alpha.c")], "capture"),
    (["--shard", "4/3", "run.clcap"], "--shard takes"),
    (["--repeat", "2", "run.clcap"], "needs --on"),
    (["--on", "other", "run.clcap"], PLATFORM),
])
def test_a_mistake_gets_a_message(workspace, arguments, words):
    record(workspace, "correct/read_rect_pitches")
    run = replay(workspace, *arguments, env=faulty_driver("", over=OCLGRIND))
    assert run.status == 125 and words in run.stderr
