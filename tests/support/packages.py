"""A site folder with one package installed in it, and a real interpreter that sees it."""

import subprocess
import sys

from tests.support.files import write_files

INSTALLED = {
    "brush/__init__.py": "class Brush:\n    def draw(self):\n        raise ValueError('dry')\n",
    "brush/CHANGES.md": "# 2.0\nstroke is now draw.\n",
    "paint_brush-2.0.dist-info/METADATA": "Name: Paint_Brush\nVersion: 2.0\n",
}


class Site:
    def __init__(self, root):
        self.folder, self.probes = root / "site-packages", 0
        record = "".join(f"{path},,\n" for path in INSTALLED)
        write_files(self.folder, INSTALLED | {"paint_brush-2.0.dist-info/RECORD": record})

    def probe(self, code):
        self.probes += 1
        argv, env = [sys.executable, "-S", "-c", code], {"PYTHONPATH": str(self.folder)}
        return subprocess.run(argv, env=env, capture_output=True, text=True, check=True).stdout
