"""Prints C for seeded random kernels, which clang can build for an AMD GPU and for the host.

No kernel has undefined behaviour, given -fwrapv, nor a result that IEEE 754 leaves open.
Usage: random_kernels.py FIRST_SEED COUNT
"""

import random
import sys

INTEGERS = {"u8": 8, "i8": 8, "u16": 16, "i16": 16, "u32": 32, "i32": 32, "u64": 64, "i64": 64}
REALS = {"f16": 16, "f32": 32, "f64": 64}
WIDTHS = INTEGERS | REALS

# random_runner.c has the same sizes.
PRELUDE = r"""
typedef unsigned char u8; typedef signed char i8; typedef unsigned short u16; typedef short i16;
typedef unsigned u32; typedef int i32; typedef unsigned long u64; typedef long i64;
typedef _Float16 f16; typedef float f32; typedef double f64;
enum { THREADS = 100, WORDS = 8 };
#define INLINE static inline __attribute__((always_inline))
#ifdef __AMDGPU__
#define GLOBAL __attribute__((address_space(1)))
#define SHARED __attribute__((address_space(3)))
#define KERNEL __attribute__((amdgpu_kernel, visibility("protected"))) void
#define EACH_THREAD const u32 thread = __builtin_amdgcn_workitem_id_x();
#define ESCAPE(x) __asm__("" : : "v"(&x) : "memory")
#else
#define GLOBAL
#define SHARED
#define KERNEL void
#define EACH_THREAD for (u32 thread = 0; thread < THREADS; thread++)
#define ESCAPE(x)
#endif
static SHARED u32 shared[THREADS * 4] __attribute__((loader_uninitialized));
#define REAL(f, u) \
  INLINE f as_##f(u bits) { union { u bits; f value; } x = { bits }; \
    return x.value != x.value ? (f)__builtin_nanf("") : x.value; } \
  INLINE u bits_of_##f(f value) { union { f value; u bits; } x = { value }; \
    return value != value ? 1 : x.bits; }
REAL(f16, u16) REAL(f32, u32) REAL(f64, u64)
"""


def hidden(type_: str, value: str) -> str:
    """The value in that type, of which the optimiser then knows nothing.

    For a GPU, LLVM sees through `volatile` unless the address escapes.
    """
    return f"({{ volatile {type_} x = {value}; ESCAPE(x); x; }})"


