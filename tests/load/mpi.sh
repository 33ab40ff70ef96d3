#!/usr/bin/env bash
# Two ranks of Open MPI, each with a software GPU, compute what one rank and the CPU do.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_commands mpirun.openmpi
need_built tests/load/halo

# Messages go through shared memory, and mpirun listens for its own ranks on the loopback alone.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=sm OMPI_MCA_plm=isolated \
	OMPI_MCA_oob_tcp_if_include=lo
# A container may have few cores, no other user, and no right to read another process's memory.
export OMPI_MCA_btl_vader_single_copy_mechanism=none
mpirun=(timeout 120 mpirun.openmpi --oversubscribe --bind-to none --allow-run-as-root)

digest='[0-9a-f]{16}'
for ranks in 1 2; do
	TMPDIR=$work FEMUR_LOG=1 succeeds "${mpirun[@]}" -n $ranks \
		env LD_PRELOAD="$sanitizer" bin/femur run --soft=gfx90a tests/load/halo
	says out "^$ranks ranks: $digest agrees with the CPU\$"
	says err '^femur: device 0: created queue 0' $ranks
	digest=$(cut -d' ' -f3 "$work/out")
done
