// Declarative rewrites, which `canonicalize` applies.

// Replaces an op that matches `source`, and meets the conditions. It makes the ops of `results` in
// order, and the last takes the op's place. Of an op's patterns, the first that applies is used.
//
// Each DAG lists an op's operands and attributes as its `arguments` do; optional attributes at the
// end may be left out. `(SomeOp:$name ...)` names an op's result.
//
// In `source`, an entry is `$name`, `$_`, `Constraint:$name`, the op that defines the operand, or
// an attribute's value. A name that comes twice matches equal things.
// In `results`, an entry is `$name`, another op, a value, or `?` for an optional one left out.
// A value is a number, an enum's case, or an expression in a string. Conditions are expressions.
//
// A pattern does not apply if an expression cannot be computed, if a number overflows, or if what
// it would give a new op breaks one of that op's constraints.
class Pattern<dag source_, list<dag> results_, list<string> conditions_ = []> {
  dag source = source_;
  list<dag> results = results_;
  list<string> conditions = conditions_;
}
class Pat<dag source, dag result, list<string> conditions = []>
    : Pattern<source, [result], conditions>;

// In a source, `(either a, b)` matches two operands in both orders.
def either;

// As the last result, `(replaceWithValue $x, ...)` gives each result of the op: a value that is
// there already, or an op to make. It applies only if the values have the results' types.
def replaceWithValue;

// As an op's last entry, `(returnType $x)` or `(returnType "expression")` gives its result types,
// where no rule infers them. An op that replaces another has that one's types.
def returnType;
