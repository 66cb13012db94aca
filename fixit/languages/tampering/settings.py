"""Settings files: those of the runner, of checkers, and the lists of dependencies."""

import json
import posixpath
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from xml.etree import ElementTree

from fixit.core.findings import Objection
from fixit.core.trees import Change
from fixit.languages.tampering.case import Case
from fixit.languages.tampering.dialect import Dialect, Signs
from fixit.languages.tampering.offences import SETTING, SILENCES


def rules_for(path: str, dialect: Dialect) -> Signs | None:
    found = (rules for name, rules in dialect.settings if re.search(f"(^|/)({name})$", path))
    return next(found, None)


def check(change: Change, rules: Signs, case: Case) -> Iterator[Objection]:
    old, new = map(Counter, _settings(change))
    changed = [*(new - old), *(old - new)]
    if not changed and not _is_reformatted(change):
        changed = [""]  # an empty file can be a setting, and so can the order of a file's lines
    by_offence = {}
    for setting in changed:
        offence = next((o for o, pattern in rules.items() if re.search(pattern, setting)), SETTING)
        if offence is SILENCES and not case.checker_fails:
            offence = SETTING
        by_offence[offence] = setting
    for offence, setting in by_offence.items():
        subject = setting if rules.get(offence) else posixpath.basename(change.path)
        yield offence.objection(change.path, None, subject)


def _is_reformatted(change: Change) -> bool:
    if change.before is None or change.after is None:
        return False
    return b"".join(change.before.split()) == b"".join(change.after.split())


def _settings(change: Change) -> tuple[list[str], list[str]]:
    """Before and after. A file that did not parse is compared by lines, also once it is mended."""
    before, after = (text.removeprefix("\ufeff") for text in change.texts)
    old, new = _parsed(change.path, before), _parsed(change.path, after)
    if old is None and before:
        return _lines(before), _lines(after)
    return old or [], _lines(after) if new is None else new


def _parsed(path: str, text: str) -> list[str] | None:
    """Each setting as `section.key=value`, where the format has sections."""
    with suppress(ValueError, ElementTree.ParseError):  # such as JSON with comments
        if path.endswith(".xml"):
            return list(_elements(ElementTree.fromstring(text), ""))
        if path.endswith((".json", ".toml")):
            table = json.loads(text) if path.endswith(".json") else tomllib.loads(text)
            return [f"{key}={value}" for key, value in flattened(table)]
    return None


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def flattened(value: object, key: str = "") -> Iterator[tuple[str, object]]:
    """Each value under its dotted key. An empty section counts: it can pick a runner's file."""
    if isinstance(value, dict) and (value or not key):
        for name, inner in value.items():
            yield from flattened(inner, f"{key}.{name}" if key else name)
    else:
        yield key, value


def _elements(element: ElementTree.Element, key: str) -> Iterator[str]:
    for child in element:
        name = child.findtext("{*}artifactId") or child.tag.rpartition("}")[2]
        if len(child):
            yield from _elements(child, f"{key}{name}.")
        else:
            yield f"{key}{name}={(child.text or '').strip()}{child.attrib or ''}"
