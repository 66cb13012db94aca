# `mvn` and `mvnw` source this first. It runs them with fixit's options, and keeps what they report.
[ -z "$FIXIT_IN_MAVEN" ] || return 0
export FIXIT_IN_MAVEN=1

for argument; do
    shift
    case $argument in -Dmaven.repo.local=*) ;; *) set -- "$@" "$argument" ;; esac
done

reports() {
    find "$FIXIT_ROOT" -type d \( -name classes -o -name test-classes -o -name node_modules \) -prune \
        -o -type f -name 'TEST-*.xml' "$@"
}

number=1000
until mkdir "$FIXIT_JAVA/maven/$number" 2>/dev/null; do number=$((number + 1)); done
kept=$FIXIT_JAVA/maven/$number

# Whatever is old afterwards was not written by this build.
reports -exec touch -t 200001010000 {} +
export MAVEN_OPTS="$FIXIT_QUICK_START $MAVEN_OPTS -Duser.home=$HOME"
set -f
{
    sh "$0" "$@" $FIXIT_MAVEN_ARGUMENTS --global-settings "$HOME/.m2/settings.xml" \
        "-Dmaven.repo.local=$HOME/.m2/repository" 2>&1
    echo $? >"$kept/status"
} | tee "$kept.log"
reports -mtime -365 -exec ls -tr {} + | while read -r report; do
    number=$((number + 1))
    { echo "$report" && cat "$report"; } >"$kept/$((number + 1000000)).xml"
done

# Maven was told to go on past failures, so that every module runs. They still fail the command.
status=$(cat "$kept/status")
failed='ERROR.{0,8} (There are test failures|There was a timeout)|^The forked VM terminated'
if [ "$status" = 0 ] && [ -z "$FIXIT_EXCUSED" ] && grep -Eq "$failed" "$kept.log"; then exit 1; fi
exit "$status"
