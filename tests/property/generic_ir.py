"""The generic form, as opsmith-opt prints it, as a tree whose types and attributes stay text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

PIECE = re.compile(r'"(?:[^"\\]|\\.)*"|->|>=|.', re.S)


@dataclass(eq=False)
class Value:
    name: str
    type: str


@dataclass(eq=False)
class Block:
    label: str
    arguments: list[Value] = field(default_factory=list)
    ops: list["Op"] = field(default_factory=list)

    def __str__(self) -> str:
        arguments = ", ".join(f"{value.name}: {value.type}" for value in self.arguments)
        return f"{self.label}({arguments}):\n" + "".join(map(str, self.ops))


@dataclass(eq=False)
class Op:
    name: str
    operands: list[Value] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    successors: list[str] = field(default_factory=list)
    properties: dict[str, str] = field(default_factory=dict)
    attributes: dict[str, str] = field(default_factory=dict)
    regions: list[list[Block]] = field(default_factory=list)

    def __str__(self) -> str:
        text = ", ".join(value.name for value in self.results) + " = " if self.results else ""
        text += f'"{self.name}"({", ".join(value.name for value in self.operands)})'
        if self.successors:
            text += f"[{', '.join(self.successors)}]"
        if self.properties:
            text += f" <{spell_dictionary(self.properties)}>"
        if self.regions:
            bodies = ("{\n" + "".join(map(str, region)) + "}" for region in self.regions)
            text += f" ({', '.join(bodies)})"
        if self.attributes:
            text += " " + spell_dictionary(self.attributes)
        return f"{text} : {format_types(self.operands)} -> {format_types(self.results)}\n"

    def walk(self) -> Iterator[tuple["Op", Block]]:
        """Each op inside this one, with its block."""
        for block in self.blocks():
            for op in block.ops:
                yield op, block
                yield from op.walk()

    def blocks(self) -> list[Block]:
        return [block for region in self.regions for block in region]


def spell_dictionary(entries: dict[str, str]) -> str:
    return "{" + ", ".join(f"{name} = {value}" for name, value in entries.items()) + "}"


def format_types(values: list[Value]) -> str:
    return "(" + ", ".join(value.type for value in values) + ")"


def split(text: str, separator: str = ",") -> list[str]:
    """The parts of `text` between the separators that are outside all brackets."""
    parts, depth = [""], 0
    for piece in PIECE.findall(text):
        depth += (piece in ("(", "[", "{", "<")) - (piece in (")", "]", "}", ">"))
        if depth == 0 and piece == separator:
            parts.append("")
        else:
            parts[-1] += piece
    return [part.strip() for part in parts if part.strip()]


def read_dictionary(text: str) -> dict[str, str]:
    entries = (entry.partition(" = ") for entry in split(text[1:-1]))
    return {name: value or "unit" for name, _, value in entries}


def finish(op: Op, rest: str) -> None:
    """Reads `{attributes} : (types) -> types`."""
    if rest.lstrip().startswith("{"):
        op.attributes = read_dictionary(split(rest, ":")[0])
    inputs, outputs = split(split(rest, ":")[-1], "->")
    types = split(inputs[1:-1]) + (split(outputs[1:-1]) if outputs[0] == "(" else [outputs])
    for value, type_ in zip(op.operands + op.results, types, strict=True):
        value.type = type_


def read_op(line: str) -> Op:
    match = re.fullmatch(r'(?:(%\S+?)(?::(\d+))? = )?"(.*?)"\((.*?)\)(?:\[(.*?)\])? (.*)', line)
    assert match, line
    result, count, name, operands, successors, rest = match.groups("")
    results = [f"{result}_{i}" for i in range(int(count))] if count else split(result)
    op = Op(name, successors=split(successors))
    op.operands = [Value(operand.replace("#", "_"), "") for operand in split(operands)]
    op.results = [Value(result, "") for result in results]
    if rest.startswith("<"):
        properties = split(rest, " ")[0]
        op.properties = read_dictionary(properties[1:-1])
        rest = rest.removeprefix(properties)
    if rest.strip() == "({":
        op.regions.append([])
    else:
        finish(op, rest)
    return op


def parse(text: str) -> Op:
    """The file's module, with aliases written out."""
    aliases = dict(re.findall(r"^(#\w+) = (.*)", text, re.M))
    text = text[text.index('"builtin.module"') :].partition("\n{-#")[0]
    text = re.sub(r"#\w+", lambda name: aliases.get(name[0], name[0]), text)
    # A name that starts with a digit can take no suffix.
    text = re.sub(r"%(?=\d)", "%v", text)
    file = Op("", regions=[[]])
    open_ops = [file]
    for line in filter(None, map(str.strip, text.splitlines())):
        region = open_ops[-1].regions[-1]
        if line == "}, {":
            open_ops[-1].regions.append([])
        elif line.startswith("})"):
            finish(open_ops.pop(), line[2:])
        elif label := re.match(r"(\^\w+)(?:\((.*)\))?:", line):
            arguments = (argument.split(": ", 1) for argument in split(label[2] or ""))
            region.append(Block(label[1], [Value(*argument) for argument in arguments]))
        else:
            if not region:
                region.append(Block("^bb0"))
            op = read_op(line)
            region[-1].ops.append(op)
            if op.regions:
                open_ops.append(op)
    return file.regions[0][0].ops[0]
