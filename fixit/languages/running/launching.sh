# What shims and launchers share. They set `exchange`, and source this.

# The real program behind a shim.
real() { PATH=${PATH#*"$exchange/bin:"} command -v "$1" || echo "/not-installed/$1"; }

# A path as the repository names it.
relative() {
    set -- "$1/" "$(cd "$FIXIT_ROOT" && pwd -P)/"
    set -- "${1#"$2"}"
    set -- "${1%/}"
    printf '%s\n' "${1:-.}"
}

# begin FOLDER: start a launch, whose files are all named $launch.SOMETHING.
begin() {
    launch=$exchange/$1/$(date +%s%N)-$$
    attempts=1000
    relative "$(pwd -P)" >"$launch.folder"
    export FIXIT_NESTED=1 # tests that start the build tool themselves get the real one
}

# attempt COMMAND...: run it, into $attempt.output, and set `status`.
attempt() {
    attempt=$launch.$((attempts += 1))
    : >"$attempt.output"
    end_if_silent >/dev/null 2>&1 &
    # In the background, it would ignore interrupts.
    sh -c 'echo $$ >"$0"; exec "$@"' "$attempt.pid" "$@" >>"$attempt.output" 2>&1
    status=$?
    kill $! 2>/dev/null
    echo $status >"$attempt.status"
}

# Test programs print as each test ends, so one that is silent for long has a test that hangs.
end_if_silent() {
    silent=0
    while [ $silent -lt "$FIXIT_TEST_TIMEOUT" ] && sleep 1; do
        size=$(wc -c <"$attempt.output")
        [ "$size" = "${seen:-}" ] && silent=$((silent + 1)) || silent=0
        seen=$size
    done
    echo "$FIXIT_TEST_TIMEOUT" >"$attempt.hung"
    kill -"${last_signal:-KILL}" "$(cat "$attempt.pid")"
    sleep 5 && kill -KILL "$(cat "$attempt.pid")"
}

# build FOLDER COMMAND...: run the build tool, with a copy of all that it prints.
build() {
    folder=$1 && shift
    begin "$folder"
    unset FIXIT_NESTED
    {
        { "$@" 2>&4 3>&- 4>&-; echo $? >"$launch.status"; } | tee "$launch.output" >&3
    } 4>&1 | tee "$launch.errors" >&2
    exit "$(cat "$launch.status")"
} 3>&1
