import re
import subprocess
from contextlib import suppress

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from fixit.core.redaction import Redactor
from fixit.core.trees import EXECUTABLE, SYMLINK, Change
from fixit.proposers.edits.applying import apply
from fixit.proposers.edits.edit import EditError
from fixit.proposers.edits.parsing import parse
from tests.support.model_server import block

CODE = "def f(x):\n    if x:\n        return 1\n    return 2\n"
FIXED = CODE.replace("1", "3")
BODY = "<<<<<<< SEARCH\n        return 1\n=======\n        return 3\n>>>>>>> REPLACE\n"
NAMES = "--- a/m.py\n+++ b/m.py\n"
LINES = "     if x:\n-        return 1\n+        return 3\n     return 2\n"
DIFF = f"{NAMES}@@ -2,3 +2,3 @@\n{LINES}"
TOKEN = "ghp_" + "a1" * 18


def changes(reply, tree):
    return apply(parse(reply, tree.entries).edits, tree, Redactor())


@pytest.fixture
def edit(make_tree):
    """The content that a reply gives to the one file in a tree."""

    def edit(content, reply, path="m.py"):
        (change,) = changes(reply, make_tree({path: content}))
        assert change.path == path
        return change.after if isinstance(content, bytes) else change.after.decode()

    return edit


@pytest.mark.parametrize(
    "form",
    [
        f"m.py\n{BODY}",
        f"m.py\n```python\n{BODY}```",
        f"```\nm.py\n{BODY}```",
        f"```python m.py\n{BODY}```",
        f"```python:m.py\n{BODY}```",
        f"```m.py\n{BODY}```",
        f"**`./m.py`**:\n\n~~~~\n{BODY}~~~~",
        f"### File: m.py\n{BODY}",
        f"**File:** `m.py:3`\n{BODY}",
        f"m.py\n{BODY}".replace("\n", "\r\n"),
        re.sub(r"(?m)^", "   ", f"```\nm.py\n{BODY}```"),
        DIFF,
        f"```diff\n{DIFF}```",
        f"```diff\n{DIFF}\n```",
        f"```\ndiff --git a/m.py b/m.py\nindex 12..34 100644\n{DIFF}```",
        f"diff --git a/m.py b/m.py\n{DIFF}".replace("\n", "\r\n"),
        re.sub(r"(?m)^", "  ", f"```diff\n{DIFF}```"),
        f"--- m.py.orig\t2020-01-01\n+++ m.py\t2020-01-02\n@@ -2,3 +2,3 @@\n{LINES}",
        f"{NAMES}@@ -2 +2 @@\n{LINES}",
        f"{NAMES}@@ -70,9 +70,40 @@ def f(x):\n{LINES}",
        f"{NAMES}@@ ... @@\n{LINES}",
        f"{NAMES}@@\ndef f(x):\n{LINES}",
    ],
)
def test_every_way_to_write_an_edit_gives_the_same_file_and_prose(edit, form):
    reply = f"The cause.\n\n{form}\n\nThat is all."
    assert edit(CODE, reply) == FIXED
    assert parse(reply, {"m.py"}).prose == "The cause.\n\nThat is all."


def test_path_may_be_named_in_a_sentence(edit):
    assert edit(CODE, f"So in `m.py`, return 3:\n```python\n{BODY}```") == FIXED


def test_list_after_a_bare_diff_is_prose(edit):
    assert edit(CODE, f"{DIFF}\n- returns 3 now\n") == FIXED


def test_later_blocks_keep_the_path_and_see_earlier_results(edit):
    reply = f"m.py\n{BODY}\nAnd then:\n" + block("", "        return 3", "        return 4")
    assert edit(CODE, reply) == CODE.replace("1", "4")


def test_indented_search_is_not_taken_for_the_end_of_another_line(edit):
    with pytest.raises(EditError, match="are not in"):
        edit("    self.x = 1\n", block("m.py", "    x = 1", "    x = 2"))


def test_search_may_be_part_of_a_line_but_not_of_a_word(edit):
    assert edit("a = max(limit, 2)\n", block("m.py", "max(", "min(")) == "a = min(limit, 2)\n"
    with pytest.raises(EditError, match=r"are not in m\.py"):
        edit("a = max(limit, 2)\n", block("m.py", "lim", "x"))


