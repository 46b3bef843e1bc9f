/// Reads Subject.td with one of its strings replaced, and generates code if that is accepted.
#pragma once

#include "opsmith/Support/LLVM.h"

namespace opsmith::fuzz {

struct Field {
  StringRef record;
  StringRef name;
};

/// The first byte of `input` picks one of `fields`, and the rest is its text.
void readSubject(ArrayRef<Field> fields, ArrayRef<uint8_t> input);

} // namespace opsmith::fuzz
