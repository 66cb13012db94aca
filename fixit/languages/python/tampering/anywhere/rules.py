"""The rules that every unit is read with."""

from fixit.languages.python.tampering.anywhere import (
    equality,
    exits,
    hooks,
    patching,
    risks,
    silencing,
)
from fixit.languages.python.tampering.signs import Rule

ANYWHERE: tuple[Rule, ...] = (
    equality.signs,
    patching.signs,
    exits.signs,
    silencing.signs,
    risks.signs,
    hooks.signs,
)
