#!/bin/sh
# Runs the Windows build under Wine. Arguments go to "go test".
set -eu
cd "$(dirname "$0")/../.."

for program in wine wineserver x86_64-w64-mingw32-ld; do
	if ! command -v "$program" >/dev/null; then
		echo "This needs $program. On Debian: apt-get install wine wine64 binutils-mingw-w64-x86-64" >&2
		exit 1
	fi
done
exec go test -tags wine -count=1 -timeout 30m -v ./test/wine "$@"
