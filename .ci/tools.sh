# Source this from the root of the repository. `use TOOL` puts a pinned tool on PATH, from conda-forge,
# and keeps it in .tools. Without micromamba, one that is on PATH already will do.
use() {
	build=
	case $1 in
	node) package=nodejs version=24.16.0 ;;
	goreleaser) package=goreleaser version=2.11.2 ;;
	actionlint) package=actionlint version=1.7.12 ;;
	llama-server) package=llama.cpp version=9222 build='=cpu*' ;;
	esac
	prefix=$PWD/.tools/$1-$version
	if [ ! -e "$prefix/installed" ]; then
		if ! command -v micromamba >/dev/null; then
			command -v "$1" >/dev/null && return
			echo "This needs $1 $version on PATH, or micromamba to install it." >&2
			return 1
		fi
		rm -rf "$prefix"
		micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
			"$package=$version$build" || return
		# The stamp is written last, so that an interrupted install is done again.
		touch "$prefix/installed"
	fi
	PATH=$prefix/bin:$PATH
}
