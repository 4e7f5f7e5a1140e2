"""The examples of docs/debugging.md print what the page shows. In them, "..." stands for anything."""

import re
import shutil

import pytest

from support.command import CLARIFY, ROOT

EXAMPLES = re.findall(r"```console\n(.*?)```", (ROOT / "docs/debugging.md").read_text(), re.S)


def test_the_page_has_an_example_of_each_tool():
    for tool in ("--trace", "--profile", "clarify debug", "clarify build", "clarify devices", "--like"):
        assert any(tool in example for example in EXAMPLES)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.splitlines()[0])
def test_example(workspace, example):
    for name in ("smooth", "argmin"):
        shutil.copy(ROOT / f"examples/{name}.cl", workspace.folder)
        if f"./{name}" in example:
            workspace.compile(ROOT / f"examples/{name}.c")
    env = {"PATH": f"{CLARIFY.parent}:{workspace.env['PATH']}", "OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd"}
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", example, re.M):
        output = workspace.execute("sh", "-c", f"{command} 2>&1", env=env).stdout
        pattern = ".*".join(re.escape(part) for part in re.split(r"\s*\.\.\.\s*", shown))
        assert re.fullmatch(pattern, output, re.S), output
