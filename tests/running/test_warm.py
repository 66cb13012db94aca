"""Trials that are forked from one warm pytest."""

import pytest

from fixit.languages.running.orders import Selection
from tests.support.files import commit
from tests.support.running import rigged, statuses

TESTS = """
import glob, os, subprocess, sys
import calc

def test_add(): assert calc.add(2, 3) == 5
def test_parent(): assert False, f"parent {os.getppid()} {os.stat('/proc/1').st_ctime_ns}"
def test_litter():
    assert not os.path.exists("litter") and not hasattr(os, "litter")
    open("litter", "w").close()
    os.litter = True
def test_daemon():
    assert all("sleep" not in open(name).read() for name in glob.glob("/proc/[0-9]*/comm"))
    subprocess.Popen(["sleep", "100"], start_new_session=True)
def test_exit(): os._exit(0)
def test_lazy(): assert "wave" not in sys.modules
"""
CALC = "import wave\n\ndef add(a, b): return a - b\n"


@pytest.fixture(scope="module", params=["bubblewrap", "docker"])
def rig(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("warm") / "project"
    commit(root, {"calc.py": CALC, "test_it.py": TESTS})
    with rigged(root, kind=request.param) as rig:
        rig.run(selection=chosen("add"))
        yield rig


def chosen(*names):
    return Selection(tuple(f"test_it.py::test_{name}" for name in names))


def warm(rig, *names, patch=None, **orders):
    return rig.run(patch, selection=chosen(*names), warm=True, **orders)


def parent(rig, patch=None):
    return warm(rig, "parent", patch=patch).failures["test_it.py::test_parent"].message


def test_one_process_serves_each_patch_its_own_code(rig):
    first, fix = parent(rig), {"calc.py": CALC.replace("a - b", "a + b")}
    results = [warm(rig, "add", patch=patch) for patch in (None, fix, None)]
    assert [statuses(report)["test_add"] for report in results] == ["failed", "passed", "failed"]
    assert [(report.exit_status, report.complete) for report in results[:2]] == [
        (1, True),
        (0, True),
    ]
    assert parent(rig) == first


@pytest.mark.parametrize("name", ["litter", "daemon"])
def test_a_trial_meets_nothing_that_the_last_one_left(rig, name):
    assert [warm(rig, name).exit_status for _ in range(2)] == [0, 0]


def test_a_fork_that_exits_early_has_not_passed(rig):
    assert statuses(warm(rig, "exit")) == {"test_exit": "failed"}


def test_a_patch_that_is_about_imports_meets_no_preloaded_package(rig):
    assert warm(rig, "lazy").exit_status == 1
    assert warm(rig, "lazy", patch={"calc.py": CALC.replace("import wave", "")}).exit_status == 0


def test_a_changed_configuration_is_read(rig):
    parent(rig)
    report = warm(rig, "add", patch={"pytest.ini": "[pytest]\npython_functions = check_"})
    assert report.results == {}


def test_a_trial_can_stop_at_the_first_failure(rig):
    assert statuses(warm(rig, "add", "litter", stop_early=True)) == {"test_add": "failed"}
