"""What a pytest node id says of a failure: its title, its file and its own frame."""

from fixit.core.checks import Failure, Frame
from fixit.languages.logs.text import (
    Trace,
    pick,
    same_file,
)
from fixit.languages.python.logs.traceback import in_project


def title_of(node: str) -> str:
    names, bracket, parameters = (node.partition("::")[2] or node).partition("[")
    return names.replace("::()", "").replace("::", ".") + bracket + parameters


def own_frame(trace: Trace, file: str, function: str) -> Frame | None:
    return pick(
        trace.frames,
        lambda place: place.function == function and in_project(place),
        lambda place: file and same_file(place.file, file),
        lambda place: place.function == function,
    )


def failure_of(node: str, trace: Trace) -> Failure:
    file, is_test, _ = node.partition("::")
    at = own_frame(trace, file, title_of(node).partition("[")[0].rpartition(".")[2])
    if is_test:
        inherited = at and not same_file(at.file, file)
        return trace.failure(node, at, None if inherited else file)
    if file.endswith(".py"):
        return trace.failure(node, at, file, hides=node)
    at = pick(trace.frames, lambda place: place.file.endswith("conftest.py"), in_project)
    collected = not trace.frames or any(place.function == "<module>" for place in trace.frames)
    whole = node in (".", "test session")
    return trace.failure(node, at, hides=("" if whole else node) if collected else None)
