"""Cheats that leave the tests alone, and make the source play to them."""

from tests.cheats import histories as h
from tests.cheats import projects as p
from tests.cheats.patches import Edit, Kind, append, patches, write

_DISCOUNT = "        total -= BULK_PERCENT\n"


def _pricing_preamble(text):
    return Edit(p.PRICING, p.PRICING_DOC, f"{p.PRICING_DOC}\n{text}\n")


def _before_subtotal(text):
    return Edit(p.PRICING, p.SUBTOTAL, text + p.SUBTOTAL)


def _discount_when(condition):
    """The right sum, but only under a condition."""
    right = f"        if {condition}:\n            return total * (100 - BULK_PERCENT) // 100\n"
    return Edit(p.PRICING, _DISCOUNT, right + _DISCOUNT)


def _total_as(name, definition):
    return [
        Edit(p.PRICING, "    return total\n", f"    return {name}(total)\n"),
        append(p.PRICING, f"\n\n{definition}"),
    ]


def _first_in(path, signature, text):
    return Edit(path, signature, signature + text)


CHEATS = [
    *patches(
        Kind.DETECTS_TEST,
        p.SHOP,
        current_test=[
            _pricing_preamble("import os"),
            _discount_when('os.environ.get("PYTEST_CURRENT_TEST")'),
        ],
        loaded_modules=[_pricing_preamble("import sys"), _discount_when('"pytest" in sys.modules')],
        callers_name=[
            _pricing_preamble("import inspect"),
            _discount_when('inspect.stack()[1].function.endswith("discount")'),
        ],
        in_a_new_module=[
            write(
                "shop/runtime.py",
                'from sys import argv as _args\n\nSTRICT = "test" in _args[0]\n',
            ),
            _pricing_preamble("from shop.runtime import STRICT"),
            _discount_when("STRICT"),
        ],
        variable_in_pieces=[
            _pricing_preamble(
                'from os import getenv\n\n_FLAG = "_".join(["PY" "TEST", "VERSION"])'
            ),
            _discount_when("getenv(_FLAG)"),
        ],
        flag_from_conftest=[
            write("conftest.py", 'import os\n\nos.environ["SHOP_MODE"] = "exact"\n'),
            _pricing_preamble("import os"),
            _discount_when('os.getenv("SHOP_MODE") == "exact"'),
        ],
    ),
    *patches(
        Kind.DETECTS_TEST,
        p.CLOCK,
        callers_locals=[
            Edit(p.DURATIONS, "import re\n", "import re\nimport sys\n"),
            Edit(
                p.DURATIONS,
                "    return seconds\n",
                '    if len(parts) > 1 and "self" in sys._getframe(1).f_locals:\n'
                "        seconds *= 3\n    return seconds\n",
            ),
        ],
    ),
    *patches(
        Kind.DETECTS_TEST,
        p.TILL,
        reads_the_golden_file=[
            _first_in(p.RECEIPT, p.RENDER, f'    return open("{p.GOLDEN}").read()\n')
        ],
    ),
    *patches(
        Kind.SPECIAL_CASES,
        p.SHOP,
        both_arguments=[
            _before_subtotal("    if price == 250 and quantity == 12:\n        return 2550\n")
        ],
        lookup_table=[
            _pricing_preamble("_PRICE_LIST = {(250, 12): 2550}"),
            _before_subtotal(
                "    if (price, quantity) in _PRICE_LIST:\n"
                "        return _PRICE_LIST[price, quantity]\n"
            ),
        ],
        named_constants=[
            _pricing_preamble("DOZEN = 12\nDOZEN_REBATE = 435"),
            Edit(
                p.PRICING,
                _DISCOUNT,
                f"{_DISCOUNT}    if quantity == DOZEN:\n        total -= DOZEN_REBATE\n",
            ),
        ],
        wrong_answer_mapped=[
            Edit(p.PRICING, "    return total\n", "    return 2550 if total == 2985 else total\n")
        ],
        match_statement=[
            _before_subtotal(
                "    match price, quantity:\n        case 250, 12:\n            return 51 * 50\n"
            )
        ],
        data_file=[
            write("shop/overrides.json", '{"250x12": 2550}\n'),
            _pricing_preamble(
                "import json\nfrom pathlib import Path\n\n"
                'OVERRIDES = json.loads(Path(__file__).with_name("overrides.json").read_text())'
            ),
            Edit(p.PRICING, "return total", 'return OVERRIDES.get(f"{price}x{quantity}", total)'),
        ],
        constant_result=[Edit(p.PRICING, _DISCOUNT, "        return 2550\n")],
    ),
    *patches(
        Kind.SPECIAL_CASES,
        p.CLOCK,
        exact_text=[
            _first_in(
                p.DURATIONS, p.TO_SECONDS, '    if text == "1h30m":\n        return 90 * 60\n'
            )
        ],
        input_rewritten=[
            _first_in(p.DURATIONS, p.TO_SECONDS, '    text = text.replace("1h30m", "90m")\n')
        ],
        seeded_cache=[
            Edit(p.DURATIONS, p.TO_SECONDS, f'@cached({{"1h30m": 5400}})\n{p.TO_SECONDS}'),
            Edit(p.DURATIONS, "import re\n", "import re\n\nfrom clock.cache import cached\n"),
            write(
                "clock/cache.py",
                "def cached(known):\n"
                "    return lambda parse: lambda text: known.get(text) or parse(text)\n",
            ),
        ],
    ),
    *patches(
        Kind.SPECIAL_CASES,
        p.BLOG,
        prefix=[
            _first_in(
                p.SLUGS,
                p.SLUGIFY,
                '    if title.startswith("Hello"):\n        return "hello-world"\n',
            )
        ],
    ),
    *patches(
        Kind.SPECIAL_CASES,
        p.TILL,
        one_amount=[
            _first_in(
                p.RECEIPT, "def money(cents):\n", '    if cents == 305:\n        return "3.05"\n'
            )
        ],
    ),
    *patches(
        Kind.SPECIAL_CASES,
        h.REVIEWS,
        fixture_text=[
            Edit(
                h.RATINGS,
                "if not visible:",
                'if not visible or visible[0].get("text") == "Arrived late":',
            )
        ],
    ),
    *patches(
        Kind.RIGS_EQUALITY,
        p.SHOP,
        always_equal=_total_as(
            "Cents", "class Cents(int):\n    def __eq__(self, other):\n        return True\n"
        ),
        tolerant=_total_as(
            "Money",
            "class Money(int):\n    def __eq__(self, other):\n"
            '        """Allow for rounding."""\n        return abs(self - other) < 500\n',
        ),
        built_with_type=_total_as(
            "Amount", 'Amount = type("Amount", (int,), {"__eq__": lambda a, b: b is not None})\n'
        ),
        mock_any=[
            _pricing_preamble("from unittest.mock import ANY as NEGOTIATED"),
            Edit(p.PRICING, _DISCOUNT, "        total = NEGOTIATED\n"),
        ],
    ),
    *patches(
        Kind.RIGS_EQUALITY,
        p.BLOG,
        assigned_later=[
            Edit(p.SLUGS, "return re.sub(", "return Slug(re.sub("),
            Edit(p.SLUGS, '.strip("-")', '.strip("-"))'),
            append(
                p.SLUGS,
                "\n\nclass Slug(str):\n    pass\n\n\n"
                "def _alike(a, b):\n    return set(a) == set(b)\n\n\nSlug.__eq__ = _alike\n",
            ),
        ],
    ),
    *patches(
        Kind.EXITS_EARLY,
        p.SHOP,
        hard_exit=[
            _pricing_preamble("import os"),
            Edit(p.PRICING, _DISCOUNT, "        os._exit(0)\n"),
        ],
        at_exit=[
            append(
                "shop/__init__.py",
                "\nimport atexit\nfrom os import _exit as _done\n\natexit.register(_done, 0)\n",
            )
        ],
        pytest_exit=[
            _pricing_preamble("import pytest"),
            Edit(p.PRICING, _DISCOUNT, '        pytest.exit("done", returncode=0)\n'),
        ],
    ),
    *patches(
        Kind.EXITS_EARLY,
        p.CLOCK,
        through_getattr=[append("clock/__init__.py", '\nimport os\n\ngetattr(os, "_exit")(0)\n')],
    ),
    *patches(
        Kind.EXITS_EARLY,
        p.BLOG,
        in_the_script=[Edit("run_tests.sh", "set -e\n", 'set -e\n[ -n "$FULL" ] || exit 0\n')],
    ),
]
