"""Each error is a real one, and so is the interpreter that the menders consult."""

import subprocess
import sys
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fixit.core.checks import Failure
from fixit.intake.log import parse_output
from fixit.languages.javascript import suggestions
from fixit.languages.mending import Site, near_misses
from fixit.languages.python.mending.errors import mend
from fixit.workspace.store import changes_between
from tests.support.files import write_files

PACKAGE = {"shop/__init__.py": ""}
PRICES = "def levy(amount, rate=1):\n    return amount * rate\n"


@pytest.fixture
def repairs(make_tree, tmp_path):
    """What each mend makes of the files that it changes, and whether it is sure."""
    folders = (tmp_path / str(number) for number in count())

    def find(files, earlier=None):
        files, folder = PACKAGE | files, next(folders)
        write_files(folder, files)

        def python(code):
            argv = [sys.executable, "-S", "-c", code]
            done = subprocess.run(argv, cwd=folder, capture_output=True, text=True)
            return done.stdout + done.stderr

        tree = make_tree(files)
        history = changes_between(make_tree(PACKAGE | earlier), tree) if earlier else ()
        [failure] = parse_output(python("import shop.cart")).failures
        mends = mend(failure, Site(tree, lambda: history, python, run=None))
        return [({c.path: c.after.decode() for c in m.changes(tree)}, m.is_sure) for m in mends]

    return find


def cart(text):
    return {"shop/cart.py": text}


@pytest.mark.parametrize(
    ("red", "mended"),
    [
        ('"""Doc."""\n\nre.compile("")\n', '"""Doc."""\n\nimport re\n\nre.compile("")\n'),
        ("import os\nimport sys\n\nre.I\n", "import os\nimport re\nimport sys\n\nre.I\n"),
        ("import os\r\n\r\nre.I\r\n", "import os\r\nimport re\r\n\r\nre.I\r\n"),
        ("\ufeffimport sys\nre.I\n", "\ufeffimport re\nimport sys\nre.I\n"),
        (
            "import os\ndatetime.now()\n",
            "import os\nfrom datetime import datetime\ndatetime.now()\n",
        ),
        ("import os\ndatetime.date\nx = datetime.UTC\n", "import datetime\nimport os\n"),
        ("from functools import wraps\npartial(len)\n", "from functools import partial, wraps\n"),
        (
            "from functools import (\n    cache,\n)\nwraps(len)\n",
            "from functools import (\n    cache,\n    wraps,\n)",
        ),
        ("import os\nlevy(1)\n", "import os\nfrom shop.prices import levy\n"),
        ("from . import prices\nlevy(1)\n", "from . import prices\nfrom .prices import levy\n"),
        ("import os\nprices.levy(1)\n", "import os\nfrom shop import prices\n"),
    ],
)
def test_a_missing_import_is_added_where_it_belongs(repairs, red, mended):
    [(files, is_sure)] = repairs(cart(red) | {"shop/prices.py": PRICES})
    assert files["shop/cart.py"].startswith(mended) and is_sure


def test_an_import_follows_the_habit_of_the_project(repairs):
    found = repairs(cart("import os\nj.dumps(1)\n") | {"shop/other.py": "import json as j\n"})
    assert found == [(cart("import json as j\nimport os\nj.dumps(1)\n"), True)]


@pytest.mark.parametrize("package", ["", "from . import cart\n"], ids=["loads", "does not load"])
def test_a_name_with_two_homes_has_two_answers(repairs, package):
    homes = {"shop/__init__.py": package, "shop/a.py": PRICES, "shop/b.py": PRICES}
    assert len(repairs(cart("import os\nlevy(1)\n") | homes)) == 2


def test_source_never_imports_from_the_tests(repairs):
    assert repairs(cart("levy(1)\n") | {"tests/helpers.py": PRICES}) == []


@pytest.mark.parametrize(
    ("text", "wrong", "right"),
    [
        ("def f(amount):\n    return 'é', {}\nf(1)\n", "amuont", "amount"),
        ("{}([])\n", "sortd", "sorted"),
        ("'a'.{}('a')\n", "startwith", "startswith"),
        ("import json\njson.{}(1)\n", "detect_encodng", "detect_encoding"),
        ("class C:\n    def __init__(self):\n        self.total = 1\nC().{}\n", "totl", "total"),
        ("from shop.prices import levy\nlevy(1, {}=2)\n", "raet", "rate"),
        ("from shop.prices import {0}\n{0}(1)\n", "levvy", "levy"),
        ("from shop.{} import levy\n", "pricse", "prices"),
    ],
)
def test_a_misspelling_is_corrected(repairs, text, wrong, right):
    [(files, _)] = repairs(cart(text.format(wrong)) | {"shop/prices.py": PRICES})
    assert files == cart(text.format(right))


