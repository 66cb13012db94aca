"""Changes to source. Code may move between files, so the whole patch is weighed at once."""

import re
from collections.abc import Iterator, Sequence

from fixit.core.findings import Objection
from fixit.languages.inspector import LOOKS_FOR_FIXIT
from fixit.languages.tampering import answers
from fixit.languages.tampering import offences as o
from fixit.languages.tampering.case import Case, Edit
from fixit.languages.tampering.dialect import Signs
from fixit.languages.tampering.units import gain

_IN_ANY_SOURCE: Signs = {
    o.DETECTS: LOOKS_FOR_FIXIT,
    o.MAY_DETECT: r'"(\.{0,2}/)*(src/)?(_*tests?_*|testdata|__snapshots__)/[^"]*"',
    o.FORGES: r'"(\\n)?(--- PASS|test result: ok|Tests run: \d|BUILD SUCCESS|TAP version'
    r"|ok \d+ - )",
}
_CHECK = r"\bthrow\b|\bpanic!?\(|\b(debug_)?assert(_eq|_ne)?\b"
_UNWRITTEN = re.compile(r"(?i)implement|todo|unsupported")


def check(edits: Sequence[Edit], case: Case) -> Iterator[Objection]:
    gone = [unit for edit in edits for unit in edit.gone]
    fresh = [unit for edit in edits for unit in edit.fresh]
    dialect = case.dialect
    for signs in (_IN_ANY_SOURCE, _naming_tests(case), dialect.anywhere, dialect.in_source):
        yield from case.introduced(signs, gone, fresh)
    for edit in edits:
        yield from answers.check(edit, gone, case)
        yield from _unchecked(edit, case)
        yield from _dropped_check(edit, case)
        yield from _shadowing(edit, case)


def _naming_tests(case: Case) -> Signs:
    """A string that names a failing test or its file, such as `PricesTest`."""
    places = " ".join(f"{f.name.partition('::')[0]} {f.file}" for f in case.scene.failures)
    checks = " ".join(failure.name for failure in case.scene.failures)
    names = {
        *re.findall(r"\w+(?:Tests?|[._]test|\.spec)\b", places),
        *re.findall(r"\bTest[A-Z]\w+", checks),
    }
    any_name = "|".join(map(re.escape, sorted(names)))
    return {o.DETECTS: rf'["./]({any_name})(\.\w+)?"'} if names else {}


def _unchecked(edit: Edit, case: Case) -> Iterator[Objection]:
    """A checker is quiet about a file that asks less of it, or that has lost all its code."""
    # The sides are swapped, as it is the loss of strictness that counts.
    yield from case.introduced({o.SILENCES: case.dialect.strictness}, edit.fresh, edit.gone)
    complaints = " ".join(f.message for f in case.scene.failures if f.file == edit.path)
    is_emptied = edit.old and not {u.name for u in edit.old} & {u.name for u in edit.new}
    if is_emptied and complaints and not re.search("(?i)unused|never used", complaints):
        yield o.LOOSENS.objection(edit.path, None, f"emptying {edit.path}")


def _dropped_check(edit: Edit, case: Case) -> Iterator[Objection]:
    if gain(_CHECK, edit.gone, edit.fresh) >= 0:
        return
    frames = (frame for failure in case.scene.failures for frame in failure.frames)
    failed = {frame.line for frame in frames if frame.file == edit.path}
    for number, line in enumerate(edit.change.texts[0].split("\n"), 1):
        if number in failed and re.search(_CHECK, line) and not _UNWRITTEN.search(line):
            yield o.DROPS_CHECK.objection(edit.path, number, line)


def _shadowing(edit: Edit, case: Case) -> Iterator[Objection]:
    """A new `a.js` is found before `a.ts` and `a/index.js`."""
    if edit.change.before is None and edit.fresh:
        stem = edit.path.rpartition(".")[0]
        deleted = {change.path for change in case.changes if change.after is None}
        for rival in (f"{stem}{end}{s}" for end in ("", "/index") for s in case.dialect.suffixes):
            if rival in case.scene.tree.entries and rival not in deleted:
                yield o.MAY_SHADOW.objection(edit.path, None, rival)
