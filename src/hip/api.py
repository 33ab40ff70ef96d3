#!/usr/bin/env python3
"""Turns the table of HIP's functions, api.txt, into one of the files that follow from it."""

from __future__ import annotations

import argparse
import sys
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

ABIS = "567"
ORIGIN = "Generated from src/hip/api.txt by src/hip/api.py. Do not edit."


class Parameter(NamedTuple):
    type: str
    name: str
    default: str


class Row(NamedTuple):
    symbol: str
    node: str
    abis: str
    status: str
    family: str


@dataclass
class Function:
    """What the table says about a symbol, whatever the ABI."""

    parameters: list[Parameter] | None = None
    returns: str = "hipError_t"
    does: str = ""
    same_as: str = ""
    calls: str = ""
    trace_ids: dict[str, int] = field(default_factory=dict)


@dataclass
class Table:
    rows: list[Row] = field(default_factory=list)
    functions: dict[str, Function] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    families: list[str] = field(default_factory=list)
    side_nodes: dict[str, str] = field(default_factory=dict)
    dispatch: dict[tuple[str, str], list[str]] = field(default_factory=dict)

    def of(self, abi: str) -> list[Row]:
        return [row for row in self.rows if abi in row.abis]


def read_parameter(text: str) -> Parameter:
    declaration, _, default = text.strip().partition(" = ")
    name = declaration.replace("*", " ").split()[-1]
    return Parameter(declaration[: -len(name)].strip(), name, default)


def per_thread_form(name: str, plain: Function) -> Function:
    parameters = [
        each._replace(default="hipStreamPerThread")
        if each.name == "stream" and each.default
        else each
        for each in plain.parameters or []
    ]
    calls = name if any(each.name == "stream" for each in parameters) else ""
    return Function(
        parameters, does=f"{name}, with the thread's stream as the default.", calls=calls
    )


def read_row(table: Table, words: list[str]) -> None:
    if len(words) != 5 or not table.families:
        raise ValueError("expected a symbol, its node, ABIs, status and trace id, in a [family]")
    symbol, node, abis, status, trace_ids = words
    if not node.startswith("hip_"):
        raise ValueError(f"bad version node {node}")
    if abis != "-" and not set(abis) <= set(ABIS):
        raise ValueError(f"the ABIs must be digits of {ABIS}")
    if status != "yes" and status not in table.answers:
        raise ValueError(f"unknown status {status}")
    if any(row.symbol == symbol and set(row.abis) & set(abis) for row in table.rows):
        raise ValueError(f"{symbol} is listed twice for one ABI")
    table.rows.append(Row(symbol, node, abis, status, table.families[-1]))
    if symbol.endswith("_spt"):
        table.functions[symbol] = per_thread_form(symbol[:-4], table.functions[symbol[:-4]])
    function = table.functions.setdefault(symbol, Function())
    for item in trace_ids.split(",") if trace_ids != "-" else []:
        which, _, number = item.rpartition(":")
        function.trace_ids.update(dict.fromkeys(which or ABIS, int(number)))


def read_detail(function: Function, key: str, text: str) -> None:
    if key == "takes":
        if not function.does:
            raise ValueError("a function of the header needs a line that says what it does")
        items = [] if text == "nothing" else text.split(",")
        function.parameters = [read_parameter(item) for item in items]
    elif key in ("does", "returns", "same_as", "calls"):
        setattr(function, key, text)
    else:
        raise ValueError(f"unknown key {key}")


def read_table(path: str) -> Table:
    table = Table()
    with open(path, encoding="utf-8") as file:
        for number, line in enumerate(file, 1):
            words = line.split()
            try:
                if not words or line.startswith("#"):
                    continue
                if words[0] == "answer":
                    table.answers[words[1]] = " ".join(words[2:])
                elif words[0] == "node":
                    table.side_nodes[words[1]] = words[2]
                elif words[0] == "dispatch":
                    for abi in words[2]:
                        table.dispatch.setdefault((words[1], abi), []).extend(words[3:])
                elif line.startswith("["):
                    table.families.append(line.strip("[]\n"))
                elif line[0].isspace():
                    read_detail(
                        table.functions[table.rows[-1].symbol], words[0], " ".join(words[1:])
                    )
                else:
                    read_row(table, words)
            except (ValueError, LookupError) as error:
                sys.exit(f"{path}:{number}: {error}")
    return table


