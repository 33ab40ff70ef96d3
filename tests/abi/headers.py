"""Compares Femur's HIP headers with AMD's.

Usage: headers.py ABI AMD_LIBRARY FEMUR_INCLUDE DIFFERENCES, in a folder for scratch files.

Each side is compiled, and what the compiler saw becomes a dictionary of facts, such as

    hipMemoryType.hipMemoryTypeHost   1
    hipPos.y                          at 8: long unsigned int
    hipFree()                         enum hipError_t (void *)

Ours may have more facts, since they also cover later releases.
"""

import ctypes
import dataclasses
import fnmatch
import re
import subprocess
import sys

# What the C library declares is not part of either side.
LIBC = "".join(
    f"#include <{name}.h>\n" for name in "limits stdbool stddef stdint stdlib string".split()
)
# AMD's host headers bring these along, but no host function takes them.
DEVICE_TYPE = re.compile(r"u?(char|short|int|long|longlong|float|double)\d+\b")
TAGS = {"structure_type": "struct", "union_type": "union", "enumeration_type": "enum"}
PER_THREAD = "#define HIP_API_PER_THREAD_DEFAULT_STREAM\n"


def run(*command, source=None):
    return subprocess.run(
        command, input=source, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


@dataclasses.dataclass
class Entry:
    """One entry of DWARF debug information."""

    tag: str
    attributes: dict = dataclasses.field(default_factory=dict)
    children: list = dataclasses.field(default_factory=list)
    type: "Entry" = None

    @property
    def name(self):
        return self.attributes.get("name", "")

    def number(self, attribute):
        return int(self.attributes.get(attribute, "0"), 0)


def read_dwarf(path):
    """Returns the entries at file scope."""
    entries, parents = {}, [Entry("file")]
    for line in run("readelf", "--debug-dump=info", path).splitlines():
        if match := re.match(r" <(\d+)><(\w+)>: .*\(DW_TAG_(\w+)\)", line):
            entry = entries[f"<0x{match[2]}>"] = Entry(match[3])
            del parents[int(match[1]) + 1 :]
            parents[-1].children.append(entry)
            parents.append(entry)
        elif match := re.match(r" +<\w+> +DW_AT_(\w+) *: (?:\(.*?\): )?(.*)", line):
            parents[-1].attributes[match[1]] = match[2].strip()
    for entry in entries.values():
        if "type" in entry.attributes:
            entry.type = entries[entry.attributes["type"]]
    return parents[1].children


def without(tags, entry):
    while entry and entry.tag in tags:
        entry = entry.type
    return entry


def spell(entry):
    """Writes a type with no typedefs, and with each qualifier after what it qualifies."""
    if entry is None:
        return "void"
    if entry.tag == "typedef":
        return spell(entry.type)
    if entry.tag in TAGS:
        return f"{TAGS[entry.tag]} {entry.name}".strip()
    if entry.tag == "pointer_type":
        return spell(entry.type) + " *"
    if entry.tag in ("const_type", "volatile_type", "restrict_type"):
        return spell(entry.type) + " " + entry.tag.removesuffix("_type")
    if entry.tag == "array_type":
        bounds = (f"[{child.number('upper_bound') + 1}]" for child in entry.children)
        return spell(entry.type) + "".join(bounds)
    if entry.tag == "subroutine_type":
        types = (without({"typedef", "const_type"}, child.type) for child in entry.children)
        return f"{spell(entry.type)} ({', '.join(spell(type) for type in types if type)})"
    assert entry.tag == "base_type", entry.tag
    return entry.name


def member_facts(path, record, base=0):
    for member in record.children:
        if member.tag == "enumerator":
            yield f"{path}.{member.name}", member.number("const_value")
            continue
        offset = base + member.number("data_member_location")
        name = f"{path}.{member.name}" if member.name else path
        if "bit_size" in member.attributes:
            bit = 8 * base + member.number("data_bit_offset")
            yield name, f"at bit {bit}: {member.number('bit_size')} bits"
        elif member.name:
            yield name, f"at {offset}: {spell(member.type)}"
        # A type without a name of its own is seen nowhere else.
        if member.type.tag in TAGS and not member.type.name:
            if member.name:
                yield f"{name}.sizeof", member.type.number("byte_size")
            yield from member_facts(name, member.type, offset)


def type_facts(entries):
    for entry in entries:
        name = entry.name
        if entry.tag == "typedef":
            yield f"{name}.typedef", spell(entry)
            entry = entry.type
            if entry is None or entry.name:
                continue
        if entry.tag in TAGS and entry.children and (name or entry.tag == "enumeration_type"):
            yield f"{name}.sizeof", entry.number("byte_size")
            yield from member_facts(name, entry)


@dataclasses.dataclass
class Headers:
    flags: list
    c: str
    cxx: str

    def gcc(self, source, *options, language="c"):
        standard = "-std=gnu11" if language == "c" else "-std=gnu++17"
        return run("gcc", standard, "-w", *self.flags, *options, "-x", language, "-", source=source)

    def compile(self, source, *options, language="c"):
        self.gcc(source, "-c", "-gdwarf-5", "-o", "probe.o", *options, language=language)
        return read_dwarf("probe.o")

    def types(self):
        def facts(source):
            return dict(type_facts(self.compile(source, "-fno-eliminate-unused-debug-types")))

        libc = facts(LIBC)
        return {
            name: fact
            for name, fact in facts(LIBC + self.c).items()
            if name not in libc and not DEVICE_TYPE.match(name)
        }

    def macros(self):
        """Those that stand for a number or for another name."""
        source = PER_THREAD + self.c
        names = re.findall(r"^#define ((?:hip|HIP_)\w+) .", self.gcc(source, "-E", "-dM"), re.M)
        text = self.gcc(source + "".join(f'@"{name}" {name}\n' for name in names), "-E", "-P")
        facts, probe = {}, ""
        for name, body in re.findall(r'^@"(\w+)" (.*)', text, re.M):
            if re.fullmatch(r"[A-Za-z_]\w*", body):
                facts[name] = body
            elif re.search(r"\b\d", body) and '"' not in body:
                probe += f"enum {{ probe_{name} = (long long){name} }};\n"
        for entry in self.compile(source + probe, "-fno-eliminate-unused-debug-types"):
            for child in entry.children:
                if child.name.startswith("probe_"):
                    facts[child.name.removeprefix("probe_")] = child.number("const_value")
        return facts

    def prototypes(self, source, names, language):
        source += "".join(f"__typeof__({name}) *probe_{name};\n" for name in names)
        return {
            entry.name.removeprefix("probe_") + "()": spell(entry.type.type)
            for entry in self.compile(source, language=language)
            if entry.name.startswith("probe_")
        }

    def functions(self, exports, with_defaults):
        """Those that the library exports. AMD declares a few of them only in C++."""
        declaration = re.compile(r"\b(\w+)(?=\s*\(([^{};]*)\)\s*;)")
        in_c = dict(declaration.findall(self.gcc(self.c, "-E", "-P")))
        cxx_text = self.gcc(self.cxx, "-E", "-P", language="c++")
        in_cxx = dict(reversed(declaration.findall(cxx_text)))

        facts = self.prototypes(self.c, exports & in_c.keys(), "c")
        if rest := exports & in_cxx.keys() - in_c.keys():
            facts |= self.prototypes(self.cxx, rest, "c++")
        if with_defaults:
            for name in exports & in_cxx.keys():
                text = re.sub(r"0x\w+", lambda digits: str(int(digits[0], 16)), in_cxx[name])
                text = text.replace("__null", "0")
                facts[f"{name}.defaults"] = re.findall(r"=\s*([^,]*[^,\s])", text)
        return facts

    def facts(self, exports, abi):
        return self.types() | self.macros() | self.functions(exports, abi == "7")


def amd_headers(abi):
    c = "#include <hip/hip_runtime_api.h>\n"
    if abi == "5":
        # Later releases keep these under the names that they get here.
        names = "hipDeviceProp_t", "hipGetDeviceProperties", "hipChooseDevice"
        c = "".join(f"#define {name} {name}R0000\n" for name in names) + c
    else:
        c += "#include <hip/hip_deprecated.h>\n#include <hip/hip_gl_interop.h>\n"
    # A template in hip_ext.h uses pArgs, which is declared only for a HIP compiler.
    cxx = c + "template <int, class... T> void pArgs(T...);\n#include <hip/hip_ext.h>\n"
    return Headers(["-D__HIP_PLATFORM_AMD__"], c, cxx)


def error_texts(femur, library, known):
    """The names and descriptions in our list, and what AMD's library gives for the same codes."""
    text = femur.gcc(f"{femur.c}#define X(n, v, t) @ n v t\nFEMUR_HIP_ERRORS(X)", "-E", "-P")
    library.hipGetErrorName.restype = library.hipGetErrorString.restype = ctypes.c_char_p
    ours, theirs = {}, {}
    for name, value, description in re.findall(r'@ (\w+) (\d+) "(.*?)"', text):
        if f"hipError_t.{name}" in known:
            for function, result in ("hipGetErrorName", name), ("hipGetErrorString", description):
                ours[f"{function}({name})"] = result
                theirs[f"{function}({name})"] = getattr(library, function)(int(value)).decode()
    assert ours, "FEMUR_HIP_ERRORS was not found"
    return ours, theirs


def read_differences(path, abi):
    with open(path, encoding="utf-8") as file:
        rows = [line.split(None, 2) for line in file if line.strip() and line[0] != "#"]
    return [pattern for abis, pattern, _reason in rows if abi in abis]


def main(abi, library, include, differences):
    symbols = run("readelf", "--wide", "--dyn-syms", library)
    exports = set(re.findall(r" (\w+)@@", symbols))
    source = "#include <hip/hip_runtime_api.h>\n"
    femur = Headers(["-I", include], source, source)

    ours, theirs = femur.facts(exports, abi), amd_headers(abi).facts(exports, abi)
    our_texts, their_texts = error_texts(femur, ctypes.CDLL(library), theirs)
    ours |= our_texts
    theirs |= their_texts
    names = theirs.keys()
    for sample in "hipFree()", "hipPos.y", "hipError_t.hipSuccess", "hipStreamPerThread":
        assert sample in names, f"{sample} was not found, so facts of its kind are not compared"

    different = {name for name in names if ours.get(name) != theirs.get(name)}
    listed, problems = set(), []
    for pattern in read_differences(differences, abi):
        matches = fnmatch.filter(different, pattern)
        listed.update(matches)
        if not matches:
            problems.append(f"{pattern} is listed as a difference, but agrees")
    for name in sorted(different):
        line = f"{name}: AMD has {theirs.get(name)!r}, Femur has {ours.get(name)!r}"
        if name in listed:
            print("known:", line)
        else:
            problems.append(line)
    print(f"ABI {abi}: {len(names)} facts compared, {len(listed)} known to differ", flush=True)
    return "\n".join(problems) or None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
