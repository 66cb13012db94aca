#!/bin/sh
# Stands in for `rustdoc`, which Cargo starts in the workspace's folder to run doctests.
exchange=${0%/bin/*}
. "$exchange/launching.sh"
rustdoc=$(real rustdoc)
case "$FIXIT_NESTED: $* " in ": "*"--test "*) ;; *) exec "$rustdoc" "$@" ;; esac

if [ -n "$FIXIT_SELECTING" ]; then
    chosen=$exchange/rust/chosen/$(relative "$(cd "$CARGO_MANIFEST_DIR" && pwd -P)")/_doc
    [ -e "$chosen" ] || exit 0
    while read -r words; do set -- "$@" --test-args "$words"; done <"$chosen"
fi
case $* in *--format*) ;; *) set -- "$@" --test-args --format=pretty ;; esac

begin rust/docs
attempt "$rustdoc" "$@"
cat "$attempt.output"
exit $status
