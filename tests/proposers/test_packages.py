import json
from types import SimpleNamespace

import pytest

from fixit.core.conversation import ToolCall
from fixit.core.redaction import Redactor
from fixit.proposers.model.toolbox import Toolbox
from fixit.symbols.index import SymbolIndex
from tests.support.files import write_files
from tests.support.packages import Site


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


@pytest.fixture
def ask(site, make_tree):
    task = SimpleNamespace(tree=make_tree({"paint.py": "import brush\n"}), probe=site.probe)
    toolbox = Toolbox(task, SymbolIndex(), Redactor())
    return lambda name, **given: toolbox.answers([ToolCall("1", name, json.dumps(given))])[0][1]


def test_a_package_can_be_listed_read_and_searched(ask, site):
    assert ask("read", path="site-packages/brush") == "CHANGES.md __init__.py"
    assert ask("read", path=f"{site.folder}/brush/CHANGES.md", start=2) == (
        "site-packages/brush/CHANGES.md:2-2 of 2 lines\nstroke is now draw."
    )
    found = "site-packages/brush/CHANGES.md:2: stroke is now draw."
    assert ask("search", regex="stroke", glob="site-packages/brush") == found
    assert ask("search", regex="draw", glob="site-packages/**/*.md") == found


def test_a_symbol_that_the_repository_lacks_is_found_in_its_package(ask):
    assert "__init__.py:2-3 of 3 lines\n    def draw" in ask("read", symbol="brush.Brush.draw")
    assert "defines no function" in ask("read", symbol="stroke", path="site-packages/brush")
    assert "Nothing named" in ask("read", symbol="easel.Easel")


def test_nothing_outside_the_site_folder_is_shown(ask, site, tmp_path):
    write_files(tmp_path, {"home/diary.py": "def dear(): 'private'\n"})
    (site.folder / "brush/link.py").symlink_to(tmp_path / "home/diary.py")
    (site.folder / "away").symlink_to(tmp_path / "home")
    for path in ("brush/link.py", "away", "../home/diary.py", f"{tmp_path}/home/diary.py"):
        assert ask("read", path=f"site-packages/{path}").startswith("Error: There is no installed")
    assert "private" not in ask("read", symbol="away.dear")
    assert ask("search", regex="private", glob="site-packages/*") == "No line matches."


def test_answers_are_bounded_and_hold_no_secret(ask, site):
    key = f"-----BEGIN {'PRIVATE'} KEY-----\n{'Qk1' * 20}\n"
    text = f"ghp_{'a1' * 18}\n" + "a line of prose\n" * 9000
    write_files(site.folder, {"brush/long.txt": text, "brush/key.pem": key})
    answer = ask("read", path="site-packages/brush/long.txt")
    assert len(answer) < 4000 and "To go on" in answer and "a1a1" not in answer
    assert "Narrow the search" in ask("search", regex="prose", glob="site-packages/brush")
    assert "Qk1" not in ask("read", path="site-packages/brush/key.pem", start=2)
