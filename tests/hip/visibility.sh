#!/usr/bin/env bash
# The variables that hide and order devices give what they give on AMD's runtime.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built tests/hip/process-O2
export FEMUR_SOFT=gfx90a,gfx90a,gfx90a

succeeds peer rocminfo
mapfile -t uuids < <(grep -o 'GPU-[0-9a-f]*' "$work/out")

# shows RUNTIME BUSES SETTING...
shows() {
	succeeds soft --runtime="$1" env "${@:3}" tests/hip/process-O2 list_devices
	[ "$(sed 's/00fe:0\(.\):00.0 /\1/g' "$work/out")" = "$2end" ] ||
		fail "${*:3} on $1 gives $(cat "$work/out"), not buses $2"
}

for runtime in system femur; do
	[ $runtime = femur ] || with_peers || continue
	shows $runtime 31 HIP_VISIBLE_DEVICES=2,0
	shows $runtime 2 CUDA_VISIBLE_DEVICES=1,7,0
	shows $runtime 1 HIP_VISIBLE_DEVICES=0 CUDA_VISIBLE_DEVICES=1
	shows $runtime 2 ROCR_VISIBLE_DEVICES=2,1 HIP_VISIBLE_DEVICES=1
	shows $runtime 3 ROCR_VISIBLE_DEVICES="${uuids[2]}"
	shows $runtime '' HIP_VISIBLE_DEVICES=-1
done

shows femur 31 GPU_DEVICE_ORDINAL=2,0
shows femur 2 GPU_DEVICE_ORDINAL=2 HIP_VISIBLE_DEVICES=1
shows femur 3 GPU_DEVICE_ORDINAL=2 ROCR_VISIBLE_DEVICES=2
shows femur 32 HIP_VISIBLE_DEVICES=" ${uuids[2]^^} , 1,"
says err '^femur' 0
for setting in {HIP,CUDA,ROCR}_VISIBLE_DEVICES={-1,x} {HIP,CUDA}_VISIBLE_DEVICES=; do
	shows femur '' "$setting"
	says err "^femur: ${setting%=*}=\"${setting#*=}\" hides every GPU"
	says err '^femur'
done
