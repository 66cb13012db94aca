# Runs a Rust project's tests. fixit gives the arguments, and a context in which project/ is the
# tree that a run starts from.
ARG BASE=rust:1
FROM $BASE
USER root

# A job's own container may lack Rust.
RUN command -v cargo || { apt-get update && apt-get install --yes --no-install-recommends cargo; }
ENV CARGO_HOME=/usr/local/cargo

# Cargo reads a manifest only beside its sources, so the whole tree is needed to fetch crates.
ARG ROOT=/project
WORKDIR $ROOT
COPY project/ ./
ARG FOLDER=.
RUN cd "$FOLDER" \
    && { ! command -v rustup || rustup component add clippy rustfmt || true; } \
    && { [ ! -e Cargo.toml ] || cargo fetch; } \
    && mkdir -p "$CARGO_HOME" && chmod -R a+rX "$CARGO_HOME"