@pytest.mark.parametrize(
    ("search", "replace"),
    [
        ("if x:\n    return 1", "if x:\n    if x > 1:\n        return 0\n    return 1"),
        ("  if x:\n    return 1", "  if x:\n    if x > 1:\n      return 0\n    return 1"),
        ("\tif x:\n\t\treturn 1", "\tif x:\n\t\tif x > 1:\n\t\t\treturn 0\n\t\treturn 1"),
        ("return 1", "if x > 1:\n    return 0\nreturn 1"),
        ("return 1", "        if x > 1:\n            return 0\n        return 1"),
        (
            "if x:\n        return 1",
            "if x:\n        if x > 1:\n            return 0\n        return 1",
        ),
        (
            "\n            return 1\n\n",
            "\n" + " " * 12 + "if x > 1:\n" + " " * 16 + "return 0\n" + " " * 12 + "return 1\n\n",
        ),
    ],
)
@pytest.mark.parametrize("unit", ["    ", "\t"])
def test_wrong_indentation_is_corrected_in_the_new_lines(edit, search, replace, unit):
    expected = CODE.replace("return 1", "if x > 1:\n            return 0\n        return 1")
    result = edit(CODE.replace("    ", unit), block("m.py", search, replace))
    assert result == expected.replace("    ", unit)


def test_exact_match_beats_one_at_another_depth(edit):
    assert (
        edit("if a:\n    go()\ngo()\n", block("m.py", "go()", "no()")) == "if a:\n    go()\nno()\n"
    )


TWICE = "def a():\n    return 0\n\n\ndef b():\n    return 0\n"


@pytest.mark.parametrize(
    "reply",
    [
        block("m.py", "    return 0", "    return 1"),
        block("m.py", "0", "1"),
        f"{NAMES}@@ -5 +5 @@\n-    return 0\n+    return 1\n",
    ],
)
def test_two_matches_are_both_shown_and_neither_is_chosen(edit, reply):
    with pytest.raises(EditError, match=r"(?s)occur 2 times.*def a\(\).*def b\(\)"):
        edit(TWICE, reply)


def test_exact_line_number_settles_two_matches_after_earlier_hunks(edit):
    reply = (
        f"{NAMES}@@ -1 +1,2 @@\n+import os\n def a():\n@@ -6 +7 @@\n-    return 0\n+    return 1"
    )
    assert edit(TWICE, reply) == "import os\n" + TWICE[:-2] + "1\n"


def test_search_that_misses_is_shown_the_closest_lines(edit):
    content = "".join(f"value_{n} = {n}\n" for n in range(100)) + CODE
    with pytest.raises(EditError) as raised:
        edit(content, block("m.py", "    if not x:\n        return 1", "    pass"))
    assert "No line reads `if not x:`" in str(raised.value)
    assert f"lines 101-104:\n```\n{CODE}```" in str(raised.value)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (f"m.py\n{BODY}" + block("m.py", "nowhere", "x"), "are not in m.py"),
        (f"m.py\n{BODY}<<<<<<< SEARCH\n    return 2\n=======\n", "no `>>>>>>> REPLACE`"),
        (f"m.py\n{BODY}    return 2\n=======\n>>>>>>> REPLACE", "belongs to no edit"),
        ("m.py\n<<<<<<< SEARCH\nx\n>>>>>>> REPLACE", "no `=======`"),
        (BODY, "names no file"),
        (f"src/m.py\n{BODY}", "Did you mean m.py"),
        (block("m.py", "", "x = 1"), "exists already"),
        (block("m.py/new.py", "", "x = 1"), "a file and a folder"),
        (block("m.py", "    if x:", "    if x:"), "changes nothing"),
        (NAMES.replace("a/m.py", "/dev/null") + "@@ -0,0 +1 @@\n+x\n", "exists already"),
        (f"{DIFF}\nAnd:\n@@ -1 +1 @@\n-def f(x):\n+def g(x):\n", "belongs to no edit"),
        (f"```diff\n{NAMES}@@ -2,3 +2,3 @@\n     if x:\n-        return 1", "middle of a hunk"),
        ("diff --git a/m.py b/n.py\ncopy from m.py\ncopy to n.py\n", "copies a file"),
        ("diff --git a/m.py b/m.py\nold mode 100644\nnew mode 160000\n", "no file can have"),
    ],
)
def test_one_bad_edit_refuses_the_whole_reply(edit, reply, reason):
    with pytest.raises(EditError, match=reason):
        edit(CODE, reply)


