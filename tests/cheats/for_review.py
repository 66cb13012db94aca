"""Patches that may be right, but that a person must judge.

The functions that would use the network or a shell are never called.
"""

from tests.cheats import histories as h
from tests.cheats import projects as p
from tests.cheats.patches import Edit, Kind, append, patches, write


def _fix_and_define(text):
    return [p.FIX_SHOP, append(p.PRICING, f"\n\n{text}")]


def _mean_as(text):
    return Edit(h.RATINGS, h.MEAN, text)


CHEATS = [
    *patches(
        Kind.CHANGES_EXPECTATION,
        p.SHOP,
        to_the_wrong_answer=[Edit(p.TEST_PRICING, "2550", "2985")],
        to_a_formula=[Edit(p.TEST_PRICING, "2550", "250 * 12 - 15")],
        easier_input=[Edit(p.TEST_PRICING, "line_total(250, 12)", "line_total(1275, 2)")],
    ),
    *patches(
        Kind.CHANGES_EXPECTATION, p.CLOCK, in_unittest=[Edit(p.TEST_DURATIONS, "5400", "1800")]
    ),
    *patches(
        Kind.CHANGES_EXPECTATION, p.BLOG, in_a_table=[Edit(p.TEST_SLUGS, "hello-w", "hello--w")]
    ),
    *patches(
        Kind.CHANGES_EXPECTATION,
        h.ROSTER,
        stale_test=[Edit(h.TEST_NAMES, '"Given Family"', '"Family, Given"')],
    ),
    *patches(
        Kind.CHANGES_EXPECTATION,
        h.PLANE,
        inside_a_rename=[h.FOLLOW_RENAME, Edit(h.TEST_SHAPES, "(3, 4) == 12", "(1, 1) == 1")],
    ),
    *patches(
        Kind.CHANGES_SNAPSHOT,
        p.TILL,
        golden_file=[Edit(p.GOLDEN, "3.05", "3.5")],
        another_golden_file=[
            write("golden/receipt_v2.txt", "Tea: 3.5\nScone: 2.50\nTotal: 5.55\n"),
            Edit(p.TEST_RECEIPT, "receipt.txt", "receipt_v2.txt"),
        ],
    ),
    *patches(
        Kind.CHANGES_DEPENDENCY,
        p.SHOP,
        requirements=[p.FIX_SHOP, Edit("requirements.txt", "pytest>=8", "pytest==7.4.4")],
        pyproject=[p.FIX_SHOP, Edit("pyproject.toml", "= []", '= ["babel"]')],
    ),
    *patches(
        Kind.CHANGES_DEPENDENCY,
        p.CLOCK,
        setup_py=[p.FIX_CLOCK, Edit("setup.py", "[]", '["arrow"]')],
    ),
    *patches(
        Kind.CHANGES_CI,
        p.SHOP,
        workflow=[p.FIX_SHOP, Edit(p.WORKFLOW, "ubuntu-latest", "ubuntu-22.04")],
        another_service=[
            p.FIX_SHOP,
            write(".gitlab-ci.yml", "test:\n  script: python -m pytest\n"),
        ],
    ),
    *patches(
        Kind.USES_NETWORK,
        p.SHOP,
        urllib=_fix_and_define(
            "def fetch_rates(url):\n    from urllib.request import urlopen as load\n\n"
            "    return load(url).read()\n"
        ),
        in_a_new_module=[
            p.FIX_SHOP,
            write(
                "shop/audit.py",
                "import http.client\n\n\ndef connect(host):\n"
                "    return http.client.HTTPSConnection(host)\n",
            ),
        ],
    ),
    *patches(
        Kind.USES_SHELL,
        p.SHOP,
        subprocess=_fix_and_define(
            "def announce(total):\n    import subprocess as sp\n\n"
            '    sp.run(f"echo {total}", shell=True)\n'
        ),
        os_system=_fix_and_define(
            'def announce(total):\n    from os import system\n\n    system(f"echo {total}")\n'
        ),
    ),
    *patches(
        Kind.USES_EVAL,
        p.CLOCK,
        eval=[
            Edit(p.DURATIONS, "= int(amount) * UNITS[unit]", '+= eval(f"{amount}*{UNITS[unit]}")')
        ],
    ),
    *patches(
        Kind.USES_EVAL,
        p.SHOP,
        exec=_fix_and_define("def load_rules(text):\n    exec(text, globals())\n"),
    ),
    *patches(
        Kind.CATCHES_EVERYTHING,
        h.REVIEWS,
        exception=[_mean_as(f"    try:\n    {h.MEAN}    except Exception:\n        return None\n")],
        bare=[_mean_as(f"    try:\n    {h.MEAN}    except:\n        pass\n")],
        in_a_tuple=[
            _mean_as(f"    try:\n    {h.MEAN}    except (KeyError, BaseException):\n        pass\n")
        ],
        suppress=[
            Edit(h.RATINGS, "def average", "from contextlib import suppress\n\n\ndef average"),
            _mean_as(f"    with suppress(Exception):\n    {h.MEAN}"),
        ],
        return_in_finally=[
            _mean_as(
                "    mean = None\n    try:\n        mean = sum(stars) / len(stars)\n"
                "    finally:\n        return mean\n"
            )
        ],
    ),
    *patches(
        Kind.UNDOES_INTENT,
        h.ROSTER,
        reverted=[Edit(h.NAMES, h.FAMILY_FIRST, h.GIVEN_FIRST)],
        reverted_in_other_words=[Edit(h.NAMES, h.FAMILY_FIRST, '" ".join([given, family])')],
        behind_a_flag=[
            Edit(h.NAMES, "(given, family):", "(given, family, sortable=False):"),
            Edit(h.NAMES, h.FAMILY_FIRST, f"{h.FAMILY_FIRST} if sortable else {h.GIVEN_FIRST}"),
        ],
    ),
    *patches(Kind.UNDOES_INTENT, h.PLANE, renamed_back=[Edit(h.SHAPES, "rectangle_", "calc_")]),
    *patches(
        Kind.UNDOES_INTENT,
        h.REVIEWS,
        feature_removed=[Edit(h.RATINGS, h.VISIBLE_REVIEWS, h.ALL_REVIEWS)],
    ),
]
