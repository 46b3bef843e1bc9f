"""Pieces of MLIR text that all the generators use."""

from dataclasses import dataclass

# Starts a comment in a program that MLIR 22 does not run as it is defined.
NOT_FOR_MLIR = "// Not for MLIR: "


def join(items):
    return ", ".join(map(str, items))


def shuffled(rng, count):
    return rng.sample(range(count), count)


def shaped(kind, shape, element="i32", layout=""):
    return f"{kind}<{''.join(f'{size}x' for size in shape)}{element}{layout}>"


def strided(strides, offset=0):
    return f", strided<[{join(strides)}], offset: {offset}>"


def row_major(shape):
    """The strides of a shape, which may hold '?'."""
    strides = [1] * len(shape)
    for i in reversed(range(len(shape) - 1)):
        known = "?" not in (strides[i + 1], shape[i + 1])
        strides[i] = strides[i + 1] * shape[i + 1] if known else "?"
    return strides


def dims(positions):
    return f"({join(f'd{i}' for i in positions)})"


def random_swizzle(rng):
    access = rng.choice([1, 1, 2])
    kind, count = rng.choice([("xor_shuffle", 2), ("xor_shuffle", 4), ("rotate_rows", 3)])
    return f"#iree_codegen.{kind}<{count * access}, {access}>"


@dataclass(frozen=True)
class Value:
    name: str
    type: str
    # The type with the sizes that it has at run time, if `type` hides some.
    static: str = ""

    def __str__(self):
        return self.name


def types(values):
    return join(value.type for value in values)


def typed(values):
    return f"{join(values)} : {types(values)}"


def function(name, arguments, lines, results):
    header = f"func.func {name}({join(f'{a}: {a.type}' for a in arguments)}) -> ({types(results)})"
    ending = f"return {typed(results)}" if results else "return"
    return "\n".join([header + " {", *lines, ending, "}\n"])


def program(arguments, lines, results):
    """A @main of static types. Dynamic sizes are hidden behind a call, where nothing knows them."""

    def static(value):
        return Value(value.name + "_static", value.static or value.type)

    def cast(source, target):
        kind = source.type.partition("<")[0]
        return f"{target} = {kind}.cast {source} : {source.type} to {target.type}"

    if all(static(value).type == value.type for value in [*arguments, *results]):
        return function("@main", arguments, lines, results)
    outer = [static(a) if "<" in a.type else a for a in arguments]
    body = [cast(static(a), a) for a in arguments if "<" in a.type]
    returned = [Value(f"%result{i}", r.type, r.static) for i, r in enumerate(results)]
    call = f"func.call @kernel({join(arguments)}) : ({types(arguments)}) -> ({types(results)})"
    body.append(f"{join(returned)} = {call}" if results else call)
    body += [cast(r, static(r)) for r in returned]
    kernel = function("private @kernel", arguments, lines, results)
    return kernel + function("@main", outer, body, [static(r) for r in returned])