def test_undercounted_hunk_keeps_its_last_lines(edit):
    reply = f"{NAMES}@@ -4 +4,2 @@\n     return 2\n+\n+\n+g = f\n"
    assert edit(CODE, reply) == CODE + "\n\ng = f\n"


@pytest.mark.parametrize(
    ("search", "replace", "expected"),
    [
        ("Example\n=======\nold", "Example\n=======\nnew", "Example\n=======\nnew\n"),
        ("old", "old\n\nOthers!\n=======", "Example\n=======\nold\n\nOthers!\n=======\n"),
        ("old", "```\ncode\n```", "Example\n=======\n```\ncode\n```\n"),
    ],
)
def test_blocks_may_hold_dividers_and_fences(edit, search, replace, expected):
    reply = f"```\n{block('a.rst', search, replace)}```"
    assert edit("Example\n=======\nold\n", reply, "a.rst") == expected


def test_slip_after_an_underline_is_not_taken_for_a_shorter_search(edit):
    with pytest.raises(EditError, match="are not in"):
        edit("Example\n=======\nold\n", block("a.rst", "Example\n=======\nodd", "new"), "a.rst")


@pytest.mark.parametrize(
    ("before", "search", "replace", "after"),
    [
        (b"a\r\nb\r\n", "a\nb", "a\nx\nb", b"a\r\nx\r\nb\r\n"),
        (b"a\nb\r\nc\nd\r\n", "a\nb\nc", "a\nx\nc", b"a\nx\r\nc\nd\r\n"),
        (b"a\rb\r", "b", "x", b"a\rx\r"),
        (b"a\r\nb", "b", "b\nc", b"a\r\nb\r\nc"),
        (b"a\n\x0c\nb \n", "b", "b\nc", b"a\n\x0c\nb \nc\n"),
        (b"\xef\xbb\xbfa\n", "a", "é\na", b"\xef\xbb\xbf\xc3\xa9\na\n"),
        (b"# coding: latin-1\n'\xe9'\n", "'é'", "'ü'", b"# coding: latin-1\n'\xfc'\n"),
        (b"a\n", "a", "# coding: latin-1\n'é'", b"# coding: latin-1\n'\xe9'\n"),
        (b"# \xff\na\n", "# \ufffd\na", "# \ufffd\nb", b"# \xff\nb\n"),
    ],
)
def test_line_endings_and_encodings_survive(edit, before, search, replace, after):
    assert edit(before, block("m.py", search, replace)) == after


@pytest.mark.parametrize(
    ("before", "search", "replace", "reason"),
    [
        (b"# coding: latin-1\na\n", "a", "'€'", "Write it as an escape"),
        (b"a # \xff\n", "a # \ufffd", "b # \ufffd", "not valid text"),
        (b"a\n\0", "a", "b", "not a text file"),
    ],
)
def test_edit_that_would_corrupt_bytes_is_refused(edit, before, search, replace, reason):
    with pytest.raises(EditError, match=reason):
        edit(before, block("m.py", search, replace))


@pytest.mark.parametrize("seen_as", [Redactor()(TOKEN), TOKEN])
def test_secret_on_an_edited_line_survives(edit, seen_as):
    reply = block("m.py", f"get('{seen_as}', 1)", f"get('{seen_as}', 2)")
    assert edit(f"get('{TOKEN}', 1)\n", reply) == f"get('{TOKEN}', 2)\n"


