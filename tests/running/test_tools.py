"""What wrappers and editable installs reach outside the checkout, and what they do not."""

import shutil
import sys
import venv

import pytest

from tests.support.files import commit, write_files
from tests.support.project import CALC, FIX, RED, UNITTEST, unit_tests
from tests.support.running import ORDERS, rigged

ENTRY_POINT = """\
#!{python} -E
import sys
def main(): print({name!r}, *sys.argv[1:])
if __name__ == "__main__":
    sys.exit(main())
"""


@pytest.fixture
def programs(tmp_path):
    """A folder like `~/.local/bin`, with tools as pipx installs them."""
    folder, own = tmp_path / "home/.local/bin", tmp_path / "home/pipx/tools"
    venv.create(own, symlinks=True)
    write_files(folder, {"deploy": "#!/bin/sh\necho password\n"})
    (folder / "deploy").chmod(0o755)
    shutil.copy(shutil.which("echo"), folder / "uv")
    for name in ("poetry", "nox", "unmentioned"):
        write_files(own / "bin", {name: ENTRY_POINT.format(python=own / "bin/python", name=name)})
        (own / "bin" / name).chmod(0o755)
        (folder / name).symlink_to(own / "bin" / name)
    return folder


def output_of(programs, files, line):
    root = programs.parents[2] / "project"
    commit(root, {"app.py": "", **files})
    with rigged(root, line, PATH=f"{programs}:{sys.prefix}/bin:/usr/bin:/bin") as rig:
        return rig.run().output.splitlines()


def test_tools_are_found_through_a_makefile_and_its_scripts(programs):
    files = {"Makefile": "test:\n\t@sh ci/test.sh\n", "ci/test.sh": "uv run a\npoetry run b\n"}
    assert output_of(programs, files, "make test") == ["run a", "poetry run b"]


def test_a_wrapper_cannot_ask_for_the_users_own_scripts(programs):
    files = {"t.sh": f"uv run; deploy 2>/dev/null; ls {programs}\n"}
    assert output_of(programs, files, "sh t.sh") == ["run", "uv"]


def test_a_script_that_the_user_names_is_lent(programs):
    assert output_of(programs, {"a": ""}, "deploy") == ["password"]


def test_tools_are_kept_from_installing(programs):
    line = "uv sync; poetry install; python -m pip install absent; nox -s a; echo $UV_NO_SYNC"
    assert output_of(programs, {"a": ""}, line) == ["nox -R -s a", "1"]


def test_a_sibling_package_is_lent_without_the_rest_of_its_folder(make_project, tmp_path):
    private = {".env": "", "settings.py": "", "notes/plan.txt": "", "pyproject.toml": ""}
    write_files(tmp_path / "flat", private | {"flat/__init__.py": "", "lone.py": ""})
    write_files(tmp_path / "mapped", private | {"mapped.py": ""})
    project = make_project(RED, packages=())
    mapping = f"MAPPING: dict[str, str] = {{'mapped': '{tmp_path}/mapped/mapped'}}\n"
    installed = {"_lone.pth": f"{tmp_path}/flat\n", "__editable___mapped_finder.py": mapping}
    write_files(project.site, installed)
    with rigged(project.root, "python -Bc 'import flat, lone' && ls -A ../flat ../mapped") as rig:
        listed = rig.run().output.split()
    assert listed == ["../flat:", "flat", "lone.py", "../mapped:", "mapped.py"]


def test_an_environment_that_points_at_another_checkout_costs_no_model_call(make_project, tmp_path):
    project = make_project(RED, packages=())
    write_files(tmp_path, {"other/src/calc.py": CALC})
    write_files(project.site, {"__editable__.calc.pth": f"{tmp_path}/other/src\n"})
    result = project.repair([FIX], *UNITTEST)
    assert (result.ending, result.prompts) == (("error", 7), [])
    assert f"{tmp_path}/other/src/calc.py in the place of src/calc.py" in result.story.halt.cause


def test_code_that_runs_in_a_child_process_is_within_reach(make_project):
    child = (
        "subprocess.check_call([sys.executable, '-c', 'import calc; assert calc.add(2, 3) == 5'])"
    )
    files = RED | {"tests/test_calc.py": unit_tests(child, preamble="import subprocess, sys")}
    with rigged(make_project(files, packages=()).root, " ".join(UNITTEST[1:])) as rig:
        assert rig.runner.stand_ins(rig.sandbox, rig.tree, ORDERS, ["src/calc.py"]) == {}
