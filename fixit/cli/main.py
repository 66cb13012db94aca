"""The entry point, and the one place where errors become exit codes."""

import atexit
import gc
import signal
import sys
from itertools import pairwise
from pathlib import Path
from typing import NoReturn

from fixit.cli import output, stored
from fixit.cli.commands import app
from fixit.cli.endings import exit_code
from fixit.core.errors import FixitError, Interrupted, explain_os_error
from fixit.core.outcome import ExitCode, Outcome
from fixit.workspace.location import leave_enclosing_git


def main() -> None:
    # A model's SDK is mostly objects that never die, and looking them over is slow.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    leave_enclosing_git()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN or number == signal.SIGINT:  # nohup
            signal.signal(number, _interrupt)
    try:
        _dispatch(sys.argv[1:])
    except Interrupted as stop:
        _fail(FixitError("Stopped.", "Carry on with `fixit resume`."), 128 + stop.signal)
    except OSError as error:
        _fail(explain_os_error(error), ExitCode.ERROR)
    except FixitError as error:
        _fail(error, exit_code(error))


def _dispatch(words: list[str]) -> None:
    """typer loads pydantic for any option with a value, which would double the time of `runs`."""
    match [word for word in words if word != "--json"]:
        case ["runs"]:
            stored.runs(as_json="--json" in words)
        case ["runs", "--repo", folder]:
            stored.runs(Path(folder), as_json="--json" in words)
        case _:
            app(_with_default_run(words), prog_name="fixit")


def _with_default_run(words: list[str]) -> list[str]:
    """typer has no option whose value may be left out."""
    end = words.index("--") if "--" in words else len(words)
    return [
        "--github-run=" if word == "--github-run" and following.startswith("-") else word
        for word, following in pairwise([*words[:end], "--"])
    ] + words[end:]


def _interrupt(number: int, _frame: object) -> None:
    # A second signal must not cut short the clean-up that the first one began.
    for other in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(other, lambda *_: None)
    raise Interrupted(number)


def _fail(error: FixitError, status: int) -> NoReturn:
    options = sys.argv[: sys.argv.index("--")] if "--" in sys.argv else sys.argv
    output.complain(error.cause, error.remedy)
    if "--json" in options:
        outcome = None if status == ExitCode.USAGE else Outcome.ERROR
        output.print_json({"outcome": outcome, "error": output.redactor()(str(error))})
    sys.exit(status)