class Kernel:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.draw = random.Random(seed)
        self.variables = {f"v{i}": self.draw.choice(list(WIDTHS)) for i in range(8)}
        self.helpers: list[str] = []

    def leaf(self, type_: str) -> str:
        kind = self.draw.random()
        if kind < 0.7:
            name = self.draw.choice(list(self.variables))
            return self.convert(name, self.variables[name], type_)
        if kind < 0.85:
            return self.convert(f"(uniform >> {self.draw.randrange(48)})", "u64", type_)
        if type_ in REALS:
            return f"({type_}){self.draw.choice([0, 0.5, -1, 2, 4, 0.1, -3.75, 1e-5, 60000])}"
        bits = self.draw.getrandbits(self.draw.choice([3, 6, 16, 32, 64]))
        return f"({type_}){self.draw.choice(['', '-'])}{bits}ul"

    def convert(self, value: str, source: str, target: str) -> str:
        # Compilers may round twice on the way to f16, so that is spelled out. LLVM also makes a
        # product that is narrowed to f16 an fma with +0, which loses the sign of -0.
        if target == "f16" and source != "f16":
            return f"(f16){hidden('f32', value)}"
        if source in REALS and target in INTEGERS:
            if self.draw.random() < 0.4:
                return f"({target})bits_of_{source}({value})"
            limit = 2.0 ** (WIDTHS[target] - 1)
            lowest = -limit if target[0] == "i" else -1
            wide = "f64" if source == "f64" else "f32"
            return f"({{ {wide} x = {value}; x > {lowest} && x < {limit} ? ({target})x : ({target})7; }})"
        return f"({target})({value})"

    def integer(self, type_: str, a: str, b: str, c: str) -> str:
        width = WIDTHS[type_]
        unsigned, long = f"u{width}", "l" * (width == 64)
        # LLVM miscompiles an unsigned division or saturating difference if it sees that a sign was
        # extended, and a choice of bits from a 64-bit constant.
        top, bottom = (hidden(type_, name) if type_ == unsigned else name for name in (a, b))
        rest = hidden(type_, c) if width == 64 else c
        return self.draw.choice([
            *(f"{a} {operator} {b}" for operator in "+-*&|^"),
            f"{a} * {b} + {c}", f"({a} & {b}) | (~{a} & {rest})", f"-{a}",
            f"({unsigned}){a} << ({b} & {width - 1})", f"{a} >> ({b} & {width - 1})",
            f"{a} >> {self.draw.randrange(width)} & {2 ** self.draw.randrange(1, 16) - 1}",
            *(f"{b} == 0 || {b} == ({type_})-1 ? {c} : {top} {operator} {bottom}"
              for operator in "/%"),
            f"{top} / {self.draw.randrange(2, 100)}",
            f"{a} < {b} ? {a} : {b}", f"{a} > {b} ? ({a} > {c} ? {a} : {c}) : {b}",
            f"__builtin_popcount{long}({a})", f"{a} ? __builtin_clz{long}({a}) : {b}",
            f"{a} ? __builtin_ctz{long}({a}) : {b}", f"__builtin_bitreverse{width}({a})",
            f"__builtin_rotateleft{width}({a}, {b})", f"__builtin_bswap32({a})",
            f"(i64)(i32){a} * (i32){b} >> 32", f"(u64)(u32){a} * (u32){b} + {c}",
            f"__builtin_add_overflow({a}, {b}, &{c}) ? -1 : {c}",
            f"__builtin_sub_overflow({top}, {bottom}, &{c}) ? 0 : {c}",
        ])

    def real(self, type_: str, a: str, b: str, c: str) -> str:
        suffix = "" if type_ == "f64" else "f"
        # Where LLVM sees a zero, it folds 0 - x, 0 + -x and a choice of the lesser, and may get the
        # wrong zero.
        zero = hidden(type_, "0")
        forms = [f"{a} + {b}", f"{hidden(type_, a)} - {b}", f"{a} * {b}", f"-{a}",
                 f"{a} < {b} ? {hidden(type_, a)} : {b}",
                 f"__builtin_fabs{suffix}({a}) * {b} + {zero}",
                 *(f"__builtin_{name}{suffix}({a})" for name in ("floor", "ceil", "trunc", "rint")),
                 # The sum hides which zero was picked.
                 *(f"__builtin_{name}{suffix}({a}, {b}) + {zero}" for name in ("fmin", "fmax"))]
        if type_ != "f16":
            forms += [f"{a} / {b}", f"__builtin_fma{suffix}({a}, {b}, {c})",
                      f"__builtin_sqrt{suffix}({a})"]
        return self.draw.choice(forms)

    def condition(self, depth: int) -> str:
        type_ = self.draw.choice(list(WIDTHS))
        operator = self.draw.choice(["<", "<=", ">", ">=", "==", "!="])
        test = f"{self.expression(type_, depth)} {operator} {self.expression(type_, depth)}"
        if self.draw.random() < 0.2:
            return f"({test}) {self.draw.choice(['&&', '||', '^'])} !({self.condition(0)})"
        return test

    def expression(self, type_: str, depth: int) -> str:
        kind = self.draw.random()
        if depth == 0 or kind < 0.15:
            return self.leaf(type_)
        if kind < 0.3:
            source = self.draw.choice(list(WIDTHS))
            return self.convert(self.expression(source, depth - 1), source, type_)
        a, b, c = self.expression(type_, depth - 1), self.expression(type_, depth - 1), self.leaf(type_)
        if kind < 0.4:
            return f"({self.condition(0)} ? {a} : {b})"
        names = [f"{name}{depth}" for name in "abc"]
        body = (self.real if type_ in REALS else self.integer)(type_, *names)
        return f"({{ {type_} {names[0]} = {a}, {names[1]} = {b}, {names[2]} = {c}; ({type_})({body}); }})"

    def place(self) -> tuple[str, str]:
        """A type, and an object of it in memory that only this thread uses."""
        type_ = self.draw.choice(list(INTEGERS))
        space, base, size = self.draw.choice([("GLOBAL", "own", 64), ("", "stack", 32),
                                              ("SHARED", "(shared + 4 * thread)", 16), ("", "any", 16)])
        if size == 16 and WIDTHS[type_] == 64:
            type_ = "u32"
        return type_, f"(({space} {type_} *){base})[{self.leaf('u32')} % {size * 8 // WIDTHS[type_]}]"

    def call(self, type_: str) -> str:
        outer, name = self.variables, f"helper_{self.seed}_{len(self.helpers)}"
        self.variables = {f"p{i}": self.draw.choice(list(WIDTHS)) for i in range(3)}
        parameters = self.variables
        listed = ", ".join(f"{kind} {parameter}" for parameter, kind in parameters.items())
        self.helpers.append(f"static __attribute__((noinline)) {type_} {name}(u64 uniform, {listed})\n"
                            f"{{ return {self.expression(type_, 2)}; }}")
        self.variables = outer
        return f"{name}(uniform, {', '.join(self.leaf(kind) for kind in parameters.values())})"

    def statement(self, depth: int, in_loop: bool) -> str:
        name = self.draw.choice(list(self.variables))
        type_, kind = self.variables[name], self.draw.randrange(14 if depth else 10)
        if kind == 0:
            stored, place = self.place()
            return f"{place} = {self.expression(stored, 1)};"
        if kind == 1:
            loaded, place = self.place()
            return f"{name} = {self.convert(place, loaded, type_)};"
        if kind == 2:
            # Each word has one operation, in which order does not matter.
            word, operation = self.draw.choice(list(enumerate(["add", "xor", "max", "or"])))
            width = self.draw.choice([32, 64])
            return (f"__atomic_fetch_{operation}((GLOBAL u{width} *)&totals[{2 * word + width // 64}], "
                    f"{self.leaf(f'u{width}')}, __ATOMIC_RELAXED);")
        if kind == 3:
            return f"{name} = {self.call(type_)};"
        if kind == 4 and in_loop:
            return f"if ({self.condition(0)}) {self.draw.choice(['break', 'continue'])};"
        if kind < 10:
            return f"{name} = {self.expression(type_, 2)};"
        if kind < 12:
            return (f"if ({self.condition(1)}) {self.block(depth - 1, in_loop)} "
                    f"else {self.block(depth - 1, in_loop)}")
        if kind == 12:
            return f"for (u32 n = {self.leaf('u32')} % 6; n; n--) {self.block(depth - 1, True)}"
        cases = " ".join(f"case {i}: {self.block(0, False)} {self.draw.choice(['', 'break;'])}"
                         for i in range(3))
        return f"switch ({self.leaf('u32')} % 4) {{ {cases} }}"

    def block(self, depth: int, in_loop: bool) -> str:
        count = self.draw.randrange(1, 4)
        return "{\n" + "\n".join(self.statement(depth, in_loop) for _ in range(count)) + "\n}"

    def text(self) -> str:
        lines = []
        for index, (name, type_) in enumerate(self.variables.items()):
            value = f"own[{index}]"
            if type_ in REALS:
                small = self.convert(f"(f32)(i16){value} / 64", "f32", type_)
                value = self.draw.choice([f"as_{type_}({value})", small])
            lines.append(f"{type_} {name} = {value};")
        lines += [self.statement(2, False) for _ in range(8)]
        for index, (name, type_) in enumerate(self.variables.items()):
            value = f"bits_of_{type_}({name})" if type_ in REALS else name
            lines.append(f"own[{index}] += {value} + 3ul * stack[{index}] + 5ul * lds[{index % 4}];")
        return "\n".join([
            *self.helpers,
            f"KERNEL kernel_{self.seed}(GLOBAL u64 *memory, GLOBAL u64 *totals, u64 uniform) {{",
            "EACH_THREAD {",
            "GLOBAL u64 *own = memory + thread * WORDS;",
            "SHARED u32 *lds = shared + 4 * thread;",
            "u32 stack[8] __attribute__((aligned(8)));",
            "for (u32 i = 0; i < 8; i++) lds[i % 4] = stack[i] = own[i] >> 20;",
            "u32 *any = thread % 3 == 0 ? (u32 *)own : thread % 3 == 1 ? (u32 *)lds : stack;",
            *lines, "}}"])


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    print(PRELUDE, *(Kernel(seed).text() for seed in range(first, first + count)), sep="\n")
