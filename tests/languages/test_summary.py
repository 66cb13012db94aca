import pytest

from fixit.languages.logs.summary import summary_of


@pytest.mark.parametrize(
    ("message", "summary"),
    [
        (
            "expect(received).toBe(expected) // Object.is equality\n\nExpected: 5\nReceived: 4",
            "expect(received).toBe(expected)  Expected: 5  Received: 4",
        ),
        (
            "expect(received).toEqual(expected)\n\n- Expected  - 1\n+ Received  + 1\n\n"
            '  Object {\n    "a": 1,\n-   "b": 3,\n+   "b": 2,\n  }',
            'expect(received).toEqual(expected)  Expected: "b": 3  Received: "b": 2',
        ),
        (
            "assert.equal(received, expected)\n\nExpected value to be:\n  3\nReceived:\n  2",
            "assert.equal(received, expected)  Expected value to be: 3  Received: 2",
        ),
        (
            "expect(received).toThrow()\n\nReceived function did not throw",
            "expect(received).toThrow()  Received function did not throw",
        ),
        (
            f"expect(received).toBe(expected)\n\nExpected: {'1' * 500}\nReceived: 4",
            f"expect(received).toBe(expected)  Expected: {'1' * 59}…  Received: 4",
        ),
        ("expected 4 to be 5\n\nExpected: 5\nReceived: 4", "expected 4 to be 5"),
        ("\nassert 7 // 2 == 4\n  - 4\n  + 3", "assert 7 // 2 == 4"),
    ],
    ids=["values", "diff", "node:assert", "no value", "long value", "Vitest", "pytest"],
)
def test_a_summary_holds_the_values_once(message, summary):
    assert summary_of(message) == summary
