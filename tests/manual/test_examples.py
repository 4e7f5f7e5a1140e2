"""The programs of examples/, and the runs that the README and the walk-through show, give what is written there."""

import re
import shutil

import pytest

from support.command import BUILD, ROOT
from support.sanitizer import NEEDS_THE_HEAP_MAP

EXAMPLES = ROOT / "examples"
TABLE = re.findall(r"^\| `(\S+)` \| `(\S+)` in the (\w+)", (EXAMPLES / "README.md").read_text(), re.MULTILINE)
RUNS = re.findall(r"\$ clarify (compare )?\./(\w+)\n(.*?)```", (ROOT / "docs/walkthrough.md").read_text(), re.DOTALL)
DRIVER_BUGS = {"argmin_reduction": "loop-barrier", "read_rect_pitches": "pitched-read",
               "rng_first_launch": "first-launch"}


def build(workspace, name):
    for file in [*EXAMPLES.glob("*.[ch]"), *EXAMPLES.glob("*.cl"), *(ROOT / "tests/cases/correct").glob(f"{name}.c*")]:
        shutil.copy(file, workspace.folder)
    return workspace.compile(workspace.folder / f"{name}.c")


@pytest.mark.parametrize("file, check, verdict", TABLE)
def test_the_table_of_examples(workspace, file, check, verdict):
    name, language = file.split(".")
    run = workspace.clarify(*([build(workspace, name)] if language == "c" else ["/usr/bin/python3", EXAMPLES / file]))
    assert (run.verdict, [finding["check"] for finding in run.faults]) == (verdict, [check])
    assert any(place["file"].endswith(file) for place in run.faults[0]["locations"])


def test_the_readme_shows_the_demo(workspace):
    assert f"```\n{workspace.clarify(build(workspace, 'argmin')).stderr}```" in (ROOT / "README.md").read_text()


@pytest.mark.parametrize("compare, name, shown", [
    pytest.param(compare, name, shown, id=compare + name, marks=NEEDS_THE_HEAP_MAP if name == "lent_memory" else ())
    for compare, name, shown in RUNS])
def test_the_walk_through(workspace, compare, name, shown):
    driver = {"OCL_ICD_VENDORS": f"{BUILD}/tests/faulty_driver/vendors/",
              "FAULTY_DRIVER_BUG": DRIVER_BUGS.get(name, "")}
    run = workspace.clarify(*compare.split(), build(workspace, name), env=driver)
    pattern = ".*".join(map(re.escape, re.split(r"(?<!\.)\.\.\.(?!\.)", shown)))
    without_progress = re.sub(r"clarify: \[\d+:\d+\].*\n", "", run.stderr)
    assert re.fullmatch(pattern, without_progress, re.DOTALL), run.stderr
