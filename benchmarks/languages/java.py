"""Real and seeded faults in Java libraries, from Debian's source packages.

The libraries' own build files need Maven Central, so each case gets a small pom.xml that builds
the same sources and tests with Debian's Maven repository, which `scripts/test-languages` installs.
They also need Debian's libassertj-core-java.
"""

import shutil
from dataclasses import replace

from benchmarks.languages import debian
from benchmarks.languages.cases import Case
from tests.support import java
from tests.support.files import write_files

COMMAND = ["mvn", "--offline", "--batch-mode", "test"]
_QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
ENV = {"MAVEN_OPTS": f"-Dmaven.repo.local={java.REPOSITORY} {_QUICK_START}"}
fetch = debian.fetch

_LIBRARIES = {
    "cli": ("libcommons-cli-java", "1.5.0", "org/apache/commons/cli"),
    "semver": ("jsemver", "0.9.0", "com/github/zafarkhaja/semver"),
    "diff": ("java-diff-utils", "4.9", "com/github/difflib"),
}
_VINTAGE = "org.junit.vintage:junit-vintage-engine:debian"
_TEST_LIBRARIES = {
    ("java-diff-utils", "4.9"): (*java.JUNIT_5, "org.assertj:assertj-core:debian"),
    ("libcommons-cli-java", "1.6.0"): (*java.JUNIT_4, *java.JUNIT_5, _VINTAGE),
}


def _case(name, place, search, replacement):
    """`place` is the faulty method, after its class's path in the library's package."""
    package, version, folder = _LIBRARIES[name.partition("-")[0]]
    file = f"src/main/java/{folder}/{place.partition('.')[0]}.java"
    function = place.rpartition("/")[2]
    return Case(f"java-{name}", package, version, file, function, search, replacement)


def _put_back(name, place):
    return replace(_case(name, place, "", ""), version="1.6.0", earlier="1.5.0")


CASES = (
    _put_back("cli-null-name", "CommandLine.resolveOption"),
    _put_back("cli-optional", "Option.optionalArg"),
    _case("cli-quotes", "Util.stripLeadingAndTrailingQuotes", "== -1", "!= -1"),
    _case("cli-prefix", "Options.getMatchingOptions", "longOpt.startsWith", "longOpt.endsWith"),
    _case("cli-wrap", "HelpFormatter.findWrapPos", "width >= text.length()", "width < 0"),
    _case("semver-minor", "NormalVersion.incrementMinor", "minor + 1, 0", "minor + 1, patch"),
    _case("semver-length", "MetadataVersion.compareTo", "idents.length - other", "0 * other"),
    _case("semver-label", "MetadataVersion.increment", "String.valueOf(1)", "String.valueOf(0)"),
    _case("semver-range", "expr/LessOrEqual.interpret", "lessThanOrEqualTo", "lessThan"),
    _case("diff-insert", "patch/InsertDelta.applyTo", "add(position + i,", "add(position,"),
    _case("diff-wrap", "text/StringUtils.wrapText", "columnWidth == 0", "columnWidth != 0"),
    _case("diff-tabs", "text/StringUtils.normalize", "htmlEntites(str).replace", "str.replace"),
    _case("diff-apply", "patch/Patch.applyTo", "new ArrayList<>(target)", "target"),
)


def prepare(case, root):
    if (module := root / case.package).is_dir():  # the others are adapters for larger libraries
        (module / "src").rename(root / "src")
    for folder in root.glob(f"{case.package}*/"):
        shutil.rmtree(folder)
    pom = java.pom(case.package, _TEST_LIBRARIES.get((case.package, case.version), java.JUNIT_4))
    write_files(root, {"pom.xml": pom, ".gitignore": "target/\n"})
