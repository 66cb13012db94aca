import io
import subprocess

import pytest

from fixit.core.errors import UsageError
from fixit.intake import stream
from fixit.intake.log import parse_output, read_log
from fixit.languages.logs import junit
from fixit.languages.logs.text import LONGEST_MESSAGE, MOST_FRAMES

FAILURE = "== FAILURES ==\n__ test_a __\nE   assert 0\n\ntest_a.py:3: AssertionError\n"
CASE = '<testcase classname="Cart" name="total"><failure message="{}"/></testcase>'
REPORT = f'<?xml version="1.0"?>\n<testsuite>{CASE}</testsuite>\n'


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(stream, "BLOCK", 101)


def test_a_pipe_is_read_across_blocks_that_split_characters(tmp_path, small_blocks):
    (tmp_path / "log").write_text(FAILURE.replace("assert 0", "Oops: " + "é🔌" * 99), "utf-16")
    with subprocess.Popen(["cat", tmp_path / "log"], stdout=subprocess.PIPE) as cat:
        assert read_log(cat.stdout).failures[0].message == "Oops: " + "é🔌" * 99


@pytest.mark.parametrize("noise", ["all is well\n", "DEBUG cart.py:12 adding\n", "x" * 50])
def test_a_failure_survives_in_more_noise_than_is_kept(small_blocks, noise):
    text = f"{noise * 3000}\n{FAILURE}== 1 failed in 1s ==\n{noise * 3000}"
    assert [(f.name, f.line) for f in parse_output(text).failures] == [("test_a.py::test_a", 3)]


def test_what_is_kept_is_bounded_even_if_all_of_it_is_cued():
    assert len(stream.condense(["cue"] * 1000, ["cue"])) == 3 * stream.MOST_BLOCKS


def test_a_log_past_the_size_limit_is_refused(monkeypatch):
    monkeypatch.setattr(stream, "LARGEST_LOG", 1 << 20)
    with pytest.raises(UsageError, match="larger than 1 MB"):
        read_log(io.BytesIO(b"x" * (2 << 20)))


def test_long_messages_and_deep_stacks_are_cut_and_keep_both_ends_of_the_stack():
    stack = "".join(f'  File "a.py", line {line}, in f\n' for line in range(1, 1001))
    [failure] = parse_output(f"{stack}RecursionError: {'deep ' * 9000}\n").failures
    assert (len(failure.message), len(failure.frames)) == (LONGEST_MESSAGE, MOST_FRAMES)
    assert (failure.frames[0].line, failure.frames[-1].line) == (1, 1000)


def test_a_report_from_an_unknown_runner_with_raw_colour_codes_is_read():
    [failure] = parse_output(REPORT.format("\x1b[31mwrong&#27;[0m\x07")).failures
    assert (failure.name, failure.message) == ("Cart.total", "wrong")


def test_reports_can_follow_each_other():
    assert len(parse_output(REPORT + REPORT.replace("total", "price")).failures) == 2


def test_a_green_report_is_recognised():
    log = parse_output('<testsuite><testcase name="a"><skipped/></testcase></testsuite>')
    assert (log.category, log.recognised) == ("none", True)


@pytest.mark.parametrize(
    ("report", "why"),
    [
        (REPORT[:-20], "cannot be read"),
        ("<testsuite>" * 500, "nests deeper"),
        (REPORT.format("x" * 500_000), "one tag is longer"),
        (
            f'<!DOCTYPE r [<!ENTITY a "text">]>\n<testsuite>{CASE.format("&a;")}</testsuite>',
            "not well-formed",
        ),
    ],
    ids=["cut off", "deep", "long tag", "entity"],
)
def test_a_report_that_cannot_be_trusted_is_refused(monkeypatch, report, why):
    monkeypatch.setattr(junit, "LONGEST_TAG", 1000)
    with pytest.raises(UsageError, match=why):
        parse_output(report)
