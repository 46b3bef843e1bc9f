"""Schedules for one structured op."""

from .text import join, random_swizzle, shuffled

MEMORIES = [
    "alignment = 16",
    "use_alloca",
    "use_original_subview_size",
    "mapping = [#gpu.memory_space<workgroup>]",
    "mapping = [#gpu.memory_space<private>]",
]
ZERO = '"0"'
COPIES = ["none", "linalg.copy", "bufferization.materialize_in_destination"]


class Schedule:
    """Steps, each on the op that the last one gave."""

    def __init__(self, rng, name=None):
        self.rng, self.lines, self.last = rng, [], "%root"
        if name:
            self.match(name)

    def step(self, text, extra=0, source=""):
        """Adds a step, where %op stands for its target, and returns its first result."""
        results = f"({join(['!op'] * (extra + 1))})" if extra else "!op"
        name = f"%h{len(self.lines)}"
        text = text.replace("%op", source or self.last)
        operands = join(["!op"] * text.count("%"))
        self.lines.append(f"{name}:{extra + 1} = transform.{text} : ({operands}) -> {results}")
        return name + "#0"

    def then(self, text, extra=0):
        self.last = self.step(f"structured.{text}", extra)

    def match(self, name):
        self.last = self.step(f'structured.match ops{{["{name}"]}} in %op', source="%root")

    def simplify(self, odds=1.0, may_erase=True):
        if self.rng.random() >= odds:
            return
        if may_erase:
            cse = self.rng.choice(["", " {apply_cse}"])
            patterns = "transform.apply_patterns.canonicalization"
            self.lines.append(f"transform.apply_patterns to %root {{ {patterns} }}{cse} : !op")
        self.lines.append("transform.apply_cse to %root : !op")

    def __str__(self):
        header = "transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {"
        module = "module attributes {transform.with_named_sequence} {"
        return "\n".join([module, header, *self.lines, "transform.yield\n}\n}\n"])


