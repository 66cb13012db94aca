#!/bin/sh
# Stands in for `go`. `go test` then builds only the chosen packages, and starts the launcher.
exchange=${0%/bin/*}
. "$exchange/launching.sh"
go=$(real go)

[ "$1" = -C ] && [ "$3" = test ] && cd "$2" && shift 2
[ "$1" = test ] && [ -z "$FIXIT_NESTED" ] || exec "$go" "$@"
shift
[ "$1" = -C ] && cd "$2" && shift 2

# Takes the packages out of the arguments, if only some are wanted.
packages= tags= previous= rest=
for word; do
    shift
    case $rest$previous:$word in
    :-failfast* | :--failfast*) continue ;;
    :-args | :--args | :*.go) rest=1 ;;
    :-tags=* | :--tags=*) tags=-tags=${word#*=} ;;
    :-*=* | :-[avnxc] | :-race | :-short | :-json | :-cover | :-trimpath | :-benchmem) ;;
    :-*) previous=$word ;;
    :*) [ -n "$FIXIT_SELECTING" ] && packages="$packages $word" && continue ;;
    -tags:* | --tags:*) tags=-tags=$word previous= ;;
    *) previous= ;;
    esac
    set -- "$@" "$word"
done

if [ -n "$packages" ]; then
    chosen=$(
        set -f
        "$go" list -e -find ${tags:+"$tags"} -f '{{.ImportPath}} {{.Dir}}' $packages |
            while read -r package folder; do
                [ -e "$exchange/go/chosen/$(relative "$folder")/_pattern" ] && echo "$package"
            done
    )
    [ -n "$chosen" ] || exit 0
    set -- $chosen "$@"
fi

build go/builds "$go" test -count=1 -exec=fixit-go ${FIXIT_GO_COVER:+"-coverpkg=$FIXIT_GO_COVER"} "$@"
