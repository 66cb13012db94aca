"""What a web project's build leaves in ignored files."""

import os

from fixit.core.command import Command
from fixit.languages.project import Project
from fixit.languages.python.running.setup import Setup
from tests.support.files import write_files


def test_built_assets_are_lent_and_uploads_are_not(tmp_path, make_tree):
    lists = ("public/staticfiles.json", "dist/.vite/manifest.json", "webpack-stats.json")
    write_files(tmp_path, dict.fromkeys((*lists, "media/passport.png", "db.sqlite3"), ""))
    ignored = sorted(path.name for path in tmp_path.iterdir())
    project = Project(tmp_path, make_tree({"manage.py": ""}), ignored, os.environ)
    loan = Setup(project, Command(("python", "manage.py", "test")), None).loan
    assert [path.name for path in loan.copied] == ["dist", "public", "webpack-stats.json"]
