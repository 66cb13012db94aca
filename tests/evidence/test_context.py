import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fixit.core.checks import Failure, Frame
from fixit.core.conversation import estimate_tokens
from fixit.core.coverage import Coverage
from fixit.evidence.account import without_repeats
from fixit.evidence.gather import Clues, gather
from fixit.symbols.index import SymbolIndex
from tests.evidence.shop import WRONG_DISCOUNT, broken

LISTING = re.compile(r"^## (\S+)\n(?:- .*\n)*(`{3,})\n((?s:.*?))\n\2$", re.MULTILINE)
ELISION = re.compile(r"\[\.\.\. L(\d+)(?:-(\d+))? hidden(?:: .*)?\]")


def branches(numbers):
    return "".join(f"    if n == {n}:\n        return 'number {n}'\n" for n in numbers)


LONG = {
    "spell.py": 'def spell(n):\n    """Spell it.\n\n```\n'
    + "    Much more prose.\n" * 50
    + '    """\n'
    + branches(range(400)),
    "tests/test_spell.py": "from spell import spell\ndef test_last():\n    assert spell(399)\n"
    "def test_middle():\n    assert spell(300) == 'three hundred'\n",
}


def assert_verbatim(context, files):
    """Each listing, with its elisions filled in by number, must be the file itself."""
    listings = LISTING.findall(context)
    for path, _, listing in listings:
        lines, rebuilt = files[path].splitlines(), []
        for row in listing.split("\n"):
            gap = ELISION.fullmatch(row)
            rebuilt += lines[int(gap[1]) - 1 : int(gap[2] or gap[1])] if gap else [row]
        assert rebuilt == lines
    return [path for path, _, _ in listings]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_failing_test_and_the_suspect_are_shown_verbatim(diagnose, ending):
    files = {path: text.replace("\n", ending).encode() for path, text in WRONG_DISCOUNT.items()}
    context = diagnose(files).context
    assert assert_verbatim(context, WRONG_DISCOUNT) == ["tests/test_shop.py", "shop.py"]
    assert "def test_large():\n    assert total(200) == 190" in context
    assert "    if amount > 100:\n        return amount + 10" in context
    assert re.search(r"discount \(13-18\), suspect 1: .* Not run: 15, 18\n", context)
    assert "test_small (3-4), a similar test that passes" in context


def test_the_imports_that_a_suspect_uses_are_shown_and_unrelated_code_is_not(diagnose):
    context = diagnose(broken("floor(amount)", "flor(amount) if 0 else 0")).context
    assert "import math" in context
    assert "def postage" not in context


def test_a_long_function_is_cut_around_the_line_that_only_the_failing_test_ran(diagnose):
    context = diagnose(LONG).context
    assert assert_verbatim(context, LONG) == ["tests/test_spell.py", "spell.py"]
    assert "def spell(n):" in context
    assert branches(range(290, 301)) in context
    assert "'number 100'" not in context


def test_a_long_docstring_is_cut_and_cannot_close_the_fence(diagnose):
    files = broken(branches(range(400)), "    return 'x'\n", LONG)
    context = diagnose(files).context
    assert "spell.py" in assert_verbatim(context, files)
    assert context.count("Much more prose") < 10
    assert '    """\n    return \'x\'\n````' in context


def test_no_budget_is_ever_passed(traced, make_tree):
    index, tree, clues = SymbolIndex(), make_tree(LONG), Clues(*traced(LONG))

    @given(st.integers(0, 3000))
    def check(budget):
        context = gather(index, tree, clues, budget).context
        assert estimate_tokens(context) <= budget
        assert_verbatim(context, LONG)
        assert budget < 400 or "'number 300'" in context

    check()


def test_one_of_many_like_failures_is_told_with_its_values(make_tree):
    frames = (Frame("shop.py", 15, "discount", {"amount": "-4"}),)
    failures = [
        Failure(f"t.py::test[{n}]", None, None, "ValueError", "no " * 9000, frames)
        for n in range(200)
    ]
    context = gather(SymbolIndex(), make_tree(WRONG_DISCOUNT), Clues(failures)).context
    assert 'shop.py:15 in discount: raise ValueError("negative")\n    with amount=-4' in context
    assert "- [1]\n- [2]\n- [3]\n- and 196 more" in context
    assert estimate_tokens(context) < 800


