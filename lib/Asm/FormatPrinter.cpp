/// The elements of a format, printed.
#include "Encodings.h"
#include "PrinterImpl.h"

#include "opsmith/IR/AttrCodec.h"

#include "llvm/ADT/Sequence.h"

using namespace opsmith;

FormatPrinter::FormatPrinter(Printer &printer, Operation *op)
    : printer(printer), op(op), slotInfos(op->getInfo().slots), slots(op->getSlots()) {}

FormatPrinter::FormatPrinter(Printer &printer, Attribute declared)
    : printer(printer), slotInfos(declared.getInfo()->slots), slots(declared.getChildren()) {}

void FormatPrinter::text(StringRef literal) {
  if (literal.size() == 1)
    printer.out << literal.front();
  else
    printer.out << literal;
}

void FormatPrinter::newline() { printer.printNewline(); }
void FormatPrinter::values(ValueRange values) { printer.printValues(values); }
void FormatPrinter::types(ValueRange values) { printer.printTypesOf(values); }
void FormatPrinter::printAttribute(Attribute attr) { printer.printAttribute(attr); }
void FormatPrinter::printElements(Attribute attr) { printer.printElements(attr); }
void FormatPrinter::successor(unsigned index) {
  printer.printBlockName(op->getSuccessors()[index]);
}

void FormatPrinter::successors(unsigned first) {
  printer.out.list(op->getSuccessors().drop_front(first),
                   [&](Block *block) { printer.printBlockName(block); });
}

void FormatPrinter::regions(unsigned first) {
  printer.out.list(llvm::seq<unsigned>(first, op->getRegions().size()),
                   [&](unsigned index) { region(index, /*argumentsShown=*/false); });
}

Attribute FormatPrinter::getSlot(unsigned slot) const {
  return slots[slot] ? slots[slot] : printer.context.getDefault(slotInfos[slot]);
}

bool FormatPrinter::differsFromDefault(unsigned slot) const {
  return slots[slot] && (!slotInfos[slot].makeDefault ||
                         slots[slot] != printer.context.getDefault(slotInfos[slot]));
}

bool FormatPrinter::hasAttr(unsigned slot) const {
  return differsFromDefault(slot) &&
         (slotInfos[slot].presence != Presence::Required || !slots[slot].is<DenseArrayAttr>() ||
          !slots[slot].getInts().empty());
}

static void printEnum(Output &out, const EnumInfo &info, int64_t value) {
  std::string spelling = info.spell(value);
  if (info.separator.empty())
    out.wordOrQuoted(spelling);
  else
    out << spelling;
}

/// Prints `attr` in the slot's short spelling, if it is of the kind that the spelling stands for.
static bool printInSyntax(Printer &printer, const SlotInfo &slot, Attribute attr) {
  Output &out = printer.out;
  auto printIf = [](bool isOfKind, auto print) {
    if (isOfKind)
      print();
    return isOfKind;
  };
  bool isString = attr.is<StringAttr>();
  switch (slot.syntax) {
  case Syntax::Full:
    return printIf(slot.isBare && attr.is<ArrayAttr>(), [&] {
      out.list(attr.getChildren(), [&](Attribute element) { printer.printAttribute(element); });
    });
  case Syntax::Integer:
  case Syntax::Float:
    printer.printNumber(attr);
    return true;
  case Syntax::DenseArray:
    return printIf(attr.is<DenseArrayAttr>(), [&] {
      out << (slot.isBare ? "" : "[");
      printer.printArrayValues(attr.as<DenseArrayAttr>());
      out << (slot.isBare ? "" : "]");
    });
  case Syntax::IntegerArray:
    return printIf(attr.is<ArrayAttr>(), [&] {
      out << '[';
      out.list(attr.getChildren(), [&](Attribute element) { printer.printNumber(element); });
      out << ']';
    });
  case Syntax::String:
    return printIf(isString, [&] { out.quoted(attr.getBytes()); });
  case Syntax::SymbolName:
    return printIf(isString, [&] { (out << '@').wordOrQuoted(attr.getBytes()); });
  case Syntax::Keyword:
    return printIf(isString, [&] { out.wordOrQuoted(attr.getBytes()); });
  case Syntax::Enum:
    return printIf(attr.is<IntegerAttr>(),
                   [&] { printEnum(out, *slot.enumInfo, codec::readInt(attr)); });
  case Syntax::Declared:
    return printIf(attr && attr.getInfo() == slot.attrInfo,
                   [&] { printer.printDeclaredBody(attr); });
  }
  return false;
}

