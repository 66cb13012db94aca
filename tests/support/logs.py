"""Real tool output for the log parser's tests."""

import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

PYTEST = (sys.executable, "-m", "pytest", "-p", "no:cacheprovider")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(dedent(text).lstrip("\n"))
    return folder


def output_of(folder, *command):
    variables = {key: value for key, value in os.environ.items() if not key.startswith("PYTEST")}
    variables |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "120"}
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(
        command, cwd=folder, env=variables, timeout=120, **streams
    ).stdout.decode()


def places(log):
    """Each failure's file name, line and error type, by its name."""
    return {f.name: (f.file and Path(f.file).name, f.line, f.error_type) for f in log.failures}
