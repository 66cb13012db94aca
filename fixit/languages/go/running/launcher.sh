#!/bin/sh
# `go test -exec` starts each package's test program through this, in the package's folder.
exchange=${0%/bin/*}
. "$exchange/launching.sh"

case $FIXIT_NESTED:$1:$* in :*.test:*-test.list=*) exec "$@" ;; :*.test:*) ;; *) exec "$@" ;; esac
program=$1 && shift
GOFLAGS=${GOFLAGS%-count=1 -exec=fixit-go}

# From Go 1.20 a program can begin its own lines with a mark, which no test prints.
verbose=true mark= unwanted=$(printf '\026\016\017')
grep -qF test2json "$program" && verbose=test2json mark=$(printf '\026')
last_signal=QUIT # it prints every goroutine's stack

pattern= fresh_counts=
for word; do
    shift
    case $word in
    -test.run=*) pattern=${word#*=} ;;
    -test.v=test2json) unwanted= ;;
    -test.v=* | -test.failfast*) ;;
    -test.gocoverdir=*) fresh_counts=-test.gocoverdir= && set -- "$@" "$word" ;;
    *) set -- "$@" "$word" ;;
    esac
done

folder=$(relative "$(pwd -P)")
chosen=$exchange/go/chosen/$folder
if [ -n "$FIXIT_SELECTING" ]; then
    [ -e "$chosen/_pattern" ] || exit 0
    [ -s "$chosen/_pattern" ] && pattern=$(cat "$chosen/_pattern")
fi

run() {
    attempt "$program" -test.v=$verbose "$@"
    tr -d "$unwanted" <"$attempt.output"
}

# The tests that ended in this attempt, and the one that ended the process.
settled() {
    sed -En "s,^$mark--- (PASS|FAIL|SKIP): ([^/ ]+) .*,\2,p" "$attempt.output"
    grep -q '^panic: .*\[recovered' "$attempt.output" ||
        sed -En "s,^$mark=== (RUN|CONT) +([^/ ]+).*,\2,p" "$attempt.output" | tail -n 1
}

begin go/tests
run -test.run="$pattern" "$@"
result=$status

# A panic ends the process, so the tests after it get another.
until grep -qE "^$mark(PASS|FAIL)\$" "$attempt.output" || [ $attempts -gt 1100 ]; do
    settled >"$launch.settled"
    [ -s "$launch.settled" ] || break
    [ -e "$launch.left" ] ||
        "$program" -test.list="${pattern:-.}" 2>&1 | grep -E '^(Test|Example|Fuzz)[^ ]*$' >"$launch.left"
    grep -qxFf "$launch.settled" "$launch.left" || break
    left=$(grep -vxFf "$launch.settled" "$launch.left")
    printf %s "$left" >"$launch.left"
    [ -n "$left" ] || break
    run -test.run="^($(echo $left | tr ' ' '|'))\$" "$@"
done

if [ $result = 1 ] && [ -e "$exchange/go/excused/$folder/_names" ]; then
    sed -En "s,^$mark *--- FAIL: ([^ ]+) .*,\1,p" "$attempt.output" >"$launch.failed"
    [ -s "$launch.failed" ] && ! grep -qvxFf "$exchange/go/excused/$folder/_names" "$launch.failed" &&
        result=0
fi

# Coverage is counted for a whole process, so each test runs once more, alone.
if [ -n "$FIXIT_GO_COVER" ] && [ -e "$chosen/_traced" ]; then
    hung=$(cat "$launch".*.hung 2>/dev/null)
    begin go/traces
    deadline=$(($(date +%s) + 10))
    while [ -z "$hung" ] && [ "$(date +%s)" -lt $deadline ] && read -r name pattern <&5; do
        attempt "$program" "$@" -test.run="$pattern" -test.coverprofile="$launch.all" $fresh_counts 5<&-
        printf %s "$name" >"$attempt.test"
        grep -v ' 0$' "$launch.all" >"$attempt.coverage" 2>/dev/null
        rm -f "$launch.all" "$attempt.output"
    done 5<"$chosen/_traced"
fi
exit $result
