import io
import re
import socket
import struct
import subprocess
import tarfile
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fixit.core.checks import Limit
from fixit.core.errors import SandboxError
from fixit.core.trees import Change
from fixit.sandbox import engine
from fixit.sandbox.attached import take_frames
from fixit.sandbox.backends import choose, open_sandbox, sweep
from tests.support.engines import containers, proxied_engine, remote_engine
from tests.support.files import write_files
from tests.support.sandboxes import Sleep, eventually, require, sh


@pytest.fixture
def kind():
    require("docker")
    return "docker"


@pytest.fixture
def api(kind):
    with closing(engine.connect()) as client:
        yield client


@pytest.fixture
def make_image(api):
    """Make an image of these host files and nothing else."""
    name = f"fixit-test-{uuid.uuid4().hex[:8]}"

    def make(paths, changes=()):
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w", dereference=True) as tar:
            folders = {folder for path in paths for folder in Path(path).parents[:-1]}
            for path in [*sorted(folders), *paths]:
                tar.add(path, recursive=False)
        api.import_image_from_data(archive.getvalue(), repository=name, changes=list(changes))
        return name

    yield make
    api.remove_image(name, force=True)


def test_one_container_serves_trial_after_trial(sandbox, spec, tree):
    sh(sandbox, "touch new; sleep 9 &")
    first = containers(spec)
    sandbox.reset(tree)
    sandbox.run(["false"], timeout=60)
    assert len(first) == 1
    assert containers(spec) == first


def test_a_container_killed_during_a_command_is_a_result_and_is_replaced(sandbox, spec, api):
    sleep = Sleep()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(sandbox.run, sleep.argv, timeout=60)
        eventually(sleep.is_running)
        api.kill(*containers(spec))
    assert running.result().exit_status == 137
    assert sh(sandbox, "cat app.txt") == "one\n"


def test_a_container_killed_while_idle_costs_no_trial(sandbox, spec, api):
    sh(sandbox, "true")
    api.kill(*containers(spec))
    assert sh(sandbox, "cat app.txt") == "one\n"


def test_an_engine_that_dies_is_an_error_and_not_a_result(kind, spec):
    sleep = Sleep()
    with proxied_engine() as proxy, open_sandbox(kind, spec) as sandbox:
        with ThreadPoolExecutor() as pool:
            running = pool.submit(sandbox.run, sleep.argv, timeout=60)
            eventually(sleep.is_running)
            proxy.dead.set()
        for attempt in (running.result, lambda: sh(sandbox, "true")):
            with pytest.raises(SandboxError, match="Docker"):
                attempt()
    eventually(lambda: containers(spec) == [])


def test_auto_passes_over_an_engine_that_cannot_see_our_files(kind, spec):
    require("bubblewrap")
    assert choose("auto", spec) == "docker"
    with proxied_engine(lambda data: data.replace(b"/scratch/", b"/missing/")):
        assert choose("auto", spec) == "bubblewrap"
        with pytest.raises(SandboxError, match="see its files"):
            choose("docker", spec)
    assert containers(spec) == []


def test_sweep_removes_a_container_that_never_started(api, spec):
    image = engine.empty_image(api, {"bin": "usr/bin"})
    api.create_container(image, ["sh"], labels={engine.LABEL: engine.label(spec.scratch)})
    sweep(spec.scratch / "of another repository")
    assert len(containers(spec)) == 1
    sweep(spec.scratch)
    assert containers(spec) == []


@pytest.fixture
def only_a_shell():
    return ["/bin/sh", *re.findall(r"/\S+", subprocess.check_output(["ldd", "/bin/sh"], text=True))]


def test_an_image_needs_only_a_shell_and_keeps_its_variables(
    make_image, only_a_shell, spec, tree, checkout
):
    image = make_image(only_a_shell, ["ENV A=image B=image", 'ENTRYPOINT ["/absent"]'])
    write_files(checkout, {"deps/lib": ""})
    spec = replace(spec, image=image, env={"B": "spec"}, borrowed=(checkout / "deps",))
    with open_sandbox(choose("auto", spec), spec) as sandbox:
        sandbox.reset(tree)
        shown = sh(sandbox, 'test ! -e /usr/bin/env; : >/tmp/x; : >~/x; echo "$A $B" * deps/*')
    assert shown == "image spec app.txt deps src deps/lib\n"


def test_a_remote_engine_gets_copies_and_forgets_them_at_each_reset(
    make_image, only_a_shell, spec, tree, checkout
):
    write_files(checkout, {"deps/lib": "", "app.txt": "in the image", "deleted.txt": ""})
    image = make_image([*only_a_shell, checkout / "app.txt", checkout / "deleted.txt"])
    spec = replace(spec, image=image, borrowed=(checkout / "deps",))
    show = "read -r text <app.txt; echo $text * deps/*"
    with remote_engine(), open_sandbox("docker", spec) as sandbox:
        sandbox.reset(tree)
        sandbox.put({"io/in": b"question\n"})
        sh(sandbox, "read -r text </fixit/io/in; echo $text! >/fixit/io/out; : >litter")
        assert [file.read() for file in sandbox.collect("io")] == [b"question\n", b"question!\n"]
        assert sh(sandbox, show) == "one app.txt deps litter src deps/lib\n"
        assert [path for path, _ in sandbox.written(tree)] == ["litter"]
        sandbox.reset(tree.changed([Change("app.txt", b"one\n", b"uno\n")]))
        assert sh(sandbox, show) == "uno app.txt deps src deps/lib\n"
        hung = sandbox.run(["sh", "-c", "echo so far >/fixit/late; while :; do :; done"], timeout=1)
        assert hung.stopped_by is Limit.TIME
        assert [file.read() for file in sandbox.collect(".")] == [b"so far\n"]
    assert containers(spec) == []


def test_a_remote_engine_cannot_be_granted_a_port(make_image, only_a_shell, spec):
    spec = replace(spec, image=make_image(only_a_shell), ports=(5432,))
    with remote_engine(), pytest.raises(SandboxError, match="another machine"):
        choose("docker", spec)


def test_an_image_without_a_shell_is_a_clear_error(make_image, spec):
    with pytest.raises(SandboxError, match="needs /bin/sh"):
        choose("docker", replace(spec, image=make_image(["/bin/true"])))
    assert containers(spec) == []


def test_an_image_that_cannot_be_pulled_is_a_clear_error(kind, spec):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        image = f"127.0.0.1:{refusing.getsockname()[1]}/absent:1"
        with pytest.raises(SandboxError, match=f"docker pull {image}"):
            choose("auto", replace(spec, image=image))


@given(st.lists(st.binary(max_size=20)), st.integers(1, 30))
def test_frames_are_read_wherever_the_stream_is_cut(contents, step):
    stream = b"".join(struct.pack(">BxxxI", 1, len(data)) + data for data in contents)
    unread, taken = bytearray(), b""
    for start in range(0, len(stream), step):
        unread += stream[start : start + step]
        taken += take_frames(unread)
    assert (taken, unread) == (b"".join(contents), b"")
