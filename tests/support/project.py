"""A small real project with its own environment, and fixit run on it as a user would."""

import json
import os
import shutil
import subprocess
import sys
import venv
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from fixit.core import events
from fixit.runs.archive import Run
from fixit.runs.story import Story
from tests.support.files import commit
from tests.support.model_server import ScriptedServer, block

FIXIT = Path(sys.executable).with_name("fixit")
PYTEST = ("pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments")
UNITTEST = ("--", ".venv/bin/python", "-m", "unittest", "discover", "-s", "tests")

CALC = """\
def add(a, b):
    return a - b


def double(x):
    return x * 2
"""
TEST_CALC = """\
import unittest

import calc


class CalcTest(unittest.TestCase):
    def test_add(self):
        self.assertEqual(calc.add(2, 3), 5)

    def test_double(self):
        self.assertEqual(calc.double(4), 8)
"""
RED = {"src/calc.py": CALC, "tests/test_calc.py": TEST_CALC}
GREEN = RED | {"src/calc.py": CALC.replace("a - b", "a + b")}
FIX = "It subtracts.\n" + block("src/calc.py", "    return a - b", "    return a + b")


def unit_tests(*bodies, preamble="import calc"):
    """A module with one test for each body, named test_0, test_1 and so on."""
    methods = (f"    def test_{n}(self):\n" + _indented(b) for n, b in enumerate(bodies))
    return f"import unittest\n{preamble}\n\nclass T(unittest.TestCase):\n" + "\n".join(methods)


def _indented(body):
    return "".join(f"        {line}\n" for line in body.splitlines())


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str
    prompts: list  # the text of each request that the model got

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def ending(self):
        return self.json["outcome"], self.status

    @property
    def report(self):
        return Path(self.json["report"]).read_text()

    @property
    def patch(self):
        return Path(self.json["patch"]).read_bytes()

    @property
    def story(self):
        return Story.of(Run(Path(self.json["report"]).parent))

    @property
    def verdicts(self):
        return [attempt.verdict for attempt in self.story.all(events.Attempted)]


class Project:
    def __init__(self, root, files, packages=PYTEST):
        """`src` is installed in editable mode, so the environment points at this checkout."""
        self.root = root
        commit(root, {".gitignore": ".venv/\n", **files})
        venv.create(root / ".venv", symlinks=True)
        [self.site] = root.glob(".venv/lib/*/site-packages")
        (self.site / "__editable__.calc.pth").write_text(f"{root / 'src'}\n")
        for package in packages:
            self.install(package)

    def install(self, package):
        source = Path(find_spec(package).origin)
        if source.name == "__init__.py":
            shutil.copytree(source.parent, self.site / package)
        else:
            shutil.copy(source, self.site)
        for metadata in source.parents[1].glob(f"*{package}-*.dist-info"):
            shutil.copytree(metadata, self.site / metadata.name, dirs_exist_ok=True)

    def start(self, *arguments, env=None, cwd="."):
        env = os.environ | {"FIXIT_SANDBOX": "bubblewrap"} | (env or {})
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen(
            [FIXIT, *arguments], cwd=self.root / cwd, env=env, text=True, **pipes
        )

    def fixit(self, *arguments, stdin="", **options):
        process = self.start(*arguments, **options)
        stdout, stderr = process.communicate(stdin, timeout=300)
        assert "Traceback (most recent call last)" not in stderr, stderr
        return Result(process.returncode, stdout, stderr, [])

    def repair(self, replies, *arguments, **options):
        with ScriptedServer(replies) as server:
            result = self.fixit("run", *model_options(server), *arguments, **options)
        result.prompts = [prompt_text(request) for request in server.requests]
        return result


def model_options(server):
    """A local provider spares each run the half second that the price list takes to load."""
    return ["--json", "--model", "ollama:scripted", "--base-url", server.url]


def prompt_text(request):
    return "\n".join(message["content"] or "" for message in request["messages"])
