#!/usr/bin/env bash
# The femur command: its options, its messages, and what it passes on.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

femur=$BUILDDIR/bin/femur

succeeds "$femur" --help
says out '^Usage: femur run'
# Each command has its own help, and the man page has each command and option.
mapfile -t commands < <(sed -En 's/^(Usage:)? +femur ([a-z]+) .*/\2/p' "$work/out")
[ ${#commands[@]} -ge 5 ]
sed 's/\\-/-/g' "$SRCDIR/src/cli/femur.1" >"$work/manual"
for command in "${commands[@]}"; do
	succeeds "$femur" "$command" --help
	says out "^Usage: femur $command "
	grep -qx "\.B $command" "$work/manual" || fail "the man page lacks $command"
	grep -oE -- '--[a-z-]+' "$work/out" | while read -r option; do
		grep -qF -- "$option" "$work/manual" || fail "the man page lacks $option"
	done
done
exits 125 "$femur" run --json true
says err 'takes no "--json"; see femur run --help'
exits 125 "$femur" info now
exits 125 "$femur" trace -o
says err 'value is missing after "-o"'
exits 42 "$femur" --soft run -- sh -c 'exit 42'
exits 125 "$femur"
exits 125 "$femur" walk
says err 'no command "walk"'
exits 125 "$femur" run --soft
says err 'program is missing'
exits 125 "$femur" run --fast true
says err 'no option "--fast"'
exits 125 "$femur" run -soft true
says err 'no option "-soft"'
exits 125 "$femur" run --soft gfx90a,gfx90a true
says err 'needs "=" before its list "gfx90a,gfx90a"'
exits 125 "$femur" info --runtime=system
exits 125 "$femur" run --runtime=cuda true
says err 'femur or system, not "cuda"'
exits 125 "$femur" run --soft=gfx90a,gfx1 true
says err '^femur: --soft: .*gfx1'
exits 125 "$femur" run --soft="$(printf 'gfx90a,%.0s' {1..9})" true
exits 127 "$femur" run --soft "$work/nothing"
says err 'cannot run .*No such file'
exits 126 "$femur" run --soft "$work"

exits 42 "$femur" run --soft sh -c 'exit 42'
says err . 0
# shellcheck disable=SC2016 # For the inner shell.
exits 143 "$femur" run --soft sh -c 'kill -TERM $$'
succeeds "$femur" run --soft printf '[%s]' --soft 'two words' ''
says out '^\[--soft\]\[two words\]\[\]$'

exits 1 "$femur" run --soft "$femur" run --runtime=system printenv LD_AUDIT

exits 125 "$femur" run --hardware --strict true
says err 'hardware contradicts "--strict"'
exits 125 "$femur" check --hardware true
exits 125 "$femur" run --soft= true
says err 'value is missing after "--soft="'
FEMUR_GPU=real exits 125 "$femur" run true
says err 'FEMUR_GPU is auto, hardware or soft, not "real"'

# An empty variable counts as unset.
TMPDIR='' FEMUR_SOFT='' FEMUR_GPU='' succeeds "$femur" check printenv FEMUR_CHECK
says out '^/tmp/femur-check-'

# A result that could not be written is a failure.
for command in --help --version 'info --soft' 'info --soft --json' 'doctor --soft' \
	'selftest --soft dma'; do
	exits 1 sh -c "\"\$0\" $command >/dev/full" "$femur"
	says err '^femur: cannot write .*No space'
done

# A target may be given as the doctor, rocminfo or a bundle of code names it.
for target in gfx90a:sramecc+:xnack- amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack- \
	' hipv4-amdgcn-amd-amdhsa--GFX90A : XNACK- : small-bar ,'; do
	succeeds "$femur" info --soft="$target"
	says out 'Target +gfx90a:sramecc\+:xnack-$'
done
says out 'small BAR'
for target in gfx1030:xnack+ gfx90a:sramecc- gfx1030:sramecc+; do
	exits 125 "$femur" info --soft=$target
	says err "the software ${target%:*} cannot be ${target#*:}"
done
exits 125 "$femur" info --soft=gfx90a:xnack+,gfx1030
says err 'xnack\+ must hold for all GPUs or for none'
exits 125 "$femur" info --soft='gfx90a:xnack- gfx90a'
says err "a comma or a colon is missing before 'gfx90a'"

# Only ROCr 5 is older than a GPU that can be chosen here.
if "$femur" doctor --soft | grep -q 'older than ROCm 6'; then
	ROCR_VISIBLE_DEVICES=0 exits 1 "$femur" info --soft=gfx1100
	says err '^femur: the installed ROCr is too old for a gfx1100'
	succeeds "$femur" info --soft=gfx90a,gfx942
	says err '^femur: the installed ROCr is too old for a gfx942'
fi

HSA_OVERRIDE_GFX_VERSION=10.3.0 succeeds "$femur" info --soft=' GFX90A , gfx90a,'
says out '^Device [01]: ' 2
says out 'Target +gfx90a:' 2
[ "$(grep 'PCI address' "$work/out" | sort -u | wc -l)" = 2 ]

# Programs that are particular about how they are loaded.
need_commands gcc
echo 'int main(void) { return 42; }' >"$work/main.c"
echo '__thread char block[6000]; char *get(void) { return block; }' >"$work/tls.c"
gcc -shared -fPIC -ftls-model=initial-exec "$work/tls.c" -o "$work/tls.so"
gcc "$work/main.c" -Wl,--no-as-needed "$work/tls.so" -o "$work/tls"
exits 42 soft "$work/tls"
# Older sanitizers can fail at random where addresses are widely randomised.
if gcc -fsanitize=address "$work/main.c" -o "$work/sanitized" && setarch -R true; then
	ASAN_OPTIONS=detect_leaks=0 exits 42 soft setarch -R "$work/sanitized"
else
	left_out "a program with AddressSanitizer, which cannot be built or run here"
fi
