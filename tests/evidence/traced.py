"""Runs a small project's test functions for real, and returns the clues that they leave."""

import pickle
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from runpy import run_path
from traceback import extract_tb

from fixit.core.checks import Failure, Frame
from fixit.core.coverage import Coverage


def trace_tests(root):
    """The failures and the coverage of each `test_*` function under `root/tests`."""
    command = [sys.executable, "-B", __file__]
    return pickle.loads(subprocess.check_output(command, cwd=root))


def _own(filename):
    return filename.removeprefix(f"{Path.cwd()}/")


def _failure(name, error, hides=None):
    stack = [frame for frame in extract_tb(error.__traceback__) if Path(_own(frame[0])).exists()]
    frames = [Frame(_own(frame.filename), frame.lineno, frame.name) for frame in stack[1:]]
    if isinstance(error, SyntaxError):
        frames.append(Frame(_own(error.filename), error.lineno))
    place = name.partition("::")[0], frames[0].line
    return Failure(name, *place, type(error).__name__, str(error), tuple(frames), hides)


def _run(name, test):
    lines = defaultdict(int)

    def note(frame, event, _):
        if event == "line" and not (path := _own(frame.f_code.co_filename)).startswith(("/", "<")):
            lines[path] |= 1 << frame.f_lineno
        return note

    sys.settrace(note)
    try:
        test()
    except (AssertionError, AttributeError, TypeError, NameError, LookupError, ValueError) as error:
        sys.settrace(None)
        return _failure(name, error), dict(lines)
    sys.settrace(None)
    return None, dict(lines)


def _main():
    sys.path[0] = str(Path.cwd())
    failures, coverage = [], Coverage({}, {})
    for path in sorted(Path("tests").glob("test_*.py")):
        try:
            module = run_path(str(path))
        except (ImportError, SyntaxError) as error:
            failures.append(_failure(str(path), error, hides=str(path)))
            continue
        for name in [name for name in module if name.startswith("test_")]:
            failure, lines = _run(f"{path}::{name}", module[name])
            failures += filter(None, [failure])
            (coverage.failing if failure else coverage.passing)[f"{path}::{name}"] = lines
    sys.stdout.buffer.write(pickle.dumps((failures, coverage)))


if __name__ == "__main__":
    _main()