void FormatPrinter::attr(unsigned slot) {
  if (!printInSyntax(printer, slotInfos[slot], getSlot(slot)))
    qualifiedAttr(slot);
}

void FormatPrinter::qualifiedAttr(unsigned slot) { printer.printAttribute(getSlot(slot)); }

/// Whether the parser would put back this very op if the text left it out.
static bool isImplied(Operation *op, const OpInfo *terminator) {
  if (&op->getInfo() != terminator || op->getNumOperands() != 0 || op->getNumResults() != 0 ||
      !op->getExtraAttrs().getEntries().empty())
    return false;
  for (auto [slot, value] : llvm::zip_equal(terminator->slots, op->getSlots()))
    if (value && value != op->getContext().getDefault(slot))
      return false;
  return llvm::all_of(op->getRegions(), [](const Region &region) {
    return region.empty() || (region.hasOneBlock() && region.front()->empty());
  });
}

void FormatPrinter::region(unsigned index, bool argumentsShown) {
  const OpInfo &info = op->getInfo();
  Region &region = op->getRegion(index);
  Block *entry = region.front();
  if (!entry)
    return printer.printRegion(region, /*showEntryLabel=*/false);

  bool omitsLast =
      region.hasOneBlock() && !entry->empty() && isImplied(entry->back(), info.implicitTerminator);
  bool showLabel = !argumentsShown;
  if (entry->getArguments().empty())
    showLabel = entry->empty() && (!region.hasOneBlock() || info.getRegion(index).minBlocks == 0);
  printer.printRegion(region, showLabel, omitsLast ? entry->back() : nullptr);
}

static bool isIn(SlotMask mask, unsigned slot) { return ((mask >> slot) & 1) != 0; }

/// Whether a default was written out that the parser would not put back.
static bool isWrittenDefault(const SlotInfo &slot, Attribute value) {
  return value && slot.presence == Presence::DefaultedOptional;
}

bool FormatPrinter::hasSlots(SlotMask elided) const {
  for (unsigned slot = 0; slot < slots.size(); ++slot)
    if (!isIn(elided, slot) &&
        (differsFromDefault(slot) || isWrittenDefault(slotInfos[slot], slots[slot])))
      return true;
  return false;
}

bool FormatPrinter::hasAttrDict(SlotMask elided) const {
  return hasSlots(elided) || !op->getExtraAttrs().getEntries().empty();
}

void FormatPrinter::printDictionary(SlotMask elided, DictionaryAttr extraAttrs) {
  SmallVector<DictionaryEntry, 8> entries;
  for (unsigned slot = 0; slot < slots.size(); ++slot)
    if (!isIn(elided, slot) &&
        (differsFromDefault(slot) || isWrittenDefault(slotInfos[slot], slots[slot])))
      entries.push_back({slotInfos[slot].name, slots[slot]});
  for (auto [name, value] : extraAttrs.getEntries())
    entries.push_back({name.getValue(), value});
  printer.printEntries(entries);
}

void FormatPrinter::attrDict(SlotMask elided) {
  if (!hasAttrDict(elided))
    return;
  printer.out << ' ';
  printDictionary(elided, op->getExtraAttrs());
}

void FormatPrinter::attrDictWithKeyword(SlotMask elided) {
  if (!hasAttrDict(elided))
    return;
  printer.out << " attributes ";
  printDictionary(elided, op->getExtraAttrs());
}

void FormatPrinter::propDict(SlotMask elided) {
  if (!hasSlots(elided))
    return;
  printer.out << " <";
  printDictionary(elided, {});
  printer.out << '>';
}

/// Replaces the enum attributes in an array with the strings that name them.
static Attribute spellCases(const SlotInfo &slot, Attribute value) {
  const SlotInfo *parameter = getEnumOfElements(slot);
  if (!parameter || !value.is<ArrayAttr>())
    return value;
  SmallVector<Attribute, 8> elements(value.as<ArrayAttr>().getElements());
  for (Attribute &element : elements)
    if (element.getInfo() == slot.attrInfo)
      element = StringAttr::get(
          value.getContext(), parameter->enumInfo->spell(codec::readInt(element.getChildren()[0])));
  return ArrayAttr::get(value.getContext(), elements);
}

