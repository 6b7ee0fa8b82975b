#!/usr/bin/env bash
# Installs those of the given Debian packages that are missing. NAME=PROGRAM is not missing if
# the program is on the PATH. Other systems are told what to install.
set -euo pipefail
if ! command -v dpkg-query >/dev/null; then
	echo "If the build fails, install what your system has for these Debian packages: ${*%%=*}" >&2
	exit 0
fi
exec 9<"$0" && flock 9 # under make --jobs, as apt refuses to run twice at once
missing=()
for wanted; do
	if [[ $wanted == *=* ]] && command -v "${wanted#*=}" >/dev/null; then
		continue
	fi
	if [[ $(dpkg-query -W -f '${db:Status-Status}' "${wanted%=*}" 2>/dev/null) != installed ]]; then
		missing+=("${wanted%=*}")
	fi
done
if ((${#missing[@]} == 0)); then
	exit 0
fi
echo "Installing ${missing[*]}" >&2
as_root=(env DEBIAN_FRONTEND=noninteractive)
if ((EUID != 0)); then
	as_root=(sudo "${as_root[@]}")
fi
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
