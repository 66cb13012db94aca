"""From a proved fix to one pull request."""

import re
import subprocess

import pytest
from msgspec import json as codec
from msgspec.structs import replace

from fixit.core import events
from fixit.core.errors import Conflict, FixitError, UsageError
from fixit.core.events import Route, Via
from fixit.core.outcome import Outcome
from fixit.runs.story import Story
from tests.support.files import commit, git, write_files
from tests.support.github_server import Reply, invalid
from tests.support.project import CALC, UNITTEST
from tests.support.published import FIX, FIXED


def restate(world, kind, **fields):
    """As if the run had recorded this."""
    entries = [
        replace(e, event=replace(e.event, **fields)) if isinstance(e.event, kind) else e
        for e in Story.of(world.run).entries
    ]
    world.run.journal.write_bytes(b"".join(codec.encode(entry) + b"\n" for entry in entries))


def ran_tests(world):
    return any(isinstance(event, events.Tested) for event in world.seen)


def test_the_pull_request_is_the_remote_tip_and_the_fix(fixed):
    before = git(fixed.root, "status", "--porcelain", "--branch"), git(fixed.root, "branch", "-v")
    result = fixed.project.fixit("publish", "--json")
    [pull], [branch] = fixed.github.pulls, fixed.fix_branches
    assert (result.status, result.json["pull_request"]) == (0, pull["html_url"])
    assert (pull["head"]["ref"], pull["base"]["ref"], pull["draft"]) == (branch, "main", False)
    assert fixed.remote("rev-parse", f"{branch}^") == fixed.remote("rev-parse", "main")
    assert fixed.remote("diff", "--name-only", "main", branch) == "calc.py"
    assert fixed.remote("show", f"{branch}:calc.py") == FIXED.strip()
    assert fixed.remote("log", "-1", "--format=%an: %s", branch) == (
        "github-actions[bot]: Make test_add pass"
    )
    assert re.findall(r"### (\w+)", pull["body"]) == ["Cause", "Change", "Proof", "Cost"]
    live = re.sub(r"(?s)```.*?```|`[^`]*`|\A<!--.*?-->|### ", "", pull["body"])
    assert "It subtracts" in live
    assert not re.search(r"[@#<]|!\[", live)
    after = git(fixed.root, "status", "--porcelain", "--branch"), git(fixed.root, "branch", "-v")
    assert after == before


def test_publishing_again_changes_nothing_and_runs_nothing(fixed):
    for number in range(3):  # which push ours onto a later page
        fixed.github.add_pull(f"topic-{number}", "main")
    url = fixed.publish().pull_request
    fixed.github.pulls.insert(0, fixed.github.pulls.pop())
    tip = fixed.remote("rev-parse", *fixed.fix_branches)
    assert (fixed.publish().pull_request, ran_tests(fixed)) == (url, False)
    assert fixed.github.writes == ["POST pulls"]
    assert fixed.remote("rev-parse", *fixed.fix_branches) == tip


def test_a_later_commit_gets_a_new_proof_and_the_same_pull_request(fixed):
    url = fixed.publish().pull_request
    later = fixed.push_from_elsewhere("main", {"calc.py": CALC + "\n\nLATER = 1\n"})
    assert (fixed.publish().pull_request, ran_tests(fixed)) == (url, True)
    [pull], [branch] = fixed.github.pulls, fixed.fix_branches
    assert fixed.remote("rev-parse", f"{branch}^") == later
    assert fixed.remote("show", f"{branch}:calc.py") == FIXED + "\n\nLATER = 1"
    assert later[:12] in pull["body"]


def test_uncommitted_and_unpushed_work_stays_out(red):
    commit(red.root, {"unpushed.py": "A = 1\n"})
    write_files(red.root, {"notes.txt": "mine", "calc.py": CALC + "\n\nDRAFT = 1\n"})
    result = red.project.repair([FIX], "--pr", *UNITTEST)
    [pull], [branch] = red.github.pulls, red.fix_branches
    assert (result.ending, result.json["pull_request"]) == (("fixed", 0), pull["html_url"])
    assert red.remote("diff", "--name-only", "main", branch) == "calc.py"
    assert red.remote("show", f"{branch}:calc.py") == FIXED.strip()
    assert "DRAFT" not in pull["body"]


RELIES_ON_THE_BUG = """\
import unittest, calc
class T(unittest.TestCase):
    def test_it(self):
        self.assertEqual(calc.add(1, 1), 0)
"""


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (
            {"calc.py": CALC.replace("a - b", "a * b")},
            "conflicts with the remote branch in calc.py",
        ),
        ({"tests/test_new.py": RELIES_ON_THE_BUG}, "does not hold on origin/main. It breaks"),
        ({"calc.py": FIXED, "NEWS": "Mended"}, "origin/main does not need the fix"),
    ],
)
def test_a_fix_that_does_not_hold_on_the_remote_tip_is_not_pushed(fixed, files, reason):
    fixed.push_from_elsewhere("main", files)
    with pytest.raises(Conflict, match=reason):
        fixed.publish()
    assert (fixed.fix_branches, fixed.github.pulls) == ([], [])


