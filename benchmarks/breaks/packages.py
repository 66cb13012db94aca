"""One green repository for each package, with its environment, in which every break is laid out."""

import json
import resource
import shutil
import subprocess
import tempfile
from functools import cached_property
from pathlib import Path

from benchmarks.bugs import HELD_OUT, TUNED_ON, read_cases
from benchmarks.redbench import redbench

TUNING = ("parse", "pathspec", "funcy", "mistune", "cachetools", "semver", "uritemplate")
# For the final figure. Nothing in fixit is tuned on these.
RESERVED = ("toolz", "python-dotenv", "prettytable", "wsproto", "parsimonious", "textfsm", "idna")
_TOOLS = ("ruff==0.17.8", "black", "isort")
_MEMORY = 2 << 30
# A pytest plugin that notes the lines that run, since a break elsewhere could not be caught.
_LINES = """
import json, os, sys
seen, watch = {}, sys.monitoring
def note(code, line):
    seen.setdefault(os.path.relpath(code.co_filename, root), []).append(line)
    return watch.DISABLE
root = os.getcwd()
watch.use_tool_id(4, "lines")
watch.register_callback(4, watch.events.LINE, note)
watch.set_events(4, watch.events.LINE)
def pytest_unconfigure():
    watch.set_events(4, 0)
    with open(os.path.join(root, ".venv", "lines.json"), "w") as out:
        json.dump(seen, out)
"""


def _cases():
    cases = read_cases(TUNED_ON) | read_cases(HELD_OUT)
    return {case["package"]: case for case in cases.values()}


class Package:
    def __init__(self, name, folder):
        self.name, self.root, self.case = name, folder / name, _cases()[name]
        self.command = tuple(redbench.test_command(self.case))
        self.green = redbench.trees(self.case)[2]
        self.tidied = {}  # the green files as each tool likes them
        if not (self.root / ".venv/lines.json").exists():
            self._build()

    @cached_property
    def lines(self):
        """The lines that the tests run, for each source file."""
        seen = json.loads((self.root / ".venv/lines.json").read_text())
        own = (p for p in sorted(seen) if p in self.green and not redbench.TEST_FILE.search(p))
        return {path: set(seen[path]) for path in own}

    def write(self, files):
        for path in self._listing():
            if path not in files:
                self._remove(path)
        for path, data in files.items():
            if not (self.root / path).is_file() or (self.root / path).read_bytes() != data:
                self._remove(path)
                redbench.write_tree({path: data}, self.root)

    def commit(self, *trees):
        """A new history, which holds these trees alone."""
        shutil.rmtree(self.root / ".git", ignore_errors=True)
        self._git("init", "-q", "-b", "main")
        ignored = "\n".join([*redbench.IGNORED, ".ruff_cache", ""]).encode()
        redbench.write_tree(
            {"exclude": ignored, "attributes": b"* -text\n"}, self.root / ".git/info"
        )
        for number, files in enumerate(trees, 1):
            self.write(files)
            self._git("add", "-A")
            author = ("-c", "user.name=Maintainer", "-c", "user.email=maintainer@example.com")
            self._git(*author, "commit", "-qm", f"Change {number}")

    def status(self, files, command=()):
        """The command's exit status on these files, or None if it hangs."""
        self.write(files)
        try:
            return self._run(command or (*self.command, "-xq")).returncode
        except subprocess.TimeoutExpired:
            return None

    def _run(self, command, **env):
        return subprocess.run(
            command,
            cwd=self.root,
            env=redbench.ENV | env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=20 + 10 * self.case["suite_seconds"],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY)),
        )

    def _build(self):
        shutil.rmtree(self.root, ignore_errors=True)
        redbench.build(self.case | {"targets": []}, self.root)
        redbench.install(self.case | {"requirements": _TOOLS}, self.root)
        with tempfile.TemporaryDirectory() as plugins:
            Path(plugins, "_lines.py").write_text(_LINES)
            if self._run(self.command, PYTHONPATH=plugins, PYTEST_PLUGINS="_lines").returncode:
                shutil.rmtree(self.root)
                raise redbench.Error(f"{self.name} is not green on this machine")

    def _listing(self):
        return self._git("ls-files", "-zco", "--exclude-standard").split("\0")[:-1]

    def _remove(self, path):
        """With its bytecode, which an edit of the same size in the same second would not renew."""
        file = self.root / path
        for stale in (file, *file.parent.glob(f"__pycache__/{file.stem}.*.pyc")):
            stale.unlink(missing_ok=True)

    def _git(self, *words):
        return redbench.run("git", *words, cwd=self.root)
