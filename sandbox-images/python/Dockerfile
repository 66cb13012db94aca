# Runs a Python project's tests. fixit gives the arguments, and a context with two folders:
# project/ is the tree that a run starts from, and manifests/ holds only its lock files and the like.
ARG BASE=python:3.12
FROM $BASE
USER root

# A job's own container may lack Python. What it has installed stays visible.
RUN python3 -c 'import ensurepip' 2>/dev/null \
    || { apt-get update && apt-get install --yes --no-install-recommends python3 python3-venv; }
RUN python3 -m venv /opt/fixit/uv \
    && /opt/fixit/uv/bin/pip install --no-cache-dir 'uv>=0.8' \
    && ln -sf /opt/fixit/uv/bin/uv /opt/fixit/uv/bin/uvx /usr/local/bin/ \
    && python3 -m venv --system-site-packages --without-pip /opt/fixit/venv
ENV VIRTUAL_ENV=/opt/fixit/venv \
    UV_PROJECT_ENVIRONMENT=/opt/fixit/venv \
    UV_PYTHON=/opt/fixit/venv/bin/python \
    UV_COMPILE_BYTECODE=1 \
    UV_NO_CACHE=1 \
    PATH=/opt/fixit/venv/bin:$PATH

# Each trial's tree appears at the checkout's own path, so the editable install must point there.
ARG ROOT=/project
WORKDIR $ROOT
ARG FOLDER=.

# These layers are built again only when a manifest changes.
COPY manifests/ ./
ARG DEPENDENCIES=true
RUN mkdir -p "$FOLDER" && cd "$FOLDER" && eval "$DEPENDENCIES"
ARG TOOLS=pytest
RUN eval "uv pip install $TOOLS"

COPY project/ ./
ARG PROJECT=true
# The tree comes without its history, from which some builds take their version.
RUN cd "$FOLDER" && export SETUPTOOLS_SCM_PRETEND_VERSION=0 PDM_BUILD_SCM_VERSION=0 && eval "$PROJECT"