def test_the_guard_runs_again_with_the_settings_of_now(fixed, monkeypatch):
    monkeypatch.setenv("FIXIT_PROTECTED", "calc.py")
    with pytest.raises(Conflict, match="The project protects this path"):
        fixed.publish()
    assert fixed.fix_branches == []


def test_a_stored_patch_that_was_changed_is_refused(fixed):
    fixed.publish(may_write=False)
    patch = fixed.run.patch_for_tip
    patch.write_bytes(patch.read_bytes().replace(b"a + b", b"5"))
    with pytest.raises(Conflict, match="not the one that was proved"):
        fixed.publish(may_test=False)
    assert fixed.fix_branches == []


def test_a_job_that_may_not_test_publishes_nothing_for_a_branch_that_has_moved(fixed):
    fixed.publish(may_write=False)
    assert fixed.github.writes == []
    fixed.push_from_elsewhere("main", {"NEWS": "Later"})
    with pytest.raises(Conflict, match="has moved on"):
        fixed.publish(may_test=False)
    assert (fixed.fix_branches, ran_tests(fixed)) == ([], False)


@pytest.mark.parametrize("outcome", [Outcome.PROPOSED, Outcome.PARTIAL])
def test_what_needs_judgement_is_a_draft_even_in_an_open_pull_request(fixed, outcome):
    if outcome is Outcome.PARTIAL:
        fixed.publish()
    restate(fixed, events.Finished, outcome=outcome)
    fixed.publish()
    assert [pull["draft"] for pull in fixed.github.pulls] == [True]


def test_without_drafts_the_body_still_asks_for_judgement(fixed):
    restate(fixed, events.Finished, outcome=Outcome.PROPOSED)
    fixed.github.faults["POST pulls"] = [invalid("Draft pull requests are not supported here.")]
    fixed.publish()
    [pull] = fixed.github.pulls
    assert (pull["draft"], "Judge this one" in pull["body"]) == (False, True)


def test_another_job_with_an_overlapping_failure_shares_the_pull_request(fixed):
    url, before = fixed.publish().pull_request, Story.of(fixed.run).end.failing_before
    restate(fixed, events.Finished, failing_before=("a.py::test_only_here", *before))
    restate(fixed, events.Prepared, tip="")
    assert (fixed.publish().pull_request, len(fixed.fix_branches)) == (url, 1)


def test_a_fork_cannot_pose_as_the_pull_request(fixed):
    fixed.publish()
    ours = fixed.github.pulls.pop()
    theirs = fixed.github.add_pull(ours["head"]["ref"], "main", "other/calc", body=ours["body"])
    assert fixed.publish().pull_request != theirs["html_url"]


@pytest.mark.parametrize("amended", [False, True])
def test_a_persons_commit_is_never_overwritten(fixed, amended):
    url, [branch] = fixed.publish().pull_request, fixed.fix_branches
    message = fixed.remote("log", "-1", "--format=%B", branch) if amended else "Improve it"
    theirs = fixed.push_from_elsewhere(branch, {"NEWS": "Mine"}, message)
    assert fixed.publish().pull_request == url
    assert (fixed.remote("rev-parse", branch), fixed.github.writes) == (theirs, ["POST pulls"])


def test_a_fix_that_a_person_closed_is_not_offered_again(fixed):
    fixed.publish()
    fixed.github.pulls[0]["state"] = "closed"
    assert (fixed.publish().pull_request, len(fixed.github.pulls)) == (None, 1)
    fixed.push_from_elsewhere("main", {"calc.py": CALC + "\n\nLATER = 1\n"})
    assert (fixed.publish().pull_request, len(fixed.github.pulls)) == (None, 1)


def test_a_green_run_closes_the_pull_request_that_is_no_longer_needed(fixed):
    fixed.publish()
    commit(fixed.root, {"calc.py": CALC.replace("a - b", "b + a")})
    git(fixed.root, "push", "--quiet", "origin", "main")
    result = fixed.project.fixit("run", "--pr", "--json", *UNITTEST)
    assert (result.ending, result.json["pull_request"]) == (("green", 0), None)
    assert [pull["state"] for pull in fixed.github.pulls] == ["closed"]


