/// The rule language's functions of ops, regions and symbols.

#include "opsmith/IR/AttrCodec.h"
#include "opsmith/IR/Context.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/IR/SymbolTable.h"
#include "opsmith/Verify/Functions.h"

#include "llvm/ADT/Twine.h"

using namespace opsmith;

template <typename T, typename Range> static ArrayRef<T> collect(Eval &e, Range &&range) {
  fn::ListBuilder<T> elements(e);
  for (T element : range)
    elements.add(element);
  return elements.take();
}

ArrayRef<Value> fn::values(Eval &e, ValueRange range) { return copyOf<Value>(e, range); }

StringRef fn::opName(Eval &e, Operation *op) {
  return op ? op->getName() : e.undefined<StringRef>();
}

ArrayRef<Value> fn::operandsOf(Eval &e, Operation *op) {
  return op ? values(e, op->getOperands()) : e.undefined<ArrayRef<Value>>();
}

ArrayRef<Value> fn::resultsOf(Eval &e, Operation *op) {
  return op ? values(e, op->getResults()) : e.undefined<ArrayRef<Value>>();
}

Attribute fn::attribute(Eval &, Operation *op, StringRef name) {
  return op ? op->getAttr(name) : Attribute();
}

Operation *fn::parent(Eval &, Operation *op) { return op ? op->getParentOp() : nullptr; }

Operation *fn::definingOp(Eval &, Value value) { return value ? value.getDefiningOp() : nullptr; }

Attribute fn::constantValue(Eval &, Value value) {
  return value ? getConstant(value) : Attribute();
}

Operation *fn::lookupSymbol(Eval &e, Operation *from, StringRef name) {
  return e.getSymbolTables().lookup(from,
                                    SymbolRefAttr::get(StringAttr::get(e.getContext(), name)));
}

Operation *fn::lastOp(Eval &, Block *block) { return block ? block->back() : nullptr; }

Attribute fn::extraAttributes(Eval &e, Operation *op) {
  return op ? op->getExtraAttrs() : e.undefined<Attribute>();
}

ArrayRef<Operation *> fn::ancestors(Eval &e, Operation *op) {
  ListBuilder<Operation *> found(e);
  while ((op = parent(e, op)))
    found.add(op);
  return found.take();
}

ArrayRef<Operation *> fn::users(Eval &e, Value value) {
  if (!value)
    return e.undefined<ArrayRef<Operation *>>();
  return collect<Operation *>(
      e, llvm::map_range(value.getUses(), [](Use *use) { return use->getOwner(); }));
}

ArrayRef<Region *> fn::regionsOf(Eval &e, Operation *op) {
  return op ? collect<Region *>(e, llvm::make_pointer_range(op->getRegions()))
            : e.undefined<ArrayRef<Region *>>();
}

ArrayRef<Block *> fn::successorsOf(Eval &e, Operation *op) {
  return op ? ArrayRef<Block *>(op->getSuccessors()) : e.undefined<ArrayRef<Block *>>();
}

ArrayRef<Block *> fn::blocks(Eval &e, Region *region) {
  return region ? collect<Block *>(e, *region) : e.undefined<ArrayRef<Block *>>();
}

ArrayRef<Operation *> fn::ops(Eval &e, Block *block) {
  return block ? collect<Operation *>(e, *block) : e.undefined<ArrayRef<Operation *>>();
}

ArrayRef<Value> fn::arguments(Eval &e, Block *block) {
  return block ? block->getArguments() : e.undefined<ArrayRef<Value>>();
}

Attribute fn::slotOf(Eval &e, Operation *op, const OpInfo &info, unsigned slot) {
  return isOp(op, info) ? op->getSlotOrDefault(slot) : e.undefined<Attribute>();
}

bool fn::allMeet(Eval &e, const Constraint &constraint, ValueRange values) {
  return llvm::all_of(values, [&](Value value) { return e.meets(constraint, value.getType()); });
}

Type fn::inferred(Eval &e, Type type) {
  return e.isUndefined() || !type ? NoneType::get(e.getContext()) : type;
}

ArrayRef<Type> fn::inferred(Eval &e, ArrayRef<Type> types) {
  return e.isUndefined() ? ArrayRef<Type>() : types;
}

Attribute fn::verified(Eval &e, Attribute declared) {
  auto *verify = declared.getInfo()->verify;
  if (!verify)
    return declared;
  Context::DiagnosticHandler outer = e.getContext().setDiagnosticHandler([](const Diagnostic &) {});
  bool isValid = verify(declared, Location());
  e.getContext().setDiagnosticHandler(std::move(outer));
  return isValid ? declared : e.undefined<Attribute>();
}

bool fn::canHold(Eval &e, const Constraint &constraint, Arity arity, ArrayRef<Type> types) {
  return (arity == Arity::Variadic || types.size() == 1 ||
          (arity == Arity::Optional && types.empty())) &&
         llvm::all_of(types, [&](Type type) { return e.meets(constraint, type); });
}

bool fn::canHold(Eval &e, const SlotInfo &slot, Attribute attr, ArrayRef<int64_t> numbers) {
  if (!attr)
    return slot.presence != Presence::Required;
  // A number that was cut down to the slot's width reads back as another.
  return e.meets(*slot.constraint, attr) &&
         (numbers.empty() || numbers == (attr.is<IntegerAttr>() ? ArrayRef(codec::readInt(attr))
                                                                : codec::readInts(attr)));
}
