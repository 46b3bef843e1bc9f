/// The two spellings of the body of `linalg.map` and `linalg.reduce`:
///
///   linalg.map { arith.addf } ins(...) outs(...)
///   linalg.map ins(...) outs(...) (%a: f32, %b: f32, %out: f32) { ... }
///
/// The short one comes before the types that it needs. So it is parsed into a placeholder op, which
/// the directive for the long one replaces.

#include "opsmith/Asm/Format.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/IR/Context.h"

using namespace opsmith;

/// What the short form's op takes: a map's inputs, or a reduction's last init and then the rest.
static SmallVector<Value> getShortOperands(Block &body, bool isReduction) {
  SmallVector<Value> operands(body.getArguments().drop_back());
  if (isReduction)
    operands.insert(operands.begin(), body.getArguments().back());
  return operands;
}

/// Whether an op can be made from only its operands, its attributes and one result type. If so,
/// `sizes` are those of its operand groups and its result group.
static bool fitsShortForm(const OpInfo &info, size_t numOperands,
                          SmallVectorImpl<uint32_t> &sizes) {
  return !info.hasTrait(trait::SizedOperandGroups | trait::Unregistered) &&
         info.numResultGroups == 1 && info.regions.empty() && info.numSuccessors == 0 &&
         shareAmongGroups(info.getOperandGroups(), numOperands, sizes) &&
         shareAmongGroups(info.getResultGroups(), 1, sizes);
}

/// The one op of a body that has a short form; otherwise null.
static Operation *getShortOp(Operation *structured) {
  Block &body = *structured->getRegion().front();
  Operation *op = body.front();
  Operation *yield = body.back();
  SmallVector<uint32_t, 4> sizes;
  bool isShort =
      op->getNext() == yield && op->getNumResults() == 1 &&
      fitsShortForm(op->getInfo(), op->getNumOperands(), sizes) && !yield->getExtraAttrs() &&
      llvm::equal(yield->getOperands(), op->getResults()) &&
      llvm::equal(op->getOperands(), getShortOperands(body, structured->is<linalg::ReduceOp>()));
  return isShort ? op : nullptr;
}

bool linalg::parseShortBody(FormatParser &p, unsigned region) {
  if (!p.atBracedKeyword())
    return true;
  StringRef name;
  DictionaryAttr attrs;
  if (!p.expect("{") || !p.parseKeyword(name) || !p.parseDictionary(attrs) || !p.expect("}"))
    return false;
  Context &context = p.getContext();
  Operation *placeholder =
      Operation::create(context, {.info = &context.getUnregisteredOp(name), .extraAttrs = attrs});
  p.getRegion(region).append(Block::create(context))->insert(placeholder);
  return true;
}

void linalg::printShortBody(FormatPrinter &p, unsigned /*region*/) {
  Operation *op = getShortOp(p.getOperation());
  if (!op)
    return;
  Context &context = op->getContext();
  SmallVector<NamedAttribute> attrs(op->getExtraAttrs().getEntries());
  for (auto [slot, attr] : llvm::zip_equal(op->getInfo().slots, op->getSlots()))
    if (attr && attr != context.getDefault(slot))
      attrs.push_back({StringAttr::get(context, slot.name), attr});
  p.text(" { ");
  p.text(op->getName());
  if (!attrs.empty()) {
    p.text(" ");
    p.printAttribute(DictionaryAttr::get(context, attrs));
  }
  p.text(" }");
}

static bool parseBody(FormatParser &p, unsigned region, unsigned arguments, unsigned inputs,
                      unsigned inits, bool isReduction) {
  Block *body = p.getRegion(region).front();
  if (!body)
    return p.expect("(") && p.typedArguments(arguments) && p.expect(")") && p.region(region);

  for (Type type : llvm::concat<const Type>(p.getTypes(inputs), p.getTypes(inits)))
    body->addArgument(type.getElementTypeOrSelf(), p.getLocation());
  if (body->getArguments().empty())
    return p.errorAtName("expected at least one operand");
  Operation *placeholder = body->front();
  placeholder->erase();
  SmallVector<Value> operands = getShortOperands(*body, isReduction);
  const OpInfo *info = p.getContext().lookupOp(placeholder->getName());
  SmallVector<uint32_t, 4> sizes;
  if (!info || !fitsShortForm(*info, operands.size(), sizes))
    return p.errorAtName("expected the short form to name an op with " +
                         std::to_string(operands.size()) + " operands and one result, but '" +
                         placeholder->getName().str() + "' is none");

  Builder builder(p.getContext());
  builder.setInsertionPointToEnd(body);
  builder.setLocation(p.getLocation());
  Type type = body->getArguments().back().getType();
  Operation *op = Operation::create(p.getContext(), {.info = info,
                                                     .location = p.getLocation(),
                                                     .operands = operands,
                                                     .resultTypes = type,
                                                     .groupSizes = sizes});
  body->insert(op);
  for (NamedAttribute attr : placeholder->getExtraAttrs().getEntries())
    op->setAttr(attr.name.getValue(), attr.value);
  linalg::YieldOp::create(builder, op->getResults());
  return true;
}

static void printBody(FormatPrinter &p, unsigned region) {
  if (getShortOp(p.getOperation()))
    return;
  p.text(" (");
  p.typedArguments(p.getOperation()->getRegion(region).front()->getArguments());
  p.text(") ");
  p.region(region, /*argumentsShown=*/true);
}

bool linalg::parseMapperBody(FormatParser &p, unsigned region, unsigned arguments, unsigned inputs,
                             unsigned init) {
  return parseBody(p, region, arguments, inputs, init, /*isReduction=*/false);
}

bool linalg::parseCombinerBody(FormatParser &p, unsigned region, unsigned arguments,
                               unsigned inputs, unsigned inits) {
  return parseBody(p, region, arguments, inputs, inits, /*isReduction=*/true);
}

void linalg::printMapperBody(FormatPrinter &p, unsigned region, unsigned, unsigned, unsigned) {
  printBody(p, region);
}

void linalg::printCombinerBody(FormatPrinter &p, unsigned region, unsigned, unsigned, unsigned) {
  printBody(p, region);
}
