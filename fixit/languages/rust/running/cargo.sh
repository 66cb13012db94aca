#!/bin/sh
# Stands in for `cargo`, which then starts each test program through the launcher.
exchange=${0%/bin/*}
. "$exchange/launching.sh"
cargo=$(real cargo)
[ -z "$FIXIT_NESTED" ] || exec "$cargo" "$@"

toolchain=
case $1 in +*) toolchain=$1 ;; esac
host=$(rustc $toolchain -vV | sed -n 's/^host: //p' | tr a-z.- A-Z__)
export FIXIT_RUNNER=CARGO_TARGET_${host}_RUNNER RUSTDOC=$exchange/bin/rustdoc
export "$FIXIT_RUNNER=$exchange/bin/fixit-rust"

state=start
for word; do
    shift
    case $state:$word in
    start:test | start:t) state=test && set -- "$@" "$word" --no-fail-fast $FIXIT_CARGO_TARGETS && continue ;;
    nextest:run | nextest:r) state=test && set -- "$@" "$word" --no-fail-fast && continue ;;
    start:nextest) state=nextest ;;
    start:build | start:b | start:check | start:c) state=rest ;;
    start:run | start:r | start:fmt | start:clippy) state=other ;;
    test:--no-fail-fast | test:--fail-fast | test:--max-fail=* | test:--ff | test:--nff) continue ;;
    test:--max-fail) state=value && continue ;;
    value:*) state=test && continue ;;
    test:--) state=rest ;;
    esac
    set -- "$@" "$word"
done

case $state in test | rest) build rust/builds "$cargo" "$@" ;; esac
exec "$cargo" "$@"
