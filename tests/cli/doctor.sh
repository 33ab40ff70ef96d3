#!/usr/bin/env bash
# femur doctor names what is wrong with a machine or a program, and says what to do.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_commands gcc python3
femur=$BUILDDIR/bin/femur

# finds STATUS FINDING ADVICE ARG...: the advice is on the line after the finding.
finds() {
	exits "$1" "${@:4}"
	says out "^$2"
	grep -EA1 "^$2" "$work/out" | grep -qE "^ +to do: .*$3" || fail "no '$3': $(cat "$work/out")"
}

doctor() {
	"$femur" doctor --soft "$@"
}

# answers EXPRESSION VALUE: of the last output, which is JSON and called `it`.
answers() {
	local value

	value=$(python3 -c "import json, sys; it = json.load(sys.stdin); print(ascii($1))" <"$work/out")
	[ "$value" = "$2" ] || fail "$1 is $value, not $2"
}

succeeds doctor --soft=gfx90a,gfx90a
says out '^ok +device +[01] is .*gfx90a' 2
says out '^(warning|error)' 0
HSA_ODD=$'"\xff' succeeds "$femur" info --json --soft=gfx90a:small-bar,gfx90a:large-bar
answers '[(d["ordinal"], d["large_bar"], d["wave_size"]) for d in it["devices"]]' \
	'[(0, False, 64), (1, True, 64)]'
answers 'it["devices"][0]["memory_bytes"] >> 30' 16
answers 'it["variables"]["HSA_ODD"]' \''"\\xff'\'

finds 0 'warning +device +0 has no PCIe atomics' slot doctor --soft=gfx90a:no-atomics
HIP_VISIBLE_DEVICES=3 finds 1 'error +variables +HIP_VISIBLE_DEVICES="3" leaves 0' unset doctor
ROCR_VISIBLE_DEVICES=3 finds 1 'error +variables +ROCR_VISIBLE_DEVICES' unset doctor
HIP_VISIBLE_DEVICES=0,3 finds 0 'warning +variables .* leaves 1' unset doctor
HIP_VISIBLE_DEVICES=' 0,' CUDA_VISIBLE_DEVICES=0 finds 0 'warning +variables +CUDA.* ignored' unset doctor
says out '^ok +variables +HIP_VISIBLE_DEVICES'

if "$femur" info 2>&1 | grep '^femur: no AMD GPU'; then
	HSA_OVERRIDE_GFX_VERSION=10.3.0 finds 1 'error +driver +this machine has no AMD GPU' --soft "$femur" doctor
	says out '^warning +variables +HSA_OVERRIDE_GFX_VERSION'
else
	left_out "a machine without a GPU, since this one has one"
fi

# program NAME LIBRARY VERSION FUNCTION...: imports them from a library that is then gone.
program() {
	printf 'void %s(void) {}\n' "${@:4}" >"$work/library.c"
	echo "$3 { global: *; };" >"$work/map"
	gcc -shared -fPIC "$work/library.c" "-Wl,-soname,$2,--version-script,$work/map" -o "$work/$2"
	{ printf 'void %s(void);\n' "${@:4}" && printf 'int main(void) { %s }' "$(printf '%s();' "${@:4}")"; } |
		gcc -x c - -x none "$work/$2" -o "$work/$1"
	rm "$work/$2"
}

program 'a "b' libamdhip64.so.6 hip_4.2 hipMalloc hipFree hipProfilerStart hipNovelty
finds 1 'error +imports +a "b imports hipNovelty@hip_4.2, which .* lacks' runtime=system doctor "$work/a \"b"
says out '^ok +abi +it needs libamdhip64.so.6, which Femur has'
says out '^warning +imports .* hipProfilerStart, which fails'
says out '^ok +imports .* 2 functions'
exits 1 doctor "$work/a \"b" --json
answers '[f["message"][:10] for f in it["findings"] if f["severity"] == "error"]' "['a \"b impor']"
answers 'all((f["severity"] == "ok") == (f["advice"] is None) for f in it["findings"])' True

program current libamdhip64.so.7 hip_7.18 hipGraphGetId hipMalloc
finds 1 'error +imports +current imports hipMalloc@hip_7.18, which .* lacks' runtime=system doctor "$work/current"
says out '^ok +imports .* 1 functions'
program plain libamdhip64.so hip_4.2 hipNovelty
finds 1 'error +imports +plain imports hipNovelty@' runtime=system doctor "$work/plain"
program old libamdhip64.so.4 hip_4.2 hipMalloc
PATH=$work:$PATH finds 1 'error +abi +it needs libamdhip64.so.4' 'ROCm 5, 6 or 7' doctor old
program openmp libomptarget.so.19.1 VERS1.0 __tgt_target_kernel __tgt_novelty
finds 1 'error +imports .* __tgt_novelty' clang doctor "$work/openmp"
program lonely libabsent.so.1 V1 absent
finds 1 'error +libraries +it needs libabsent.so.1' LD_LIBRARY_PATH doctor "$work/lonely"
says out '^warning +abi +it links neither'
finds 1 'error +program +there is no file' path doctor "$work/nothing"
finds 1 'error +program .* is no readable program' script doctor "$SRCDIR/tests/common.sh"
mkfifo "$work/pipe"
finds 1 'error +program ' script doctor "$work/pipe"
head -c 2000 "$femur" >"$work/cut"
finds 1 'error +program ' . doctor "$work/cut"
exits 125 doctor one two

need_built tests/cli/observed-O2 tests/module/linked.so
succeeds doctor tests/cli/observed-O2
says out '^ok +code +observed-O2 has code for gfx90a$'
says out '^(warning|error)' 0
finds 1 'error +code +observed-O2 has no code for device 1' '--offload-arch=gfx1030, or hide' \
	doctor --soft=gfx90a,gfx1030 tests/cli/observed-O2
# A library's code counts too, and none of it runs.
echo '__attribute__((constructor)) void loud(void) { __builtin_trap(); } int main(void) {}' |
	gcc -x c - -x none -Wl,--no-as-needed,--allow-shlib-undefined "$BUILDDIR/tests/module/linked.so" -o "$work/user"
finds 1 'error +code +linked.so has no code for device 0' gfx1030 doctor --soft=gfx1030 "$work/user"
if [ -e tests/cli/constructs ]; then
	LD_LIBRARY_PATH=$OMP_LIBDIR succeeds doctor tests/cli/constructs
	says out '^ok +code +constructs has code for gfx90a$'
	says out '^ok +abi +it needs libomptarget'
else
	left_out "an OpenMP program, for lack of its compiler"
fi
