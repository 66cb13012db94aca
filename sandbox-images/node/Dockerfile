# Runs a JavaScript project's tests. fixit gives the arguments, and a context in which manifests/
# holds the project's package.json files, lock files and the like.
ARG BASE=node:22
FROM $BASE
USER root

# A job's own container may lack Node.
RUN command -v npm >/dev/null \
    || { apt-get update && apt-get install --yes --no-install-recommends nodejs npm; }

# Each trial's tree gets links to what is installed here. The project's own code never enters the
# image, so a workspace's package can only be the trial's.
WORKDIR /opt/fixit/project
ENV YARN_NODE_LINKER=node-modules
COPY manifests/ ./

# The project's own install scripts would need that code. Those of its dependencies do run.
RUN find . -name package.json -print0 | xargs -0 node -e ' \
        for (const file of process.argv.slice(1)) { \
            try { fs.writeFileSync(file, JSON.stringify({ ...require(file), scripts: {} })) } catch {} \
        }'
ARG FOLDER=.
ARG INSTALL="npm install"
RUN cd "$FOLDER" && eval "$INSTALL"
