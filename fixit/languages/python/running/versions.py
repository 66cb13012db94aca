"""The versions in an environment, read from its files."""

import re

from fixit.languages.python.running.environment import Environment


def installed(environment: Environment) -> dict[str, str]:
    found = (path for site in environment.site_packages for path in site.glob("*.dist-info"))
    pins = (path.stem.rpartition("-") for path in found)
    packages = {re.sub(r"[-_.]+", "-", name).lower(): version for name, _, version in pins}
    return packages | {"python": _interpreter(environment)}


def _interpreter(environment: Environment) -> str:
    config = (environment.prefix / "pyvenv.cfg").read_text() if environment.is_virtual else ""
    stated = re.search(r"(?m)^version(?:_info)? *= *(\d+(?:\.\d+){1,2})", config)
    return stated[1] if stated else environment.library_name.removeprefix("python")
