/// What the parser and the printer agree on about nodes that only they look inside.
#pragma once

#include "Lexer.h"

#include "opsmith/IR/Definition.h"

#include "llvm/ADT/StringExtras.h"

namespace opsmith {

/// The first integer of an `AttrKind::Location` node.
enum class LocationKind : int64_t {
  Unknown,
  /// The bytes are the file. The other integers are a line, a column, an end line and an end
  /// column, as far as they were written.
  File,
  /// The bytes are the name. There is at most one child.
  Name,
  /// The children are the callee and the caller.
  CallSite,
  /// The children are the metadata, which may be null, and the locations.
  Fused,
};

/// The properties that hold the sizes of an op's operand groups and result groups.
inline constexpr StringLiteral kGroupSizesName = "operandSegmentSizes";
inline constexpr StringLiteral kResultSizesName = "resultSegmentSizes";

/// Whether `#dialect<body>` may be written `#dialect.body`.
inline bool hasDottedSpelling(StringRef body) {
  StringRef rest = body.drop_while([](char c) { return llvm::isAlnum(c) || c == '.' || c == '_'; });
  return !body.empty() && llvm::isAlpha(body.front()) &&
         (rest.empty() || (rest.front() == '<' && rest.back() == '>'));
}

/// For a slot that holds an array of enum attributes: the parameter that holds each one's case.
inline const SlotInfo *getEnumOfElements(const SlotInfo &slot) {
  if (slot.syntax == Syntax::Declared || !slot.attrInfo || slot.attrInfo->slots.size() != 1)
    return nullptr;
  const SlotInfo &parameter = slot.attrInfo->slots.front();
  return parameter.enumInfo ? &parameter : nullptr;
}

} // namespace opsmith
