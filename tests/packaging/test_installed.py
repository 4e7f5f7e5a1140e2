"""An installed tree works wherever it is moved to, and its manual and completion know the command."""

import re
import shlex
import shutil
import subprocess

import pytest

from support.command import BUILD, ROOT
from support.sanitizer import unsanitized


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder / "first"], check=True, capture_output=True)
    yield (folder / "first").rename(folder / "moved here")
    shutil.rmtree(folder)


@pytest.fixture
def argmin(workspace, tree):
    shutil.copy(tree / "share/doc/clarify/examples/argmin.cl", workspace.folder)
    return workspace.compile(tree / "share/doc/clarify/examples/argmin.c")


def test_it_diagnoses_its_own_example(workspace, tree, argmin):
    run = workspace.execute(tree / "bin/clarify", argmin)
    assert run.status == 66 and run.stderr.endswith("The fault is in the kernel.\n")


@unsanitized("this build needs the sanitizer's runtime")
def test_it_needs_neither_llvm_nor_the_build(workspace, tree):
    for binary in [tree / "bin/clarify", *(tree / "lib/clarify").glob("*clarify*")]:
        libraries = dict(re.findall(r"(lib[\w+]+)\S* => (.*) \(", workspace.execute("ldd", binary).stdout))
        assert libraries.pop("libsleef", str(tree)).startswith(str(tree))
        assert set(libraries) <= {"libc", "libm", "libgcc_s", "libdw", "libelf", "libz", "libzstd", "liblzma", "libbz2"}


def test_each_notice_is_there(tree):
    documents = tree / "share/doc/clarify"
    names = re.findall(r"`(\S+\.txt)`", (documents / "NOTICES.md").read_text())
    assert names and all("copyright" in (documents / "third-party" / name).read_text().lower() for name in names)


def test_registering_is_a_step_of_its_own(workspace, tree, argmin):
    assert not list(tree.rglob("*.icd"))
    vendors = {"OCL_ICD_VENDORS": f"{workspace.folder}/vendors/"}
    assert workspace.execute(tree / "bin/clarify", "register", "--folder", "vendors").status == 0
    assert "error[out-of-bounds]" in workspace.execute(argmin, env=vendors).stderr
    assert workspace.execute(tree / "bin/clarify", "register", "--folder", "vendors", "--remove").status == 0
    assert not list((workspace.folder / "vendors").iterdir())


def test_the_man_page_and_the_reference_have_every_subcommand_and_run_option(workspace, tree):
    page = workspace.execute("man", "--warnings", "--local-file", tree / "share/man/man1/clarify.1")
    assert page.stderr == ""
    overview = workspace.execute(tree / "bin/clarify", "--help").stdout
    terms = re.findall(r"^  (clarify \w+(?=  )|--\S+)", overview, re.MULTILINE)
    assert {"clarify report", "--checks"} <= set(terms)
    reference = (ROOT / "docs/command.md").read_text()
    assert [term for term in terms if term not in page.stdout or term not in reference] == []


@pytest.mark.parametrize("typed, offered", [
    ("clarify regi", ["register"]),
    ("clarify --halt", ["--halt-on-error"]),
    ("clarify --color n", ["never"]),
    ("clarify --checks leak,data", ["leak,data-race"]),
    ("clarify --report report --halt", ["--halt-on-error"]),
    ("clarify report --halt", []),
    ("clarify register --re", ["--remove"]),
    ("clarify ./app --halt", []),
])
def test_completion(workspace, tree, typed, offered):
    script = shlex.quote(str(tree / "share/bash-completion/completions/clarify"))
    run = workspace.execute("bash", "-c", f"PATH=; . {script}; COMP_WORDS=({typed}); COMP_CWORD={typed.count(' ')}; "
                            '_clarify; echo "${COMPREPLY[@]}"')
    assert (run.stdout.split(), run.stderr) == (offered, "")
