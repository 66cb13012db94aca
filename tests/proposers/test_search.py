import time
from contextlib import contextmanager
from dataclasses import dataclass, field

import pytest

from fixit.core.checks import Failure
from fixit.core.events import Searched, Searching
from fixit.core.findings import Evidence, Suspect
from fixit.core.outcome import Outcome
from fixit.core.redaction import Redactor
from fixit.core.trees import Breakage, Change
from fixit.proposers.search.order import guesses
from fixit.proposers.search.proposer import SearchProposer
from fixit.runs.journal import open_journal
from fixit.symbols.index import SymbolIndex

SOURCE = "def is_adult(age):\n    return age > 18\n"
SUSPECT = Suspect("a.py", "is_adult", 1, "", (2,))
FAILURE = Failure("test_a.py::test_adult")


@dataclass
class Task:
    """Its tests are one expression."""

    tree: object
    test: str = "is_adult(18) and not is_adult(17)"
    suspects: tuple = (SUSPECT,)
    failures: tuple = (FAILURE,)
    breakage: object = None
    trial_seconds: float = 0
    trials: list = field(default_factory=list)

    def evidence(self):
        return Evidence(self.suspects, "")

    def screen(self, changes):
        self.trials.append(code := changes[0].after)
        time.sleep(self.trial_seconds)
        exec(code, names := {})
        return bool(eval(self.test, names))


@pytest.fixture
def searching(tmp_path):
    @contextmanager
    def start(seconds=60, listener=lambda event: None):
        with open_journal(tmp_path / "journal", Redactor(), listener) as journal:
            yield SearchProposer(SymbolIndex(), journal, seconds)

    return start


def last_lines(candidates):
    return [
        candidate.changes[0].after.decode().splitlines()[-1].strip() for candidate in candidates
    ]


def in_order(tree, suspects=(SUSPECT,), breakage=None):
    found = guesses(SymbolIndex(), tree, suspects, [FAILURE], breakage)
    return [guess.change.after.decode() for guess in found]


def test_the_most_natural_edit_is_offered_first_and_the_next_if_it_is_turned_down(
    make_tree, searching
):
    with searching() as search:
        offers = list(search.propose(Task(make_tree({"a.py": SOURCE}))))
    assert last_lines(offers) == ["return age >= 18", "return age > 17", "return age == 18"]
    assert {offer.ceiling for offer in offers} == {Outcome.PROPOSED}
    assert "changing an operator, at a.py:2" in offers[0].rationale


def test_a_resumed_run_offers_the_same_edit_with_no_trial(make_tree, searching):
    tree = make_tree({"a.py": SOURCE})
    first, second = Task(tree), Task(tree)
    with searching() as search:
        offer = next(search.propose(first))
        journal = search.journal
        assert next(SearchProposer(SymbolIndex(), journal, 60).propose(second)) == offer
    assert (bool(first.trials), second.trials) == (True, [])
    assert [type(entry.event) for entry in journal.entries] == [Searched]


def test_rivals_are_sought_among_few_more_edits_and_the_search_goes_on_if_need_be(
    make_tree, searching
):
    lines = "".join(f"    x = age + {n}\n" for n in range(60))
    tree = make_tree({"a.py": f"def is_adult(age):\n{lines}    return age > 18\n"})
    task = Task(tree, suspects=(Suspect("a.py", "is_adult", 1, "", (62, *range(2, 62))),))
    with searching() as search:
        offers = search.propose(task)
        next(offers)
        [searched] = [entry.event for entry in search.journal.entries]
        assert searched.tried < searched.total / 4
        assert len(list(offers)) == 2
    assert len(task.trials) > searched.tried
    assert len(search.journal.entries) > 1


def test_the_search_stops_when_its_time_is_up_and_shows_its_progress(make_tree, searching):
    task, shown = Task(make_tree({"a.py": SOURCE}), "False", trial_seconds=0.2), []
    with searching(0.1, shown.append) as search:
        assert not list(search.propose(task))
    *progress, searched = shown
    assert len(task.trials) <= 2 < searched.total
    assert [(type(event), event.tried) for event in progress] == [
        (Searching, n + 1) for n in range(searched.tried)
    ]