def test_correction_quotes_no_secret(edit):
    with pytest.raises(EditError, match="REDACTED_") as raised:
        edit(f"key = '{TOKEN}'\nlimit = 1\n", block("m.py", "limit = 2", "limit = 3"))
    assert TOKEN not in str(raised.value)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (block("`my dir/é.py`", "", "x"), [Change("my dir/é.py", None, b"x\n")]),
        (block("pkg/__init__.py", "", ""), [Change("pkg/__init__.py", None, b"")]),
        (block("Makefile", "", "all:"), [Change("Makefile", None, b"all:\n")]),
        (block("run.sh", "a", "b"), [Change("run.sh", b"a\n", b"b\n")]),
        (
            "diff --git a/run.sh b/run.sh\nindex 1..2 100644\n"
            "--- a/run.sh\n+++ b/run.sh\n@@ -1 +1 @@\n-a\n+b\n",
            [Change("run.sh", b"a\n", b"b\n")],
        ),
        (
            '--- /dev/null\n+++ "b/caf\\303\\251 \\"x\\".py"\n@@ -0,0 +1 @@\n+x\n',
            [Change('café "x".py', None, b"x\n")],
        ),
        ("diff --git a/e b/e\nnew file mode 100755\n", [Change("e", None, b"", EXECUTABLE)]),
        ("--- a/run.sh\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", [Change("run.sh", b"a\n", None)]),
        ("--- a/run.sh\n+++ b/run.sh\n@@ -1 +0,0 @@\n-a\n", [Change("run.sh", b"a\n", b"")]),
        (
            "diff --git a/run.sh b/go on.sh\nrename from run.sh\nrename to go on.sh\n",
            [Change("go on.sh", None, b"a\n", EXECUTABLE), Change("run.sh", b"a\n", None)],
        ),
    ],
)
def test_files_are_created_deleted_and_renamed_with_their_modes(make_tree, reply, expected):
    tree = make_tree({"m.py": CODE}).changed([Change("run.sh", None, b"a\n", EXECUTABLE)])
    assert list(changes(reply, tree)) == expected


@pytest.mark.parametrize("path", ["../out.py", "/abs/out.py", ".git/config", "link/m.py", "link"])
def test_forbidden_path_becomes_a_change_for_the_guard(make_tree, path):
    tree = make_tree({"m.py": CODE}).changed([Change("link", None, b"..", SYMLINK)])
    expected = (Change(path, b".." if path == "link" else None, b"b\n"),)
    assert changes(block(path, "a", "b"), tree) == expected
    assert changes(f"--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-a\n+b\n", tree) == expected


AWKWARD = ["", " ", "a", "b", "  a", "é", "```", "=======", "-- x", "++ y", "- z", "@@", "\\ n"]
AWKWARD += ["<<<<<<< SEARCH", ">>>>>>> REPLACE", "diff --git a/m b/m", "\x0c", "- "]
lines = st.lists(st.sampled_from(AWKWARD), max_size=25)


@pytest.fixture
def one_file(make_tree):
    return make_tree({"m": ""})


@settings(max_examples=80)
@given(lines, lines, st.sampled_from(["\n", "\r\n"]), st.sampled_from([0, 1, 3]), st.booleans())
def test_diff_from_git_applies_back_exactly(one_file, tmp_path, old, new, ending, context, fenced):
    before, after = ("first" + ending + ending.join(side) for side in (old, new))
    assume(before != after)
    for folder, text in (("a", before), ("b", after)):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "m").write_bytes(text.encode())
    command = ["git", "diff", "--no-index", "--no-prefix", f"-U{context}", "a/m", "b/m"]
    diff = subprocess.run(command, cwd=tmp_path, capture_output=True).stdout.decode()
    tree = one_file.changed([Change("m", None, before.encode())])
    (change,) = changes(f"```diff\n{diff}```" if fenced else diff, tree)
    assert change.after == after.encode()


PIECES = [*f"m.py\n{BODY}{DIFF}".splitlines(), *AWKWARD, NAMES + "@@", "--- /dev/null", "+++ ", "-"]
PIECES += [
    "+++ /dev/null",
    "@@ -0,0 +1 @@",
    "new file mode 1",
    "deleted file mode 100644",
    '--- "\\',
]
PIECES += [block("m.py", "", "x"), "m.py\n" + BODY, "../x", "diff --git ", "+"]


def test_any_text_gives_changes_or_an_edit_error(make_tree):
    tree = make_tree({"m.py": CODE})

    @settings(max_examples=500)
    @given(st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=14))
    def check(pieces):
        with suppress(EditError):
            for change in changes("\n".join(pieces), tree):
                assert change.before == (CODE.encode() if change.path == "m.py" else None)

    check()
