"""npm packages that ship their tests, each with the least that it takes to run them."""

import json
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.redbench.redbench import read_archive, write_tree

COMMAND = ["npm", "test"]


@dataclass(frozen=True)
class Setup:
    """A release leaves out its lock file and most configuration, so these stand in for them."""

    scripts: dict
    tools: dict = field(default_factory=dict)  # in place of its development dependencies
    manifest: dict = field(default_factory=dict)
    compiler: dict | None = None  # the options of a tsconfig.json
    without: tuple = ()  # patterns for built files, and for tests that need what is not shipped


def release(package, version):
    """The content of each file that was published."""
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.check_output(["npm", "pack", "--silent", f"{package}@{version}"], cwd=scratch)
        return read_archive(*Path(scratch).glob("*.tgz"))


def fetch(package, version, into):
    write_tree(release(package, version), into)


def prepare(setups, case, root):
    setup = setups[case.package]
    for path in [path for pattern in (".github", *setup.without) for path in root.glob(pattern)]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    manifest = json.loads((root / "package.json").read_text())
    manifest |= {"scripts": setup.scripts, "devDependencies": setup.tools, **setup.manifest}
    (root / "package.json").write_text(json.dumps(manifest, indent=2) + "\n")
    if setup.compiler is not None:
        options = {"target": "es2022", "esModuleInterop": True, "skipLibCheck": True}
        settings = {"compilerOptions": options | setup.compiler, "include": ["src"]}
        (root / "tsconfig.json").write_text(json.dumps(settings, indent=2) + "\n")
    (root / ".gitignore").write_text("node_modules/\ndist/\n")
    _install(root, f"{case.package}-{case.version}".replace("/", "+"))


def _install(root, name):
    """Once for each release. Its cases share the files through hard links."""
    shared = root.parent / "releases" / f"{name}.installed"
    if not (shared / "package-lock.json").exists():
        (shared / "node_modules").mkdir(parents=True, exist_ok=True)
        shutil.copy(root / "package.json", shared)
        install = ["npm", "install", "--ignore-scripts", "--no-audit", "--prefer-offline"]
        subprocess.check_output(install, cwd=shared)
    subprocess.check_call(["cp", "-al", shared / "node_modules", root])
