#!/usr/bin/env python3
"""Write a dialect's reference page in Markdown. Other options go to opsmith-tblgen."""

import argparse
import errno
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")
SIGILS = {"op": "", "attribute": "#", "type": "!"}


def one_line(text: str) -> str:
    return " ".join(text.split())


def ticks_around(text: str, least: int) -> str:
    return "`" * max([least - 1, *map(len, re.findall("`+", text))]) + "`"


def code(text: str) -> str:
    text = one_line(text)
    ticks, space = ticks_around(text, 1), " " if "`" in text else ""
    return ticks + space + text + space + ticks


def block(text: str, language: str = "") -> str:
    ticks = ticks_around(text, 3)
    body = textwrap.dedent(text.replace("\r", "")).strip("\n").rstrip()
    return f"{ticks}{language}\n{body}\n{ticks}\n"


def escape(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|~$]", r"\\\g<0>", text)


def prose(text: str) -> str:
    """One line of an author's text, in which only `code spans` are markup."""
    pieces = CODE_SPAN.split(one_line(text))
    line = "".join(
        escape(piece) if i % 3 == 0 else code(piece) for i, piece in enumerate(pieces) if i % 3 != 1
    )
    # These would start a heading or a list.
    return re.sub(r"^(?:\d+(?=[.)])|(?=[#+=-]))", r"\g<0>\\", line)


def paragraphs(text: str) -> Iterator[str]:
    return (prose(part) + "\n" for part in re.split(r"\n\s*\n", text) if part.strip())


def table(header: list[str], rows: list[list[str]]) -> str:
    def line(cells: list[str]) -> str:
        return "| " + " | ".join(re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in cells) + " |\n"

    return "".join(map(line, [header, ["---"] * len(header), *rows]))


def rule_lines(rules: list[Json], groups: list[Json], indent: str = "") -> Iterator[str]:
    for rule in rules:
        if rule["kind"] == "When" and rule["expression"] == "true":
            yield from rule_lines(rule["body"], groups, indent)
            continue
        expression, name = code(rule["expression"]), code(rule["binds"])
        parts = ", ".join(code(groups[i]["name"]) for i in rule["groups"])
        sentences = {
            "Rule": expression,
            "Let": f"Let {name} be {expression}.",
            "ForEach": f"For each {name} in {expression}:",
            "When": f"If {expression}:",
            "Infer": f"The type of {parts} is {expression}.",
            "SameType": f"These have one type: {parts}.",
        }
        yield f"{indent}- {sentences[rule['kind']]}"
        yield from rule_lines(rule["body"], groups, indent + "  ")


def rule_list(rules: list[Json], groups: list[Json]) -> Iterator[str]:
    if rules:
        yield "Rules:\n\n" + "\n".join(rule_lines(rules, groups)) + "\n"


def part_rows(definition: Json) -> Iterator[list[str]]:
    for group in definition["groups"]:
        arity = "" if group["arity"] == "single" else group["arity"] + " "
        kind = group["kind"].replace("blockArgument", "block argument")
        effects = f" ({', '.join(group['effects']).lower()})" if group["effects"] else ""
        yield [code(group["name"]), arity + kind + effects, prose(group["constraint"])]
    for slot in definition["attributes"]:
        kind = "attribute" if definition["kind"] == "op" else "parameter"
        presence = "" if slot["required"] else "optional "
        yield [code(slot["name"]), presence + kind, prose(slot["constraint"])]
    yield from ([code(name), "region", ""] for name in definition["regions"])
    yield from ([code(name), "successor", ""] for name in definition["successors"])


def describe_decomposition(op_names: list[str]) -> str:
    return ", ".join(map(code, sorted(op_names))) or "no op"


def definition_section(definition: Json) -> Iterator[str]:
    name = SIGILS[definition["kind"]] + definition["name"]
    yield f"## {code(name)}\n"
    yield from paragraphs(definition["summary"])
    yield from paragraphs(definition["description"])
    if definition["format"] is not None:
        syntax = one_line(f"{name} {definition['format']}")
        yield block(textwrap.fill(syntax, 100, subsequent_indent="    ", break_on_hyphens=False))
    if rows := list(part_rows(definition)):
        yield table(["Name", "Kind", "Constraint"], rows)
    if traits := definition["flags"] + definition["interfaces"]:
        yield "Properties: " + ", ".join(map(code, traits)) + ".\n"
    if definition["decomposition"] is not None:
        yield f"Decomposes into {describe_decomposition(definition['decomposition'])}.\n"
    yield from rule_list(definition["rules"], definition["groups"])
    yield from (block(example, "mlir") for example in definition["examples"])