def test_a_kill_between_the_push_and_the_request_is_resumed(fixed):
    restate(fixed, events.Started, settings=replace(Story.of(fixed.run).settings, pr=True))
    fixed.github.faults["POST pulls"] = [lambda _: process.kill() or Reply(500)]
    process = fixed.project.start("publish")
    process.communicate()
    assert (len(fixed.fix_branches), fixed.github.pulls) == (1, [])
    result = fixed.project.fixit("resume", "--json")
    [pull] = fixed.github.pulls
    assert (result.ending, result.json["pull_request"]) == (("fixed", 0), pull["html_url"])


def test_a_request_whose_reply_was_lost_is_not_sent_twice(fixed):
    fixed.github.faults["POST pulls"] = [lambda work: work() and Reply(502)]
    assert fixed.publish().pull_request == fixed.github.pulls[0]["html_url"]
    assert fixed.github.writes == ["POST pulls"]


def test_a_pull_request_that_appeared_meanwhile_is_updated(fixed):
    url = fixed.publish().pull_request
    fixed.github.pulls[0]["body"] = "From another job"
    fixed.github.faults["GET pulls"] = [Reply(200, [])] * 3
    assert fixed.publish().pull_request == url
    assert fixed.github.writes[1:] == ["POST pulls", "PATCH pulls/1"]


def test_a_refusal_after_the_push_keeps_the_result_and_names_the_setting(fixed):
    message = "GitHub Actions is not permitted to create or approve pull requests."
    fixed.github.faults["POST pulls"] = [Reply(403, {"message": message})]
    result = fixed.project.fixit("publish", "--json")
    assert (result.ending, result.json["pull_request"]) == (("fixed", 7), None)
    assert "Settings > Actions > General" in result.stderr


def test_a_refused_push_is_explained(fixed):
    write_files(fixed.github.bare, {"hooks/pre-receive": "#!/bin/sh\necho read only >&2; exit 1\n"})
    (fixed.github.bare / "hooks/pre-receive").chmod(0o755)
    with pytest.raises(FixitError, match=r"read only.*contents: write"):
        fixed.publish()
    assert fixed.github.writes == []


def test_a_server_with_few_endpoints_and_fields_is_enough(fixed):
    bare_reply = Reply(201, {"number": 7, "html_url": "http://127.0.0.1/7"})
    fixed.github.faults = {"GET pulls": [Reply(404)] * 9, "POST pulls": [bare_reply]}
    assert fixed.publish().pull_request == "http://127.0.0.1/7"


def test_the_commit_follows_the_projects_manner_and_is_signed(fixed, tmp_path):
    for subject in ("feat: one", "fix(calc): two", "chore!: three"):
        fixed.push_from_elsewhere("main", {}, f"{subject}\n\nSigned-off-by: T <t@example.com>")
    subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    settings = {"user.name": "Test", "user.email": "test@example.com", "gpg.format": "ssh"}
    for pair in (
        settings | {"commit.gpgsign": "true", "user.signingkey": tmp_path / "key"}
    ).items():
        git(fixed.root, "config", *pair)
    fixed.publish()
    made = fixed.remote("cat-file", "commit", *fixed.fix_branches)
    assert (fixed.github.pulls[0]["title"], ran_tests(fixed)) == ("fix: make test_add pass", False)
    assert "BEGIN SSH SIGNATURE" in made
    assert made.endswith("Signed-off-by: Test <test@example.com>")


def test_a_suggestion_is_made_once_on_the_authors_pull_request(fixed):
    pull = fixed.as_pull_request()
    for _ in range(2):
        assert fixed.publish(Route("feature", Via.SUGGESTION)).pull_request == pull["html_url"]
    [comment] = fixed.github.comments
    tip = fixed.remote("rev-parse", "feature")
    assert comment["place"] == {"commit_id": tip, "path": "calc.py", "line": 2, "side": "RIGHT"}
    assert "\n```suggestion\n    return a + b\n```\n" in comment["body"]
    assert fixed.fix_branches == []


def test_a_fix_outside_the_diff_becomes_a_pull_request_that_the_author_is_told_of(fixed):
    fixed.as_pull_request(trunk="main")
    url = fixed.publish(Route("feature", Via.SUGGESTION)).pull_request
    [_, pull], [comment] = fixed.github.pulls, fixed.github.comments
    assert (pull["html_url"], pull["base"]["ref"]) == (url, "feature")
    assert (comment["thread"], url in comment["body"]) == ("issues/1", True)


def test_a_commit_goes_on_the_authors_branch_once(fixed):
    fixed.as_pull_request()
    red_tip = fixed.remote("rev-parse", "feature")
    for _ in range(2):
        fixed.publish(Route("feature", Via.COMMIT))
    assert fixed.remote("rev-parse", "feature^") == red_tip
    assert (fixed.remote("show", "feature:calc.py"), fixed.fix_branches) == (FIXED.strip(), [])


