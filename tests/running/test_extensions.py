"""Tests never meet a compiled module that does not match the tree's source."""

import os
import shutil
import subprocess
import sys

import pytest

from fixit.core.errors import FixitError
from tests.support.extension import ADDER, C_FIX, C_PATH, C_SOURCE, C_WRONG, returning
from tests.support.files import commit, contents, write_files
from tests.support.project import UNITTEST, Project
from tests.support.running import rigged
from tests.support.sandboxes import require

pytestmark = pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
COMMAND = " ".join(UNITTEST[1:])
MENDED = C_SOURCE.replace("a - b", "a + b")
ADD = "test_add.AddTest.test_add"


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    folder = tmp_path_factory.mktemp("build")
    write_files(folder, ADDER)
    subprocess.run([sys.executable, "setup.py", "-q", "build_ext", "-i"], cwd=folder, check=True)
    return next(folder.glob("src/adder/*.so"))


@pytest.fixture
def project(tmp_path, module):
    """Its environment has no setuptools, as after `pip install -e .` on a recent Python."""
    require("bubblewrap")
    project = Project(tmp_path / "project", ADDER, packages=())
    shutil.copy(module, project.root / "src/adder")
    return project


def edit_after_the_build(project, source):
    write_files(project.root, {C_PATH: source})
    os.utime(next(project.root.glob("src/adder/*.so")), (1, 1))


def test_a_bug_in_c_is_repaired_and_the_model_reads_compile_errors(project):
    before = contents(project.root)
    result = project.repair([returning("a + c"), C_WRONG, C_FIX], *UNITTEST)
    assert (result.ending, result.verdicts) == (("fixed", 0), ["unusable", "same", "better"])
    assert f"{C_PATH}:6:" in result.prompts[1]
    assert "6 != 5" in result.prompts[2]
    assert contents(project.root) == before


def test_a_module_that_is_older_than_its_source_is_rebuilt(project):
    edit_after_the_build(project, MENDED)
    with rigged(project.root, COMMAND) as rig:
        assert rig.run().passed == {ADD}


def test_source_that_no_longer_compiles_is_the_failure(project):
    edit_after_the_build(project, C_SOURCE.replace("long a, b;", "long a;"))
    with rigged(project.root, COMMAND) as rig:
        [failure] = rig.run().failures.values()
    assert (failure.file, failure.line, failure.error_type) == (C_PATH, 5, "CompileError")


def test_a_module_in_an_installed_copy_is_rebuilt(project):
    (project.site / "__editable__.calc.pth").unlink()
    shutil.copytree(project.root / "src/adder", project.site / "adder")
    next(project.root.glob("src/adder/*.so")).unlink()
    write_files(project.site, {"adder-0.dist-info/RECORD": "adder/__init__.py,,\n"})
    with rigged(project.root, COMMAND) as rig:
        assert (rig.run({C_PATH: MENDED}).passed, rig.run().failed) == ({ADD}, {ADD})


def test_what_cannot_be_rebuilt_is_never_tested_as_if_it_had_been(project):
    (project.root / "setup.py").unlink()
    with rigged(project.root, COMMAND) as rig:
        [failure] = rig.run({C_PATH: MENDED}).failures.values()
    assert "only with setuptools or make" in failure.message
    edit_after_the_build(project, MENDED)
    with rigged(project.root, COMMAND) as rig, pytest.raises(FixitError, match="older than its"):
        rig.run()


def test_a_module_that_an_editable_install_keeps_in_the_environment_is_noticed(project):
    (project.root / "setup.py").unlink()
    commit(project.root, {"pyproject.toml": '[project]\nname = "adder"\n'})
    module = next(project.root.glob("src/adder/*.so"))
    record = {"adder-0.dist-info/RECORD": f"adder/{module.name},,\n"}
    write_files(project.site, record | {f"adder/{module.name}": module.read_bytes()})
    module.unlink()
    with rigged(project.root, COMMAND) as rig:
        [failure] = rig.run({C_PATH: MENDED}).failures.values()
    assert failure.error_type == "BuildError"


def test_make_rebuilds_its_own_library(tmp_path):
    check = "import ctypes; print(ctypes.CDLL('./n.so').n())"
    makefile = f'test: n.so\n\t@python3 -c "{check}"\nn.so: n.c\n\t@cc -shared -o n.so n.c\n'
    commit(tmp_path, {"Makefile": makefile, "n.c": "int n() { return 1; }\n"})
    subprocess.run(["make", "n.so"], cwd=tmp_path, check=True)
    with rigged(tmp_path, "make test") as rig:
        assert rig.run({"n.c": "int n() { return 2; }\n"}).output == "2\n"


def test_a_makefile_that_only_runs_the_tests_is_not_left_to_rebuild(project):
    (project.root / "setup.py").unlink()
    write_files(project.root, {"Makefile": f"test:\n\t{COMMAND}\n"})
    with rigged(project.root, "make test") as rig:
        [failure] = rig.run({C_PATH: MENDED}).failures.values()
    assert failure.error_type == "BuildError"
