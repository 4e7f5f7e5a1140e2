"""Suppressions in a file and in comments, filters, and what fails a run."""

import pytest

from cli.conftest import KERNELS
from support.command import CLARIFY, VENDORS

STORE = "  out[get_global_id(0)] = 1;"


def suppressing(workspace, rules, *arguments):
    (workspace.folder / "rules").write_bytes(rules.encode() if isinstance(rules, str) else rules)
    return workspace.clarify("--suppressions", "rules", *arguments)


@pytest.mark.parametrize("rules, suppressed", [
    ("out-of-bounds", True),
    ("* kernel=f?ll  # a reason", True),
    ("out-of-bounds file=main.cl line=2", True),
    ('out-of-bounds file="main.c" function=main', True),
    ("\ufeffversion 1\r\n\r\n# accepted\r\n\tout-of-*\tkernel=fill \r\n", True),
    ("data-race", False),
    ("out-of-bounds kernel=bump", False),
    ("out-of-bounds file=ain.cl", False),
    ("out-of-bounds file=main.cl line=9", False),
])
def test_a_rule_suppresses_what_it_names_or_is_reported_as_unused(workspace, launcher, rules, suppressed):
    run = suppressing(workspace, rules, launcher, "fill:9")
    assert (run.status, run.verdict) == ((0, "clean") if suppressed else (66, "kernel"))
    assert ("error[" not in run.stderr) == suppressed
    assert ("unused suppression: rules:1\n" not in run.stderr) == suppressed
    assert any(finding["check"] == "out-of-bounds" for finding in run.report.get("suppressed", [])) == suppressed


@pytest.mark.parametrize("rules, message", [
    ("leak\nout-of-bound", "rules:2: there is no check called `out-of-bound`"),
    ("leak fill", "`fill` is not like kernel=NAME"),
    ("leak name=fill", "`name` is not kernel, file, function or line"),
    ('leak file="main.c', "quotes closed"),
    ("leak line=0", "not a number from 1"),
    ("version 2", "reads `version 1` only"),
    ("leak".encode("utf-16"), "save it as UTF-8"),
])
def test_a_wrong_rule_stops_the_run_before_it_starts(workspace, rules, message):
    run = suppressing(workspace, rules, "echo", "ran")
    assert (run.status, run.stdout) == (125, "")
    assert message in run.stderr


def test_generated_suppressions_cover_those_findings_and_no_other(workspace, launcher):
    rules = workspace.folder / "rules"
    rules.write_text("leak # mine")
    for _ in range(2):
        assert workspace.clarify("--gen-suppressions", "rules", launcher, "fill:9").status == 66
    assert [line for line in rules.read_text().splitlines() if line and line[0] != "#"] == [
        "leak # mine", "out-of-bounds kernel=fill file=main.cl line=2"]
    workspace.clarify("--suppressions", "rules", launcher, "fill:9").assert_clean()
    [other] = workspace.clarify("--suppressions", "rules", launcher, "fill:9", "bump:9").faults
    assert other["kernel"] == "bump"


@pytest.mark.parametrize("line, suppressed", [
    (STORE + " // clarify: ignore out-of-bounds", True),
    ("  /* clarify: ignore data-race, out-of-bounds since it is padded */\r\n" + STORE, True),
    (STORE + " // clarify: ignore data-race", False),
    ("  int i = 0; // clarify: ignore out-of-bounds\n" + STORE, False),
])
def test_a_comment_in_the_kernel(workspace, launcher, line, suppressed):
    (workspace.folder / "main.cl").write_text(KERNELS.replace(STORE, line))
    run = workspace.clarify(launcher, "fill:9")
    assert run.status == (0 if suppressed else 66)
    assert ("unused suppression: the comment `clarify: ignore" not in run.stderr) == suppressed


@pytest.mark.parametrize("options, checked, kernels", [
    ([], 3, ["fill", "bump"]),
    (["--kernel", "b*"], 1, ["bump"]),
    (["--kernel", "-bump"], 2, ["fill"]),
    (["--launches", "2-"], 2, ["bump"]),
    (["--kernel", "fill", "--launches", "2"], 1, []),
])
def test_filters(workspace, launcher, options, checked, kernels):
    run = workspace.clarify(*options, launcher, "fill:9", "fill:8", "bump:9")
    assert [finding["kernel"] for finding in run.faults] == kernels
    assert (run.report["launches"], run.report.get("skipped_launches", 0)) == (checked, 3 - checked)


def test_what_an_unchecked_launch_wrote_is_initialised(workspace, launcher):
    assert workspace.clarify("--kernel", "bump", launcher, "bump:8").findings("uninitialized")
    workspace.clarify("--kernel", "bump", launcher, "fill:8", "bump:8").assert_clean()


def test_a_filter_that_selects_nothing_does_not_pass_for_clean(workspace, launcher):
    run = workspace.clarify("--kernel", "fil", launcher, "fill:8")
    assert run.verdict == "inconclusive" and "left out every launch" in run.stderr


def test_halting_at_the_first_error_that_is_not_suppressed(workspace, launcher):
    run = suppressing(workspace, "* kernel=fill", "--halt-on-error", launcher, "fill:9", "wrap:8", "bump:9", "fill:8")
    assert (run.status, run.stdout, run.verdict) == (66, "ran fill\nran wrap\n", "kernel")
    assert "halted at its first error" in run.stderr


def test_a_plain_platform_halts_too(workspace, launcher):
    run = workspace.execute(launcher, "fill:9", env={"OCL_ICD_VENDORS": f"{VENDORS}/", "CLARIFY_HALT_ON_ERROR": "1"})
    assert (run.status, run.stdout) == (66, "")
    assert run.stderr.endswith("The fault is in the kernel.\n")


def test_warnings_as_errors(workspace, launcher):
    run = workspace.clarify(launcher, "wrap:8")
    assert (run.status, [finding["severity"] for finding in run.faults]) == (0, ["warning"])
    assert workspace.execute(CLARIFY, "--warnings-as-errors", launcher, "wrap:8").status == 66
