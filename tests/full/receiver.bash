#!/usr/bin/env bash
# Unpacks Debian 13's VictoriaMetrics, which takes OTLP and answers PromQL, into a folder: receiver.bash DIR
# Debian builds Prometheus without its OTLP receiver. The system's own apt state is not touched.
set -euo pipefail
mkdir -p "$1"
out=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
[[ $mirror ]] || { echo "error: this needs Debian's package lists; run apt-get update" >&2 && exit 1; }
mkdir -p lists/partial
touch status
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >sources.list
apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=/dev/null
  -o "Dir::State=$work" -o "Dir::State::status=$work/status" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update
"${apt[@]}" download victoria-metrics
dpkg-deb --extract victoria-metrics*.deb root
cp root/usr/bin/victoria-metrics "$out"
