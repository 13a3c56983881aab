#!/usr/bin/env bash
# Puts Prometheus and the OpenTelemetry Collector into a folder: receivers.bash DIR
# Both come from Debian, whose packages are only unpacked there; the system's own apt state is not touched.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
mkdir -p "$1"
out=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# from_debian SUITE ARGUMENTS... runs apt-get as on an empty system of that suite.
from_debian() {
  local state=$work/$1 suite=$1
  shift
  mkdir -p "$state/lists/partial" "$work/debs/partial"
  touch "$state/status"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian $suite main" \
    >"$state/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
    -o "Dir::Cache::archives=$work/debs" -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update
  (cd "$work/debs" && "${apt[@]}" "$@")
}

# Debian 12's Prometheus is older than the OTLP receiver.
from_debian trixie download prometheus
# Only unstable has the Collector, and only as source.
from_debian sid install --yes --download-only --no-install-recommends golang-opentelemetry-collector-dev golang-go
for package in "$work"/debs/{prometheus,golang}*.deb; do dpkg-deb --extract "$package" "$work/root"; done

cp "$work/root/usr/bin/prometheus" "$out/prometheus"
GOPATH=$work/root/usr/share/gocode GOCACHE=$work/cache XDG_CONFIG_HOME=$work GO111MODULE=off GOTOOLCHAIN=local CGO_ENABLED=0 \
  "$work/root/usr/bin/go" build -gcflags='all=-N -l' -ldflags='-s -w' -o "$out/otelcol" "$here/collector/main.go"
