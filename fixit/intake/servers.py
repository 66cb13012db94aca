"""Recognises a database in a workflow's or a Compose file's description of a container."""

import re
from collections.abc import Mapping, Sequence

from fixit.core.command import Service
from fixit.intake.scripts import plain

_POSTGRES = re.compile(r"(^|/)(postgres(ql)?|postgis|pgvector|timescaledb)([:@]|$)")
_REDIS = re.compile(r"(^|/)(redis|valkey)([:@]|$)")
_HOST = re.compile(r"\w[\w.-]*")


def server(
    name: str, image: str, env: Mapping[str, str], ports: Sequence[str], command: str = ""
) -> Service | None:
    """`ports` holds mappings such as `5433:5432`, for tests that use the published port."""
    if not _HOST.fullmatch(name):
        return None
    if _POSTGRES.search(image):
        env = plain(env)
        user = env.get("POSTGRES_USER") or "postgres"
        database = env.get("POSTGRES_DB") or user
        return Service("postgres", name, _published(5432, ports), image, user, database)
    if _REDIS.search(image):
        password = re.search(r"--requirepass\s+['\"]?([^\s'\"]+)", command)
        secret = password[1] if password else ""
        return Service("redis", name, _published(6379, ports), image, password=secret)
    return None


def _published(port: int, mappings: Sequence[str]) -> int:
    matches = (re.search(rf"(?:^|:)(\d{{4,5}}):{port}(/tcp)?$", mapping) for mapping in mappings)
    return next((int(match[1]) for match in matches if match and int(match[1]) < 2**16), port)
