"""Prints a program that prints where a tracer finds each argument of each function.

With "amd" the program uses AMD's header, and with "femur" the structs that Femur fills in.
"""

import re
import sys

side, header, calls = sys.argv[1:]
with open(header, encoding="utf-8") as file:
    theirs = {
        name: re.findall(r"(\w+)(?<!__val);", members)
        for members, name in re.findall(r"struct \{([^{}]*)\} (\w+);", file.read())
    }
with open(calls, encoding="utf-8") as file:
    ours = {
        name: (number, re.findall(r"ARGUMENT\([^,]*, (\w+)\)", rest))
        for name, number, rest in re.findall(r"^CALL\((\w+), \d+, ([1-9]\d*), (.*)", file.read(), re.M)
    }

print("#include <stddef.h>\n#include <stdio.h>")
if side == "amd":
    print("#include <hip/hip_runtime.h>\n#include <hip/amd_detail/hip_prof_str.h>")
    print("typedef decltype(hip_api_data_t::args) arguments;")
else:
    print('#include "hip/calls/wrappers.h"\ntypedef union hip_traced_arguments arguments;')
print('int main(void) {\nprintf("%zu\\n", sizeof(arguments));')
for name, (number, parameters) in ours.items():
    if name not in theirs:
        continue
    struct = name if side == "amd" else f"{name}_arguments"
    print(f'printf("{name} %d\\n", {f"HIP_API_ID_{name}" if side == "amd" else number});')
    for index, member in enumerate(theirs[name] if side == "amd" else parameters):
        print(
            f'printf("{name} argument {index}: %zu bytes at %zu\\n", '
            f"sizeof(((arguments *)0)->{struct}.{member}), offsetof(arguments, {struct}.{member}));"
        )
print("}")
