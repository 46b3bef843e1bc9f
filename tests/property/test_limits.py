"""Input at a limit of docs/limits.md works, and input past it is refused, in 2 GiB and 10 s."""

import os
import pty
import resource
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from sanitizers import said

BIN = Path(os.environ["OPSMITH_BIN"])
# A sanitizer reserves terabytes of addresses.
IS_SANITIZED = bool(os.environ.get("OPSMITH_SANITIZE"))
DIALECT = (
    'include "opsmith/OpBase.td"\ndef D : Dialect { let name = "d"; let cppNamespace = "d"; }\n'
)
ENDLESS = "func.func @main() {\ncf.br ^again\n^again:\ncf.br ^again\n}"
UNLIMITED_STEPS = 2**63
EVERY_TOOL = ["opt --canonicalize --cse --bufferize", "run", "cuda"]


def run_capped(command, text, memory=2 << 30):
    def cap():
        if not IS_SANITIZED:
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
            resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    tool, *flags = command.split()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "input"
        path.write_text(text)
        return subprocess.run(
            [BIN / f"opsmith-{tool}", path, *flags],
            capture_output=True,
            text=True,
            preexec_fn=cap,
        )


def main(body, arguments=""):
    return f"func.func @main({arguments}) {{\n{body}\nreturn\n}}\n"


def constants(**values):
    return "".join(f"%{name} = arith.constant {value} : index\n" for name, value in values.items())


def loops(depth, trips=1, body="memref.store %one, %out[] : memref<index>"):
    heads = "".join(f"scf.for %i{i} = %zero to %trips step %one {{\n" for i in range(depth))
    text = constants(zero=0, one=1, trips=trips) + heads + body + "}" * depth
    return main(text, "%out: memref<index>")


def one_thread(body):
    sizes = "(%{0}x, %{0}y, %{0}z) in (%{0}a = %one, %{0}b = %one, %{0}c = %one)"
    head = f"gpu.launch blocks{sizes.format('b')} threads{sizes.format('t')}"
    return f"{head} {{ {body} gpu.terminator }}"


def with_attribute(text):
    return f"module attributes {{test.value = {text}}} {{}}\n"


def doubling(first, double, count, sigil="#"):
    """Aliases up to `a{count}`, each of which uses the one before twice."""
    steps = (f"{sigil}a{i + 1} = " + double.replace("X", f"{sigil}a{i}") for i in range(count))
    return "\n".join([f"{sigil}a0 = {first}", *steps, ""])


def copy(shape):
    t = f"memref<{shape}xf32>"
    return main(f"linalg.copy ins(%a : {t}) outs(%b : {t})", f"%a: {t}, %b: {t}")


