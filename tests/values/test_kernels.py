"""Runs the kernels of kernels/<check>.cl with run_kernels.c.

`OR(faulty, fixed)` chooses between a kernel and its correct twin. A comment `// FAULT: words` marks the line of the
one finding that the kernel must give, whose message or labels have those words. A kernel without one is correct.
"""

import re
from pathlib import Path

import pytest

from support.command import Workspace

HERE = Path(__file__).parent
FILES = sorted(HERE.glob("kernels/*.cl"))
OPTIONS = "-cl-std=CL3.0 -cl-kernel-arg-info -DID=((int)get_global_id(0)) -DLID=((int)get_local_id(0))"


@pytest.fixture(scope="module")
def run_kernels(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("kernels"))
    program = workspace.compile(HERE / "run_kernels.c")

    def run(source, twin, *options, build="", env=None):
        done = workspace.clarify(*options, program, source, f"{OPTIONS} -DOR(faulty,fixed)={twin} {build}", env=env)
        assert done.status in (0, 66), done.stderr
        return done

    return run


def promised(source):
    return "-cl-finite-math-only" if source.stem == "non-finite" else ""


def expectations(source):
    expected, kernel = {}, None
    for number, line in enumerate(source.read_text().splitlines(), 1):
        kernel = next(iter(re.findall(r"^kernel void (\w+)", line)), kernel)
        if words := re.search(r"// FAULT: (.*)", line):
            expected[kernel] = (number, words[1])
    return expected


def wording(finding):
    return " ".join([finding["message"], *(place.get("label", "") for place in finding["locations"])])


@pytest.mark.parametrize("env", [{}, {"CLARIFY_PLAIN": "1"}], ids=["fast", "plain"])
@pytest.mark.parametrize("source", FILES, ids=lambda source: source.stem)
def test_each_fault_gives_one_finding_at_its_line(run_kernels, source, env):
    run = run_kernels(source, "faulty", build=promised(source), env=env)
    expected = expectations(source)
    found = [(finding["kernel"], finding["check"], finding["locations"][0]["line"]) for finding in run.faults]
    assert sorted(found) == sorted((kernel, source.stem, line) for kernel, (line, _) in expected.items()), run.stderr
    for finding in run.faults:
        assert expected[finding["kernel"]][1] in wording(finding), run.stderr


@pytest.mark.parametrize("source", FILES, ids=lambda source: source.stem)
def test_the_twins_are_silent(run_kernels, source):
    run_kernels(source, "fixed", build=promised(source)).assert_clean()


@pytest.mark.parametrize("source", FILES, ids=lambda source: source.stem)
def test_a_check_can_be_turned_off(run_kernels, source):
    run = run_kernels(source, "faulty", f"--checks=-{source.stem}", build=promised(source))
    assert not run.findings(source.stem), run.stderr


def test_non_finite_needs_a_promise_or_its_name(run_kernels):
    source = HERE / "kernels/non-finite.cl"
    run_kernels(source, "faulty").assert_clean()
    assert len(run_kernels(source, "faulty", "--checks=+non-finite").faults) == len(expectations(source))
