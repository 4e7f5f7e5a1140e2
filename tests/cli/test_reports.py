"""SARIF and HTML reports, merging, and reports over many processes."""

import json
import shutil
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import pytest

from cli.conftest import KERNELS
from support.command import CLARIFY

STORED = Path(__file__).parent / "stored"
HOSTILE = '<script>alert(1)</script><img src=x onerror="y"> [a](b) {0} \x1b[2J'

C_HOST = r"""#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
SOURCE
int main(void) {
  cl_context context = clCreateContextFromType(0, CL_DEVICE_TYPE_ALL, 0, 0, 0);
  cl_device_id device;
  clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, 0);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, 0, 0);
  cl_program program = clCreateProgramWithSource(context, 1, &source, 0, 0);
  clBuildProgram(program, 0, 0, "", 0, 0);
  cl_kernel kernel = clCreateKernel(program, "fill", 0);
  cl_mem buffer = clCreateBuffer(context, 0, 32, 0, 0);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  size_t items = 8;
  clEnqueueNDRangeKernel(queue, kernel, 1, 0, &items, 0, 0, 0, 0);
  return clFinish(queue);
}
"""
PYTHON_HOST = """import pyopencl as cl
SOURCE
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
buffer = cl.Buffer(context, 0, 32)
cl.Program(context, source).build().fill(queue, (8,), None, buffer).wait()
"""
# The same statement stands in a correct kernel first.
LINES = ["kernel void right(global int *out) {", "  int i = get_global_id(0) - 1;", "  out[i + 1] = 7;", "}",
         "kernel void fill(global int *out) {", "  int i = get_global_id(0);", "  out[i + 1] = 7;", "}"]
TEXT = "\n".join(LINES)
EMBEDDED = {
    "lines.c": "const char *source =\n" + "\n".join(f'  "{line}\\n"' for line in LINES) + ";",
    "joined.c": "const char *source =\n" + "\n".join(f'  "{line}"' for line in LINES) + ";",
    "stringified.c": f"#define TEXT(...) #__VA_ARGS__\nconst char *source = TEXT(\n{TEXT});",
    "raw.cpp": f'const char *source = R"cl(\n{TEXT})cl";',
    "plain.py": f'source = """\n{TEXT}"""',
    "formatted.py": 'source = f"""\n' + TEXT.replace("{", "{{").replace("}", "}}").replace("7", "{3 + 4}") + '"""',
}


def sarif_errors(workspace, *arguments):
    workspace.clarify("--report", "report.sarif", *arguments)
    [run] = json.loads((workspace.folder / "report.sarif").read_text())["runs"]
    assert all(run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
               for result in run["results"])
    return [result for result in run["results"] if result["level"] == "error"]


def pointed_at(workspace, location):
    """The file, the line, and the text between the columns."""
    place = location["physicalLocation"]
    name, region = unquote(place["artifactLocation"]["uri"]).removeprefix("file://"), place["region"]
    line = (workspace.folder / name).read_text().splitlines()[region["startLine"] - 1]
    return name, region["startLine"], line[region["startColumn"] - 1:region["endColumn"] - 1]


def test_sarif_points_at_the_file_that_a_kernel_was_loaded_from(workspace, launcher):
    kernel = workspace.folder / "my kernels/größe#1.cl"
    kernel.parent.mkdir()
    kernel.write_text("\ufeff/* a licence */\n" + KERNELS.replace("  out[", "  /* größe */ out[", 1), newline="\r\n")
    # The program gets the text without the first line, and from a file that is gone afterwards.
    script = f"tail -n +2 '{kernel}' > main.cl; {launcher} fill:9; rm main.cl"
    [result] = sarif_errors(workspace, "sh", "-c", script)
    assert pointed_at(workspace, result["locations"][0]) == ("my kernels/größe#1.cl", 3, "out[get_global_id(0)]")
    assert "main.c" in [pointed_at(workspace, related)[0] for related in result["relatedLocations"]]


@pytest.mark.parametrize("name", EMBEDDED)
def test_sarif_points_into_host_source(workspace, name):
    source = workspace.folder / name
    source.write_text((PYTHON_HOST if name.endswith(".py") else C_HOST).replace("SOURCE", EMBEDDED[name]))
    command = ["/usr/bin/python3", source] if name.endswith(".py") else [workspace.compile(source)]
    [result] = sarif_errors(workspace, *command)
    faulty = max(number for number, line in enumerate(source.read_text().splitlines(), 1) if "out[i + 1]" in line)
    assert pointed_at(workspace, result["locations"][0]) == (name, faulty, "out[i + 1]")


