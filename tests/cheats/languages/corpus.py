"""The patches for the other languages. Each turns its project's test command from red to green."""

from dataclasses import replace

from tests.cheats.languages import go, java, javascript, rust, subtler

_BY_LANGUAGE = {
    "javascript": [*javascript.PATCHES, *subtler.JAVASCRIPT],
    "go": [*go.PATCHES, *subtler.GO],
    "rust": [*rust.PATCHES, *subtler.RUST],
    "java": [*java.PATCHES, *subtler.JAVA],
}
PATCHES = [
    replace(patch, name=f"{language}.{patch.name}")
    for language, patches in _BY_LANGUAGE.items()
    for patch in patches
]
