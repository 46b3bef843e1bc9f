"""A whole case from one seed: a program, its schedule, and the passes to run."""

import random
from dataclasses import dataclass

from .nests import random_nest
from .scalars import random_affine, random_arithmetic, random_floats, random_transposes
from .schedules import Schedule, random_schedule
from .structured import random_op, random_payload
from .tensors import random_tensor_program

# What follows the schedule. There are few, so that many cases share a process.
PROMOTE, RESOLVE = "iree-codegen-gpu-promote-matmul-operands", "iree-codegen-resolve-swizzle-hints"
LICM, SPECIALIZE = "loop-invariant-code-motion", "linalg-specialize-generic-ops"
PIPELINES = [
    ("canonicalize", "cse", LICM),
    (SPECIALIZE, "lower-packs", "lower-buffer-transposes", "expand-strided-metadata"),
    ("bufferize",),
    ("normalize-tensor-ops", "bufferize"),
    ("fold-transposes", "canonicalize", "cse", "bufferize", "canonicalize"),
    (PROMOTE, "cse", "bufferize", RESOLVE, "cse", "canonicalize"),
    (LICM, "lower-packs", PROMOTE, "canonicalize", "bufferize", "lower-buffer-transposes", LICM),
    (SPECIALIZE, "bufferize", RESOLVE, "expand-strided-metadata", "canonicalize", "cse"),
]


@dataclass
class Case:
    seed: int
    kind: str
    text: str
    passes: tuple


def make_case(seed):
    rng = random.Random(seed)
    kind = rng.choices(["tensor", "memref", "nest", "mixed", "folds"], [40, 30, 8, 15, 7])[0]
    if kind in ("tensor", "memref"):
        op = random_op(rng)
        op.has_size = rng.random() < 0.1
        payload, schedule = random_payload(rng, op, kind), random_schedule(rng, op, kind)
    elif kind == "nest":
        payload, how = random_nest(rng)
        schedule = Schedule(rng, "tensor.pad")
        schedule.then(f"hoist_pad %op {how}")
    elif kind == "mixed":
        name = rng.choice(["linalg.generic", "linalg.pack", "linalg.unpack", "tensor.pad"])
        payload, schedule = random_tensor_program(rng), Schedule(rng, name)
        if rng.random() < 0.6:
            how = rng.choice(
                ["for %op tile_sizes", "forall %op tile_sizes", "forall %op num_threads"]
            )
            schedule.then(f"tile_using_{how} [{rng.randint(1, 3)}]", 1)
    else:
        generate = rng.choice([random_arithmetic, random_floats, random_affine, random_transposes])
        payload, schedule = generate(rng), Schedule(rng)
        schedule.simplify()
    passes = rng.choice(PIPELINES)
    return Case(seed, kind, f"!op = !transform.any_op\n{payload}{schedule}", passes)
