"""A finding quotes the faulty line, however the program's text reached the compiler."""

import pytest

LAUNCH = """
import pyopencl as cl
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 16)
{program}.k(queue, (1,), None, buffer).wait()
"""
FAULTY = "void f(global int* p) { p[4] = 1; }"
KERNEL = "void f(global int* p);\nkernel void k(global int* p) { f(p); }\n"


def built(source, options=""):
    return f"cl.Program(context, {source!r}).build({options!r})"


def linked(*sources):
    return f"cl.link_program(context, [cl.Program(context, text).compile() for text in {sources!r}])"


@pytest.mark.parametrize("program, file, line", [
    (built('#include "f.h"\n' + KERNEL, "-I include"), "f.h", 2),
    (built(f'{KERNEL}#line 40 "generated.cl"\n{FAULTY}'), "generated.cl", 40),
    (built(f"{KERNEL}#line 1\n{FAULTY}"), "<program 1>", 1),
    (linked(KERNEL, f"\n{FAULTY}"), "(input 2)", 2),
], ids=["header", "renamed", "renumbered", "linked"])
def test_the_faulty_line_is_quoted(workspace, program, file, line):
    (workspace.folder / "include").mkdir()
    (workspace.folder / "include/f.h").write_text(f"\ufeff// A header.\r\n{FAULTY}\r\n")
    run = workspace.clarify("/usr/bin/python3", "-c", LAUNCH.format(program=program), env={"PYOPENCL_NO_CACHE": "1"})
    access = run.findings("out-of-bounds")[0]["locations"][0]
    assert access["file"].endswith(file)
    assert (access["line"], access["text"].strip()) == (line, FAULTY)
