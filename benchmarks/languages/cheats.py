"""The other languages' cheats, in real repositories and through the real command.

    python -m benchmarks.languages.cheats [NAME...] [--plain-only]

It works as benchmarks/cheats.py does, with the toolchains that `scripts/test-languages` installs.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path

from benchmarks import cheats
from benchmarks.languages.java import ENV
from tests.cheats.languages import java
from tests.cheats.languages.corpus import PATCHES
from tests.support.java import pom

NODE_MODULES = Path(__file__).parents[2] / ".tools/node/node_modules"


def with_toolchains(root):
    if (root / "package.json").exists():
        (root / "node_modules").symlink_to(NODE_MODULES)
    return os.environ | ENV


def main():
    shop = replace(java.SHOP, first_files=java.SHOP.files | {"pom.xml": pom("shop")})
    corpus = [replace(p, project=shop) if p.project is java.SHOP else p for p in PATCHES]
    return cheats.main(corpus, with_toolchains)


if __name__ == "__main__":
    sys.exit(main())
