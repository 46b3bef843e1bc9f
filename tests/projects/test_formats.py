"""Whatever format the generator accepts compiles, and reads back what it prints.

OPSMITH_FORMATS sets how many random formats are tried, and OPSMITH_SEED which.
"""

import os
import random
import subprocess
from dataclasses import dataclass

from projects import BIN, ProjectTest

HEAD = """include "opsmith/OpBase.td"
def D : Dialect { let name = "toy"; let cppNamespace = "::toy"; }
def Mode : I32EnumAttr<"Mode", "mode", [I32EnumAttrCase<"on", 0>, I32EnumAttrCase<"to", 1>]>;
def ModeAttr : EnumAttr<D, Mode, "mode">;
def PairAttr : AttrDef<D, "Pair"> {
  let mnemonic = "pair";
  let parameters = (ins I64Attr:$a, OptionalAttr<StrAttr>:$b);
}
"""
ATTRIBUTES = {
    "I64Attr": ["4", "-1"],
    "BoolAttr": ["true", "false"],
    "F32Attr": ["1.5 : f32", "0x7FC00000 : f32"],
    "StrAttr": ['"a b"', '""'],
    "KeywordAttr": ['"word"', '"a b"', '"to"'],
    "SymbolNameAttr": ['"f"', '"a b"'],
    "FlatSymbolRefAttr": ["@f"],
    "DenseI64ArrayAttr": ["array<i64>", "array<i64: 1, 2>"],
    "I64ArrayAttr": ["[]", "[1, 2]"],
    "ArrayAttr": ["[]", '["a", 1]'],
    "DictionaryAttr": ["{}", "{k = 1}"],
    "TypeAttr": ["f32", "(i32) -> i32", "tensor<2xf32>"],
    "AffineMapAttr": ["affine_map<(i) -> (i)>"],
    "AnyAttr": ['"s"', "1", "true", "unit", "f32", "{}", "[1]", "@f"],
    "ElementsAttr": ["dense<1> : tensor<2xi32>"],
    "Mode": ["0 : i32", "1 : i32"],
    "ModeAttr": ["#toy.mode<on>"],
    "PairAttr": ["#toy.pair<1>", '#toy.pair<1, "b">'],
}
VALUES = {"%i": "i32", "%t": "tensor<2xf32>", "%f": "(i32) -> i32"}
LITERALS = ["`to`", "`on`", "`x`", "`,`", "`:`", "`->`", "`=`", "`(`", "`[`", "`<`", "`*`", "`-`"]
CLOSERS = {"`(`": " `)`", "`[`": " `]`", "`<`": " `>`"}
COUNTS = {"{}": [1], "Optional<{}>": [0, 1], "Variadic<{}>": [0, 1, 2]}


@dataclass
class Op:
    name: str
    operands: list  # (arity, whether its type is fixed)
    results: list  # arities
    attributes: list  # (constraint, whether it is optional)
    has_region: bool
    format: str = ""

    def define(self):
        ins = [
            f"{arity.format('I32' if fixed else 'AnyType')}:$v{i}"
            for i, (arity, fixed) in enumerate(self.operands)
        ]
        ins += [
            f"OptionalAttr<{kind}>:$a{i}" if optional else f"{kind}:$a{i}"
            for i, (kind, optional) in enumerate(self.attributes)
        ]
        outs = [f"{arity.format('AnyType')}:$r" for arity in self.results]
        return f"""def {self.name.title()}Op
    : Op<D, "{self.name}", [AttrSizedOperandSegments, NoTerminator]> {{
  let arguments = (ins {", ".join(ins)});
  let results = (outs {", ".join(outs)});
  let regions = (region {"AnyRegion:$body" * self.has_region});
  let assemblyFormat = "{self.format}";
}}
"""

    def instance(self, rng, number):
        groups = [
            ["%i" if fixed else rng.choice([*VALUES]) for _ in range(rng.choice(COUNTS[arity]))]
            for arity, fixed in self.operands
        ]
        values = [value for group in groups for value in group]
        sizes = ", ".join(str(len(group)) for group in groups)
        properties = [f"operandSegmentSizes = array<i32{': ' * bool(sizes)}{sizes}>"] + [
            f"a{i} = {rng.choice(ATTRIBUTES[kind])}"
            for i, (kind, optional) in enumerate(self.attributes)
            if not optional or rng.random() < 0.5
        ]
        count = sum(rng.choice(COUNTS[arity]) for arity in self.results)
        region = rng.choice(["({})", "({^b:})", "({^b(%a: i32):})"]) * self.has_region
        return (
            f"%r{number}:{count} = " * bool(count)
            + f'"toy.{self.name}"({", ".join(values)}) <{{{", ".join(properties)}}}> {region} '
            + rng.choice(["", "", "{extra = 1}"])
            + f" : ({', '.join(VALUES[value] for value in values)})"
            + f" -> ({', '.join(rng.choices([*VALUES.values()], k=count))})"
        )


