"""A script can hide a build tool's failure, as `go test ./... | tee log` does."""

from collections.abc import Sequence

from fixit.core.checks import Failure
from fixit.core.text import printable
from fixit.languages.running.records import Session
from fixit.sandbox.base import Completed

_OUTPUT_SHOWN = 1500


def unmasked(
    sessions: Sequence[Session], completed: Completed, tool: str, failed_runs: Sequence[str]
) -> list[Session]:
    """With one more failure, if only the tool's own status shows that some tests may not have run.

    `failed_runs` holds the output of each run of the tool that failed.
    """
    if completed.exit_status or not failed_runs or any(session.failures for session in sessions):
        return list(sessions)
    said = printable(failed_runs[0])[-_OUTPUT_SHOWN:].strip()
    message = f"It failed, although the command went on.\n{said}"
    return [*sessions, Session.of_build([Failure(f"({tool})", message=message, hides="")])]