def declare(type_name: str, name: str) -> str:
    return type_name + ("" if type_name.endswith("*") else " ") + name


def header(table: Table, _abi: str) -> Iterator[str]:
    """The prototypes for include/hip/api/functions.h."""
    yield f"/* {ORIGIN} */"
    for name, function in table.functions.items():
        if function.parameters is not None:
            items = [
                declare(each.type, each.name)
                + (f" FEMUR_HIP_OR({each.default})" if each.default else "")
                for each in function.parameters
            ]
            yield f"\n/* {function.does} */"
            yield f"{declare(function.returns, name)}({', '.join(items) or 'void'});"


def version_script(table: Table, abi: str) -> Iterator[str]:
    """As in AMD's libraries, each numbered version node inherits from the one before."""
    nodes = {row.node for row in table.of(abi)}
    numbered = sorted(
        nodes - table.side_nodes.keys(),
        key=lambda name: [int(part) for part in name[4:].split(".")],
    )
    parents = {**dict(zip(numbered, ["", *numbered])), **table.side_nodes}
    yield f"/* {ORIGIN} */"
    for node, parent in parents.items():
        if node in nodes:
            yield f"\n{node} {{\nglobal:"
            yield from (f"\t{row.symbol};" for row in table.of(abi) if row.node == node)
            yield f"}} {parent};" if parent else "local:\n\t*;\n};"


def exports(table: Table, abi: str) -> Iterator[str]:
    """A macro call for each symbol: ENTRY(symbol, status)."""
    yield f"/* {ORIGIN} */"
    yield from (f"ENTRY({row.symbol}, {row.status})" for row in table.of(abi))


def traced_members(function: str, pairs: list[tuple[str, str]], abi: str) -> str:
    """In AMD's struct of a call's arguments, room for what a pointer points to follows it."""
    members = []
    for type_name, name in pairs:
        members.append(declare(type_name, name))
        if abi == "6" and function.startswith("hipDrv") and "hipMemsetParams" in type_name:
            members.append(f"struct hip_driver_memset_params {name}_value")
        elif type_name.endswith("*") and type_name not in ("void *", "const void *"):
            members.append(f"__typeof__(*({type_name})0) {name}_value")
    return "".join(f"{member}; " for member in members or ["char none"])


def wrapper(name: str, function: Function, slot: int, abi: str) -> Iterator[str]:
    parameters = function.parameters or []
    declarations = ", ".join(declare(each.type, each.name) for each in parameters) or "void"
    pairs = [
        (each.type if "*" in each.type else each.type.replace("const ", ""), each.name)
        for each in parameters
    ]
    names = ", ".join(each for _, each in pairs)
    text = "".join(f"{type_name}\\0{each}\\0" for type_name, each in pairs)
    arguments = " ".join(f"ARGUMENT({type_name}, {each})" for type_name, each in pairs)
    stores = "".join(f"kept.{each} = {each}; " for _, each in pairs)
    loads = ", ".join(f"kept.{each}" for _, each in pairs)
    yield (
        f"CALL({name}, {slot}, {function.trace_ids.get(abi, 0)}, ({declarations}), ({names}), "
        f'"{text}", {traced_members(name, pairs, abi)}, {arguments}, '
        f"{len(pairs)}, {stores}, ({loads}))"
    )
    if function.calls:
        if name.endswith("_spt"):
            names = names.replace("stream", "hip_per_thread_default(stream)")
        yield f"FORWARD({name}, ({declarations}), {function.calls}({names}))"


