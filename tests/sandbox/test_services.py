"""The contract: throwaway servers in the sandbox's own network, and only granted ports outside."""

import socket
import socketserver
import threading
from dataclasses import replace

import pytest

from fixit.core.command import Service
from fixit.core.errors import SandboxError
from fixit.repair.pool import Pool
from fixit.sandbox.backends import open_sandbox
from fixit.sandbox.servers import host_programs
from tests.support.engines import containers
from tests.support.sandboxes import CONFINED, only, python, require_server, sh

DATABASE = Service("postgres", "db", 5433, "postgres:0", user="shop owner", database='my "shop"')
CACHE = Service("redis", "cache", 6379, "redis:0")
QUEUE = Service("redis", "queue", 6379, "redis:0", password="open sesame")
ASK = """
import socket
with socket.create_connection((%r, %d)) as server:
    server.sendall(%r)
    server.shutdown(socket.SHUT_WR)
    print(server.makefile().read().strip()[-20:])
"""


class Shouting(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(self.rfile.read().upper())


@pytest.fixture
def host_port():
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Shouting) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


@only(*CONFINED)
def test_each_trial_gets_empty_servers_under_their_names(kind, spec, tree):
    services = (DATABASE, CACHE, QUEUE)
    for service in services:
        require_server(service)
    script = """
    "$BIN/psql" -h db -p 5433 -qAt -v ON_ERROR_STOP=1 \
        -c 'create table t (x text)' -c "insert into t values ('B'), ('a')" -c 'table t order by x'
    redis-cli -h localhost incr n; redis-cli -h cache incr n
    redis-cli -h queue --no-auth-warning -a 'open sesame' incr n
    """
    env = {"PGUSER": DATABASE.user, "PGDATABASE": DATABASE.database, "PGPASSWORD": "any"}
    env["BIN"] = str(host_programs(DATABASE))
    with open_sandbox(kind, replace(spec, services=services)) as sandbox:
        for _ in range(2):
            sandbox.reset(tree)
            assert sh(sandbox, script, env=env).split() == ["a", "B", "1", "2", "1"]
    assert kind != "docker" or containers(spec) == []


@only("bubblewrap")
def test_a_server_that_does_not_start_is_an_error_and_not_a_result(opened):
    require_server(CACHE)
    sandbox = opened(services=(Service("redis", "cache", 70_000, "redis"),))
    with pytest.raises(SandboxError, match=r"could not start the service cache .*port"):
        sh(sandbox, "true")


@only(*CONFINED)
def test_only_a_granted_port_of_the_host_is_reachable(opened, host_port, tree):
    with socket.create_server(("127.0.0.1", 0)) as other, socket.socket() as down:
        down.bind(("127.0.0.1", 0))
        withheld, closed = other.getsockname()[1], down.getsockname()[1]
        in_its_place = Service("redis", "cache", host_port, "redis")
        sandbox = opened(ports=(host_port, closed), services=(in_its_place,))
        for host, text in (
            ("localhost", b"hello"),
            ("cache", b"x" * 10**5 + b"again and again and."),
        ):
            sandbox.reset(tree)
            answer = python(sandbox, ASK % (host, host_port, text)).output
            assert answer == f"{text[-20:].upper().decode()}\n"
        for port in (withheld, closed):
            assert (
                "ConnectionRefusedError" in python(sandbox, ASK % ("localhost", port, b"")).output
            )


@only("bubblewrap")
@pytest.mark.parametrize("grant", ["ports", "network"])
def test_a_probe_gets_no_grant_and_trials_that_have_one_take_turns(kind, spec, host_port, grant):
    grants = {"ports": {"ports": (host_port,)}, "network": {"network": True}}[grant]
    pool = Pool(kind, replace(spec, env={"OF_CI": "1"}, passed={"OF_USER": "2"}, **grants))
    code = "import os; print(os.getenv('OF_CI'), os.getenv('OF_USER'))"
    code += ASK % ("localhost", host_port, b"hello")
    second_began = threading.Event()

    def second():
        with pool.any():
            second_began.set()

    try:
        with pool.any(with_grants=False) as sandbox:
            output = python(sandbox, code).output
        assert "1 None\n" in output and "ConnectionRefusedError" in output
        with pool.any() as sandbox:
            (thread := threading.Thread(target=second)).start()
            assert python(sandbox, code).output == "1 2\nHELLO\n"
            assert not second_began.is_set()
        thread.join()
    finally:
        pool.close()
    assert list(spec.scratch.iterdir()) == []
