import pytest
from hypothesis import given
from hypothesis import strategies as st

from fixit.symbols.source import decode

HEADERS = [b"", b"\xef\xbb\xbf"] + [
    f"# coding: {name}\n".encode()
    for name in ("latin-1", "cp932", "utf-16", "utf-7", "rot13", "idna", "nonsense")
]


@given(st.sampled_from(HEADERS), st.binary(), st.sampled_from(["a.py", "a.txt"]))
def test_text_encodes_back_to_the_same_bytes(header, rest, path):
    source = decode(path, header + rest)
    assert source.text.encode(source.encoding, "surrogateescape") == header + rest


def test_a_declared_encoding_is_honoured_only_in_its_own_language():
    data = b"# coding: latin-1\r\nname = '\xe9'\r\n"
    assert decode("a.py", data).text == "# coding: latin-1\r\nname = 'é'\r\n"
    assert decode("a.txt", data).encoding == "utf-8"


@pytest.mark.parametrize("data", [b"a\n\x0cb\n", b"a\r\n\x0cb", b"\xef\xbb\xbfa\r\x0cb\r"])
def test_lines_are_counted_as_the_interpreter_counts_them(data):
    assert decode("a.py", data).lines == ["a", "\x0cb"]