def test_two_fruitless_searches_are_the_last(make_tree, searching):
    tree = make_tree({"a.py": SOURCE})
    tasks = [Task(tree, "False", failures=(Failure(name),)) for name in "abc"]
    with searching() as search:
        assert not [offer for task in tasks for offer in search.propose(task)]
    assert [bool(task.trials) for task in tasks] == [True, True, False]


@pytest.mark.parametrize(
    "facts",
    [
        {"failures": (Failure("a.py::E225", "a.py", 2, hides=""),)},
        {"suspects": (Suspect("a.py", "is_adult", 1, "", (2,), idle=True),)},
        {"suspects": (Suspect("tests/test_a.py", "is_adult", 1, "", (2,)),)},
        {"suspects": ()},
    ],
    ids=["a lint finding", "no suspect ran", "only a test is suspected", "no suspect"],
)
def test_nothing_is_tried(make_tree, searching, facts):
    task = Task(make_tree({"a.py": SOURCE, "tests/test_a.py": SOURCE}), **facts)
    with searching() as search:
        assert (list(search.propose(task)), task.trials) == ([], [])


def test_only_lines_that_ran_are_edited_with_their_statements_and_defaults(make_tree):
    source = "def f(a, b=5):\n    if a:\n        return 10\n    return g(\n        20,\n    )\n"
    texts = in_order(make_tree({"a.py": source}), [Suspect("a.py", "f", 1, "", (2, 4))])
    assert {source.replace("20", "21"), source.replace("5", "4")} <= set(texts)
    assert all("return 10" in text for text in texts)


def test_the_likelier_suspect_and_line_come_first(make_tree):
    source = "def f():\n    a(True)\n    b(True)\ndef g():\n    c(True)\n"
    suspects = [Suspect("a.py", "f", 1, "", (3, 2), 0.9), Suspect("a.py", "g", 4, "", (5,), 0.1)]
    texts = in_order(make_tree({"a.py": source}), suspects)
    assert [text[text.index("(False") - 1] for text in texts if "False" in text] == list("bac")


def test_what_similar_lines_do_comes_first(make_tree):
    habit = "def is_child(age):\n    return age < 18\n" * 2
    assert in_order(make_tree({"a.py": SOURCE}))[0] == SOURCE.replace(">", ">=")
    assert in_order(make_tree({"a.py": SOURCE + habit}))[0] == SOURCE.replace(">", "<") + habit


def test_a_hunk_of_the_breaking_change_is_reverted_alone_even_after_the_file_has_moved_on(
    make_tree,
):
    middle = "".join(f"X{n} = None\n" for n in range(4))
    old = f"def is_adult(age):\n    return grown(age)\n{middle}NAME = 'old'\n"
    broken = f"{SOURCE}{middle}NAME = 'new'\n"
    breakage = Breakage("c0ffee", "", (Change("a.py", old.encode(), broken.encode()),))
    texts = in_order(make_tree({"a.py": f"{broken}LATER = 1\n"}), breakage=breakage)
    assert f"{old.replace('old', 'new')}LATER = 1\n" in texts


def test_an_example_in_a_docstring_is_a_test_and_is_not_reverted(make_tree):
    new = SOURCE.replace(":\n", ':\n    """\n    >>> is_adult(18)\n    True\n    """\n')
    change = Change("a.py", new.replace("True", "False").encode(), new.encode())
    suspect = Suspect("a.py", "is_adult", 1, "", (6,))
    texts = in_order(make_tree({"a.py": new}), [suspect], Breakage(None, "", (change,)))
    assert texts
    assert all("True" in text for text in texts)


def test_an_edit_that_does_not_parse_gets_no_trial(make_tree, searching):
    change = Change("a.py", SOURCE.replace("18", "(18").encode(), SOURCE.encode())
    task = Task(make_tree({"a.py": SOURCE}), "False", breakage=Breakage(None, "", (change,)))
    with searching() as search:
        list(search.propose(task))
    assert change.before.decode() in in_order(task.tree, breakage=task.breakage)
    assert change.before not in task.trials
