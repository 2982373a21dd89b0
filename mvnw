#!/bin/sh
# Runs the Maven version pinned in .mvn on a JDK 25. Maven is fetched once: from the repository at
# MVNW_REPOURL if that is set, and otherwise by an installed mvn, with that mvn's settings.
set -eu

fail() {
  echo "mvnw: $1" >&2
  exit 1
}

is_jdk_25() {
  [ -x "$1/bin/javac" ] && [ -f "$1/release" ] &&
    [ "$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$1/release")" -ge 25 ]
}

find_jdk() {
  on_path=$(dirname "$(dirname "$(readlink -f "$(command -v javac || echo /)")")")
  for jdk in "${JAVA_HOME:-}" "$on_path" /usr/lib/jvm/* /opt/java/* "$HOME"/.sdkman/candidates/java/* \
    "$HOME"/.jdks/* /Library/Java/JavaVirtualMachines/*/Contents/Home; do
    if is_jdk_25 "$jdk"; then
      echo "$jdk"
      return
    fi
  done
  fail "Sluice needs JDK 25 or newer. Install one (such as Eclipse Temurin 25) and set JAVA_HOME to it."
}

fetch_maven() {
  mkdir -p "$(dirname "$maven")"
  scratch=$(mktemp -d "$maven.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
  archive="apache-maven-$version-bin.tar.gz"
  if [ -n "${MVNW_REPOURL:-}" ]; then
    curl -fsSL -o "$scratch/$archive" "${MVNW_REPOURL%/}/org/apache/maven/apache-maven/$version/$archive"
  elif command -v mvn >/dev/null; then
    (cd "$scratch" && mvn -B -q org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy \
      "-Dartifact=org.apache.maven:apache-maven:$version:tar.gz:bin" -DoutputDirectory=. >&2)
  else
    fail "Cannot fetch Maven $version. Install any Maven (mvn), or set MVNW_REPOURL to a Maven repository's URL."
  fi
  tar -xzf "$scratch/$archive" -C "$scratch"
  [ -d "$maven" ] || mv "$scratch/apache-maven-$version" "$maven"
  rm -rf "$scratch"
}

JAVA_HOME=$(find_jdk)
export JAVA_HOME
version=$(sed -n 's/^mavenVersion=//p' "$(dirname "$0")/.mvn/wrapper/maven-wrapper.properties")
maven="${MAVEN_USER_HOME:-$HOME/.m2}/wrapper/apache-maven-$version"
[ -x "$maven/bin/mvn" ] || fetch_maven
exec "$maven/bin/mvn" "$@"
