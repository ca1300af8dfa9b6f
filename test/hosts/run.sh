#!/bin/sh
# Runs planstep in real MCP hosts. The first run installs Node, GoReleaser and the hosts into .tools/ (1.8 GB).
# Arguments go to "go test", as in: bash test/hosts/run.sh -run Codex
set -eu
cd "$(dirname "$0")/../.."

if [ "$(uname -s)" != Linux ]; then
	echo "The host tests need Linux: they run in a network namespace of their own." >&2
	exit 1
fi

. .ci/tools.sh
use goreleaser
use node
if ! node --version | grep -q '^v24\.'; then
	echo "The host tests need Node 24 on PATH, or micromamba to install it." >&2
	exit 1
fi
packages=$PWD/.tools/hosts

# The stamp is written last, so that an interrupted install is done again.
if ! cmp -s test/hosts/package-lock.json "$packages/installed"; then
	mkdir -p "$packages"
	cp test/hosts/package.json test/hosts/package-lock.json "$packages"
	# Only these two need their install scripts, which put the binary for this system in place.
	(cd "$packages" && npm ci --no-audit --no-fund --ignore-scripts && npm rebuild @anthropic-ai/claude-code opencode-ai)
	cp test/hosts/package-lock.json "$packages/installed"
fi

# The tests cut themselves off from the network, and then build planstep.
go mod download
exec go test -tags hosts -count=1 -timeout 60m -v ./test/hosts "$@"
