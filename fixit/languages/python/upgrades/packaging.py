"""Puts questions about installed packages to a script in the sandbox."""

import re
import sys
from importlib import resources

import msgspec

from fixit.languages.packaging import Leads, Probe, Survey
from fixit.languages.python.upgrades.manifests import wanted

_INSTALLED = re.compile(r"(?:.*/)?(?:site|dist)-packages(?:/|$)(.*)")
_TEST_RUNNERS = ("pytest", "_pytest")


class PythonPackaging:
    folder = "site-packages/"
    wanted = staticmethod(wanted)

    def installed_path(self, path: str) -> str | None:
        found = _INSTALLED.match(path)
        return self.folder + found[1] if found else None

    def package_module(self, module: str) -> str | None:
        top = module.partition(".")[0]
        return None if top in sys.stdlib_module_names or top in _TEST_RUNNERS else top or None

    def survey(self, probe: Probe, leads: Leads) -> Survey:
        answer = _ask(probe, "survey", msgspec.to_builtins(leads))
        try:
            return msgspec.json.decode(answer.rpartition("\n")[2], type=Survey)
        except msgspec.DecodeError:  # an interpreter that cannot run it; the repair goes on without
            return Survey()

    def read(self, probe: Probe, path: str, start: int, end: int) -> str:
        return _ask(probe, "read", path, start, end)

    def define(self, probe: Probe, symbol: str, path: str) -> str:
        return _ask(probe, "define", symbol, path)

    def search(self, probe: Probe, regex: str, glob: str) -> str:
        return _ask(probe, "search", regex, glob)


def _ask(probe: Probe, question: str, *arguments: object) -> str:
    script = resources.files(__package__).joinpath("installed.py").read_text(encoding="utf-8")
    return probe(f"{script}\nprint({question}(*{arguments!a}))\n").rstrip("\n")
