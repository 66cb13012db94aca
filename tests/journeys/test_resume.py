"""Kills, signals and the commands that work on stored runs."""

import resource
import signal
import threading

import pytest

from tests.support.engines import proxied_engine
from tests.support.files import contents, write_files
from tests.support.model_server import Fault, ScriptedServer, block
from tests.support.project import CALC, FIX, GREEN, RED, UNITTEST, model_options, prompt_text
from tests.support.sandboxes import eventually, require

WRONG = block("src/calc.py", "    return a - b", "    return a * b")
PHASES = {
    "start": '"type":"started"',
    "reproduce": '"type":"confined"',
    "triage": '"purpose":"baseline"',
    "locate": '"type":"grouped"',
    "ask": '"type":"asking"',
    "first trial": '"type":"replied"',
    "next round": '"type":"attempted"',
    "proof": '"key":"call:2"',
    "delivery": '"verdict":"better"',
}


def wrong_then_right(request):
    return FIX if "6 != 5" in prompt_text(request) else WRONG


def journal(project):
    return "".join(
        path.read_text() for path in project.root.glob(".git/fixit/runs/*/journal.jsonl")
    )


def leftovers(project):
    return list(project.root.glob(".git/fixit/scratch/*"))


@pytest.mark.parametrize(
    ("phase", "kind"), [*((phase, "bubblewrap") for phase in PHASES), ("proof", "docker")]
)
def test_a_killed_run_resumes_to_the_same_result_and_asks_nothing_twice(make_project, phase, kind):
    require(kind)
    project, env = make_project(RED, packages=()), {"FIXIT_SANDBOX": kind}
    before = contents(project.root)
    with ScriptedServer([wrong_then_right]) as server:
        process = project.start("run", *model_options(server), *UNITTEST, env=env)
        eventually(lambda: PHASES[phase] in journal(project))
        process.kill()
        process.communicate()
        received = journal(project).count('"type":"replied"')
        with ScriptedServer([wrong_then_right]) as later:
            result = project.fixit("resume", "--json", "--base-url", later.url, env=env)
    assert (result.ending, result.verdicts) == (("fixed", 0), ["same", "better"])
    assert (len(later.requests), result.json["usage"]["calls"]) == (2 - received, 2)
    assert b"+    return a + b\n" in result.patch
    assert (contents(project.root), leftovers(project)) == (before, [])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_run_cleanly_while_a_second_run_is_refused(make_project, number):
    project, release = make_project(RED, packages=()), threading.Event()
    with ScriptedServer([lambda _: release.wait(60) and FIX]) as server:
        process = project.start("run", *model_options(server), *UNITTEST)
        eventually(lambda: server.requests)
        second = project.fixit("run")
        assert "running" in project.fixit("runs").stdout
        process.send_signal(number)
        _, stderr = process.communicate(timeout=30)
        release.set()
        assert (second.status, "already in progress" in second.stderr) == (2, True)
        assert (process.returncode, leftovers(project)) == (128 + number, [])
        assert stderr.endswith("fixit: Stopped.\nCarry on with `fixit resume`.\n")
        assert "unfinished" in project.fixit("runs").stdout
        assert "Deleted 0 runs" in project.fixit("clean").stdout
        assert project.fixit("resume", "--json").ending == ("fixed", 0)


def test_a_refused_key_is_an_error_and_resume_keeps_the_rounds_before_it(make_project):
    project = make_project(RED, packages=())
    with ScriptedServer([WRONG, Fault(401, body={"error": {"message": "no"}}), FIX]) as server:
        first = project.fixit("run", *model_options(server), *UNITTEST)
        assert "fixit resume" in first.report
        second = project.fixit("resume", "--json")
    assert (first.ending, first.json["rounds"]) == (("error", 7), 1)
    assert (second.ending, second.json["run"]) == (("fixed", 0), first.json["run"])
    assert len(server.requests) == 3


@pytest.fixture
def fixed(make_project):
    project = make_project(RED, packages=())
    assert project.repair([FIX], *UNITTEST).ending == ("fixed", 0)
    return project


def test_apply_merges_with_later_work_and_says_that_the_proof_does_not_cover_it(fixed):
    write_files(fixed.root, {"src/calc.py": CALC + "\n\nLATER = 1\n"})
    result = fixed.fixit("apply")
    assert (fixed.root / "src/calc.py").read_text() == GREEN["src/calc.py"] + "\n\nLATER = 1\n"
    assert "src/calc.py changed since the run began" in result.stdout
    assert "already there" in fixed.fixit("apply").stdout


def test_apply_changes_nothing_on_a_conflict(fixed):
    write_files(fixed.root, {"src/calc.py": CALC.replace("a - b", "b - a")})
    before = contents(fixed.root)
    result = fixed.fixit("apply")
    assert (result.status, contents(fixed.root)) == (1, before)
    assert "conflicts with changes made to src/calc.py" in result.stderr


def test_runs_show_and_clean(fixed):
    [run] = fixed.fixit("runs", "--json").json["runs"]
    assert fixed.fixit("show", run["run"][-4:]).stdout.startswith("# fixit: fixed\n")
    assert fixed.fixit("resume", "--json").json == run
    assert fixed.fixit("show", "nonesuch").status == 2
    assert "Deleted 1 run." in fixed.fixit("clean").stdout
    assert [path for path in (fixed.root / ".git/fixit").rglob("*") if path.is_file()] == []


def test_a_journal_that_cannot_grow_ends_the_run_clearly_and_stays_whole(make_project):
    project = make_project(RED, packages=())

    def fill_the_disk(_request):
        room = len(journal(project).encode()) + 20
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (room, room))
        return FIX

    with ScriptedServer([fill_the_disk, FIX]) as server:
        process = project.start("run", *model_options(server), *UNITTEST)
        _, stderr = process.communicate()
        assert (process.returncode, "fixit: File too large." in stderr) == (7, True)
        assert journal(project).endswith("}\n")
        assert project.fixit("resume", "--json").ending == ("fixed", 0)


def test_an_engine_that_dies_is_an_error_and_another_sandbox_carries_on(make_project):
    require("docker")
    project = make_project(RED, packages=())
    with proxied_engine() as proxy, ScriptedServer([lambda _: proxy.dead.set() or FIX]) as server:
        first = project.fixit("run", *model_options(server), "--sandbox", "docker", *UNITTEST)
        second = project.fixit("resume", "--json", "--sandbox", "bubblewrap")
    assert (first.ending, "Docker" in first.json["summary"]) == (("error", 7), True)
    assert (second.ending, second.verdicts, len(server.requests)) == (("fixed", 0), ["better"], 1)
