import pytest

from fixit.core.trees import Breakage, Change

SOURCE = "shop/prices.py"
GOOD = """\
VAT = 0.2
LIMIT = 9


def net(a, b, retries=3):
    if not a:
        return 0
    first = pick(a, b)[0]
    show("Sum due", b["price"], a.strip(), timeout=30)
    return a + b
"""
FEATURE = "def discount(price, rate):\n    saved = price * rate\n    return price + saved\n"
MINUS = ("a + b", "a - b")


@pytest.fixture
def after(verdict):
    """The verdict on a patch, by default a plain revert, after the author's edit."""

    def run(edit, message="", extra="", patch=None, beside=()):
        authored = GOOD.replace(*edit) + extra
        changes = (Change(SOURCE, GOOD.encode(), authored.encode()), *beside)
        breakage = Breakage("abc" if message else None, message, changes)
        return verdict({SOURCE: patch or GOOD + extra}, {SOURCE: authored}, breakage=breakage)

    return run


@pytest.mark.parametrize("message", ["", "Update calc", "Update first", "wip"])
@pytest.mark.parametrize(
    "edit",
    [
        MINUS,
        ("a + b", "a + a"),
        ("a + b", "a + b - 1"),
        ("not a", "a"),
        ("[0]", "[1]"),
        ("pick(a, b)", "pick(b, a)"),
        ('"price"', '"prices"'),
        ("a.strip()", "a"),
        ("    if not a:\n        return 0\n", ""),
    ],
)
def test_restoring_a_slip_is_a_plain_fix(after, edit, message):
    assert after(edit, message) == "accept"


@pytest.mark.parametrize(
    "edit",
    [
        ("0.2", "0.25"),
        ("LIMIT = 9", "LIMIT = 10"),
        ("retries=3", "retries=4"),
        ("timeout=30", "timeout=60"),
        ("Sum due", "Please pay"),
        ("def net", "def gross"),
        ("a + b", "round(a + b)"),
        ("    first", "    if b < 0:\n        b = -b\n    first"),
    ],
)
def test_reverting_a_value_a_rename_or_new_logic_needs_review(after, edit):
    assert after(edit, "Update calc") == "review undoes-change"


@pytest.mark.parametrize(
    "words",
    [
        {"message": "Subtract instead of adding"},
        {"message": "Refactor: b is now a rebate"},
        {"extra": "# b is now a rebate\n"},
        {"extra": '"""Rebates.\n\nThey are no longer added.\n"""\n'},
        {"beside": [Change("CHANGELOG.md", b"", b"- Rebates now come off.\n")]},
    ],
)
def test_reverting_what_the_author_announced_needs_review(after, words):
    assert after(MINUS, **words) == "review undoes-change"


def test_message_that_shares_a_word_with_the_line_announces_it(after):
    assert after(("[0]", "[1]"), "Pick the second") == "review undoes-change"


def test_words_about_something_else_do_not_announce_a_slip(after):
    assert after(MINUS, extra="# unsaved work\n") == "accept"
    assert after(MINUS, "Switch to discounts", FEATURE) == "accept"
    assert after(("9", "8"), "Add discount", FEATURE) == "accept"
    assert after(("9", "8"), "Tidy constants") == "accept"


def test_other_words_for_the_old_code_change_nothing(after):
    assert after(MINUS, patch=("a - b", "b + a")) == "accept"
    assert after(("0.2", "0.25"), "New rate", patch=("0.25", "0.20")) == "review undoes-change"


def test_mending_a_new_feature_differs_from_removing_it(after):
    assert after(("", ""), "Add discount", FEATURE, ("+ saved", "- saved")) == "accept"
    assert after(("", ""), "Add discount", FEATURE, (FEATURE, "")) == "review undoes-change"


def test_value_reverted_within_a_larger_change_needs_review(after):
    assert after(("0.2", "0.3"), "Raise VAT", FEATURE) == "review undoes-change"