class Limits(unittest.TestCase):
    def accepts(self, command, text):
        done = run_capped(command, text)
        self.assertEqual((done.returncode, said(done)), (0, ""))

    def refuses(self, command, text, message, **options):
        done = run_capped(command, text, **options)
        self.assertEqual(done.returncode, 1, done.stderr[:1000])
        self.assertIn(message, done.stderr)
        self.assertLess(len(done.stderr), 20_000)

    def test_regions(self):
        for command in EVERY_TOOL:
            self.accepts(command, loops(510))
            self.refuses(command, loops(511), "regions may nest at most 512 deep")
        self.refuses("opt", "module {" * 1_000_000, "regions may nest at most 512 deep")

    def test_attributes(self):
        deepest = with_attribute("[" * 1000 + "]" * 1000)
        self.accepts("opt", "module {" * 500 + deepest + "}" * 500)
        nests = [("", "["), ("", "{a = "), ("", "tuple<"), ("", "("), ("dense<", "[")]
        nests += [("loc(", "fused["), ("affine_map<() -> ", "("), ("affine_map<() -> (", "-")]
        for head, level in nests:
            self.refuses("opt", with_attribute(head + level * 100_000), "nest at most 1024 deep")
        self.refuses("opt", doubling("1", "[X]", 100_000), "may nest at most 1024 deep")

    def test_aliases(self):
        self.refuses("opt", doubling("1", "[X, X]", 60), "at most 16777216 parts")
        self.refuses("opt", doubling("i1", "tuple<X, X>", 60, "!"), "at most 16777216 parts")
        self.refuses("opt", doubling(f'"{"x" * 9999}"', "[X, X]", 20), "at most 512 MiB")

        large = doubling(f'"{"x" * 9999}"', "[X, X]", 12)
        places = "".join(f'#l{i} = loc(fused<#a12>["{i}"])\n' for i in range(100))
        self.refuses("opt", large + places, "at most 512 MiB")

    def test_wide_constants(self):
        self.accepts("opt", with_attribute(f'dense<"0x{"7F" * 512}"> : tensor<i4096>'))
        hex_digits = with_attribute(f'dense<"0x{"7F" * 2_000_000}"> : tensor<i16000000>')
        self.refuses("opt", hex_digits, "at most 4096 bits wide")
        many = with_attribute(f"dense<[{'1,' * 600_000}1]> : tensor<600001xi4096>")
        self.refuses("opt", many, "at most 256 MiB")

    def test_regular_expressions(self):
        expect = "// expected-error-re @below {{{{%s}}}}\nxxxx"
        self.accepts("opt --verify-diagnostics", expect % "((x){2}){1,2}.")
        nested = expect % "((((x{255}){255}){1,255}){255})"
        self.refuses("opt --verify-diagnostics", nested, "repeat too often")

    def test_no_fold_makes_a_constant_too_wide_to_read(self):
        t = "i16000000"
        body = f"""%a = arith.constant -3 : i64
            %b = arith.extsi %a : i64 to {t}
            %c = arith.muli %b, %b : {t}
            %d = arith.subi %x, %x : {t}
            "some.use"(%c, %d) : ({t}, {t}) -> ()"""
        done = run_capped("opt --canonicalize --allow-unregistered-dialect", main(body, f"%x: {t}"))
        self.assertEqual((done.returncode, done.stdout.count("arith.constant")), (0, 1))

    def test_schedules(self):
        def with_steps(step, count):
            steps = (
                step.replace("NEW", f"%h{i + 1}").replace("OLD", f"%h{i}") for i in range(count)
            )
            return (
                copy(8)
                + f"""!op = !transform.any_op
                transform.sequence failures(propagate) {{
                ^bb0(%root: !op):
                  %h0 = transform.structured.match ops{{["linalg.copy"]}} in %root : (!op) -> !op
                  {" ".join(steps)}
                }}"""
            )

        command = "opt --transform-interpreter"
        tile = "NEW, NEW_loop = transform.structured.tile_using_for OLD tile_sizes [1]"
        tile += " : (!op) -> (!op, !op)"
        self.accepts("opt", run_capped(command, with_steps(tile, 509)).stdout)
        self.refuses(command, with_steps(tile, 510), "makes regions nest more than 512 deep")
        merge = "NEW = transform.merge_handles OLD, OLD : !op"
        self.refuses(command, with_steps(merge, 60), "gives a handle more than 16777216 ops")

    def test_unrolling(self):
        t = "vector<1024xf32>"
        sums = "".join(f"%v{i + 1} = arith.addf %v{i}, %v{i} : {t}\n" for i in range(1000))
        body = f"""{constants(zero=0)} %v0 = vector.load %m[%zero] : memref<1024xf32>, {t}
            {sums} vector.store %v1000, %m[%zero] : memref<1024xf32>, {t}"""
        self.refuses("cuda", main(body, "%m: memref<1024xf32>"), "unroll to at most 1000000")

    def test_a_message_cuts_a_long_type_short(self):
        aliases = doubling(f'loc("{"x" * 1000}")', "loc(callsite(X at X))", 22)
        t = "tensor<f32, #a22>"
        self.refuses("opt", aliases + main(f"arith.addi %x, %x : {t}", f"%x: {t}"), "...'")

    def test_rank(self):
        for command in EVERY_TOOL:
            self.accepts(command, copy("1x" * 63 + "2"))
        self.accepts("opt", copy("1x" * 1023 + "2"))
        self.refuses("opt", copy("1x" * 1024 + "2"), "at most 1024 dimensions")
        self.refuses("cuda", copy("1x" * 128 + "2"), "at most 128 dimensions")

    def test_sizes_that_overflow(self):
        largest = 2**63 - 1
        self.refuses("opt", copy(largest + 1), "invalid dimension")
        for shape in [f"{largest}x{largest}x2", f"{2**32}x{2**32}", 2**62]:
            self.accepts(EVERY_TOOL[0], copy(shape))
            self.refuses("run", copy(shape), "limit of 4096 MiB")
            self.refuses("cuda", copy(shape), "below 2^56")
        wide = copy("4x4").replace("f32>", f"f32, strided<[{2**62}, 1]>>")
        self.refuses("run", wide, "does not fit in memory")
        self.refuses("cuda", wide, "below 2^56")

    def test_sizes_that_the_compiler_makes(self):
        t, largest = "tensor<5xf32>", 2**63 - 1
        filled = f"""func.func @main(%a: {t}, %x: f32) -> {t} {{
            %r = linalg.fill ins(%x : f32) outs(%a : {t}) -> {t}
            return %r : {t} }}"""
        self.accepts("cuda", filled)
        padded = f"""!op = !transform.any_op
            transform.sequence failures(propagate) {{
            ^bb0(%root: !op):
              %fill = transform.structured.match ops{{["linalg.fill"]}} in %root : (!op) -> !op
              %new:3 = transform.structured.pad %fill pad_to_multiple_of [{largest}]
                {{padding_dimensions = [0]}} : (!op) -> (!op, !op, !op)
            }}"""
        self.refuses("cuda", filled + padded, "below 2^56")

    def test_negative_offsets_leave_valid_ir(self):
        for offset, start in [(-8, "1"), ("?", "%minus")]:
            whole = "memref<4xf32, strided<[1], offset: -9>>"
            part = f"memref<2xf32, strided<[1], offset: {offset}>>"
            body = f"{constants(minus=-1)} memref.subview %m[{start}] [2] [1] : {whole} to {part}"
            self.accepts("opt --expand-strided-metadata", main(body, f"%m: {whole}"))

    def test_interpreter(self):
        steps = "past its limit of 2000000000 steps; raise --max-steps"
        self.refuses("run", loops(1, 2**62), steps)
        self.refuses("run", main("scf.forall (%i, %j) in (4000000000, 4000000000) {}"), steps)
        self.refuses("run --max-steps=1000000", ENDLESS, "past its limit of 1000000 steps")
        self.refuses("run", main("call @main() : () -> ()"), "too many calls and regions")
        self.refuses("run", main("memref.alloc() : memref<5000000000xi8>"), "limit of 4096 MiB")

    def test_the_step_count_is_exact(self):
        # The function's block has 5 steps, and each iteration 2.
        self.accepts("run --max-steps=205", loops(1, 100))
        self.refuses("run --max-steps=204", loops(1, 100), "limit of 204 steps")

    def test_timeout(self):
        message = "input:1:1: error: timed out: the run exceeds --timeout=0.2 seconds"
        self.refuses(f"run --max-steps={UNLIMITED_STEPS} --timeout=0.2", ENDLESS, message)
        check = f"opt --check-rewrites --check-max-steps={UNLIMITED_STEPS}"
        self.refuses(f"{check} --timeout=0.2", ENDLESS, message)
        self.accepts("run --timeout=1e30", loops(1))
        for value in ["0", "-1", "nan"]:
            self.refuses(f"run --timeout={value}", loops(1), f"seconds, but is {value}")

    def test_progress_is_shown_only_on_a_terminal(self):
        command = [BIN / "opsmith-run", "-", f"--max-steps={UNLIMITED_STEPS}"]
        reader, terminal = pty.openpty()
        self.addCleanup(os.close, reader)
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=terminal, text=True) as child:
            os.close(terminal)
            child.stdin.write(ENDLESS)
            child.stdin.close()
            shown = os.read(reader, 1000)
            child.terminate()
        self.assertRegex(shown, rb"^interpreter: [\d,]+ of at most [\d,]+ steps\r")
        result = run_capped(f"run --max-steps={UNLIMITED_STEPS} --timeout=1.5", ENDLESS)
        self.assertNotIn("of at most", result.stderr)

    @unittest.skipUnless(shutil.which(os.environ.get("CXX", "c++")), "needs a compiler")
    def test_emulator(self):
        def spin(body):
            return f"""%yes = arith.constant true
                scf.while : () -> () {{ scf.condition(%yes) }} do {{ {body} scf.yield }}"""

        def program(body):
            return main(constants(zero=0, one=1) + body, "%out: memref<index>")

        store = "memref.store %one, %out[] : memref<index>\n"
        run = "run --backend=cuda-emulator"
        message = "takes the emulator past its limit of 1000 steps; raise --max-steps"
        self.refuses(f"{run} --max-steps=1000", loops(2, 10**6), message)
        for body in [one_thread(spin(store)), spin(one_thread(store))]:
            self.refuses(f"{run} --max-steps=1000", program(body), message)
        endless = program(one_thread(spin(store)))
        self.refuses(f"{run} --max-steps={UNLIMITED_STEPS} --timeout=2", endless, "timed out")

    def test_memory_outside_arrays(self):
        values = "tensor.empty() : tensor<f32>\n" * 20_000
        self.refuses(
            "run", main("call @main() : () -> ()\n" + values), "values of calls and threads"
        )
        t = f"memref<{10**12}xf32, strided<[0]>>"
        returned = f"func.func @main() -> {t} {{ %m = memref.alloc() : {t} return %m : {t} }}"
        self.refuses("run", returned, "limit of 4096 MiB")

    def test_definitions(self):
        def with_rules(body, count):
            lists = (
                f"def R{i + 1} : Checks<[{body.replace('X', f'R{i}')}]>;" for i in range(count)
            )
            op = f'def O : Op<D, "o"> {{ let rules = [R{count}]; }}'
            return "\n".join([DIALECT, 'def R0 : Rule<"true", "no">;', *lists, op])

        self.accepts("tblgen", with_rules("X", 60))
        self.refuses("tblgen", with_rules("X", 5000), "rules nest at most 64 deep")
        self.refuses("tblgen", with_rules("X, X", 50), "at most 10000 in all")
        self.refuses("tblgen", with_rules("X", 1).replace("true", "(" * 9999), "more than 200")
        self.refuses("tblgen", 'include "input"\n', "included more than 1000 times")

    def test_what_tablegen_evaluates(self):
        here = "input:2:5: error: in or after this definition: "
        endless = "class A<int n> { int v = A<!add(n, 1)>.v; }\ndef X : A<0>;"
        self.refuses(
            "tblgen", endless, "input:1:7: error: in or after this definition: out of stack"
        )
        # A child starts with its parent's peak of memory, which is not its own.
        ballast = b"x" * (1100 << 20)
        self.accepts("tblgen", DIALECT + 'foreach i = 1...20000 in def O#i : Op<D, "o"#i>;')
        del ballast
        huge = DIALECT + f"defvar x = !listsplat(1, {2**62});"
        if not IS_SANITIZED:
            self.refuses("tblgen", huge, here + "out of memory")
            self.refuses("tblgen", DIALECT + "foreach i = 0...2000000000 in def X#i;", "1024 MiB")
        idle = DIALECT + "foreach i = 0...999 in " * 5 + 'assert 1, "";'
        self.refuses("tblgen --timeout=0.5", idle, "timed out")

    @unittest.skipIf(IS_SANITIZED, "memory cannot be capped")
    def test_out_of_memory(self):
        # The argument fits once, but not beside the copy that the function is given.
        self.refuses("run", main("", "%a: memref<2000000000xi8>"), "the memory that is free")
        text = doubling(f'"{"x" * 9999}"', "[X, X]", 15) + with_attribute("#a15")
        self.refuses("opt", text, "input:1:1: error: out of memory", memory=100 << 20)
