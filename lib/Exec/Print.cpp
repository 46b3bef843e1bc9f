// vector.print.
#include "Compiler.h"

#include "opsmith/Dialect/Vector/Vector.h"

#include "llvm/Support/raw_ostream.h"

using namespace opsmith;
using namespace opsmith::exec;

/// Prints the part of `vector` whose first indices are `index`, as `( 1, 2 )`.
static void printPart(raw_ostream &os, const Array &vector, Shape &index) {
  if (index.size() == vector.shape.size()) {
    os << vector.element.format(vector.load(index).bits);
    return;
  }
  os << "( ";
  for (int64_t i = 0, size = vector.shape[index.size()]; i != size; ++i) {
    os << (i == 0 ? "" : ", ");
    index.push_back(i);
    printPart(os, vector, index);
    index.pop_back();
  }
  os << " )";
}

static Step compilePrint(Compiler &c, vector::PrintOp op) {
  // In the order of the enum's cases.
  static constexpr StringRef kPunctuation[] = {"", "\n", ", ", "( ", " )"};
  StringRef suffix = op.getStringLiteralAttr()
                         ? op.getStringLiteral()
                         : kPunctuation[static_cast<size_t>(op.getPunctuation())];
  return [op, suffix, sources = c.get(op->getOperands())](Frame &frame) {
    raw_ostream *stream = frame.machine.options.printStream;
    raw_ostream &os = stream ? *stream : llvm::nulls();
    for (Slot source : sources) {
      if (!source.isArray) {
        os << getElement(op.getSource()).format(frame.scalar(source).bits);
        continue;
      }
      const Array &vector = frame.array(source);
      if (!frame.machine.spend(op, vector.getNumElements()))
        return false;
      Shape index;
      os << (vector.shape.empty() ? "( " : "");
      printPart(os, vector, index);
      os << (vector.shape.empty() ? " )" : "");
    }
    os << suffix;
    return true;
  };
}

void exec::addPrintOps(OpTable &table) { table.add(compilePrint); }
