// Structured ops whose indexing maps are fixed, declared in the manner of Einstein summation.

#ifndef OPSMITH_LINALG_EINSUM_TD
#define OPSMITH_LINALG_EINSUM_TD

include "opsmith/Dialect/Linalg/Structured.td"

// Entry `i` of `strides` or `dilations`, which default to ones.
def : Function<"windowStep(steps: attr, i: int) -> int", "present(steps) ? asInts(steps)[i] : 1">;

class Linalg_WindowStepsAttr<int count> : OptionalAttr<Attr<
    "isDenseElementsAttr(self) && shape(type(self)) == [" # count # "] "
    "&& I64.is(elementType(type(self))) && all(step > 0 for step in asInts(self))",
    "dense elements of shape [" # count # "] that are positive 64-bit integers">>;

// The index of an operand's dimension: the loop `letter`, plus the loop within window number
// `window` unless that is -1.
class Linalg_Subscript<string loops, string letter, int window, bit isStrided> {
  defvar tap = !toupper(letter);
  // In the rule language, and as the description shows it.
  string expression = !cond(
      !lt(window, 0) : letter,
      isStrided : letter # " * windowStep(strides, " # window # ") + "
                  # tap # " * windowStep(dilations, " # window # ")",
      true : letter # " + " # tap);
  string text = !if(!and(isStrided, !ge(window, 0)),
      letter # " * strides[" # window # "] + " # tap # " * dilations[" # window # "]", expression);

  // In the example, the loops have 2 and 3 iterations in turn, and each stride is 2.
  defvar count = !add(2, !and(!find(loops, letter), 1));
  defvar tapCount = !add(2, !and(!find(loops, tap), 1));
  int exampleSize =
      !if(!lt(window, 0), count, !add(!mul(!sub(count, 1), !if(isStrided, 2, 1)), tapCount));
}

// `loops` has a letter for each loop, outermost first. `subscripts` has the letters of each input's
// dimensions, and then those of the init. The loops that the init lacks are reductions.
//
// An upper-case letter is a loop within a window: given `H`, the first input's `h` stands for
// `h + H`. If `isStrided`, the attributes `strides` and `dilations` scale those two terms.
class Linalg_EinsumOp<string mnemonic, string loops, int inputCount, list<string> subscripts,
                      bit isStrided = 0>
    : NamedStructuredOp<Linalg_Dialect, mnemonic, inputCount> {
  defvar letters = !foreach(i, !range(!size(loops)), !substr(loops, i, 1));
  defvar windows = !interleave(!filter(letter, letters, !ne(letter, !tolower(letter))), "");
  defvar operands = !foreach(i, !range(subscripts), !foreach(d, !range(!size(subscripts[i])),
      Linalg_Subscript<loops, !substr(subscripts[i], d, 1),
                       !if(!eq(i, 0), !find(windows, !toupper(!substr(subscripts[i], d, 1))), -1),
                       isStrided>));

  let arguments = !con(InsAndOuts, !if(isStrided,
      (ins Linalg_WindowStepsAttr<!size(windows)>:$strides,
           Linalg_WindowStepsAttr<!size(windows)>:$dilations), (ins)));
  let indexingMaps = "[" # !interleave(!foreach(operand, operands,
      "(" # !interleave(letters, ", ") # ") -> ("
          # !interleave(!foreach(index, operand, index.expression), ", ") # ")"), ", ") # "]";
  let iteratorTypes = "loops(" # !size(loops) # ", [" # !interleave(
      !filter(i, !range(letters), !lt(!find(subscripts[inputCount], letters[i]), 0)), ", ") # "])";

  // Each operand's element, for the description: `[m, k]`.
  list<string> elements = !foreach(operand, operands,
      "[" # !interleave(!foreach(index, operand, index.text), ", ") # "]");

  string exampleElement = "f32";
  defvar types = !foreach(i, !range(operands),
      !if(!and(!empty(subscripts[i]), !lt(i, inputCount)), exampleElement,
          "tensor<" # !interleave(!foreach(index, operands[i], index.exampleSize # "x"), "")
              # exampleElement # ">"));
  defvar inputs = !range(inputCount);
  defvar initType = types[inputCount];
  let examples = [InFunction<
      !interleave(!foreach(i, inputs, "%in" # i # ": " # types[i]), ", ")
          # ",\n    %init: " # initType,
      "%r = linalg." # mnemonic
          # !if(isStrided, " {strides = dense<2> : tensor<" # !size(windows) # "xi64>}", "")
          # "\n      ins(" # !interleave(!foreach(i, inputs, "%in" # i), ", ")
          # " : " # !interleave(!foreach(i, inputs, types[i]), ", ")
          # ")\n      outs(%init : " # initType # ") -> " # initType>.text];
}

// The init's elements are numbers that `arith` computes on.
def Linalg_SumsNumbers : Rule<
    "isFloat(elementType(outputs[0])) || isInteger(elementType(outputs[0]))",
    "cannot sum elements of type {elementType(outputs[0])}">;
def Linalg_NoBooleanInit : Rule<"!I1.is(elementType(outputs[0]))",
    "cannot compute on elements of type {elementType(outputs[0])}">;

// `out += a * b`, with both factors converted to the type of `out`.
def : Function<"multiplyAdd(a: value, b: value, out: value, how: TypeFn) -> value",
               "add(out, mul(convert(a, out, how), convert(b, out, how)))">;

class Linalg_SumOfProductsOp<string mnemonic, string loops, string a, string b, string out,
                             bit isStrided = 0>
    : Linalg_EinsumOp<mnemonic, loops, 2, [a, b, out], isStrided> {
  let description = "`out" # elements[2] # " += a" # elements[0] # " * b" # elements[1] # "`.";
  let rules = [Linalg_SumsNumbers];
  let body = "[multiplyAdd(ins[0], ins[1], outs[0], TypeFn.cast_signed)]";
}

// The same with two more inputs, the zero points, which are subtracted from the factors.
class Linalg_QuantizedOp<string mnemonic, string loops, string a, string b, string out,
                         bit isStrided = 0>
    : Linalg_EinsumOp<mnemonic, loops, 4, [a, b, "", "", out], isStrided> {
  let description = "`out" # elements[4] # " += (a" # elements[0] # " - a_zero) * (b" # elements[1]
      # " - b_zero)`. The inputs are `a`, `b` and the scalars `a_zero` and `b_zero`.";
  let rules = [Linalg_SumsNumbers, Linalg_NoBooleanInit];
  let body = [{
    [add(outs[0], mul(sub(convert(ins[0], outs[0]), convert(ins[2], outs[0])),
                      sub(convert(ins[1], outs[0]), convert(ins[3], outs[0]))))]
  }];
  let exampleElement = "i32";
}

#endif
