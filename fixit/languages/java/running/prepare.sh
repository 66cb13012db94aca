# Makes a home for Maven and Gradle out of links to what is borrowed, which is read-only.
# Arguments: the folder of the project's own artifacts in a Maven repository, for each of them.
set -e
here=$(dirname "$0")
: "${FIXIT_MAVEN_REPOSITORY:=/root/.m2/repository}" # in an image of the user's own
: "${FIXIT_MAVEN_WRAPPER:=/root/.m2/wrapper}" "${FIXIT_GRADLE_WRAPPER:=/root/.gradle/wrapper}"

# Replace a link to a folder with a folder of links, which can be written to.
unfold() {
    [ -L "$1" ] || return 0
    target=$(readlink "$1")
    rm "$1" && mkdir "$1"
    [ -z "$(ls "$target" 2>/dev/null)" ] || ln -s "$target"/* "$1"
}

# A copy that `mvn install` left would stand in for the patched code, and block the next install.
hide_installed() {
    folder=$HOME/.m2/repository
    for part in $(echo "$1" | tr / ' '); do
        folder=$folder/$part
        unfold "$folder"
    done
    [ -f "$folder/maven-metadata-local.xml" ] || return 0
    for version in $(sed -n 's|.*<version>\([^</]*\)</version>.*|\1|p' "$folder/maven-metadata-local.xml"); do
        rm -f "$folder/$version"
    done
    rm "$folder/maven-metadata-local.xml"
}

mkdir -p "$here/maven" "$here/gradle" "$HOME/.m2" "$HOME/.gradle/init.d"
cp "$here/mavenrc.sh" "$HOME/.mavenrc"
cp "$here/init.gradle" "$HOME/.gradle/init.d/"
cp "$here/gradle.properties" "$HOME/.gradle/"
echo '<settings/>' >"$HOME/.m2/settings.xml"

if [ -d "$FIXIT_MAVEN_REPOSITORY" ]; then
    ln -s "$FIXIT_MAVEN_REPOSITORY" "$HOME/.m2/repository"
    unfold "$HOME/.m2/repository"
    for artifact; do hide_installed "$artifact"; done
fi
for pair in "$FIXIT_MAVEN_WRAPPER:.m2" "$FIXIT_GRADLE_WRAPPER:.gradle"; do
    # A wrapper writes a lock file beside its distribution.
    for distribution in "${pair%:*}"/dists/*/*/; do
        [ -d "$distribution" ] || continue
        folder=$HOME/${pair##*:}/wrapper${distribution#"${pair%:*}"}
        mkdir -p "$(dirname "$folder")"
        ln -s "${distribution%/}" "${folder%/}"
        unfold "${folder%/}"
        rm -f "$folder"*.lck
    done
done
printf '%s\n' "$FIXIT_UNBUILD" | while read -r built; do [ -z "$built" ] || rm -rf "$built"; done
