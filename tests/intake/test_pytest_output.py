import pytest

from fixit.core.checks import Category
from fixit.intake.log import parse_output
from tests.support.logs import PYTEST, output_of, places, write

PROJECT = {
    "shop.py": """
        def price(item):
            try:
                return {}[item]
            except KeyError as error:
                raise LookupError(f"no price for {item}") from error
    """,
    "tests/test_cart.py": """
        import pytest
        import shop

        @pytest.fixture
        def till():
            raise OSError("jammed")

        def test_total():
            print("FAILED tests/test_fake.py::test_printed")
            assert 1 + 1 == 3

        class TestPrices:
            @pytest.mark.parametrize("item", ["a - b", "x::y] z"])
            def test_price(self, item):
                shop.price(item)

        def test_till(till): ...

        def test_group():
            raise ExceptionGroup("both", [ValueError("one"), TypeError("two")])

        def test_passes():
            print("E   ValueError: only looks red")

        @pytest.mark.xfail
        def test_known():
            assert False
    """,
    "tests/test_other.py": """
        def test_total():
            None.total
    """,
}
CART = "tests/test_cart.py::"
EXPECTED = {
    f"{CART}test_total": ("test_cart.py", 10, "AssertionError"),
    f"{CART}TestPrices::test_price[a - b]": ("test_cart.py", 15, "LookupError"),
    f"{CART}TestPrices::test_price[x::y] z]": ("test_cart.py", 15, "LookupError"),
    f"{CART}test_till": ("test_cart.py", 6, "OSError"),
    f"{CART}test_group": ("test_cart.py", 20, "ExceptionGroup"),
    "tests/test_other.py::test_total": ("test_other.py", 2, "AttributeError"),
}


def parsed(folder, files, *options):
    return parse_output(output_of(write(folder, files), *PYTEST, *options))


@pytest.mark.parametrize(
    "options",
    [
        "--tb=auto",
        "--tb=long --showlocals",
        "--tb=short -q",
        "--tb=native",
        "-v --color=yes",
        "-rA --xfail-tb",
        "-rN",
        "-rf --tb=short",
        "-rN -v -s",
        "-qq",
        "-p xdist -n2 -v",
    ],
)
def test_every_traceback_style_gives_node_ids_lines_and_types(tmp_path, options):
    log = parsed(tmp_path, PROJECT, *options.split())
    assert log.category is Category.TEST
    assert places(log) == EXPECTED


@pytest.mark.parametrize("options", ["--tb=line", "--tb=no", "--tb=no -rN -v"])
def test_styles_without_tracebacks_still_give_every_node_id(tmp_path, options):
    assert places(parsed(tmp_path, PROJECT, *options.split())).keys() == EXPECTED.keys()


def test_one_line_style_gives_the_line_when_the_test_itself_raised(tmp_path):
    found = places(parsed(tmp_path, PROJECT, "--tb=line"))
    for name in (f"{CART}test_total", "tests/test_other.py::test_total"):
        assert found[name] == EXPECTED[name]


@pytest.mark.parametrize("style", ["auto", "long", "short"])
def test_frames_and_message_are_those_of_the_last_exception_in_a_chain(tmp_path, style):
    failure = parsed(tmp_path, PROJECT, f"--tb={style}", "-k", "test_price").failures[0]
    assert [(f.file, f.line, f.function) for f in failure.frames] == [
        ("tests/test_cart.py", 15, "test_price"),
        ("shop.py", 5, "price"),
    ]
    assert failure.message == "LookupError: no price for a - b"


@pytest.mark.parametrize("family", ["xunit1", "xunit2"])
def test_its_junit_report_gives_the_same_failures(tmp_path, family):
    parsed(tmp_path, PROJECT, "--junitxml=report.xml", "-o", f"junit_family={family}")
    assert places(parse_output((tmp_path / "report.xml").read_text())) == EXPECTED


@pytest.mark.parametrize("style", ["auto", "native"])
def test_modules_that_do_not_load_hide_their_tests(tmp_path, style):
    files = {
        "broken.py": "x = (\n",
        "test_a.py": "\nimport os\nimport missing",
        "test_b.py": "import broken",
    }
    log = parsed(tmp_path, files, f"--tb={style}", "--junitxml=report.xml")
    for each in (log, parse_output((tmp_path / "report.xml").read_text())):
        assert places(each) == {
            "test_a.py": ("test_a.py", 2, "ModuleNotFoundError"),
            "test_b.py": ("test_b.py", 1, "SyntaxError"),
        }
        assert [failure.hides for failure in each.failures] == ["test_a.py", "test_b.py"]
        assert each.failures[1].frames[-1].file.endswith("broken.py")


def test_a_broken_conftest_hides_everything(tmp_path):
    log = parsed(tmp_path, {"conftest.py": "1 / 0", "test_a.py": "def test_a(): ..."})
    assert places(log) == {"conftest.py": ("conftest.py", 1, "ZeroDivisionError")}
    assert log.failures[0].hides == ""


def test_missing_fixtures_subtests_doctests_and_strict_xfails(tmp_path):
    source = '''
        import unittest, pytest

        def double(n):
            """
            >>> double(2)
            5
            """
            return 2 * n

        def test_needs(nothing): ...

        class TestMany(unittest.TestCase):
            def test_each(self):
                for n in (1, 2):
                    with self.subTest("case [a]", n=n):
                        self.assertEqual(n, 0)

        @pytest.mark.xfail(strict=True)
        def test_lucky(): ...
    '''
    assert places(parsed(tmp_path, {"test_a.py": source}, "--doctest-modules")) == {
        "test_a.py::test_a.double": ("test_a.py", 5, "DocTestFailure"),
        "test_a.py::test_needs": ("test_a.py", 10, None),
        "test_a.py::TestMany::test_each": ("test_a.py", 16, "AssertionError"),
        "test_a.py::test_lucky": ("test_a.py", None, None),
    }


def test_a_session_that_a_test_runs_is_not_counted(tmp_path):
    source = """
        def test_outer(pytester):
            pytester.makepyfile(test_inner="def test_inner(): assert 0")
            pytester.runpytest().assert_outcomes(passed=1)

        def test_next():
            assert 0
    """
    assert places(parsed(tmp_path, {"test_a.py": source}, "-p", "pytester")) == {
        "test_a.py::test_outer": ("test_a.py", 3, "AssertionError"),
        "test_a.py::test_next": ("test_a.py", 6, "AssertionError"),
    }


def test_a_green_run_that_logs_a_traceback_is_recognised_and_green(tmp_path):
    source = """
        import traceback
        def test_a():
            try: 1 / 0
            except ZeroDivisionError: traceback.print_exc()
    """
    log = parsed(tmp_path, {"test_a.py": source}, "-s")
    assert (log.category, log.failures, log.recognised) == (Category.NONE, (), True)
    assert log.packages["pytest"] == pytest.__version__


def test_long_titles_of_old_versions_lose_their_rules():
    name = f"test_{'very_' * 14}long"
    traceback = f"\n\n    def {name}():\nE       assert 0\n\ntest_a.py:2: AssertionError\n"
    log = parse_output(f"== FAILURES ==\n {name}[a] _{traceback} {name}[b] {traceback}")
    assert list(places(log)) == [f"test_a.py::{name}[a]", f"test_a.py::{name}[b]"]