def page(dialect: Json) -> Iterator[str]:
    yield f"# The {code(dialect['name'])} dialect\n"
    yield "<!-- Generated by opsmith-reference; edit the .td file instead. -->\n"
    yield from paragraphs(dialect["summary"])
    yield from paragraphs(dialect["description"])
    if dialect["ops"]:
        rows = [[code(op["name"]), prose(op["summary"])] for op in dialect["ops"]]
        yield table(["Op", "Summary"], rows)
    for definition in dialect["ops"] + dialect["attrsAndTypes"]:
        yield from definition_section(definition)
    if foreign_ops := dialect["foreignDecompositions"]:
        yield "## Decompositions of other dialects' ops\n"
        rows = [
            [code(op["name"]), describe_decomposition(op["decomposition"])] for op in foreign_ops
        ]
        yield table(["Op", "Decomposes into"], rows)
    for interface in dialect["interfaces"]:
        yield f"## Interface {code(interface['cppClass'])}\n"
        yield from paragraphs(interface["description"])
        methods = interface["methods"]
        rows = [[code(m["name"]), code(m["type"]), prose(m["description"])] for m in methods]
        yield table(["Method", "Type", "Meaning"], rows)
        yield from rule_list(interface["rules"], [])
    for enum in dialect["enums"]:
        yield f"## Enum {code(enum['cppClass'])}\n"
        rows = [[code(case["keyword"]), str(case["value"])] for case in enum["cases"]]
        yield table(["Case", "Value"], rows)


def find_descriptor(name: str) -> int | None:
    numbered = re.fullmatch("/(?:dev|proc/self)/fd/([0-9]{1,5})", name)
    return int(numbered[1]) if numbered else {"-": 1, "/dev/stdout": 1, "/dev/stderr": 2}.get(name)


def write_whole(path: Path, data: bytes) -> None:
    """Replace a file all at once. A device or a pipe cannot be replaced, and is written to."""
    if path.exists() and not path.is_file():
        path.write_bytes(data)
        return
    path = path.resolve()
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    with tempfile.TemporaryDirectory(prefix=".opsmith-", dir=path.parent) as folder:
        temporary = Path(folder) / path.name
        temporary.write_bytes(data)
        if path.exists():
            shutil.copymode(path, temporary)
        temporary.replace(path)


def read_model(arguments: list[str]) -> tuple[bytes, list[str]]:
    """Return opsmith-tblgen's JSON model for `arguments`, and the paths of the files it read."""
    tblgen = Path(__file__).resolve().with_name("opsmith-tblgen")
    # The depfile comes first, as one line.
    command = [str(tblgen), "--gen-json", *arguments, "-d", "-"]
    result = subprocess.run(command, stdout=subprocess.PIPE)
    if result.returncode != 0:
        sys.exit(1)
    depfile, _, model = result.stdout.partition(b"\n")
    paths = re.split(r"(?<!\\) ", os.fsdecode(depfile))[1:]
    return model, [re.sub(r"\\([ #])|\$(\$)", r"\1\2", path) for path in paths]


def check_not_input(name: str, output: Path | int, inputs: list[str]) -> None:
    """Exit with an error if `output`, a path or a descriptor, is one of the files `inputs`."""
    for path in filter(os.path.isfile, inputs):
        if os.path.exists(output) and os.path.samefile(output, path):
            sys.exit(f"error: cannot write '{name}': it is the input '{path}'")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, usage="%(prog)s FILE.td [-o PAGE.md]")
    parser.add_argument("-o", dest="output", default="-", help="the page; standard output if none")
    options, rest = parser.parse_known_args()
    output = Path(options.output)
    # Leaving by an exception removes the temporary file.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    model, inputs = read_model(rest)
    text = "\n".join(page(json.loads(model))).encode()
    descriptor = find_descriptor(options.output)
    try:
        check_not_input(options.output, output if descriptor is None else descriptor, inputs)
        if descriptor is not None:
            with open(descriptor, "wb", closefd=False) as stream:
                stream.write(text)
        else:
            write_whole(output, text)
    except OSError as error:
        sys.exit(f"error: cannot write '{output}': {error.strerror}")


if __name__ == "__main__":
    main()
