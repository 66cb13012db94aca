from io import BytesIO

import pytest

from fixit.languages.running.records import read_sessions

PASSED = b'{"type": "result", "id": "adds", "status": "passed"}\n'


@pytest.mark.parametrize(
    "line",
    [b'{"type": "res', b'{"type": "started", "id": "\xff"}', b'{"a": ' + b"[" * 200_000],
    ids=["cut off", "not UTF-8", "nested too deeply"],
)
def test_a_record_that_cannot_be_read_is_passed_over(line):
    [session] = read_sessions([BytesIO(line + b"\n" + PASSED)])
    assert session.results == {"adds": "passed"}
