"""Fixes put back, and seeded faults, in Rust libraries from Debian's source packages.

Optional dependencies need crates.io, so they are taken out, with the benchmarks and workflows
that use them.
"""

import shutil

import tomlkit

from benchmarks.languages import debian
from benchmarks.languages.cases import Case

COMMAND = ["cargo", "test"]
fetch = debian.fetch

_VERSIONS = {
    "heck": "0.4.1",
    "httpdate": "1.0.2",
    "pico-args": "0.5.0",
    "semver": "1.0.23",
    "shell-words": "1.1.0",
    "strsim": "0.11.1",
}


def _case(name, module, function, *edit, **options):
    crate = name.rpartition("-")[0]
    place = f"src/{module}.rs", function
    return Case(f"rust-{name}", f"rust-{crate}", _VERSIONS[crate], *place, *edit, **options)


CASES = (
    _case("strsim-jaro", "lib", "generic_jaro", earlier="0.10.0"),
    _case("strsim-winkler", "lib", "generic_jaro_winkler", earlier="0.10.0"),
    _case("semver-empty", "parse", "Version.from_str", earlier="1.0.14"),
    _case("pico-args-cause", "lib", "Error.fmt", earlier="0.4.2"),
    _case("semver-tilde", "eval", "matches_tilde", "ver.pre >= cmp.pre", "ver.pre > cmp.pre"),
    _case("semver-less", "eval", "matches_less", "ver.minor < minor", "ver.minor > minor"),
    _case("shell-words-empty", "lib", "escape_style", "s.is_empty()", "s.len() == 1"),
    _case("httpdate-leap", "date", "is_leap_year", "y % 4 == 0", "y % 4 == 1"),
    _case("heck-rest", "lib", "capitalize", "&s[i..]", "&s[i + 1..]"),
    _case("heck-build", "lib", "capitalize", "c.to_uppercase()", "c.to_upper()"),
    _case("strsim-hamming", "lib", "generic_hamming", "count += 1", "count = 1"),
)


def prepare(case, root):
    manifest = tomlkit.parse((root / "Cargo.toml").read_text()).unwrap()
    optional = manifest.get("dependencies", {}).keys()
    features = manifest.get("features", {})
    manifest["features"] = {name: [] for name in optional} | features
    for table in ("dependencies", "dev-dependencies", "bench"):
        manifest.pop(table, None)
    (root / "Cargo.toml").write_text(tomlkit.dumps(manifest))
    (root / "Cargo.lock").unlink(missing_ok=True)
    (root / ".gitignore").write_text("/target\nCargo.lock\n")
    for folder in ("benches", ".github"):
        shutil.rmtree(root / folder, ignore_errors=True)
