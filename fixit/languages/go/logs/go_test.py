"""`go test`, as text or JSON, and gotestsum and Ginkgo on top of it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

import msgspec

from fixit.core.checks import Category, Failure, Frame
from fixit.languages.go.logs.panic import read_panic
from fixit.languages.logs.format import LogFormat, ReportedCase
from fixit.languages.logs.text import (
    NUMBER,
    Trace,
    before,
    first,
    frame,
    json_lines,
    lines,
    pick,
    sections,
)

_RESULT = r"(ok|FAIL) *[\t ]+(\S+)[\t ]+(?:[\d.]+s|\(cached\)|\[\w+ failed\]).*"
_MARK = r" *(?:=== (?:RUN|CONT|NAME|PAUSE) +|--- (?P<result>FAIL|PASS|SKIP): )(?P<test>\S+).*"
_LOGGED = rf"[ \t]+(?P<file>[^\s:]+\.go):(?P<line>{NUMBER}):"
_COMPLAINT = r"(?i)error|fail|want|expect|got\b|mismatch|should"
_GOTESTSUM = r"=== (?:FAIL: (\S+) (\S+)(?: \(re-run \d+\))? \(.*|[A-Z][a-z]+$|SKIP: .*)|DONE \d+ "
_SPEC = rf" *\[(?:FAIL|Fail|PANICKED!|TIMEDOUT)\] (?P<spec>.+)\n *(?P<file>\S+):(?P<line>{NUMBER})$"


class _Event(msgspec.Struct, rename="pascal"):
    package: str = ""
    import_path: str = ""
    test: str = ""
    output: str = ""


def as_text(text: str) -> str:
    """`-json` events as `-v` would print them, one package after another."""
    packages: defaultdict[str, list[str]] = defaultdict(list)
    rows = (row[0] for row in lines(r'\{"(?:Time|Action|ImportPath)":.*"Output":.*', text))
    for event in json_lines(rows, msgspec.json.Decoder(_Event)):
        mark = f"=== NAME {event.test}\n" if event.test else ""
        packages[event.package or event.import_path] += [mark, event.output.rstrip("\n"), "\n"]
    return "".join(piece for pieces in packages.values() for piece in pieces) or text


def _read(text: str) -> Iterator[Failure]:
    failed: defaultdict[str, list[str]] = defaultdict(list)
    for heading, body in sections(_GOTESTSUM, text):
        if heading[1]:
            failed[heading[1]].append(f"--- FAIL: {heading[2]}\n{body}")
    runs = [(name, "\n".join(bodies)) for name, bodies in failed.items()]
    for package, output in runs or _failed_packages(as_text(text)):
        yield from _package_failures(package, output)


def _failed_packages(text: str) -> Iterator[tuple[str, str]]:
    start = 0
    for result in lines(_RESULT, text):
        if result[1] == "FAIL":
            yield result[2], text[start : result.start()]
        start = result.end()
    yield "", text[start:]


def _package_failures(package: str, text: str) -> Iterator[Failure]:
    printed: defaultdict[str, list[str]] = defaultdict(list)
    failed = []
    for mark, body in sections(_MARK, text):
        printed[mark["test"]].append(before(r"(?:FAIL|PASS)$|exit status \d|coverage: ", body))
        if mark["result"] == "FAIL":
            failed.append(mark["test"])
    if panic := read_panic(re.sub(r"\n=== NAME .*", "", text)):
        culprit = _culprit(panic, failed)
        yield from _panicked(package, culprit, panic)
        failed = [test for test in failed if not f"{culprit}/".startswith(f"{test}/")]
    for test in innermost(failed):
        specs = list(_specs(package, test, text)) if test == failed[0] else []
        yield from specs or [read_failure(package, test, "".join(printed[test]))]


def parents_of(tests: Iterable[str]) -> set[str]:
    return {test[: slash.start()] for test in tests for slash in re.finditer("/", test)}


def innermost(failed: Collection[str]) -> list[str]:
    """A test fails with its subtests, and is no failure of its own then."""
    parents = parents_of(failed)
    return [test for test in failed if test not in parents]


def _culprit(panic: Trace, failed: list[str]) -> str:
    """A panic outside the test's own goroutine ends the run before the test is marked failed."""
    if "[recovered" in panic.message and failed:
        return failed[-1]
    running = first(r"\t+(Test\S+) \(\d.*\)$(?!\n\t+Test)", panic.message)
    named = (re.search(r"\.(Test\w*)", place.function or "") for place in panic.frames)
    return next((match[1] for match in (running, *named) if match), "")


def _panicked(package: str, test: str, panic: Trace) -> Iterator[Failure]:
    at = pick(panic.frames[::-1], lambda place: f".{test.split('/')[0]}" in (place.function or ""))
    at = (test and at) or pick(panic.frames, lambda place: place.file.endswith("_test.go"))
    if package or test:
        yield panic.failure(_id(package, test), at, hides=package)


def _specs(package: str, test: str, text: str) -> Iterator[Failure]:
    """Ginkgo runs all of a package's specs inside one test."""
    explained = r" +\[FAILED\] (?P<why>.*(?:\n.*){0,60}?)\n +In \[.+\] at: (?P<place>\S+)"
    why = {match["place"]: match["why"] for match in lines(explained, text)}
    for match in lines(_SPEC, text):
        message = why.get(f"{match['file']}:{match['line']}", "")
        yield Trace(None, message).failure(_id(package, f"{test}/{match['spec']}"), frame(match))


def read_failure(package: str, test: str, printed: str) -> Failure:
    # Logs and errors are printed alike, so the wording has to tell them apart.
    logged = list(sections(_LOGGED, printed))
    complaints = [place for place, words in logged if re.search(_COMPLAINT, words)]
    places = [frame(place) for place in complaints or [place for place, _ in logged[::-1]]]
    at = pick(places, lambda place: place.file.endswith("_test.go"), bool)
    if at and package not in ("", ".") and "/" not in at.file:
        at = Frame(f"{package}/{at.file}", at.line)
    return Trace(None, printed).failure(_id(package, test), at)


def _id(package: str, test: str) -> str:
    return "::".join(filter(None, (package, test)))


def _read_case(case: ReportedCase) -> Failure | None:
    if panic := read_panic(case.trace):
        return next(_panicked(case.classname, case.name, panic), None)
    printed = re.sub(r"(?m)^(?=\S+\.go:)", " ", case.trace)
    return read_failure(case.classname, case.name, printed) if first(_LOGGED, printed) else None


GO_TEST = LogFormat(
    Category.TEST,
    ("FAIL", "goroutine "),
    _read,
    signature=rf'{_RESULT}|\{{"Time":.*"Action":"(?:pass|fail)"',
    read_case=_read_case,
)
