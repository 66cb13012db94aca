"""Builds the extension modules of the setuptools project in the current folder. Run as a script.

Its arguments are a folder for the results, one that holds a spare setuptools, and then the
modules' present paths. Each result is named by its position among those.
"""

from __future__ import annotations

import os
import runpy
import shutil
import sys
import tempfile
from importlib.machinery import EXTENSION_SUFFIXES


def build(folder: str) -> None:
    import setuptools  # type: ignore[import-untyped]

    sys.argv = ["setup.py", "--quiet", "build_ext", "--force", "--build-lib", folder]
    if os.path.exists("setup.py"):
        sys.path[0] = os.getcwd()
        runpy.run_path("setup.py", run_name="__main__")
    else:
        setuptools.setup()


def main(results: str, spare: str, *modules: str) -> None:
    sys.path.append(spare)
    folder = tempfile.mkdtemp()
    build(folder)
    files = (os.path.join(top, name) for top, _, names in os.walk(folder) for name in names)
    # Longest last, so that `a/b/c.so` wins over `b/c.so`.
    for file in sorted(files, key=len):
        for position, module in enumerate(modules):
            if file.endswith(tuple(EXTENSION_SUFFIXES)) and module.endswith(file[len(folder) :]):
                shutil.copy(file, f"{results}/{position}")


if __name__ == "__main__":
    main(*sys.argv[1:])
