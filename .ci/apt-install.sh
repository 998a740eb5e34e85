#!/usr/bin/env bash
# Installs Debian packages quietly, and waits if another installation is under way.
set -euo pipefail
apt-get -qq update
DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 install -y --no-install-recommends "$@" >/dev/null
