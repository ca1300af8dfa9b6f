#!/bin/sh
# Measures planstep beside its npm peers and prints a Markdown table.
# With -peers=false or -scale it needs only Go. For the other flags, see -help.
set -eu
cd "$(dirname "$0")/../.."

folder=.tools/peers
peers="@kazuph/mcp-taskmanager@1.1.1 task-master-ai@0.43.1 backlog.md@1.52.0"

need() {
	echo "The peers need $1. To measure planstep alone, run: sh test/bench/run.sh -peers=false" >&2
	exit 1
}

install_peers() {
	node -e 'process.exit(parseInt(process.versions.node) >= 20 ? 0 : 1)' 2>/dev/null || need "Node.js 20 or later"
	[ "$(cat $folder/installed 2>/dev/null)" = "$peers" ] && return
	mkdir -p $folder
	# shellcheck disable=SC2086 # one word for each package
	npm install --prefix $folder --save-exact --ignore-scripts --no-audit --no-fund --loglevel=error $peers >&2
	echo "$peers" >$folder/installed
}

# A new namespace starts with loopback down, and the inspector is polled over it.
without_network() {
	exec unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh "$@"
}

offline=exec
case " $* " in
*"-peers=false "* | *"-scale "* | *"-repo "* | *"-help "* | *" -h "*) ;;
*)
	offline=without_network
	(without_network true) 2>/dev/null ||
		need "to be cut off from the network, which takes Linux with user namespaces, and iproute2"
	install_peers
	;;
esac
CGO_ENABLED=0 go build -o .tools/bench/ . ./test/bench ./test/bench/floor
$offline .tools/bench/bench "$@"
