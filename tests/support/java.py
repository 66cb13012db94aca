"""Java projects that build with Debian's Maven repository, and so with no network."""

from pathlib import Path

REPOSITORY = Path("/usr/share/maven-repo")
JUNIT_4 = ("junit:junit:4.x",)
JUNIT_5 = tuple(f"org.junit.jupiter:junit-jupiter-{part}:debian" for part in ("engine", "params"))


def pom(name, dependencies=JUNIT_5, more=""):
    """`dependencies` are coordinates, and `more` is XML for the project's element."""
    plugins = "".join(
        f"<plugin><artifactId>{plugin}</artifactId><version>{_newest(plugin)}</version></plugin>"
        for plugin in ("maven-resources-plugin", "maven-compiler-plugin", "maven-surefire-plugin")
    )
    template = (
        "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"
        "</dependency>"
    )
    return f"""\
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>{name}</artifactId><version>1</version>
  <properties>
    <maven.compiler.source>8</maven.compiler.source>
    <maven.compiler.target>8</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
  <dependencies>{"".join(template.format(*d.split(":")) for d in dependencies)}</dependencies>
  <build><plugins>{plugins}</plugins></build>
  {more}
</project>
"""


def _newest(plugin):
    versions = (REPOSITORY / "org/apache/maven/plugins" / plugin).glob("[0-9]*")
    return max((v.name for v in versions), key=lambda name: [int(n) for n in name.split(".")])