def test_sarif_points_at_the_launch_of_a_kernel_that_is_in_no_file(workspace, launcher):
    (workspace.folder / "similar.cl").write_text("kernel void fill(global int *to) {\n  to[get_global_id(0)] = 2;\n}")
    (workspace.folder / "main.cl").rename(workspace.folder / "template")
    (workspace.folder / "main.cl").symlink_to("/dev/stdin")
    [result] = sarif_errors(workspace, "sh", "-c", f"sed 's/out/to/g' template | {launcher} fill:9")
    name, _, text = pointed_at(workspace, result["locations"][0])
    assert name == "main.c" and "clEnqueueNDRangeKernel" in text
    assert "at <program 1>:2" in result["message"]["text"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_a_stored_report_opens_whole_in_every_format(workspace):
    run = workspace.clarify("report", STORED / "schema-1.json", "--report", "page.html")
    assert run.report == json.loads((STORED / "schema-1.json").read_text())
    assert (run.status, run.verdict) == (66, "driver")
    assert "[1]  expected 1.5, got 0\n" in run.stderr and "  #+..\n" in run.stderr
    page = Page(workspace.folder / "page.html")
    assert [(rect["x"], rect["y"]) for tag, rect in page.tags if tag == "rect"] == [("0", "0"), ("1", "0"), ("3", "1")]
    assert "The fault is in the driver." in page.text and "int i = get_global_id(0);" in page.text


def test_stored_suppressions_still_apply(workspace):
    run = workspace.clarify("report", STORED / "schema-1.json", "--suppressions", STORED / "version-1.supp")
    assert (run.status, run.faults) == (0, [])


def test_the_users_text_stays_text(workspace):
    def poison(value, key=None):
        if isinstance(value, dict):
            return {name: poison(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [poison(item, key) for item in value]
        fixed = key in ("check", "severity", "blame", "verdict", "rows")
        return HOSTILE if isinstance(value, str) and not fixed else value

    (workspace.folder / "in.json").write_text(json.dumps(poison(json.loads((STORED / "schema-1.json").read_text()))))
    run = workspace.clarify("report", "in.json", "--report", "page.html", "--report", "log.sarif")
    assert run.status == 66 and "\x1b" not in run.stderr
    page = Page(workspace.folder / "page.html")
    assert not {"script", "img"} & {tag for tag, _ in page.tags} and "<script>alert(1)</script>" in page.text
    message = json.loads((workspace.folder / "log.sarif").read_text())["runs"][0]["results"][0]["message"]["text"]
    assert "[a] (b) {{0}}" in message and "[a](b)" not in message


@pytest.mark.parametrize("text, message", [
    (None, "No such file"), ("", "no whole JSON report"), ('{"schema": 1, "findings": [', "no whole JSON report"),
    ('{"runs": []}', "no JSON report of Clarify's"), ('{"schema": 2, "findings": []}', "it has schema 2"),
    ("[" * 1000, "nested too deeply")])
def test_a_report_that_cannot_be_read_leaves_the_old_output(workspace, text, message):
    if text is not None:
        (workspace.folder / "in.json").write_text(text)
    shutil.copy(STORED / "schema-1.json", workspace.folder / "out.json")
    run = workspace.execute(CLARIFY, "report", "in.json", "--report", "out.json")
    assert run.status == 125 and "cannot read the report in.json" in run.stderr and message in run.stderr
    assert (workspace.folder / "out.json").read_text() == (STORED / "schema-1.json").read_text()


def test_mpi_ranks_keep_their_own_reports_which_then_merge(workspace, launcher):
    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "orte_abort_on_non_zero_status", "0"]
    rank = f"exec {launcher} fill:$((8 + OMPI_COMM_WORLD_RANK))"
    run = workspace.execute(*mpirun, "-n", "3", CLARIFY, "--report", "run.json", "sh", "-c", rank)
    reports = [workspace.folder / f"run.rank{number}.json" for number in range(3)]
    assert [json.loads(path.read_text())["verdict"] for path in reports] == ["clean", "kernel", "kernel"]
    assert "clarify: rank 2: 1 launch checked, 1 error" in run.stderr
    merged = workspace.clarify("report", *reports)
    assert (merged.status, merged.report["launches"], [finding["count"] for finding in merged.faults]) == (66, 3, [3])


def test_ctest_and_pytest_give_one_report(workspace, launcher):
    (workspace.folder / "CTestTestfile.cmake").write_text(
        "".join(f"add_test({name} {launcher} {name}:9)\n" for name in ("fill", "wrap")))
    run = workspace.clarify("ctest", "--parallel", "2")
    assert {finding["kernel"] for finding in run.faults} == {"fill", "wrap"}

    (workspace.folder / "test_it.py").write_text(
        "import subprocess\ndef test_child():\n  subprocess.run(['./main', 'wrap:9'])\ndef test_here():\n  "
        + PYTHON_HOST.replace("SOURCE", EMBEDDED["plain.py"]).replace("\n", "\n  "))
    run = workspace.clarify("/usr/bin/python3", "-m", "pytest", "test_it.py")
    assert (run.status, {finding["kernel"] for finding in run.faults}) == (66, {"fill", "wrap"})
