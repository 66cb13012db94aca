import asyncio

from notes.client import Notes
from notes.health import is_healthy


def echo(environ, start_response):
    start_response("200 OK", [])
    return [environ["QUERY_STRING"].encode()]


async def healthy(scope, receive, send):
    await send({"type": "http.response.start", "status": 200, "headers": []})
    await send({"type": "http.response.body", "body": b""})


def test_a_page_is_asked_for_by_number():
    assert Notes("http://notes.test", echo).page("/notes", 2) == "page=2"


def test_a_path_keeps_its_own_query():
    assert Notes("http://notes.test", echo).page("/notes?tag=tea", 2) == "tag=tea&page=2"


def test_an_application_that_answers_is_healthy():
    assert asyncio.run(is_healthy(healthy))
