"""Runs fixit through its command line, as a user would."""

import json
import shutil
import subprocess
import time
from dataclasses import dataclass, replace
from pathlib import Path

from fixit.core.events import Attempted
from fixit.runs.archive import Run
from fixit.runs.story import Story
from tests.support.model_server import ScriptedServer
from tests.support.project import FIXIT


class NoRunError(Exception):
    """fixit stopped before it began a run."""


@dataclass(frozen=True)
class Repair:
    answer: dict  # what `--json` printed
    stderr: str
    seconds: float
    requests: tuple = ()  # those that the scripted model got

    @property
    def outcome(self):
        return self.answer.get("outcome", "error")

    @property
    def patch(self):
        return Path(self.answer["patch"]).read_bytes() if self.answer.get("patch") else b""

    @property
    def has_run(self):
        return "run" in self.answer

    @property
    def story(self):
        return Story.of(Run(Path(self.answer["report"]).parent))

    @property
    def verdicts(self):
        return [str(each.verdict) for each in self.story.all(Attempted)] if self.has_run else []

    @property
    def usage(self):
        return "calls={calls} in={input_tokens} out={output_tokens}".format(**self.answer["usage"])


def forget_runs(root):
    """Otherwise an earlier run's fix would be used again, and no model would be asked."""
    shutil.rmtree(root / ".git/fixit", ignore_errors=True)


def run_command(options, command):
    """With no test command, fixit detects one."""
    return [FIXIT, "run", "--json", *options, "--", *command]


def model_options(url, model="openai:scripted"):
    return ["--model", model, "--base-url", url]


def repair(root, options, command=(), env=None):
    forget_runs(root)
    argv, began = run_command(options, command), time.monotonic()
    done = subprocess.run(argv, cwd=root, env=env, capture_output=True, text=True)
    return Repair(json.loads(done.stdout or "{}"), done.stderr, time.monotonic() - began)


def repair_scripted(root, replies, options, command=(), env=None):
    with ScriptedServer(replies) as server:
        return repair(root, [*model_options(server.url), *options], command, env)


def repair_as_asked(root, replies, arguments, command, env=None):
    """With the model that the arguments name, or else with one that gives the replies."""
    with ScriptedServer(replies) as server:
        url, model = arguments.base_url or server.url, arguments.model or f"openai:{root.name}"
        options = [*model_options(url, model), "--sandbox", arguments.sandbox]
        done = repair(root, options, command, env)
    if not done.has_run:
        raise NoRunError(f"{root.name}: {done.stderr}")
    return replace(done, requests=tuple(server.requests))


def reply_with(diff):
    return f"The maintainers' change.\n\n````diff\n{diff.decode()}````\n"
