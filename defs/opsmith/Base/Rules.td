// The statements of the rule language. Strings named `message` are text in which `{expression}`
// stands for a value; all other strings here are expressions, which the generator type-checks.

// An entry in a `rules` list. Entries run in order, and the first to fail gives the diagnostic.
class Check;

// The condition holds. One that cannot be computed, as with an index out of range, does not.
class Rule<string condition_, string message_ = ""> : Check {
  string condition = condition_;
  string message = message_;
}

// Names a value for the entries that follow in the same list.
class Let<string name_, string value_> : Check {
  string name = name_;
  string value = value_;
}

// Runs `body` for each element of a list.
class ForEach<string name_, string list_, Check body_> : Check {
  string name = name_;
  string elements = list_;
  Check body = body_;
}

// Runs `body` if the condition holds.
class When<string condition_, list<Check> body_> : Check {
  string condition = condition_;
  list<Check> body = body_;
}

// Several entries as one.
class Checks<list<Check> body> : When<"true", body>;

// The operand or result `target` has this type, or these types, however a layout is spelled.
// The verifier checks it, and builders and parsers compute it. The expression sees attributes and
// the types of values; the message also sees the computed `expected`.
class Infer<string target_, string value_, string message_ = ""> : Check {
  string target = target_;
  string value = value_;
  string message = message_;
}

// All these operands and results have one type, so any of them gives it to the others.
// "operands" and "results" stand for all of an op's.
class SameType<list<string> names_, string message_> : Check {
  list<string> names = names_;
  string message = message_;
}

class Trait<list<Check> rules_ = []> {
  // These run before the op's own.
  list<Check> rules = rules_;
  // Other traits that this one brings.
  list<Trait> traits = [];
  // Names in `opsmith::trait`: the properties that the runtime acts on.
  list<string> flags = [];
}
class TraitList<list<Trait> list_> : Trait { let traits = list_; }

// A function, as in `def : Function<"isMatrix(t: type) -> bool", "rank(t) == 2">;`.
// Functions may be overloaded and may use one type variable, T. They may not recurse.
class Function<string signature_, string body_> {
  string signature = signature_;
  string body = body_;
}

// A function bound to the C++ function `cppName`, declared in `header`, whose first parameter is
// an `opsmith::Eval &`. If `cppName` is a C++ operator, that is used as it stands.
class NativeFunction<string signature_, string cppName_, string header_ = ""> {
  string signature = signature_;
  string cppName = cppName_;
  string header = header_;
}

// What an operand, attribute or result can be declared as.
class ArgumentKind;

// A predicate on `self`. In any rule, `Name.is(x)` asks whether x meets the constraint `Name`.
class Constraint<string predicate_, string summary_ = ""> : ArgumentKind {
  string predicate = predicate_;
  string summary = summary_;
  // Replaces the usual diagnostic. `{name}` stands for the name of what is constrained.
  string message = "";
}

// The expression that asks whether `subject` meets any of the constraints.
class MeetsAny<list<Constraint> constraints, string subject> {
  string test = "(" # !interleave(
      !foreach(c, constraints, !cast<string>(c) # ".is(" # subject # ")"), " || ") # ")";
  string summary = !interleave(!foreach(c, constraints, c.summary), " or ");
}
