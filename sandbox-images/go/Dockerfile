# Runs a Go project's tests. fixit gives the arguments, and a context in which manifests/ holds the
# project's go.mod and go.sum files.
ARG BASE=golang:1
FROM $BASE
USER root

# A job's own container may lack Go.
RUN command -v go || { apt-get update && apt-get install --yes --no-install-recommends golang-go; }
ENV GOMODCACHE=/opt/fixit/modules

ARG ROOT=/project
WORKDIR $ROOT
COPY manifests/ ./
# One folder to a line. A module that only serves as an example may not download.
ARG MODULES=.
RUN mkdir -p "$GOMODCACHE" && printf '%s\n' "$MODULES" | while read -r folder; do \
        [ -z "$folder" ] || (cd "$folder" && go mod download) || echo "Passed over $folder"; \
    done
