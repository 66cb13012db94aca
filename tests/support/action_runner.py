"""Runs action.yml's own steps as a GitHub runner would. GitHub's actions are played by folders."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from tests.support.github_server import TOKEN

ROOT = Path(__file__).parents[2]
ACTION = yaml.load((ROOT / "action.yml").read_text(), yaml.BaseLoader)


@dataclass
class Job:
    workspace: Path
    temp: Path
    artifacts: Path  # shared by the jobs of a run
    env: dict = field(default_factory=dict)
    event: dict = field(default_factory=dict)
    name: str = "test"
    matrix_size: int = 1
    process: subprocess.Popen | None = None
    log: str = ""
    failed: bool = False

    def preinstall(self):
        """As after an earlier use of the action in the job."""
        (self.temp / "fixit").mkdir(parents=True)
        (self.temp / "fixit/venv").symlink_to(sys.prefix)
        return self

    @property
    def summary(self):
        return (self.temp / "summary").read_text()

    def run(self, **given):
        """Gives the action's outputs."""
        self.temp.mkdir(exist_ok=True)
        (self.temp / "event.json").write_text(json.dumps(self.event))
        self._context = {"github.job": self.name, "github.run_attempt": "1", "github.token": TOKEN}
        self._context |= {"runner.temp": self.temp, "strategy.job-total": self.matrix_size}
        self._context["github.head_ref"] = self.env.get("GITHUB_HEAD_REF", "")
        for name, declared in ACTION["inputs"].items():
            value = given.pop(name.replace("-", "_"), None) or self._filled(declared["default"])
            self._context[f"inputs.{name}"] = value
        assert not given
        for step in ACTION["runs"]["steps"]:
            self._step(step)
        return {name: self._filled(output["value"]) for name, output in ACTION["outputs"].items()}

    def _step(self, step):
        condition, outcome, outputs = step.get("if", "always"), "skipped", {}
        is_due = not self.failed or "always()" in condition
        if is_due and ("if" not in step or self._value(condition)):
            succeeded, outputs = self._script(step) if "run" in step else self._use(step)
            outcome = "success" if succeeded else "failure"
            self.failed |= not succeeded and "continue-on-error" not in step
        results = {"outcome": outcome} | {f"outputs.{k}": v for k, v in outputs.items()}
        self._context |= {f"steps.{step.get('id')}.{k}": v for k, v in results.items()}

    def _script(self, step):
        (self.temp / "output").write_text("")
        files = {"OUTPUT": "output", "STEP_SUMMARY": "summary", "EVENT_PATH": "event.json"}
        env = os.environ | {f"GITHUB_{name}": str(self.temp / f) for name, f in files.items()}
        env |= {"RUNNER_OS": "Linux", "RUNNER_TEMP": str(self.temp), "GITHUB_JOB": self.name}
        env |= {"GITHUB_ACTION_PATH": str(ROOT), **self.env}
        env |= {name: self._filled(value) for name, value in step.get("env", {}).items()}
        self.process = subprocess.Popen(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=self.workspace / self._filled(step.get("working-directory", ".")),
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.log += self.process.communicate(timeout=300)[0]
        return self.process.returncode == 0, read_outputs(self.temp / "output")

    def _use(self, step):
        inputs = {name: self._filled(value) for name, value in step["with"].items()}
        action = step["uses"].partition("@")[0]
        if action == "actions/setup-python":
            return True, {"python-path": sys.executable}
        if action == "actions/download-artifact":
            for artifact in self.artifacts.glob(inputs["pattern"]):
                shutil.copytree(artifact, inputs["path"], dirs_exist_ok=True)
            return True, {}
        assert action == "actions/upload-artifact"
        source, target = Path(inputs["path"]), self.artifacts / inputs["name"]
        if target.exists() and inputs.get("overwrite") != "true":
            return False, {}
        shutil.rmtree(target, ignore_errors=True)
        if source.is_dir():
            shutil.copytree(source, target)
        elif source.exists():
            target.mkdir(parents=True)
        return True, {}

    def _filled(self, text):
        return re.sub(r"\$\{\{(.*?)\}\}", lambda match: str(self._value(match[1])), text)

    def _value(self, expression):
        """The few operators that action.yml uses mean the same in Python."""
        words = {"&&": "and", "||": "or", "always()": "True"}

        def translated(word):
            is_path = re.fullmatch(r"\w+(\.[\w-]+)+", word)
            value = self._context.get(word, "")
            return repr(value if isinstance(value, int) else str(value)) if is_path else word

        return eval(" ".join(translated(words.get(word, word)) for word in expression.split()))


def read_outputs(file):
    pairs = re.findall(r"(?ms)^([\w-]+)(?:=([^\n]*)|<<(\w+)\n(.*?)\n\3)$", file.read_text())
    return {name: short or long for name, short, _, long in pairs}
