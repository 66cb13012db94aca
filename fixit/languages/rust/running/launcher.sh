#!/bin/sh
# Cargo and nextest start each program through this, in its package's folder.
exchange=${0%/bin/*}
. "$exchange/launching.sh"
program=$1 && shift

# What `cargo run` and rustdoc start has no hash in its name.
case ${program##*/} in *-????????????????) ;; *) exec "$program" "$@" ;; esac
[ -f "$program.d" ] && [ -z "$FIXIT_NESTED" ] || exec "$program" "$@"
unset "$FIXIT_RUNNER" RUSTDOC

# The first file that rustc read is the target's root, as seen from the workspace's folder.
source=$(sed -n '1{s/^.*\.d: //; s/\([^\\]\) .*/\1/; s/\\ / /g; p;}' "$program.d")
workspace=$(pwd -P)
until [ -f "$workspace/$source" ] || [ -z "$workspace" ]; do workspace=${workspace%/*}; done
target=$(relative "$workspace/${source#/}")
chosen=$exchange/rust/chosen/$target

for word; do
    [ "$word" = --list ] || continue
    [ -z "$FIXIT_SELECTING" ] || { [ -e "$chosen" ] && [ ! -s "$chosen" ]; } && exec "$program" "$@"
    [ -e "$chosen" ] && "$program" "$@" | sed -n 's/: test$//p' | grep -xFf "$chosen" | sed 's/$/: test/'
    exit 0
done
[ -z "$FIXIT_SELECTING" ] || [ -e "$chosen" ] || exit 0

begin rust/tests
printf %s "$target" >"$launch.target"
relative "$workspace" >"$launch.workspace"
export RUST_BACKTRACE=1 RUST_LIB_BACKTRACE=${RUST_LIB_BACKTRACE:-${RUST_BACKTRACE:-0}}

run() {
    attempt "$program" "$@"
    cat "$attempt.output"
}

# With `harness = false`, all that it tells is its exit status.
if ! grep -qF RUST_TEST_THREADS "$program"; then
    printf %s "$NEXTEST_TEST_NAME" >"$launch.name"
    run "$@"
    exit $status
fi

exact=
previous=
for word; do
    shift
    case $previous:$word in
    --color:* | --format:* | *:--color* | *:--format* | *:--fail-fast) ;;
    *:--exact) exact=--exact ;;
    *) set -- "$@" "$word" ;;
    esac
    previous=$word
done
if [ -s "$chosen" ] && [ -z "$NEXTEST" ]; then
    exact=--exact
    while read -r name; do set -- "$@" "$name"; done <"$chosen"
fi

"$program" --list $exact "$@" 2>/dev/null | sed -En 's/: (test|benchmark)$//p' >"$launch.listed"
run $exact "$@"
result=$status
if grep -q '^test result: .* [1-9][0-9]* ignored' "$attempt.output"; then
    "$program" --list --ignored $exact "$@" 2>/dev/null | sed -En 's/: (test|benchmark)$//p' >"$launch.ignored"
fi

# An abort, an exit or a hang takes every result with it, so each test gets a process of its own.
if [ "$(wc -l <"$launch.listed")" -gt 1 ] && ! tail -n 20 "$attempt.output" | grep -q '^test result: '; then
    ignored=$(printf '%s\n' "$@" | grep -xE -e '--(include-)?ignored')
    while read -r name <&5; do
        printf %s "$name" >"$launch.$((attempts + 1)).test"
        run --exact "$name" $ignored 5<&-
    done 5<"$launch.listed"
elif [ $result = 101 ] && [ -e "$exchange/rust/excused/$target" ]; then
    failed=$(sed -n '/^failures:$/h; /^    /H; /^test result: FAILED/{x; p;}' "$attempt.output" | sed -n 's/^    //p')
    [ -n "$failed" ] && ! echo "$failed" | grep -qvxFf "$exchange/rust/excused/$target" && result=0
fi
exit $result
