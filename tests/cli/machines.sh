#!/usr/bin/env bash
# The choice between hardware and the software GPU, on made-up machines. Each is a folder with a
# /dev and a /sys of its own, in which plain files stand for the devices.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_commands bwrap gcc
with_peers || skip "the launcher is not instrumented"
unset FEMUR_SOFT FEMUR_SOFT_STRICT FEMUR_GPU HSA_ENABLE_DXG_DETECTION
femur=$BUILDDIR/bin/femur
nodes=sys/devices/virtual/kfd/kfd/topology/nodes
stand_in='^femur: no AMD GPU; using the software GPU$'

# on MACHINE COMMAND...: it also stands in for srun, and passes the environment on as srun does.
cat >"$work/on" <<'END'
#!/bin/bash
machine=$(dirname "$0")/$1
[[ $1 != *permission ]] || not_root=(--cap-drop ALL)
exec bwrap --bind / / --bind "$machine/dev" /dev --dev-bind /dev/null /dev/null \
	--bind "$machine/sys" /sys --ro-bind /sys/devices/system{,} "${not_root[@]}" "${@:2}"
END
chmod +x "$work/on"
on=$work/on

# put PATH [TEXT]: adds a file to the machine that is being made.
put() {
	mkdir -p "$(dirname "$work/$machine/$1")"
	echo "${2-}" >"$work/$machine/$1"
}

# pci_device SLOT VENDOR CLASS
pci_device() {
	put "sys/bus/pci/devices/$1/vendor" "$2"
	put "sys/bus/pci/devices/$1/class" "$3"
}

