# Runs a Maven or Gradle project's tests. fixit gives the arguments, and a context in which
# project/ is the tree that a run starts from.
ARG BASE=maven:3-eclipse-temurin-21
FROM $BASE
USER root

# A job's own container may lack Java.
RUN command -v javac >/dev/null \
    || { apt-get update && apt-get install --yes --no-install-recommends default-jdk-headless maven; }

ENV FIXIT_MAVEN_REPOSITORY=/opt/fixit/maven/repository \
    FIXIT_MAVEN_WRAPPER=/opt/fixit/maven/wrapper \
    FIXIT_GRADLE_WRAPPER=/opt/fixit/gradle/wrapper \
    GRADLE_RO_DEP_CACHE=/opt/fixit/gradle/caches \
    MAVEN_CONFIG=

# Both tools fetch their test runner only when tests run, so the build is run once, red as it is.
# Only what it downloads is kept.
COPY project/ /tmp/project/
ARG FOLDER=.
ARG FETCH="mvn --batch-mode --fail-never verify"
RUN cd "/tmp/project/$FOLDER" \
    && mkdir -p /opt/fixit/maven/repository /opt/fixit/gradle/caches/modules-2 \
    && export MAVEN_USER_HOME=/opt/fixit/maven GRADLE_USER_HOME=/opt/fixit/gradle \
        MAVEN_OPTS="-Dmaven.repo.local=$FIXIT_MAVEN_REPOSITORY" \
    && unset GRADLE_RO_DEP_CACHE \
    && { eval "$FETCH" || true; } \
    && chmod -R a+rX /opt/fixit && rm -rf /tmp/project
