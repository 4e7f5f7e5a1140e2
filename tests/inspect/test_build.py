"""`clarify build`."""

from support.command import CLARIFY


def test_errors_name_the_file_and_other_files_are_still_built(workspace):
    (workspace.folder / "bad.cl").write_text("kernel void a(global int* p) {\n  p[0] = missing;\n}\n")
    (workspace.folder / "good.cl").write_text("kernel void b(global int* p) { p[get_global_id(0)] = 1; }")
    run = workspace.execute(CLARIFY, "build", "bad.cl", "good.cl")
    assert run.status == 1
    assert "bad.cl:2:10: error: use of undeclared identifier 'missing'" in run.stdout
    assert "kernel `b` is vectorised" in run.stdout


def test_the_report_names_the_line_that_prevents_vectors(workspace):
    (workspace.folder / "wait.cl").write_text(
        "kernel void w(global int* p) {\n  while (atomic_cmpxchg(p, 0, 1)) {}\n  atomic_xchg(p, 0);\n}\n")
    run = workspace.execute(CLARIFY, "build", "wait.cl")
    assert run.status == 0 and "kernel `w` is not vectorised: wait.cl:2:" in run.stdout


def test_headers_macros_and_options_reach_the_compiler(workspace):
    folder = workspace.folder / "it's \"here\""
    folder.mkdir()
    (folder / "own.h").write_text("#define OWN 1\n")
    (workspace.folder / "other").mkdir()
    (workspace.folder / "other/other.h").write_text("#define OTHER 2\n")
    (folder / "k.cl").write_bytes(b'\xef\xbb\xbf#include "own.h"\r\n#include "other.h"\r\n'
                                  b'_Static_assert(OWN + OTHER + MORE + __OPENCL_C_VERSION__ == 310, "");\r\n'
                                  b"kernel void k() {}\r\n")
    run = workspace.execute(CLARIFY, "build", folder / "k.cl", "-I", "other", "-DMORE=3 + 4", "--options=-cl-std=CL3.0")
    assert run.status == 0, run.stdout + run.stderr


def test_a_file_that_cannot_be_read_is_named(workspace):
    for name in ("missing.cl", "."):
        run = workspace.execute(CLARIFY, "build", name)
        assert run.status == 125 and f"cannot read {name}" in run.stderr