# new_machine NAME [MODEL]
new_machine() {
	machine=$1
	if [ $# = 2 ]; then
		cp -a "$work/$2" "$work/$1"
	else
		put dev/null
		pci_device 0000:01:00.0 0x10de 0x030000
		pci_device 0000:02:00.0 0x1002 0x040300
	fi
}

new_machine bare
"$on" bare true || skip "bwrap does not run here"

new_machine login bare
put dev/kfd
put sys/module/amdgpu/initstate live
put $nodes/0/properties 'drm_render_minor 0'

new_machine compute login
put $nodes/1/properties $'gfx_target_version 90010\ndrm_render_minor 128'
put dev/dri/renderD128

new_machine no_permission compute
chmod 0 "$work/$machine/dev/kfd"

new_machine no_render_permission compute
put $nodes/2/properties 'drm_render_minor 129'
put dev/dri/renderD129
chmod 0 "$work/$machine/dev/dri/renderD129"

new_machine container compute
rm -r "$work/$machine/dev/"{kfd,dri}

new_machine no_render_file compute
rm -r "$work/$machine/dev/dri"

# Under a device cgroup, a GPU's properties can be opened but not read. So it is with a folder.
new_machine cgroup login
mkdir -p "$work/$machine/$nodes/1/properties"

new_machine no_driver bare
pci_device 0000:03:00.0 0x1002 0x120000

new_machine no_firmware login
pci_device 0000:03:00.0 0x1002 0x030000

new_machine wsl bare
put dev/dxg

# Like most programs, this one goes on if it finds no GPU.
gcc -x c - -x none -o "$work/app" "$BUILDDIR/lib/femur/libamdhip64.so.6" \
	-Wl,-rpath,"$BUILDDIR/lib/femur" <<'END'
#include <stdio.h>
int hipGetDeviceCount(int *);
int main(void) { int n = 0; puts("begun"); hipGetDeviceCount(&n); printf("%d GPUs\n", n); }
END
app=$work/app

for machine in bare login; do
	HSA_OVERRIDE_GFX_VERSION=10.3.0 succeeds "$on" $machine "$femur" run "$app"
	says out '^1 GPUs$'
	says err "$stand_in"
	says err .
	exits 125 "$on" $machine "$femur" run --hardware "$app"
	says err 'no AMD GPU can be used: this machine has no AMD GPU$'
done
HSA_OVERRIDE_GFX_VERSION=10.3.0 HSA_OVERRIDE_GFX_VERSION_1=10.3.0 succeeds "$on" bare "$femur" info
says out 'Target +gfx90a:'
says err "$stand_in"
exits 1 "$on" bare "$femur" selftest
says err 'has no AMD GPU$'
succeeds "$on" bare "$femur" selftest --soft dma

# Commands within commands.
succeeds "$on" bare "$femur" run "$femur" run "$app"
says err "$stand_in"
succeeds "$on" bare "$femur" run "$femur" run --soft "$app"
says err . 0
succeeds "$on" bare "$femur" run --soft "$femur" run "$app"
says err . 0
exits 1 "$on" bare "$femur" run "$femur" selftest
exits 125 "$on" bare "$femur" run "$femur" run --hardware "$app"
exits 125 "$on" bare "$femur" run --soft "$femur" run --hardware "$app"
exits 125 "$on" bare "$femur" run --hardware "$femur" run "$app"
FEMUR_GPU=' Hardware' exits 125 "$on" bare "$femur" run "$app"
says err 'has no AMD GPU$'

# stops MACHINE CAUSE CURE
stops() {
	exits 125 "$on" "$1" "$femur" run "$app"
	says err "^femur: no AMD GPU can be used: $2"
	says err "^femur: to do: .*$3.*--soft$"
	says out '^begun$'
	says out GPUs 0
	# The same holds for a child that arrives there from a login node.
	exits 125 "$on" login "$femur" run "$on" "$1" "$app"
	says err "^femur: no AMD GPU can be used: $2"
	exits 1 "$on" "$1" "$femur" info
	says err "$2"
	exits 1 "$on" "$1" "$femur" selftest
	exits 1 "$on" "$1" "$femur" doctor
	says out "^error +(driver|access) +$2"
	says out "to do: .*$3"
	succeeds "$on" "$1" "$femur" run --soft "$app"
	says out '^1 GPUs$'
	says err . 0
	# A program that only starts a job elsewhere needs no GPU here.
	succeeds "$on" "$1" "$femur" run --hardware true
	says err . 0
}

stops no_permission '/dev/kfd cannot be opened: Permission denied' 'group render'
stops no_render_permission '/dev/dri/renderD129 cannot be opened: Permission' 'group render'
stops container 'the driver amdgpu is loaded, but there is no /dev/kfd' '--device /dev/kfd'
stops no_render_file '/dev/dri/renderD128 cannot be opened: No such' '--device /dev/dri'
stops cgroup 'a device cgroup forbids the GPU' 'srun --gpus'
stops no_driver 'there is no /dev/kfd, since the driver amdgpu is not loaded' modprobe
stops no_firmware 'the driver amdgpu has not set up any GPU' dmesg
stops wsl 'this is WSL2, and ROCr finds no AMD GPU' librocdxg

# A device cgroup that forbids the driver's own file makes open fail with EPERM.
gcc -shared -fPIC -D_GNU_SOURCE -x c - -o "$work/cgroup.so" <<'END'
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
int open(const char *path, int flags, int mode)
{
	return strcmp(path, "/dev/kfd") ? syscall(SYS_open, path, flags, mode) : (errno = EPERM, -1);
}
int open64(const char *path, int flags, int mode) __attribute__((alias("open")));
END
exits 125 "$on" compute env LD_PRELOAD="$work/cgroup.so" "$femur" run "$app"
says err '/dev/kfd cannot be opened: a device cgroup forbids it$'

# On WSL2, ROCr is told to look for the GPU if it has the library for that. Both are stand-ins.
mkdir "$work/thunk"
gcc -shared -x c /dev/null -o "$work/thunk/librocdxg.so"
echo 'char *getenv(const char *); int puts(const char *);
int hsa_init(void) { puts(getenv("HSA_ENABLE_DXG_DETECTION") ?: "unset"); return 0x1008; }' |
	gcc -shared -fPIC -x c - -o "$work/rocr.so"
exits 125 "$on" wsl env LD_PRELOAD="$work/rocr.so" "$femur" run "$app"
says out '^unset$'
exits 125 "$on" wsl env LD_PRELOAD="$work/rocr.so" LD_LIBRARY_PATH="$work/thunk" "$femur" run "$app"
says out '^1$'
succeeds "$on" wsl "$femur" run --soft printenv HSA_ENABLE_DXG_DETECTION
says out '^0$'

# Without the launcher, the runtime gives the cause and leaves the rest to the program.
succeeds "$on" no_permission "$app"
says out '^0 GPUs$'
says err 'kfd cannot be opened'
succeeds "$on" bare "$app"
says err . 0
succeeds "$on" no_permission "$femur" run --runtime=system true
says err 'kfd cannot be opened'

# A job that starts on a login node has no trace of the software GPU on a node with a real one.
for runtime in femur system; do
	succeeds "$on" login "$femur" run --runtime=$runtime cat /proc/self/maps
	grep -q softgpu "$work/out" || fail "the login node has no software GPU"
	HSA_OVERRIDE_GFX_VERSION=9.0.10 succeeds "$on" login "$femur" run --runtime=$runtime \
		"$on" compute sh -c 'cat /proc/self/maps && printenv HSA_OVERRIDE_GFX_VERSION'
	says out softgpu 0
	says out '^9.0.10$'
	says err . 0
done
# To give that node a GPU that works, a copy of the software GPU under another name plays the driver.
cp "$BUILDDIR/lib/femur/libfemur-softgpu.so" "$work/driver.so"
for option in --runtime=femur --hardware; do
	# shellcheck disable=SC2016 # For the inner shell.
	succeeds "$on" login "$femur" run $option "$on" compute sh -c \
		'FEMUR_SOFT=gfx90a,gfx90a LD_PRELOAD=$LD_PRELOAD:$0 "$1"' "$work/driver.so" "$app"
	says out '^2 GPUs$'
	says err . 0
done
# A job that starts beside a real GPU does not get the software GPU elsewhere.
succeeds "$on" compute "$femur" run "$on" bare "$app"
says out '^0 GPUs$'

# LD_PRELOAD cannot hold a folder with a space.
mkdir -p "$work/a b/"{bin,lib/femur}
cp "$femur" "$work/a b/bin"
cp -a "$BUILDDIR"/lib/femur/{*.so*,softgpu} "$work/a b/lib/femur"
succeeds "$on" bare "$work/a b/bin/femur" run "$app"
says err "$stand_in"
succeeds "$on" bare "$work/a b/bin/femur" run "$on" compute true
says err . 0