void FormatPrinter::dict(SlotMask shown) {
  SmallVector<DictionaryEntry, 8> entries;
  for (unsigned slot = 0; slot < slots.size(); ++slot)
    if (isIn(shown, slot) && differsFromDefault(slot))
      entries.push_back({slotInfos[slot].name, spellCases(slotInfos[slot], slots[slot])});
  printer.printEntries(entries);
}

void FormatPrinter::functionalType(ValueRange inputs, ValueRange results) {
  resultList(inputs, /*always=*/true);
  printer.out << " -> ";
  resultList(results, /*always=*/false);
}

void FormatPrinter::resultList(ValueRange values, bool always) {
  if (!always)
    return printer.printResultTypes(values.getTypes());
  printer.out << '(';
  types(values);
  printer.out << ')';
}

void FormatPrinter::inlineMap(unsigned slot) {
  printAffineMap(printer.out, getSlot(slot).as<AffineMap>());
}

void FormatPrinter::mapOperands(unsigned mapSlot, ValueRange operands) {
  size_t numDims = std::min<size_t>(getSlot(mapSlot).as<AffineMap>().getNumDims(), operands.size());
  printer.out << '(';
  values(operands.takeFront(numDims));
  printer.out << ')';
  if (operands.size() == numDims)
    return;
  printer.out << '[';
  values(operands.dropFront(numDims));
  printer.out << ']';
}

void FormatPrinter::mixed(ValueRange dynamic, unsigned staticSlot, unsigned scalableSlot) {
  Output &out = printer.out;
  ArrayRef<int64_t> scalable;
  if (scalableSlot != kNoSlot)
    scalable = codec::readInts(getSlot(scalableSlot));
  size_t position = 0;
  size_t numUsed = 0;
  out.list(codec::readInts(getSlot(staticSlot)), [&](int64_t value) {
    bool isScalable = position < scalable.size() && scalable[position] != 0;
    ++position;
    if (isScalable)
      out << '[';
    if (isDynamic(value) && numUsed < dynamic.size())
      printer.printValue(dynamic[numUsed++]);
    else
      out << value;
    if (isScalable)
      out << ']';
  });
}

void FormatPrinter::bind(ValueRange arguments, ValueRange operands) {
  printer.out.list(llvm::zip(arguments, operands), [&](auto pair) {
    printer.printValue(std::get<0>(pair));
    printer.out << " = ";
    printer.printValue(std::get<1>(pair));
  });
}

void FormatPrinter::typedArguments(ValueRange arguments) {
  printer.out.list(arguments, [&](Value argument) { printer.printArgument(argument, " : "); });
}

void FormatPrinter::signature(unsigned typeSlot, unsigned argAttrsSlot, unsigned resAttrsSlot,
                              unsigned region) {
  Output &out = printer.out;
  auto getAttrs = [&](unsigned slot, size_t index) {
    ArrayRef<Attribute> all = codec::readAttrs(slot == kNoSlot ? Attribute() : slots[slot]);
    auto attrs = index < all.size() ? all[index].as<DictionaryAttr>() : DictionaryAttr();
    return attrs.getEntries().empty() ? DictionaryAttr() : attrs;
  };
  auto printUnnamed = [&](ArrayRef<Type> types, unsigned slot) {
    size_t index = 0;
    out.list(types, [&](Type type) {
      printer.printAttribute(type);
      if (DictionaryAttr attrs = getAttrs(slot, index++)) {
        out << ' ';
        printer.printAttribute(attrs);
      }
    });
  };

  auto type = getSlot(typeSlot).as<FunctionType>();
  out << '(';
  if (Block *entry = op->getRegion(region).front())
    out.list(entry->getArguments(), [&](Value argument) {
      printer.printArgument(argument, ": ", getAttrs(argAttrsSlot, argument.getIndex()));
    });
  else
    printUnnamed(type.getInputs(), argAttrsSlot);
  out << ')';

  ArrayRef<Type> results = type.getResults();
  if (results.empty())
    return;
  out << " -> ";
  if (results.size() == 1 && !getAttrs(resAttrsSlot, 0))
    return printer.printResultTypes(results);
  out << '(';
  printUnnamed(results, resAttrsSlot);
  out << ')';
}

void FormatPrinter::structOf(ArrayRef<unsigned> slots) {
  auto isShown = [&](unsigned slot) { return differsFromDefault(slot); };
  printer.out.list(llvm::make_filter_range(slots, isShown), [&](unsigned slot) {
    printer.out << slotInfos[slot].name << " = ";
    attr(slot);
  });
}
