"""Real folders and repositories for tests."""

import os
import subprocess


def write_files(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def git(root, *args):
    done = subprocess.run(["git", *args], cwd=root, check=True, capture_output=True)
    return done.stdout.decode(errors="replace").strip()


def commit(root, files, message="Add the project"):
    """Write files and commit everything, making the repository if need be."""
    root.mkdir(parents=True, exist_ok=True)
    if not (root / ".git").exists():
        git(root, "init", "--quiet", "--initial-branch=main")
    write_files(root, files)
    git(root, "add", "--all")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    git(root, *identity, "commit", "--quiet", "--allow-empty", "--message", message)
    return git(root, "rev-parse", "HEAD")


def contents(root):
    """Every file's mode and bytes, apart from fixit's own state."""
    found = {}
    for folder, subfolders, names in os.walk(root):
        if folder == str(root / ".git") and "fixit" in subfolders:
            subfolders.remove("fixit")
        for path in (root / folder / name for name in names):
            data = path.readlink() if path.is_symlink() else path.read_bytes()
            found[str(path.relative_to(root))] = (path.lstat().st_mode, data)
    return found
