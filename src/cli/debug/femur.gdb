# `femur debug` starts gdb with these commands, after it has defined femur-connect.

# No gdb but AMD's knows the GPU, so it poses as a RISC-V machine without an operating system.
set osabi none
set riscv use-compressed-breakpoints no
set sysroot
set may-call-functions off
set can-use-hw-watchpoints 0
# What an address holds depends on the wave and on the lane.
set stack-cache off
# Code objects appear when their first kernel starts.
set breakpoint pending on
set print thread-events off
femur-connect
set scheduler-locking step
# This is HIP's own code, such as that of threadIdx.x and __syncthreads.
pipe -d ; skip -rfunction "^([a-z_0-9]+ )*__" ; cat >/dev/null

define lane
  if $argc
    set var $lane = $arg0
  end
  printf "[Lane %d is thread (%d, %d, %d) ", $lane, $thread_x, $thread_y, $thread_z
  printf "of block (%d, %d, %d)", $block_x, $block_y, $block_z
  if !($active >> $lane & 1)
    printf ", and is not active"
  end
  printf "]\n"
  set var $femur_focus = $wave * 64 + $lane
end
document lane
Show the lane in focus, or put lane N of this wave in focus.
Usage: lane [N]
end

define lanes
  if $argc != 1
    help lanes
  else
    set var $femur_lane = $lane
    set var $femur_next = 0
    while $femur_next < 64
      if $active >> $femur_next & 1
        set var $lane = $femur_next
        printf "lane %d: ", $lane
        output $arg0
        printf "\n"
      end
      set var $femur_next++
    end
    set var $lane = $femur_lane
  end
end
document lanes
Print an expression, written without spaces, in each active lane of this wave.
Usage: lanes EXPRESSION
end

define hook-stop
  if $_thread && $_isvoid($femur_focus)
    set var $femur_focus = -1
  end
  if $_thread
    if $wave && $wave * 64 + $lane != $femur_focus
      lane
    end
  end
end

set confirm off
define disassemble
  monitor disassemble
end
document disassemble
List the GPU's instructions from where this wave is. It needs llvm-objdump.
end
set confirm on