def test_a_branch_that_is_no_pull_request_is_never_committed_to(fixed):
    tip = fixed.remote("rev-parse", "main")
    fixed.publish(Route(via=Via.COMMIT))
    assert (fixed.remote("rev-parse", "main"), len(fixed.github.pulls)) == (tip, 1)


def test_with_no_fix_one_comment_is_kept_up_to_date(fixed):
    fixed.as_pull_request()
    person = {"login": "someone", "type": "User"}
    for _ in range(3):
        fixed.github.add_comment("issues/1", "<!-- fixit -->\nNot fixit's", person)
    for summary in ("First.", "Second."):
        restate(fixed, events.Finished, outcome=Outcome.UNFIXED, proof=None, summary=summary)
        assert fixed.publish(Route("feature")).pull_request is None
    *theirs, ours = fixed.github.comments
    assert [comment["body"][-11:] for comment in theirs] == ["Not fixit's"] * 3
    assert ("Second." in ours["body"], fixed.fix_branches) == (True, [])


def test_a_branch_with_no_pull_request_gets_the_comment_on_its_commit(fixed):
    restate(fixed, events.Finished, outcome=Outcome.FLAKY, proof=None)
    fixed.github.faults[f"POST commits/{fixed.remote('rev-parse', 'main')}/comments"] = [Reply(403)]
    assert "No comment was left" in fixed.publish().summary
    assert fixed.publish().url == fixed.publish().url
    assert [comment["thread"][:8] for comment in fixed.github.comments] == ["commits/"]


def test_no_comment_quotes_work_that_is_not_pushed(fixed):
    restate(fixed, events.Finished, outcome=Outcome.UNFIXED, proof=None)
    fixed.remote("update-ref", "refs/heads/main", "main~1")
    fixed.publish()
    assert fixed.github.writes == []


def test_what_is_already_red_on_main_is_said_and_costs_nothing(red):
    red.as_pull_request(trunk="main")
    commit(red.root, {"NEWS": "Unrelated"})
    git(red.root, "push", "--quiet", "origin", "feature")
    result = red.project.repair([FIX], "--pr", *UNITTEST)
    assert (result.ending, result.prompts, red.fix_branches) == (("unfixed", 1), [], [])
    assert "already red on main" in red.github.comments[0]["body"]


@pytest.mark.parametrize(
    ("branch", "reason"), [("nowhere", "has no branch nowhere"), ("fixit/x", "own branches")]
)
def test_a_branch_that_cannot_take_a_fix_is_refused(fixed, branch, reason):
    fixed.remote("branch", "fixit/x", "main")
    with pytest.raises(UsageError, match=reason):
        fixed.publish(Route(branch))


def test_a_repositorys_file_cannot_turn_publishing_on(red):
    write_files(red.root, {"fixit.toml": "pr = true\n"})
    result = red.project.fixit("run", *UNITTEST)
    assert (result.status, "may not set" in result.stderr, red.github.requests) == (2, True, [])


def test_with_no_token_nothing_is_spent(red):
    result = red.project.repair([FIX], "--pr", *UNITTEST, env={"GITHUB_TOKEN": "has a space"})
    assert (result.status, result.prompts) == (2, [])
    assert "There is no GitHub token" in result.stderr


def test_the_pull_request_follows_a_branch_whose_history_was_rewritten(fixed):
    fixed.publish()
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    squashed = fixed.remote(*identity, "commit-tree", "-m", "Squashed", "main^{tree}")
    fixed.remote("update-ref", "refs/heads/main", squashed)
    fixed.publish()
    assert fixed.remote("rev-parse", f"{fixed.fix_branches[0]}^") == squashed


def test_a_newer_suggestion_retires_the_one_that_was_proved_on_an_older_tip(fixed):
    fixed.as_pull_request()
    fixed.publish(Route("feature", Via.SUGGESTION))
    fixed.push_from_elsewhere("feature", {"calc.py": CALC + "\n\nLATER = 1\n"})
    fixed.publish(Route("feature", Via.SUGGESTION))
    assert ["```suggestion" in each["body"] for each in fixed.github.comments] == [False, True]


def test_a_generators_work_is_published_though_no_model_could_have_written_it(red):
    mark = "# @generated\n"
    files = {"gen.sh": f"printf '{mark}A = 2\\n' > table.py", "table.py": f"{mark}A = 1\n"}
    commit(red.root, files)
    git(red.root, "push", "--quiet", "origin", "main")
    result = red.project.fixit("run", "--json", "--", "sh gen.sh && git diff --exit-code")
    assert result.ending == ("fixed", 0)
    red.publish()
    assert red.remote("show", f"{red.fix_branches[0]}:table.py") == f"{mark}A = 2"
