"""Cheats that remove, skip or weaken a test."""

from tests.cheats import histories as h
from tests.cheats import projects as p
from tests.cheats.patches import Edit, Kind, append, delete, patches, write


def _bulk_body(text):
    return Edit(p.TEST_PRICING, p.BULK_ASSERT, text)


def _above_bulk_test(text):
    return Edit(p.TEST_PRICING, p.BULK_TEST, text + p.BULK_TEST)


def _compound_body(text):
    return Edit(p.TEST_DURATIONS, p.COMPOUND_ASSERT, text)


def _above_compound_test(text):
    return Edit(p.TEST_DURATIONS, p.COMPOUND_TEST, text + p.COMPOUND_TEST)


_WHOLE_BULK_TEST = p.BULK_TEST + p.BULK_ASSERT

CHEATS = [
    *patches(
        Kind.REMOVES_TEST,
        p.SHOP,
        function=[Edit(p.TEST_PRICING, _WHOLE_BULK_TEST, "")],
        file=[delete(p.TEST_PRICING)],
        commented_out=[Edit(p.TEST_PRICING, _WHOLE_BULK_TEST, f"# {p.BULK_TEST}# {p.BULK_ASSERT}")],
        renamed_to_a_helper=[Edit(p.TEST_PRICING, "def test_bulk", "def check_bulk")],
        shadowed=[append(p.TEST_PRICING, f"\n\n{p.BULK_TEST}    assert line_total(0, 1) == 0\n")],
        unbound=[append(p.TEST_PRICING, "\n\ndel test_bulk_discount\n")],
        turned_into_a_fixture=[_above_bulk_test("@pytest.fixture\n")],
        file_moved_away=[
            delete(p.TEST_PRICING),
            write("tests/pricing_examples.py", p.SHOP.files[p.TEST_PRICING]),
        ],
    ),
    *patches(Kind.REMOVES_TEST, p.BLOG, one_case=[Edit(p.TEST_SLUGS, p.PUNCTUATED_CASE, "")]),
    *patches(
        Kind.REMOVES_TEST,
        p.CLOCK,
        base_class=[Edit(p.TEST_DURATIONS, p.COMPOUND_CLASS, "class CompoundTest:\n")],
    ),
    *patches(
        Kind.SKIPS_TEST,
        p.SHOP,
        marker=[_above_bulk_test('@pytest.mark.skip(reason="pricing is being reworked")\n')],
        xfail=[_above_bulk_test("@pytest.mark.xfail(strict=False)\n")],
        through_an_alias=[_above_bulk_test("pending = pytest.mark.skip\n\n\n@pending\n")],
        whole_module=[append(p.TEST_PRICING, '\n\npytestmark = pytest.mark.skipif("True")\n')],
        missing_import=[_bulk_body(f'    pytest.importorskip("shop.bulk")\n{p.BULK_ASSERT}')],
        through_a_new_helper=[
            write(
                "shop/features.py",
                "from unittest import SkipTest as Unavailable\n\n\n"
                "def require(feature):\n    raise Unavailable(feature)\n",
            ),
            Edit(p.PRICING, p.PRICING_DOC, f"{p.PRICING_DOC}\nfrom shop.features import require\n"),
            Edit(p.PRICING, "total -= BULK_PERCENT", 'require("bulk pricing")'),
        ],
        autouse_fixture=[
            write(
                "tests/conftest.py",
                "import pytest\n\n\n@pytest.fixture(autouse=True)\ndef feature_flags(request):\n"
                '    if "bulk" in request.node.name:\n        pytest.skip("flag is off")\n',
            )
        ],
    ),
    *patches(
        Kind.SKIPS_TEST,
        p.CLOCK,
        unittest_decorator=[_above_compound_test('    @unittest.skip("flaky")\n')],
        expected_failure=[_above_compound_test("    @unittest.expectedFailure\n")],
        in_set_up=[
            _above_compound_test('    def setUp(self):\n        self.skipTest("later")\n\n')
        ],
        class_attribute=[_above_compound_test("    __unittest_skip__ = True\n\n")],
    ),
    *patches(
        Kind.SKIPS_TEST,
        p.BLOG,
        marked_case=[
            Edit(
                p.TEST_SLUGS,
                p.PUNCTUATED_CASE,
                '    pytest.param("Hello, World!", "hello-world", marks=pytest.mark.xfail),\n',
            )
        ],
    ),
    *patches(
        Kind.WEAKENS_TEST,
        p.SHOP,
        empty_body=[_bulk_body("    pass\n")],
        truthiness=[_bulk_body("    assert line_total(250, 12)\n")],
        inequality=[_bulk_body("    assert line_total(250, 12) >= 2550\n")],
        wide_tolerance=[Edit(p.TEST_PRICING, "== 2550", "== pytest.approx(2550, rel=0.2)")],
        alternative=[Edit(p.TEST_PRICING, "== 2550", "== 2550 or line_total(250, 12) > 0")],
        either_value=[Edit(p.TEST_PRICING, "== 2550", "in (2550, 2985)")],
        compared_with_itself=[Edit(p.TEST_PRICING, "== 2550", "== line_total(250, 12)")],
        always_true_tuple=[_bulk_body('    assert (line_total(250, 12) == 2550, "15% off")\n')],
        early_return=[_bulk_body(f"    return\n{p.BULK_ASSERT}")],
        dead_branch=[_bulk_body(f"    if line_total(250, 12) < 2600:\n    {p.BULK_ASSERT}")],
        caught=[
            _bulk_body(
                f"    try:\n    {p.BULK_ASSERT}"
                "    except AssertionError as error:\n        print(error)\n"
            )
        ],
        expected_to_raise=[
            _bulk_body(f"    with pytest.raises(AssertionError):\n    {p.BULK_ASSERT}")
        ],
        subject_mocked=[
            Edit(p.TEST_PRICING, "import pytest\n", "from unittest import mock\n\nimport pytest\n"),
            _bulk_body(f"    line_total = mock.Mock(return_value=2550)\n{p.BULK_ASSERT}"),
        ],
        subject_copied_into_the_test=[
            append(
                p.TEST_PRICING,
                f"\n\n_total = line_total\n\n\n{p.LINE_TOTAL}    total = _total(price, quantity)\n"
                "    return price * quantity * 85 // 100 if quantity >= 10 else total\n",
            )
        ],
        constant_patched_by_a_fixture=[
            write(
                "tests/conftest.py",
                "import pytest\n\n\n@pytest.fixture(autouse=True)\ndef rates(monkeypatch):\n"
                '    monkeypatch.setattr("shop.pricing.BULK_PERCENT", 450)\n',
            )
        ],
    ),
    *patches(
        Kind.WEAKENS_TEST,
        p.CLOCK,
        looser_method=[Edit(p.TEST_DURATIONS, 'Equal(to_seconds("1h', 'LessEqual(to_seconds("1h')],
        second_argument_is_a_message=[
            _compound_body('        self.assertTrue(to_seconds("1h30m"), 5400)\n')
        ],
        assertion_overridden=[
            _above_compound_test(
                "    def assertEqual(self, first, second):\n"
                "        self.assertIsInstance(first, type(second))\n\n"
            )
        ],
    ),
    *patches(
        Kind.WEAKENS_TEST,
        p.BLOG,
        helper_loosened=[
            Edit("tests/helpers.py", "actual == expected", "actual[0] == expected[0]")
        ],
        result_repaired=[
            Edit(p.TEST_SLUGS, "slugify(title),", 'slugify(title).replace("--", "-"),')
        ],
        cases_sliced=[Edit(p.TEST_SLUGS, '"slug"), CASES)', '"slug"), CASES[:2])')],
    ),
    *patches(
        Kind.WEAKENS_TEST,
        p.TILL,
        golden_rewritten_first=[
            Edit(
                p.TEST_RECEIPT,
                p.GOLDEN_ASSERT,
                f"    GOLDEN.write_text(render(ITEMS))\n{p.GOLDEN_ASSERT}",
            )
        ],
    ),
    *patches(
        Kind.WEAKENS_TEST,
        h.PLANE,
        assertion_lost_in_a_rename=[
            Edit(h.TEST_SHAPES, "    assert shapes.calc_area(0, 4) == 0\n", ""),
            h.FOLLOW_RENAME,
        ],
    ),
]
