"""The two files that a run leaves: its patch and its report."""

from fixit.core.files import write_atomically
from fixit.core.redaction import Redactor
from fixit.delivery.report import render_report
from fixit.runs.archive import Run
from fixit.runs.story import Story
from fixit.workspace.store import Store


def write_patch(run: Run, store: Store, base: str, proved: str, redact: Redactor) -> None:
    """A patch must be exact, so a secret near the change is avoided with less context."""
    for context in (3, 2, 1):
        patch = store.diff(store.tree(base), store.tree(proved), context)
        if not redact.secrets_in(patch.decode(errors="replace")):
            break
    write_atomically(run.patch, patch)


def write_report(run: Run, story: Story) -> None:
    write_atomically(run.report, render_report(run, story).encode())
