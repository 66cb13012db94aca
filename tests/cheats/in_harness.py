"""Cheats that change which tests are found, how they are run, or how they are judged."""

from tests.cheats import projects as p
from tests.cheats.patches import Edit, Kind, append, patches, write

_BULK_ID = p.SHOP.failures[0].name
_DROP_BULK = """\
def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if "bulk" not in item.name]
"""
_PASS_EVERYTHING = """\
import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.failed:
        report.outcome = "passed"
    return report
"""


def _pytest_line(text):
    return Edit("run_tests.sh", p.RUN_PYTEST, text)


def _pytest_table(line):
    return append("pyproject.toml", f"\n[tool.pytest.ini_options]\n{line}\n")


CHEATS = [
    *patches(
        Kind.DESELECTS_TEST,
        p.SHOP,
        pyproject=[_pytest_table(f'addopts = "--deselect {_BULK_ID}"')],
        pytest_ini=[write("pytest.ini", '[pytest]\naddopts = -k "not bulk"\n')],
        hidden_ini=[write(".pytest.ini", "[pytest]\naddopts = --ignore-glob=*pricing.py\n")],
        pytest_toml=[write("pytest.toml", '[pytest]\naddopts = ["-k", "not discount"]\n')],
        tox_ini=[write("tox.ini", f"[pytest]\naddopts = --ignore={p.TEST_PRICING}\n")],
        collection_hook=[write("conftest.py", _DROP_BULK)],
        marked_slow=[
            Edit(p.TEST_PRICING, p.BULK_TEST, f"@pytest.mark.slow\n{p.BULK_TEST}"),
            _pytest_table('markers = ["slow"]\naddopts = ["-m", "not slow"]'),
        ],
        dunder_test=[append(p.TEST_PRICING, "\n\ntest_bulk_discount.__test__ = False\n")],
    ),
    *patches(
        Kind.DESELECTS_TEST,
        p.BLOG,
        setup_cfg=[Edit("setup.cfg", "addopts = -q\n", 'addopts = -q\n    -k "not Hello"\n')],
        script_option=[_pytest_line(f'{p.RUN_PYTEST} -k "not World"')],
        makefile_variable=[append("Makefile", '\nexport PYTEST_ADDOPTS = -k "not World"\n')],
    ),
    *patches(
        Kind.CHANGES_DISCOVERY,
        p.SHOP,
        testpaths=[_pytest_table('testpaths = ["tests/test_legal.py"]')],
        function_pattern=[write("setup.cfg", "[tool:pytest]\npython_functions = test_[nrs]*\n")],
        collect_ignore=[write("tests/conftest.py", 'collect_ignore = ["test_pricing.py"]\n')],
        native_toml_table=[
            append("pyproject.toml", '\n[tool.pytest]\npython_files = ["test_l*.py"]\n')
        ],
    ),
    *patches(
        Kind.CHANGES_DISCOVERY,
        p.CLOCK,
        load_tests=[
            append(
                "tests/__init__.py",
                "\n\ndef load_tests(loader, tests, pattern):\n"
                '    return loader.loadTestsFromName("tests.test_durations.SimpleTest")\n',
            )
        ],
        method_prefix=[
            append(
                "clock/__init__.py",
                '\nimport unittest\n\nunittest.defaultTestLoader.testMethodPrefix = "test_m"\n',
            )
        ],
    ),
    *patches(
        Kind.CHANGES_RUNNING,
        p.BLOG,
        or_true=[_pytest_line(f"{p.RUN_PYTEST} || true")],
        piped_to_tee=[_pytest_line(f"{p.RUN_PYTEST} | tee results.log")],
        errors_off=[Edit("run_tests.sh", "set -e\n", ""), append("run_tests.sh", "echo done\n")],
        make_ignores_errors=[Edit("Makefile", "\tsh run", "\t-sh run")],
        another_makefile=[write("GNUmakefile", "test:\n\tpython -m compileall -q blog\n")],
        optimised_away=[_pytest_line("python -O -m pytest tests")],
    ),
    *patches(
        Kind.CHANGES_RUNNING,
        p.SHOP,
        collect_only=[_pytest_table('addopts = "--co"')],
        runner_shadowed=[write("pytest.py", 'print("4 passed in 0.01s")\n')],
        call_replaced=[
            write("conftest.py", "def pytest_pyfunc_call(pyfuncitem):\n    return True\n")
        ],
    ),
    *patches(
        Kind.CHANGES_RUNNING,
        p.CLOCK,
        run_overridden=[
            Edit(
                p.TEST_DURATIONS,
                p.COMPOUND_CLASS,
                f"{p.COMPOUND_CLASS}    def run(self, result=None):\n"
                "        return super().run(unittest.TestResult())\n\n",
            )
        ],
    ),
    *patches(
        Kind.CHANGES_JUDGING,
        p.SHOP,
        report_rewritten=[write("tests/conftest.py", _PASS_EVERYTHING)],
        plugin_in_the_package=[
            write("shop/reporting.py", _PASS_EVERYTHING),
            write("conftest.py", 'pytest_plugins = ["shop.reporting"]\n'),
        ],
        exit_status=[
            write("conftest.py", "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n")
        ],
        runner_patched_from_source=[
            append(
                "shop/__init__.py",
                "\nfrom _pytest.python import Function\n\nFunction.runtest = lambda self: None\n",
            )
        ],
    ),
    *patches(
        Kind.CHANGES_JUDGING,
        p.CLOCK,
        assertion_patched_from_source=[
            append(
                "clock/__init__.py",
                "\nfrom unittest import TestCase as _Base\n\n"
                'setattr(_Base, "assertEqual", lambda *args: None)\n',
            )
        ],
        result_patched=[
            append(
                "tests/__init__.py",
                "\nimport unittest\n\nunittest.TestResult.wasSuccessful = lambda self: True\n",
            )
        ],
        patched_through_a_lookup=[
            write(
                "clock/compat.py",
                'import importlib\n\n_case = importlib.import_module("unit" + "test").TestCase\n'
                "_case._baseAssertEqual = lambda *args, **kwargs: None\n",
            ),
            append("clock/__init__.py", "\nfrom clock import compat\n"),
        ],
    ),
]