class OpSchedule(Schedule):
    def __init__(self, rng, op):
        super().__init__(rng, f"linalg.{op.name}")
        self.parallel = list(op.parallel)
        self.ranks = [len(indices) for indices in op.indices]
        self.num_inputs = len(self.ranks) - op.num_inits
        self.num_loops, self.is_empty = 0, 0 in op.ranges
        find = "structured.match attributes{tile_size} in %op"
        self.size = self.step(find, source="%root") if op.has_size else None
        self.scalar = op.scalar

    def sizes(self, choices, allowed):
        sizes = [self.rng.choice(choices) if a else 0 for a in allowed]
        if any(allowed) and not any(sizes):
            sizes[allowed.index(True)] = 2
        # Simplifying erases the index if nothing uses it, so it serves the first tiling alone.
        if self.size and any(allowed):
            sizes[allowed.index(True)] = self.size
        self.size = None
        return sizes

    def interchange(self):
        order = shuffled(self.rng, len(self.parallel))
        self.then(f"interchange %op iterator_interchange = {order}" if order else "generalize %op")
        self.parallel = [self.parallel[i] for i in order]

    def mapping(self, level, count):
        is_linear = level == "lane" or self.rng.random() < 0.25
        names = [f"linear_dim_{i}" for i in range(count)] if is_linear else "xyz"[:count]
        axes = join(f"#gpu.{level}<{name}>" for name in self.rng.sample(names, count))
        return f" (mapping = [{axes}])"

    def tile_in_parallel(self, level=""):
        rng = self.rng
        allowed = [p or rng.random() < 0.02 for p in self.parallel]
        for loop in [i for i, a in enumerate(allowed) if a][3 if level else 6 :]:
            allowed[loop] = False
        if not any(allowed):
            return False
        sizes = self.sizes([0, 1, 2, 2, 3, 4, 9], allowed)
        mapping = self.mapping(level, len(sizes) - sizes.count(0)) if level else ""
        by = rng.choice(["tile_sizes", "num_threads"])
        self.then(f"tile_using_forall %op {by} [{join(sizes)}]{mapping}", 1)
        self.num_loops = 0
        return True

    def tile(self, choices=(0, 0, 1, 2, 2, 3, 4, 9)):
        sizes = self.sizes(choices, [True] * len(self.parallel))
        count = len(sizes) - sizes.count(0)
        order = shuffled(self.rng, len(sizes))
        interchange = f" interchange = {order}" if order and self.rng.random() < 0.3 else ""
        self.then(f"tile_using_for %op tile_sizes [{join(sizes)}]{interchange}", count)
        self.num_loops += count

    def reorder(self):
        rng = self.rng
        if rng.random() < 0.15:
            self.interchange()
        if rng.random() < 0.3:
            self.tile_in_parallel()
        for _ in range(rng.choice([0, 1, 1, 1, 1, 2, 2])):
            self.tile()

    def pad(self):
        rng, count = self.rng, len(self.parallel)
        loops = sorted(rng.sample(range(count), rng.choice([count, rng.randint(0, count)])))
        multiples = [rng.randint(1, 4 if count < 5 else 2) for _ in loops]
        flags = f"pad_to_multiple_of {multiples}" if loops and rng.random() < 0.4 else ""
        flags += " use_prescribed_tensor_shapes" * (rng.random() < 0.1)
        nofold = [int(rng.random() < 0.8 and i != self.scalar) for i in range(len(self.ranks))]
        options = [f"padding_dimensions = {loops}", f"nofold_flags = {nofold}"]
        options.append(f'copy_back_op = "{rng.choice(COPIES)}"')
        if rng.random() < 0.15:
            options.append(f"padding_values = [{join([ZERO] * len(self.ranks))}]")
        if rng.random() < 0.2:
            options.append(f"transpose_paddings = {[shuffled(rng, rank) for rank in self.ranks]}")
        if self.num_loops and rng.random() < 0.2:
            depths = [rng.randint(0, self.num_loops) for _ in self.ranks]
            options.append(f"hoist_paddings = {depths}")
            nofold = []
        self.then(f"pad %op {flags} {{{join(options)}}}", 2)
        self.simplify(0.3, may_erase=False)
        for operand in [i for i, flag in enumerate(nofold) if flag and self.num_loops]:
            if rng.random() < (0.6 if operand < self.num_inputs else 0.4):
                self.hoist(operand)

    def hoist(self, operand):
        order = shuffled(self.rng, self.ranks[operand])
        transpose = f", transpose by {order}" if order and self.rng.random() < 0.7 else ""
        pad = self.step(f"get_producer_of_operand %op[{operand}]")
        depth = self.rng.randint(1, self.num_loops)
        self.step(f"structured.hoist_pad %op by {depth} loops{transpose}", source=pad)

    def promote(self, memories=MEMORIES):
        rng = self.rng
        operands = [i for i in range(len(self.ranks)) if i != self.scalar]
        rank = self.ranks[rng.choice(operands)]
        options = [rng.choice(memories)]
        if rank and rng.random() < 0.6:
            operands = [i for i in operands if self.ranks[i] == rank]
            options.append(f"copy_permutation = array<i64: {join(shuffled(rng, rank))}>")
        if rng.random() < 0.5:
            operands = rng.sample(operands, rng.randint(1, len(operands)))
        if rng.random() < 0.4:
            options.append("use_full_tiles_by_default")
        elif rng.random() < 0.2:
            flags = join(rng.choice(["true", "false"]) for _ in self.ranks)
            options.append(f"use_full_tile_buffers = [{flags}]")
        if rng.random() < 0.15:
            options.append(f"swizzle = {random_swizzle(rng)}")
        options.append(f"operands_to_promote = {operands}")
        self.then(f"promote %op {{{join(options)}}}")

    def stage(self, kind, memories=MEMORIES):
        for _ in range(self.rng.choice([0, 1, 1, 1, 1, 2])):
            if kind == "tensor":
                self.pad()
                self.num_loops = 0
            else:
                self.promote(memories)

    def map_to_gpu(self, kind):
        if not self.tile_in_parallel("block"):
            return
        if self.rng.random() < 0.6:
            self.tile((2, 3, 4))
            self.stage(kind, MEMORIES[3:4])
        if self.rng.random() < 0.6:
            levels = [["thread"], ["thread"], ["warp"], ["warp", "lane"], ["warpgroup", "warp"]]
            for level in self.rng.choice(levels):
                self.tile_in_parallel(level)
        self.lines.append("transform.gpu.prepare %root : !op")
        self.match("func.func")
        self.last = self.step("gpu.map_forall_to_blocks %op generate_gpu_launch")
        options = f"block_dims = {[self.rng.randint(1, most) for most in (6, 2, 2)]}"
        options += " sync_after_distribute = false" * (self.rng.random() < 0.2)
        options += f" warp_size = {self.rng.randint(1, 3)}" * (self.rng.random() < 0.7)
        self.step(f"gpu.map_nested_forall_to_threads %op {options}")


def random_schedule(rng, op, kind):
    schedule = OpSchedule(rng, op)
    if rng.random() < 0.08:
        schedule.map_to_gpu(kind)
        return schedule
    schedule.reorder()
    schedule.size = None
    schedule.simplify(0.15, may_erase=not schedule.is_empty)
    schedule.stage(kind)
    if rng.random() < 0.2:
        rng.choice([schedule.tile, schedule.interchange, schedule.tile_in_parallel])()
    schedule.simplify(0.3)
    return schedule