def make_op(rng, name):
    op = Op(
        name,
        [(rng.choice([*COUNTS]), rng.random() < 0.5) for _ in range(rng.randrange(3))],
        [rng.choice([*COUNTS]) for _ in range(rng.randrange(2))],
        [(rng.choice([*ATTRIBUTES]), rng.random() < 0.6) for _ in range(rng.randrange(3))],
        rng.random() < 0.25,
    )
    # Each element, and whether it can be absent.
    parts = [(f"$a{i}", optional) for i, (_, optional) in enumerate(op.attributes)]
    for i, (arity, fixed) in enumerate(op.operands):
        parts += [(text, arity != "{}") for text in [f"$v{i}", f"type($v{i})"][: 2 - fixed]]
    parts += [("type($r)", arity != "{}") for arity in op.results]
    parts += [("$body", True)] * op.has_region
    parts.append((rng.choice(["attr-dict", "attr-dict-with-keyword"]), False))
    rng.shuffle(parts)
    while parts:
        text, can_be_absent = parts.pop()
        is_group = can_be_absent and rng.random() < 0.5
        if is_group:
            text += "^"
            if parts and parts[-1][1] and rng.random() < 0.3:
                text += f" {rng.choice(['', *LITERALS[:6]])} {parts.pop()[0]}"
        if rng.random() < 0.6:
            literal = rng.choice(LITERALS)
            text = f"{literal} {text}{CLOSERS.get(literal, '')}"
        op.format += f"({text})? " if is_group else text + " "
    return op


class Formats(ProjectTest):
    def accepted(self, ops):
        """One run reports every refused op, by a line within it."""
        text = HEAD + "".join(op.define() for op in ops)
        done = subprocess.run(
            [BIN / "opsmith-tblgen", "-"], input=text, capture_output=True, text=True
        )
        self.assertIn(done.returncode, [0, 1])
        lines = [int(row.split(":")[1]) for row in done.stderr.splitlines() if ": error: " in row]
        height = ops[0].define().count("\n")
        refused = {(line - 1 - HEAD.count("\n")) // height for line in lines}
        return [op for number, op in enumerate(ops) if number not in refused]

    def test_round_trips(self):
        rng = random.Random(int(os.environ.get("OPSMITH_SEED", "1")))
        tried = [
            make_op(rng, f"n{i}") for i in range(int(os.environ.get("OPSMITH_FORMATS", "300")))
        ]
        ops = self.accepted(tried)
        self.assertGreater(len(ops), len(tried) / 2)
        project = self.create("toy")
        (project / "Toy.td").write_text(HEAD + "".join(op.define() for op in ops))
        self.configure(project)
        self.build(project)

        def convert(text, *flags):
            done = subprocess.run(
                [project / "build/toy-opt", "--allow-unregistered-dialect", *flags],
                input=text,
                capture_output=True,
                text=True,
            )
            return done.stdout if done.returncode == 0 else done.stderr

        # What follows an op matters too.
        followers = ['"other.op"() : () -> ()', "func.call @f(%i, %t, %f) : ({}) -> ()", ""]
        for op in ops:
            body = [op.instance(rng, i) + "\n" + rng.choice(followers) for i in range(12)]
            arguments = ", ".join(f"{name}: {kind}" for name, kind in VALUES.items())
            text = "\n".join([f"func.func @f({arguments}) {{", *body, "return }"])
            text = text.replace("({}) -> ()", f"({', '.join(VALUES.values())}) -> ()")
            generic = convert(text, "--mlir-print-op-generic")
            with self.subTest(op.define()):
                self.assertTrue(generic.startswith(('"builtin.module"', "#map")), generic)
                self.assertEqual(convert(convert(text), "--mlir-print-op-generic"), generic)
