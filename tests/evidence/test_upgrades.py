import pytest

from fixit.core.checks import Failure, Frame
from fixit.core.trees import Change
from fixit.evidence.gather import Clues, gather
from fixit.languages.python.upgrades.manifests import wanted
from fixit.symbols.index import SymbolIndex
from tests.support.packages import Site

FILES = {
    "paint.py": "from brush import Brush\ndef paint(brush):\n    return brush.stroke(1)\n",
    "wash.py": "def wash(brush):\n    return brush.stroke(0)\n",
    "buy.py": "import brush\nSPARE = brush.Brush(width=2)\n",
    "dry.py": "def dry():\n    pass\n",
}
HERE = Frame("paint.py", 3, "paint")
GONE = Failure(
    "t", None, None, "AttributeError", "'Brush' object has no attribute 'stroke'", (HERE,)
)
BUMP = Change("requirements.txt", b"Paint_Brush==1.4\n", b"Paint_Brush==2.0\n")


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


@pytest.fixture
def context(make_tree, site):
    def context(failure, *recent):
        clues = Clues([failure], recent=recent)
        return gather(SymbolIndex(), make_tree(FILES), clues, probe=site.probe).context

    return context


def test_a_bump_is_named_with_the_other_uses_of_what_it_broke(context):
    told = context(GONE, BUMP)
    assert "paint-brush 2.0 is installed, and the latest change moved it from 1.4 to 2.0" in told
    assert "site-packages/brush/CHANGES.md" in told and "never the fix" in told
    assert "brush.stroke(0)" in told and "width=2" in told and "dry" not in told


def test_without_history_the_type_in_the_error_leads_to_its_package(context):
    assert "paint-brush 2.0 is installed. " in context(GONE)


def test_a_frame_in_a_package_is_quoted_under_a_path_that_can_be_read(context, site):
    inner = Frame(str(site.folder / "brush/__init__.py"), 3, "draw")
    told = context(Failure("t", None, None, "ValueError", "dry", (HERE, inner)))
    assert "\nsite-packages/brush/__init__.py:3 in draw: raise ValueError('dry')\n" in told
    assert "If an upgrade broke this" in told and "width=2" not in told


def test_a_wrong_result_is_put_down_to_a_bump_only_if_no_code_changed_with_it(context):
    wrong = Failure("t", error_type="AssertionError", frames=(HERE,))
    assert "from 1.4 to 2.0" in context(wrong, BUMP)
    assert "installed" not in context(wrong, BUMP, Change("dry.py", b"", b"x = 1\n"))


def test_the_sandbox_is_not_asked_when_nothing_points_to_a_package(context, site):
    context(Failure("t", None, None, "IndexError", "out of range", (Frame("wash.py", 2),)))
    assert site.probes == 0


@pytest.mark.parametrize(
    ("path", "text", "version"),
    [
        ("requirements/dev.txt", "\ufeffMy_Lib[x]==2.0 \\\r\n  --hash=sha256:0 # via a==1", "2.0"),
        ("requirements.in", "my-lib >= 2, < 3 ; python_version > '3'", ">=2,<3"),
        ("pyproject.toml", 'dependencies = ["my.lib (~=2.1)"]', "~=2.1"),
        ("pyproject.toml", 'my-lib = {extras = ["x"], version = "^2.0"}', "^2.0"),
        ("api/uv.lock", '[[package]]\r\nname = "my-lib"\r\nversion = "2.0"\r\n', "2.0"),
        ("Pipfile.lock", '{"default": {"my-lib": {\n"hashes": [],\n"version": "==2.0"}}}', "2.0"),
    ],
)
def test_versions_are_read_from_each_kind_of_file(path, text, version):
    assert wanted(path, text.encode()) == {"my-lib": version}
    assert wanted("notes.txt", text.encode()) == {}