def calls(table: Table, abi: str) -> Iterator[str]:
    """Macro calls for the sources of src/hip/calls. A macro that is not defined does nothing.

    LAYOUT(runtime, own, count) gives the slots at which the parts of the dispatch table start.
    TRAMPOLINE(name, slot) is for each function that has a slot, and SYNONYM(name, symbol) for each
    other name of one. A built function that returns an error code also has
    CALL(name, slot, trace id, (declarations), (names), "type\\0name\\0"..., members of its struct
    for tracers, ARGUMENT(type, name)..., their number, statements that store them in `kept`,
    (the names within `kept`)), and FORWARD(name, (declarations), value) if its body is generated.
    """
    macros = ("LAYOUT", "TRAMPOLINE", "SYNONYM", "CALL", "FORWARD")
    synonyms = {row.symbol: table.functions[row.symbol].same_as for row in table.of(abi)}
    built = {synonyms[row.symbol] or row.symbol: row.status == "yes" for row in table.of(abi)}
    compiler = ["", *table.dispatch.get(("hip_compiler", abi), [])]
    slots = [*compiler, "", *table.dispatch.get(("hip", abi), [])]
    own_slot = len(slots)
    yield f"/* {ORIGIN} */"
    yield from (f"#ifndef {macro}\n#define {macro}(...)\n#endif" for macro in macros)
    for name, is_built in built.items():
        function = table.functions[name]
        reports = is_built and function.parameters is not None and function.returns == "hipError_t"
        if name not in slots and (reports or not is_built):
            slots.append(name)
        if name in slots:
            yield f"TRAMPOLINE({name}, {slots.index(name)})"
        if reports:
            yield from wrapper(name, function, slots.index(name), abi)
    yield from (f"SYNONYM({name}, {symbol})" for symbol, name in synonyms.items() if name)
    yield f"LAYOUT({len(compiler)}, {own_slot}, {len(slots)})"
    yield from (f"#undef {macro}" for macro in macros)


def trace_names(table: Table, abi: str) -> Iterator[str]:
    """One string with the name for each trace id, from 1 on. An id that is not in use is empty."""
    names = {each.trace_ids.get(abi, 0): name for name, each in table.functions.items()}
    yield f"/* {ORIGIN} */"
    yield from (f'"{names.get(number, "")}\\0"' for number in range(1, max(names) + 1))


def coverage(table: Table, _abi: str) -> Iterator[str]:
    """The manual's page of what is built."""

    def counts(title: str, rows: list[Row]) -> str:
        statuses = [[row.status for row in rows if abi in row.abis] for abi in ABIS]
        cells = [f"{each.count('yes')} of {len(each)}" if each else "none" for each in statuses]
        return f"| {title} | {' | '.join(cells)} |"

    def mention(row: Row) -> str:
        return f"`{row.symbol}`" + ("" if row.abis == ABIS else f" ({', '.join(row.abis)})")

    exported = [row for row in table.rows if row.abis != "-"]
    titles = {"yes": "Built", **{key: f"Not built; {text}" for key, text in table.answers.items()}}
    yield f"<!-- {ORIGIN} -->\n# Coverage of the HIP API\n"
    yield "Femur exports every symbol that AMD's `libamdhip64` does. A function that is not built"
    yield "names itself once on stderr and fails. Numbers in brackets are the ABIs that have a"
    yield "symbol, where not all do.\n"
    yield "| Family |" + "".join(f" Built in `.so.{abi}` |" for abi in ABIS)
    yield "|---|" + "--:|" * len(ABIS)
    for family in table.families:
        yield counts(family, [row for row in exported if row.family == family])
    yield counts("**All**", exported)
    for family in table.families:
        yield f"\n## {family}"
        for status, title in titles.items():
            items = [
                mention(row) for row in exported if (row.family, row.status) == (family, status)
            ]
            if items:
                text = f"**{title}:** {', '.join(items)}."
                yield "\n" + textwrap.fill(text, 100, break_long_words=False)


PRODUCTS: dict[str, Callable[[Table, str], Iterator[str]]] = {
    product.__name__: product
    for product in (header, version_script, exports, calls, trace_names, coverage)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("product", choices=PRODUCTS)
    parser.add_argument("abi", choices=list(ABIS), nargs="?", default=ABIS[-1])
    options = parser.parse_args()
    print("\n".join(PRODUCTS[options.product](read_table(options.table), options.abi)))
