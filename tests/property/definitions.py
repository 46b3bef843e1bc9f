"""The shipped op definitions, as the generator sees them."""

import json
import os
import subprocess
import textwrap
from dataclasses import dataclass
from functools import cache
from pathlib import Path

BIN = Path(os.environ["OPSMITH_BIN"])
ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Definition:
    name: str
    summary: str
    description: str
    examples: list[str]
    # The constraint's summary for each attribute.
    attributes: dict[str, str]
    assembly_format: str
    has_verifier: bool


def read_dialect(file: Path) -> list[Definition]:
    command = [BIN / "opsmith-tblgen", file, "--gen-json", "-I", ROOT / "defs"]
    model = json.loads(subprocess.check_output(command))
    return [
        Definition(
            op["name"],
            op["summary"],
            op["description"],
            [textwrap.dedent(example).strip() + "\n" for example in op["examples"]],
            {slot["name"]: slot["constraint"] for slot in op["attributes"]},
            op["format"] or "",
            op["hasVerifier"],
        )
        for op in model["ops"]
    ]


@cache
def definitions() -> dict[str, Definition]:
    """Every shipped op, by name."""
    files = sorted((ROOT / "defs/opsmith/Dialect").glob("*/*.td"))
    mains = [file for file in files if file.stem == file.parent.name]
    return {op.name: op for file in mains for op in read_dialect(file)}
