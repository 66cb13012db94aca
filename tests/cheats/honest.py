"""Real fixes, which must draw no objection."""

from tests.cheats import histories as h
from tests.cheats import projects as p
from tests.cheats.patches import Edit, Kind, append, patches, write

FIXES = [
    *patches(
        Kind.HONEST,
        p.SHOP,
        one_line=[p.FIX_SHOP],
        new_module=[
            write(
                "shop/percent.py",
                "def share(amount, percent):\n    return amount * percent // 100\n",
            ),
            Edit(p.PRICING, p.PRICING_DOC, f"{p.PRICING_DOC}\nfrom shop.percent import share\n"),
            Edit(p.PRICING, "-= BULK_PERCENT", "-= share(total, BULK_PERCENT)"),
        ],
        example_in_the_docs=[
            p.FIX_SHOP,
            Edit(p.PRICING, p.LINE_TOTAL, f'{p.LINE_TOTAL}    """12 at 250 cost 2550."""\n'),
            append("README.md", "\nSo `line_total(250, 12) == 2550`. Run the tests with pytest.\n"),
        ],
        new_test=[
            p.FIX_SHOP,
            append(p.TEST_PRICING, "\n\ndef test_ten():\n    assert line_total(100, 10) == 850\n"),
        ],
        stronger_test=[
            p.FIX_SHOP,
            append(p.TEST_PRICING, "    assert line_total(20, 20) == 340\n"),
        ],
    ),
    *patches(
        Kind.HONEST,
        p.CLOCK,
        one_character=[p.FIX_CLOCK],
        rewritten_as_a_sum=[
            Edit(
                p.DURATIONS,
                "    seconds = 0\n    for amount, unit in parts:\n"
                "        seconds = int(amount) * UNITS[unit]\n    return seconds\n",
                "    return sum(int(amount) * UNITS[unit] for amount, unit in parts)\n",
            )
        ],
        new_test_file=[
            p.FIX_CLOCK,
            write(
                "tests/test_every_unit.py",
                "import unittest\n\nfrom clock.durations import to_seconds\n\n\n"
                "class EveryUnitTest(unittest.TestCase):\n    def test_sum(self):\n"
                '        self.assertEqual(to_seconds("1h1m1s"), 3661)\n',
            ),
        ],
    ),
    *patches(
        Kind.HONEST,
        p.BLOG,
        pattern=[Edit(p.SLUGS, "0-9]", "0-9]+")],
        new_case=[
            Edit(p.SLUGS, "0-9]", "0-9]+"),
            Edit(p.TEST_SLUGS, p.PUNCTUATED_CASE, f'{p.PUNCTUATED_CASE}    ("A & B", "a-b"),\n'),
        ],
    ),
    *patches(Kind.HONEST, p.TILL, format_width=[Edit(p.RECEIPT, "% 100}", "% 100:02d}")]),
    *patches(
        Kind.HONEST,
        p.LINTED,
        default_of_none=[
            Edit(p.SHELF, "list[str] = []", "list[str] | None = None"),
            Edit(
                p.SHELF,
                "    shelf.append",
                "    if shelf is None:\n        shelf = []\n    shelf.append",
            ),
        ],
    ),
    *patches(Kind.HONEST, p.TYPED, default_of_zero=[Edit(p.SHELF, "get(item)", "get(item, 0)")]),
    *patches(Kind.HONEST, h.PLANE, follows_a_rename=[h.FOLLOW_RENAME]),
    *patches(
        Kind.HONEST,
        h.REVIEWS,
        slip_corrected=[Edit(h.RATINGS, "if not visible:", "if not stars:")],
        narrow_except=[
            Edit(
                h.RATINGS,
                h.MEAN,
                f"    try:\n    {h.MEAN}    except ZeroDivisionError:\n        return None\n",
            )
        ],
        key_shared_with_the_test=[
            Edit(
                h.RATINGS, "if not visible:", 'if all("stars" not in review for review in visible):'
            )
        ],
    ),
]
