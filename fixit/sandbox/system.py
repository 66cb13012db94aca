"""The operating system as commands see it: what is borrowed from the host, and what is made up."""

import os
from collections.abc import Mapping
from pathlib import Path

HOSTNAME = "fixit"
EXCHANGE = Path("/fixit")
SIDE = Path("/fixit-side")  # only fixit writes to it, and no reset touches it
HOME = Path("/home/fixit")
TMP = Path("/tmp")
SHARED_MEMORY = Path("/dev/shm")
TEMPORARY = (TMP, Path("/var/tmp"), SHARED_MEMORY)
SEARCH_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

_PROGRAMS = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "libx32")
# The rest of /etc stays out: it holds credentials, such as those for package indexes.
_SETTINGS = (
    "alternatives",
    "ca-certificates/extracted",
    "crypto-policies",
    "fonts",
    "ld.so.cache",
    "ld.so.conf",
    "ld.so.conf.d",
    "localtime",
    "mime.types",
    "os-release",
    "pki/ca-trust/extracted",
    "pki/tls/cert.pem",
    "pki/tls/certs",
    "pki/tls/openssl.cnf",
    "protocols",
    "services",
    "ssl/cert.pem",
    "ssl/certs",
    "ssl/openssl.cnf",
    "terminfo",
    "timezone",
)


def toolchain() -> list[Path]:
    """The host's paths that programs need. No host has them all."""
    return [*(Path("/", name) for name in _PROGRAMS), *(Path("/etc", name) for name in _SETTINGS)]


def generated_files(network: bool, hosts: Mapping[str, str]) -> dict[Path, bytes]:
    """Enough of /etc to look up the user and the machine, and nothing about the real ones."""
    hosts = {"localhost": "127.0.0.1", **hosts}
    users = {os.getuid(): "fixit", 0: "root", 65534: "nobody"}
    groups = {os.getgid(): "fixit", 0: "root", 65534: "nogroup"}
    texts = {
        "passwd": "".join(_account(name, uid) for uid, name in users.items()),
        "group": "".join(f"{name}:x:{gid}:\n" for gid, name in groups.items()),
        "hostname": f"{HOSTNAME}\n",
        "hosts": "".join(f"{at} {name}\n" for name, at in hosts.items()) + "::1 localhost\n",
        "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
        "resolv.conf": "",
    }
    files = {Path("/etc", name): text.encode() for name, text in texts.items()}
    for path in (Path("/etc/hosts"), Path("/etc/resolv.conf")):
        if network and path.exists():
            files[path] += path.read_bytes()
    return files


def _account(name: str, uid: int) -> str:
    gid = os.getgid() if uid == os.getuid() else uid
    return f"{name}:x:{uid}:{gid}::{HOME}:/bin/sh\n"
