// Decompositions: what an op computes, in terms of other ops. Constant folding, the interpreter,
// the bufferizer and the CUDA back end replace an op that they do not know with its decomposition.
//
// A decomposition is a *term*, evaluated from left to right. A term is one of:
//
//   $name, 4, "expression"      A part of the op or an earlier name, a number, or an expression.
//   (SomeOp term, ...)          Creates an op, as in the result of a pattern. A `(region ...)` for
//                               each region, and then a `(returnType ...)`, may come last.
//   (sequence ...), (choose ...), (iterate ...), (replaceWithValue ...)
//
// An op with one result stands for that value, and any other for the list of its results. A value
// converts to a list of one, and back. The whole term gives the results of the decomposed op, whose
// own result names stand for their types.

// `(sequence step, ..., last)` evaluates the steps, and gives `last`. A step is a term, which later
// steps may name if it is written `term:$name` or `(SomeOp:$name ...)`; or a `Rule`, without which
// the op cannot be decomposed. `(region step, ...)` fills a region's entry block in the same way,
// and sees the names in the new op's `blockArguments`.
def sequence;

// `(choose "condition", term, ..., otherwise)` evaluates only the term of the first condition that
// holds. A list of values may leave out `otherwise`, and is then empty.
def choose;

// `(iterate "list":$element, initial:$state, next)` evaluates `next` for each element, to give the
// next state. It gives the last state.
def iterate;

// The decomposition of an op that is defined in another file. It applies where the dialect of this
// file is loaded.
class Decomposition<Op op_, dag decomposition_> {
  Op op = op_;
  dag decomposition = decomposition_;
}

// A function whose body is a term, for the expressions in decompositions to call.
class DecompositionFunction<string signature_, dag body_> {
  string signature = signature_;
  dag body = body_;
}

// Copies the ops of a region of one block, with its arguments replaced. Gives what it yields.
def : CoreFunction<"inlineRegion(r: region, arguments: list<value>) -> list<value>",
                   "inlineRegion">;