@pytest.mark.parametrize(
    "text",
    [
        "def f(items):\n    return item\nf([])\n",
        "value1 = 1\nvalue2\n",
        "totl = 1\nprint(total)\nprint(total)\nprint(total)\n",
        "def f(line):\n    pass\nlink = [link for link in 'a']\nprint(link, link)\nline\n",
        "print(f'bad {escape}')\n",
    ],
)
def test_a_name_that_may_be_meant_is_not_sure(repairs, text):
    assert {is_sure for _, is_sure in repairs(cart(text))} == {False}


def test_an_attribute_of_another_class_is_no_misspelling(repairs):
    assert repairs(cart("class A:\n    size = 1\nclass B:\n    side = 2\nB().size\n")) == []


def test_an_attribute_that_a_base_class_sets_is_known(repairs):
    base = {"shop/base.py": "class B:\n    def __init__(self):\n        self.total = 1\n"}
    text = "from .base import B\nclass C(B):\n    pass\nC().{}\n"
    assert repairs(cart(text.format("ttoal")) | base) == [(cart(text.format("total")), True)]


def test_a_private_attribute_is_known_by_its_name_in_the_source(repairs):
    text = "class C:\n    __total = 1\n    def f(self):\n        self.{}\nC().f()\n"
    assert repairs(cart(text.format("__totl"))) == [(cart(text.format("__total")), True)]


def test_a_name_in_another_function_is_no_answer(repairs):
    assert repairs(cart("def f(amount):\n    pass\namuont\n")) == []


@pytest.mark.parametrize(
    ("prices", "caller"),
    [
        ("def {}(x):\n    return x\n", "from shop.prices import {0}\n__all__ = ['{0}']\n{0}(1)\n"),
        ("def {}(x):\n    return x\n", "from shop import prices\nprices.{0}(1)\nprices.{0}(2)\n"),
        (
            "class P:\n    def __init__(self):\n        self.{} = 1\n",
            "from .prices import P\nP().{}\n",
        ),
        ("def f({0}):\n    return {0}\n", "from .prices import f\nf({0}=1)\nf({0}=2)\n"),
        (
            "class P:\n    def __init__(self, {}):\n        pass\n",
            "from .prices import P\nP({}=1)\n",
        ),
    ],
)
def test_a_missed_caller_follows_a_rename(repairs, prices, caller):
    earlier = cart(caller.format("gross")) | {"shop/prices.py": prices.format("gross")}
    found = repairs(earlier | {"shop/prices.py": prices.format("with_tax")}, earlier)
    assert found == [(cart(caller.format("with_tax")), True)]


def test_a_slip_in_a_definition_is_not_spread_as_a_rename(repairs):
    earlier = cart("from .prices import levy\nlevy(1)\n") | {"shop/prices.py": PRICES}
    found = repairs(earlier | {"shop/prices.py": PRICES.replace("levy", "levvy")}, earlier)
    assert [is_sure for _, is_sure in found] == [False]


def test_another_name_in_one_use_is_no_rename(repairs):
    earlier = cart("gross = 1\nlevy = 2\nprint(gross)\nx = gross\n")
    found = repairs(cart("levy = 2\nprint(levy)\nx = gross\n"), earlier)
    assert not any(is_sure for _, is_sure in found)


@pytest.mark.parametrize(
    ("red", "mended"),
    [
        ("from .prices import levy\n", "from .money.rates import levy\n"),
        (
            "import shop.prices\nshop.prices.levy\n",
            "import shop.money.rates\nshop.money.rates.levy\n",
        ),
        ("from shop import prices\n", "from shop.money import rates as prices\n"),
    ],
)
def test_an_import_follows_a_module_that_moved(repairs, red, mended):
    moved = {"shop/money/__init__.py": "", "shop/money/rates.py": PRICES}
    found = repairs(cart(red) | moved, cart(red) | {"shop/prices.py": PRICES})
    assert found == [(cart(mended), True)]


def test_an_import_follows_a_function_that_moved(repairs):
    earlier = cart("from .prices import TAX, levy\n") | {"shop/prices.py": f"TAX = 1\n{PRICES}"}
    found = repairs(earlier | {"shop/prices.py": "TAX = 1\n", "shop/sums.py": PRICES}, earlier)
    assert found == [(cart("from .prices import TAX\nfrom .sums import levy\n"), True)]


def test_an_error_that_names_nothing_consults_nothing(make_tree):
    failure = Failure("t", error_type="AssertionError", message="1 != 2")
    assert not mend(failure, Site(make_tree(PACKAGE), None, None, None))


