"""A project whose tests need what its workflow or its Compose file provides."""

import socket

import pytest

from fixit.core.command import Service
from tests.support.model_server import block
from tests.support.project import FIX, RED, UNITTEST, unit_tests
from tests.support.sandboxes import require_server

WRONG = block("src/calc.py", "    return a - b", "    return a * b")
COUNTS_ONCE = unit_tests(
    "server = socket.create_connection((os.environ['CACHE_HOST'], 6379))\n"
    "server.sendall(b'INCR visits\\r\\n')\n"
    "self.assertEqual(server.recv(9), b':1\\r\\n')\n"
    "self.assertEqual(calc.add(2, 3), 5)",
    preamble="import calc, os, socket",
)
COMPOSE = """\
services:
  web: {build: ., environment: [CACHE_HOST=cache], depends_on: [cache]}
  cache: {image: redis:7}
"""


def workflow(job, script="python -m unittest discover -s tests"):
    text = f"on: push\njobs:\n  test:\n    {job}\n    steps:\n    - run: {script}\n"
    return {".github/workflows/ci.yml": text}


SETUPS = {
    "workflow": workflow("services: {cache: {image: redis}}\n    env: {CACHE_HOST: localhost}"),
    "compose": {"compose.yaml": COMPOSE, "Dockerfile": ""}
    | workflow("", "docker compose run --rm web python -m unittest discover -s tests"),
}


@pytest.mark.parametrize("files", SETUPS.values(), ids=SETUPS)
def test_a_bare_run_gives_each_trial_the_projects_services(make_project, files):
    require_server(Service("redis", "cache", 6379, "redis"))
    project = make_project(RED | files | {"tests/test_calc.py": COUNTS_ONCE}, packages=())
    result = project.repair([WRONG, FIX])
    assert (result.ending, len(result.verdicts)) == (("fixed", 0), 2)
    assert b"+    return a + b" in result.patch


def test_the_network_is_refused_where_it_would_hand_the_tests_a_real_database(make_project):
    with socket.create_server(("127.0.0.1", 0)) as own:
        port = own.getsockname()[1]
        job = f"services: {{db: {{image: postgres, ports: ['{port}:5432']}}}}"
        project = make_project(RED | workflow(job), packages=())
        result = project.fixit("run", "--model", "none", "--network", *UNITTEST)
    assert result.status == 2
    assert f"--port {port}" in " ".join(result.stderr.split())
