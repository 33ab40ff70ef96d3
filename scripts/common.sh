# shellcheck shell=bash
# Sourced by the other scripts: where things are, and how packages get installed.

srcdir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck disable=SC2034 # For the scripts that fetch things.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/femur

say() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
	say "$@"
	exit 1
}

as_root() {
	if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

on_debian_12() {
	grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release
}

# need PACKAGE...: installs what is missing on Debian 12. Elsewhere, configure names what it lacks.
need() {
	local package missing=()

	on_debian_12 || return 0
	for package; do
		[ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
			missing+=("$package")
	done
	[ ${#missing[@]} -gt 0 ] || return 0
	say "installing Debian packages: ${missing[*]}"
	as_root apt-get update -qq
	as_root env DEBIAN_FRONTEND=noninteractive \
		apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# need_commands COMMAND...: stops with the names of all that are not on the PATH.
need_commands() {
	local command missing=()

	for command; do
		command -v "$command" >/dev/null || missing+=("$command")
	done
	[ ${#missing[@]} -eq 0 ] || die "these programs are needed, and not installed: ${missing[*]}"
}

# What Femur itself and its examples are built with.
need_build_packages() {
	need gcc make autoconf automake pkg-config libelf-dev libmsgpack-dev libzstd-dev zlib1g-dev \
		libjansson-dev libdrm-dev libhsa-runtime-dev clang-19 lld-19 hipcc libamdhip64-dev g++ \
		libomp-19-dev clang-tools-19 libdw-dev libzydis-dev python3
	need_commands make autoreconf pkg-config
}

# quietly LOG COMMAND...: shows the command's output only if it fails.
quietly() {
	"${@:2}" >"$1" 2>&1 || {
		tail -n 40 "$1" >&2
		die "${*:2} failed; the log is $1"
	}
}

# build_in FOLDER [TARGET...]: configures and builds there, and stays there.
build_in() {
	local strict=()

	say "building in $1"
	mkdir -p "$1"
	cd "$1" || exit
	[ -f "$srcdir/configure" ] || quietly autoreconf.log autoreconf -i "$srcdir"
	# Another system's compiler may warn of things that ours do not.
	[ ! -f /etc/debian_version ] || strict=(--enable-werror)
	# Each time, because a package may have been installed since the last.
	quietly configure.log "$srcdir/configure" "${strict[@]}"
	quietly make.log make -j"$(nproc)" "${@:2}"
}

# make_binary_archives FOLDER: puts the tarball and the wheel of `make dist-binary` there.
make_binary_archives() {
	need_build_packages
	need python3-venv libbz2-dev liblzma-dev
	build_in "$srcdir/build" examples
	rm -f femur-*.whl femur-*.tar.xz
	quietly dist-binary.log make -j"$(nproc)" dist-binary
	cp femur-*.whl femur-*.tar.xz "$1"
}

# check_instrumented NAME FLAGS LEFT_OUT BORROWED...
# From a plain build folder, builds with those compiler flags in instrumented/NAME, and there runs the
# tests that do not match the pattern LEFT_OUT; of those in $TESTS, if that is set. The test programs
# that hipcc and clang build are copied from the plain folder, as are the BORROWED files.
check_instrumented() (
	local folder=instrumented/$1 borrowed tests make

	quietly make.log make -j"$(nproc)" lent-files
	read -ra borrowed < <(make -s print-lent-files)
	borrowed+=("${@:4}")
	mkdir -p "$folder"
	cp -p --parents "${borrowed[@]}" "$folder"
	say "building in $PWD/$folder"
	cd "$folder" || exit
	find . \( -name '*.trs' -o -name '*.gcda' \) -delete
	quietly configure.log "$srcdir/configure" CFLAGS="$2"
	# Automake passes the last on to the makes that it starts.
	make=(make -s -j"$(nproc)" "${borrowed[@]/#/-o}" AM_MAKEFLAGS="${borrowed[*]/#/-o}")
	quietly make.log "${make[@]}" check TESTS=
	tests=$(xargs -n 1 <<<"${TESTS:-$(make -s print-tests)}" | grep -vE "$3" | xargs)
	INSTRUMENTED=$1 "${make[@]}" check TESTS="$tests"
)

# count_results FOLDER: adds those of `make check` to passed, failed and skipped.
count_results() {
	local result

	while read -r result; do
		case $(sed -n 's/^:global-test-result: //p' "$result") in
		PASS) passed=$((passed + 1)) && { grep -H '^left out: ' "${result%.trs}.log" || true; } ;;
		SKIP) skipped=$((skipped + 1)) && tail -n 2 "${result%.trs}.log" ;;
		*) failed=$((failed + 1)) && tail -n 30 "${result%.trs}.log" ;;
		esac
	done < <(find "$1" -maxdepth 3 -name '*.trs')
}
