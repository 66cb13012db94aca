from members.schemas import MemberSchema, PageSchema
from members.search import QuerySchema, help_for


def test_a_member_is_a_reader_by_default():
    assert MemberSchema().load({"name": "A"}) == {"name": "A", "role": "reader"}


def test_a_blank_name_is_refused():
    assert MemberSchema().validate({"name": " "}) == {"name": ["A name cannot be blank."]}


def test_a_child_is_refused():
    assert "age" in MemberSchema().validate({"name": "A", "age": 9})


def test_a_page_is_wrapped():
    page = PageSchema(many=True).dump([{"name": "A"}])
    assert page == {"members": [{"name": "A", "country": "unknown"}]}


def test_a_query_has_a_limit_and_help():
    assert QuerySchema().load({"text": "a"})["limit"] == 20
    assert help_for("text") == "What to look for"
