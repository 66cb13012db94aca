"""Fixes put back, and seeded faults, in Go libraries from Debian's source packages."""

from benchmarks.languages import debian
from benchmarks.languages.cases import Case

COMMAND = ["go", "test", "./..."]
fetch = debian.fetch

_LIBRARIES = {
    "humanize": ("dustin-go-humanize", "1.0.1"),
    "mux": ("gorilla-mux", "1.8.1"),
    "uuid": ("google-uuid", "1.6.0"),
    "version": ("hashicorp-go-version", "1.6.0"),
    "xstrings": ("huandu-xstrings", "1.3.3"),
}


def _case(name, file, function, *edit, **options):
    package, version = _LIBRARIES[name.partition("-")[0]]
    return Case(f"go-{name}", f"golang-github-{package}", version, file, function, *edit, **options)


CASES = (
    _case("humanize-zeros", "ftoa.go", "stripTrailingZeros", earlier="1.0.0"),
    _case("humanize-units", "bigbytes.go", "BigBytes", earlier="1.0.0"),
    _case("mux-mismatch", "route.go", "Route.Match", earlier="1.8.0"),
    _case("uuid-variant", "version4.go", "NewRandomFromReader", "& 0x3f) | 0x80", "& 0x3f) | 0xc0"),
    _case("version-operator", "constraint.go", "parseSingle", "op:       cop.op,", ""),
    _case("version-pessimistic", "constraint.go", "constraintPessimistic", "c.si-1", "c.si-2"),
    _case("version-longer", "version.go", "comparePrereleases", "Len > other", "Len < other"),
    _case("humanize-series", "english/words.go", "OxfordWordSeries", "words[0]", "words[1]"),
    _case("mux-slash", "mux.go", "cleanPath", 'np != "/"', 'np == "/"'),
    _case("xstrings-center", "format.go", "Center", "(remains+1)/2", "remains/2"),
    _case("xstrings-build", "manipulate.go", "LastPartition", "strings.LastIndex", "lastIndex"),
)


def prepare(case, root):
    """They are modules already, and need no others."""
