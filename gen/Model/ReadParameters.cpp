/// Reads the parameters of attributes and types, which may be declared as ODS declares them.

#include "Model/Reader.h"
#include "opsmith/Support/Spelling.h"

using namespace opsmith;
using namespace opsmith::gen;

/// `::llvm::ArrayRef<mlir::Type>` as `ArrayRef<Type>`.
static std::string dropNamespaces(StringRef cppType) {
  std::string text;
  for (char c : cppType) {
    if (c == ':')
      text.resize(text.find_last_of('<') + 1);
    else if (!llvm::isSpace(c))
      text += c;
  }
  return text;
}

const Record *Reader::findConstraintFor(StringRef cppType, const Origin &origin) {
  std::string name = dropNamespaces(cppType);
  if (StringRef inner = name; inner.consume_front("optional<") && inner.consume_back(">"))
    name = inner.str();
  SmallVector<StringRef> known;
  for (const Record *entry : getDefs("CppParameterType")) {
    std::vector<StringRef> spellings = entry->getValueAsListOfStrings("spellings");
    if (llvm::is_contained(spellings, name))
      return entry->getValueAsDef("constraint");
    llvm::append_range(known, spellings);
  }
  const Record *named = findNamed(name);
  if (named && (named->isSubClassOf("Attr") || named->isSubClassOf("TypeConstraint")))
    return named;
  error(origin, "the C++ type '" + cppType +
                    "' cannot be a parameter; use an attribute or type constraint, such as "
                    "I64Attr, StrAttr or AnyType" +
                    didYouMean(name, known));
  return nullptr;
}

std::optional<Slot> Reader::readParameter(const llvm::Init *value, StringRef name,
                                          const Origin &origin) {
  const Record *declared = getRecord(value);
  const Record *constraint = declared;
  bool isCpp = declared && declared->isSubClassOf("CppParameter");
  const auto *text = llvm::dyn_cast<llvm::StringInit>(value);
  if (text || isCpp) {
    constraint =
        findConstraintFor(text ? text->getValue() : declared->getValueAsString("cppType"), origin);
    if (!constraint)
      return std::nullopt;
  }

  Slot slot{.name = name.str()};
  if (constraint && constraint->isSubClassOf("Attr")) {
    slot = readSlot(*constraint, name, origin);
  } else if (constraint && constraint->isSubClassOf("TypeConstraint") &&
             getText(*constraint, "onlyType").empty()) {
    // A type constraint takes for granted that it is given a type.
    slot = readSlot(*records.getDef("TypeAttr"), name, origin);
    Constraint &link = model.storage.constraints.emplace_back(getConstraint(*constraint, origin));
    link.name += "_" + std::to_string(model.storage.constraints.size());
    link.base = std::exchange(slot.constraint, &link);
  } else {
    error(origin, "a parameter is declared with an attribute constraint, such as I64Attr or "
                  "StrAttr, or with a choice of types, such as AnyFloat; '" +
                      (constraint ? getDisplayName(*constraint).str() : value->getAsString()) +
                      "' is neither");
    return std::nullopt;
  }

  if (isCpp && declared->getValueAsBit("isOptional"))
    slot.presence = Presence::Optional;
  if (isCpp && !getText(*declared, "defaultValue").empty()) {
    slot.presence = Presence::Defaulted;
    readDefault(*declared, slot, origin);
  }
  return slot;
}