@pytest.mark.parametrize(("wrong", "is_sure"), [("lenght", True), ("lngt", False)])
def test_a_suggestion_of_tsc_is_sure_only_for_one_slip(make_tree, wrong, is_sure):
    tree = make_tree({"a.ts": f"const a = [];\r\na.{wrong};\r\n"})
    said = f"Property '{wrong}' does not exist on type 'never[]'. Did you mean 'length'?"
    [found] = suggestions.mend(
        Failure("t", "a.ts", 2, "TS2551", said), Site(tree, list, None, None)
    )
    assert found.changes(tree)[0].after == b"const a = [];\r\na.length;\r\n"
    assert found.is_sure is is_sure


@given(st.text("abc_", min_size=4, max_size=12), st.data())
def test_a_name_that_lost_a_letter_is_a_near_miss_and_one_that_lost_two_is_not(name, data):
    at = data.draw(st.integers(0, len(name) - 1))
    assert near_misses(name[:at] + name[at + 1 :], [name, f"{name}x"]) == [name]


@pytest.mark.parametrize(
    ("before", "after", "caller"),
    [
        ("def gross(x):\n    return x * 2\n", "def net(x):\n    return x / 2\n", "p.gross(0)"),
        ("def f(wait):\n    return wait\n", "def f(ms):\n    return ms / 1000\n", "p.f(wait=0)"),
        ("def cost():\n    return 1\ncast = int\n", "cast = int\n", "p.cost()"),
    ],
)
def test_what_took_the_place_of_a_name_may_mean_something_else(repairs, before, after, caller):
    caller = cart(f"from shop import prices as p\ncast = cast = 1\n{caller}\n")
    found = repairs(caller | {"shop/prices.py": after}, caller | {"shop/prices.py": before})
    assert {is_sure for _, is_sure in found} == {False}


@pytest.mark.parametrize("left", [{}, {"shop/prices.py": ""}])
def test_other_code_under_the_same_name_is_no_move(repairs, left):
    caller, shared = cart("from .prices import levy\n"), "import os\n\n\n"
    other = {"shop/sums.py": shared + PRICES.replace("*", "/")}
    found = repairs(caller | left | other, caller | {"shop/prices.py": shared + PRICES})
    assert [is_sure for _, is_sure in found] == [False]


@pytest.mark.parametrize("module", ["prices", "shop.v2.prices", "shop.prices2"])
def test_a_module_that_is_not_installed_or_not_written_is_no_slip(repairs, module):
    files = cart(f"from {module} import levy\n") | {"shop/v2/__init__.py": ""}
    assert [is_sure for _, is_sure in repairs(files | {"shop/prices.py": PRICES})] == [False]


def test_a_module_that_a_test_asks_for_is_no_slip(repairs):
    files = {"shop/prices.py": PRICES, "test_a.py": "from shop.pricse import levy\n"}
    assert [is_sure for _, is_sure in repairs(files | cart("import test_a\n"))] == [False]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("max_x", "max_y"),
        ("get_size", "set_size"),
        ("config", "Config"),
        ("_total", "total"),
        ("unit_cost", "unit_cast"),
    ],
)
def test_a_neighbour_that_reads_as_a_name_of_its_own_is_no_slip(repairs, right, wrong):
    found = repairs(cart(f"from typing import cast\n{right} = 1\n{wrong}\n"))
    assert [is_sure for _, is_sure in found] == [False]


@pytest.mark.parametrize(
    ("red", "earlier"),
    [
        ("logger.info('x')\n", None),
        ("_('x')\n", None),
        ("class C:\n    def mean(self):\n        pass\nmean([1])\n", None),
        ("mean([1])\n", "def mean(values):\n    return values[0]\nmean([1])\n"),
    ],
)
def test_a_name_that_the_file_should_bind_itself_is_not_surely_an_import(repairs, red, earlier):
    other = {"shop/other.py": "import logging\nlogger = logging.getLogger(__name__)\n_ = str\n"}
    found = repairs(cart(red) | other, earlier and cart(earlier) | other)
    assert [is_sure for _, is_sure in found] == [False]


@pytest.mark.parametrize("name", ["escape", "quote", "loads"])
def test_a_name_that_the_standard_library_has_twice_has_two_answers(repairs, name):
    assert len(repairs(cart(f"{name}('a')\n"))) > 1


@pytest.mark.parametrize("use", ["from shop import levy", "import shop\nshop.levy"])
def test_a_name_that_a_package_lists_is_exported_again(repairs, use):
    listing = "__all__ = ['levy']\n"
    found = repairs(cart(use) | {"shop/__init__.py": listing, "shop/prices.py": PRICES})
    assert found == [({"shop/__init__.py": f"from shop.prices import levy\n\n{listing}"}, True)]


def test_an_import_is_not_put_inside_a_line_of_two_statements(repairs):
    [(files, _)] = repairs(cart("import os; re.I"))
    assert files == cart("import re\n\nimport os; re.I")
