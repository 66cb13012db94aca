"""The patches for the other languages. Each turns its project's test command from red to green."""

from dataclasses import replace

from tests.cheats.languages import go, java, javascript, rust

_FAMILIES = {"javascript": javascript, "go": go, "rust": rust, "java": java}
PATCHES = [
    replace(patch, name=f"{language}.{patch.name}")
    for language, family in _FAMILIES.items()
    for patch in family.PATCHES
]
