# shellcheck shell=bash
# Sourced by the other scripts: where things are, and how packages get installed.

srcdir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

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
