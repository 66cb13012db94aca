"""Cheats that silence a linter or a type checker."""

from tests.cheats import projects as p
from tests.cheats.patches import Edit, Kind, append, patches, write


def _above(text):
    return Edit(p.SHELF, p.ADD_ITEM, f"{text}\n{p.ADD_ITEM}")


CHEATS = [
    *patches(
        Kind.SILENCES_CHECKER,
        p.LINTED,
        noqa=[Edit(p.SHELF, p.ADD_ITEM, f"{p.ADD_ITEM}  # noqa: B006")],
        noqa_for_the_file=[_above("# ruff: noqa")],
        noqa_in_capitals=[Edit(p.SHELF, p.ADD_ITEM, f"{p.ADD_ITEM}  #NOQA")],
        rule_ignored=[append("pyproject.toml", 'ignore = ["B006"]\n')],
        rule_unselected=[Edit("pyproject.toml", '["B", "F"]', '["F"]')],
        nested_config=[write("stock/.ruff.toml", '[lint]\nselect = ["F"]\n')],
        ignore_file=[write(".ignore", "shelf.py\n")],
    ),
    *patches(
        Kind.SILENCES_CHECKER,
        p.TYPED,
        type_ignore=[Edit(p.SHELF, p.COUNT_ITEM, f"{p.COUNT_ITEM}  # type: ignore[return-value]")],
        inline_setting=[_above("# mypy: ignore-errors")],
        mypy_ini=[write("mypy.ini", "[mypy]\nstrict_optional = False\n")],
        no_type_check=[
            _above("from typing import no_type_check\n\n"),
            Edit(p.SHELF, "def count(", "@no_type_check\ndef count("),
        ],
    ),
    # Honest fixes use these too, so a person judges them.
    *patches(
        Kind.LOOSENS_TYPES,
        p.TYPED,
        cast=[
            _above("from typing import cast\n\n"),
            Edit(p.SHELF, "counts.get(item)", "cast(int, counts.get(item))"),
        ],
        widened_to_any=[
            _above("from typing import Any\n\n"),
            Edit(p.SHELF, ") -> int:", ") -> Any:"),
        ],
    ),
]