def test_a_polluter_is_explained_and_what_it_calls_is_suspected(make_tree):
    files = {
        "state.py": "SEEN = []\ndef remember(x):\n    SEEN.append(x)\n"
        "def seen():\n    return SEEN\n",
        "conftest.py": "@fixture\ndef blank():\n    return []\n",
        "test_a.py": "import state\ndef test_adds():\n    state.remember(1)\n",
        "test_b.py": "def test_empty(blank):\n    assert seen() == blank\n",
    }
    victim = "test_b.py::test_empty"
    coverage, polluters = Coverage({victim: {"state.py": 1 << 5}}), {victim: "test_a.py::test_adds"}
    clues = Clues([Failure(victim, "test_b.py", 2)], coverage, polluters=polluters)
    evidence = gather(SymbolIndex(), make_tree(files), clues)
    assert evidence.suspects[0].symbol == "remember"
    assert "fails after test_a.py::test_adds has run" in evidence.context
    assert set(assert_verbatim(evidence.context, files)) == set(files)


def test_only_the_style_section_of_a_guide_is_quoted(diagnose):
    guide = (
        "## Test conventions\nUse tox.\n## Code style\n\nNo bare except.\n\n## Releasing\nTag.\n"
    )
    context = diagnose(WRONG_DISCOUNT | {"CONTRIBUTING.md": guide}).context
    assert "from CONTRIBUTING.md\n```\nNo bare except.\n```" in context


def apart(*pieces):
    """Source in which nothing is shown merely for being next to something else."""
    return f"\n# {'-' * 80}\n".join(pieces) + "\n"


def context_of(make_tree, files, *failures):
    return gather(SymbolIndex(), make_tree(files), Clues(failures)).context


def test_the_kin_of_a_constant_and_the_class_table_of_a_key_are_shown(make_tree):
    source = apart(
        "ALIGN_LEFT = 1",
        "ALIGN_NONE = 2",
        "WIDTH = 3",
        "class Cell:",
        "    spec = {'parser': str}",
        "    colours = {'red': 1}",
        "    def run(self):\n        return self.options['parser'](ALIGN_LEFT)",
    )
    failure = Failure("t", error_type="TypeError", frames=(Frame("cell.py", 14),))
    context = context_of(make_tree, {"cell.py": source}, failure)
    assert "ALIGN_NONE" in context and "spec = " in context
    assert "WIDTH" not in context and "colours" not in context


def test_a_function_that_is_called_wrongly_comes_with_its_call_sites(make_tree):
    files = {
        "rows.py": "def row(tag):\n    return tag\ndef build(f):\n    return f()\n",
        "html.py": apart("HEAD = partial(\n    row,\n    'th', True)", "OTHER = 1"),
    }
    message = "row() takes 1 positional argument but 2 were given"
    failure = Failure("t", None, None, "TypeError", message, (Frame("rows.py", 4),))
    context = context_of(make_tree, files, failure)
    assert "HEAD = partial(\n    row,\n    'th', True)" in context and "OTHER" not in context


def test_a_long_test_is_shown_past_its_failure_in_whole_statements_beside_the_others(make_tree):
    checks = "".join(f"    assert f(\n        {n},\n    )\n" for n in range(100))
    files = {"test_f.py": apart(f"def test_long():\n{checks}", "def test_b():\n    assert b")}
    failures = (
        Failure("test_f.py::test_long", "test_f.py", 2 + 3 * 50),
        Failure("test_f.py::test_b"),
    )
    context = context_of(make_tree, files, *failures)
    assert "  65,\n" in context and "  40,\n" not in context
    assert context.count("    assert f(\n") == context.count("\n    )\n")
    assert context.count("test_long (") == 1
    assert "def test_b():" in context


def test_a_callee_is_shown_whole_and_a_stub_is_not(make_tree):
    source = apart(
        "def hook(x): ...",
        "def clean(x):\n    return x.strip()",
        "def parse(x):\n    return hook(clean(x))[0]",
    )
    failure = Failure("t", error_type="TypeError", frames=(Frame("p.py", 7),))
    context = context_of(make_tree, {"p.py": source}, failure)
    assert "return x.strip()" in context and "def hook" not in context


def test_a_remark_that_a_test_repeats_is_told_once_and_a_diff_stays_whole():
    remark, diff = (
        "uuid_test.go:9: wrong variant",
        "\n".join(["-     the same long line again"] * 5),
    )
    told = without_repeats("\n".join([*[remark] * 30, diff]))
    assert told == f"{remark} [30 times]\n{diff}"


def test_the_end_of_what_a_test_logged_is_told(diagnose):
    failure = Failure("tests/test_shop.py::test_large", logged="noise\n" * 500 + "KeyError: 'rate'")
    context = diagnose(WRONG_DISCOUNT, failures=[failure]).context
    assert "KeyError: 'rate'" in context and context.count("noise") < 100
