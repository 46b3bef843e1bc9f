/// The LLVM containers that Opsmith uses without a prefix.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>

namespace llvm {
class APFloat;
class APInt;
class Twine;
class raw_ostream;
struct fltSemantics;
} // namespace llvm

namespace opsmith {
using llvm::APFloat;
using llvm::APInt;
using llvm::ArrayRef;
using llvm::function_ref;
using llvm::MutableArrayRef;
using llvm::raw_ostream;
using llvm::SmallVector;
using llvm::SmallVectorImpl;
using llvm::StringLiteral;
using llvm::StringRef;
using llvm::Twine;
} // namespace opsmith
