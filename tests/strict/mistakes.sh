#!/usr/bin/env bash
# Strict mode catches each mistake, and lets the same program pass without it.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

ulimit -c 0
seed=${FEMUR_SOFT_STRICT:-2}
program=tests/strict/mistakes
# With SVM, a GPU reaches registered memory at the host's address.
export HSA_USE_SVM=0

# caught NAME result|fault|RULE [GPUS]
caught() {
	local work=$work/$1 run=(soft --runtime=system --strict="$seed" --soft="${3:-gfx90a}")
	local code=$program-${3-}.co

	[ -e "$code" ] || code=$program.co
	run+=(env CODE_OBJECT="$code")
	mkdir "$work"
	succeeds "${run[@]}" $program "$1_avoided"
	case $2 in
	result)
		exits 1 "${run[@]}" $program "$1"
		says err 'not true: result_is_right$'
		;;
	fault)
		exits 134 "${run[@]}" $program "$1"
		says err '^Memory access fault by GPU'
		;;
	*)
		exits 70 "${run[@]}" $program "$1"
		says err "with --strict=$seed, (packet [0-9]+ of queue [0-9]+ on GPU [01]|the host) breaks the rule \"$2\": "
		grep -q "^| \`$2\` " "$SRCDIR/docs/reference/strict.md" || fail "docs/reference/strict.md lacks the rule $2"
		;;
	esac
}

# These take some seconds to count as stuck.
slow=()
for name in no_doorbell doorbell_too_early; do
	caught $name doorbell &
	slow+=($!)
done
caught queues_wait_for_each_other deadlock &
slow+=($!)
caught mailbox_in_coarse_memory coarse-mailbox &
slow+=($!)

while read -r name outcome gpus; do
	caught "$name" "$outcome" "$gpus"
done <<EOF
no_release_for_the_host result
no_release_for_a_copy_engine unreleased
no_release_for_a_peer unreleased gfx90a,gfx90a
no_acquire_after_the_host stale
no_acquire_after_a_copy_engine stale
no_release_between_kernels unfenced
no_acquire_between_kernels unfenced
no_barrier_bit unordered
no_wait_for_another_queue result
arguments_reused_early arguments-changed
arguments_share_a_line stale
arguments_wrap_without_acquire stale
read_index_taken_for_completion result
header_before_body packet-changed
ring_overrun packet-changed
signal_reset_under_a_waiter signal-reset
no_interrupt result
pageable_memory fault
freed_memory fault
peer_memory_not_mapped fault gfx90a,gfx90a
host_address_of_registered_memory fault
host_touches_device_memory small-bar gfx90a:small-bar
device_memory_taken_for_zero result
lds_taken_for_zero result
register_taken_for_zero result
argument_left_unset result
arguments_misaligned argument-size
arguments_not_mapped argument-size
static_lds_too_small lds-size
dynamic_lds_too_small lds-size
scratch_taken_for_granted stack-size
dynamic_stack_too_small stack-size
code_changed_without_a_flush stale-code
atomic_without_a_link_for_it host-atomics gfx90a:no-atomics
float_atomic_on_fine_memory host-atomics
timestamps_without_profiling result
clock_taken_for_granted result
device_memory_taken_for_unlimited result
grid_taken_for_resident result
cooperative_grid_too_large residency
value_barrier_on_rdna vendor-packet gfx1030
EOF
find_amd
unmade='^$'
if [ "$abi" = 5 ]; then
	left_out "the mistakes on gfx942 and gfx1201, which ROCr 5.2 does not know"
	unmade='xcc$|rdna4$|^stale-arguments$'
else
	caught no_release_for_another_xcc other-xcc gfx942
	caught no_acquire_for_arguments_on_rdna4 stale-arguments gfx1201
fi
for job in "${slow[@]}"; do
	wait "$job"
done

grep -q '^femur: software GPU:   its kernel is copy$' "$work/no_acquire_after_the_host/err" ||
	fail "the report does not name the kernel"
# Every mistake has been made, and every rule broken.
diff <(soft $program --list | grep -Ev "_avoided\$|$unmade" | sort) <(cd "$work" && ls)
diff <(cat "$SRCDIR"/src/softgpu/strict/*.c | tr -d '\n\t' | grep -oE 'rule_broken[a-z_]*\("[a-z-]+"' |
	cut -d'"' -f2 | grep -Ev "$unmade" | sort -u) \
	<(sed -n 's/.*breaks the rule "\([^"]*\)".*/\1/p' "$work"/*/err | sort -u)

# The driver refuses the request that it is told to: here the last one, for the second block.
allocating=("$program" device_memory_taken_for_unlimited_avoided)
FEMUR_SOFT_RECORD=$work/record succeeds soft "${allocating[@]}"
last=$(grep -cE '^call number=0x(16|18|8|2)$' "$work/record")
FEMUR_SOFT_REFUSE=$((last + 1)) succeeds soft "${allocating[@]}"
FEMUR_SOFT_REFUSE=$last soft "${allocating[@]}" 2>"$work/err" || true
says err "refusing request $last,"
