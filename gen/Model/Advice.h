/// Adds help to the errors of TableGen's own parser: what to write in place of an ODS habit, or
/// the name that a misspelt one is close to.
#pragma once

#include "opsmith/Support/LLVM.h"

#include <string>

namespace llvm {
class RecordKeeper;
class SMDiagnostic;
} // namespace llvm

namespace opsmith::gen {

/// What to append to the message, given the records parsed so far; it may be nothing.
std::string adviseOn(const llvm::SMDiagnostic &said, const llvm::RecordKeeper &records);

} // namespace opsmith::gen
