/// Bounds the generator's memory, which a few lines of TableGen can make as large as they like.
#pragma once

#include "opsmith/Support/Memory.h"

namespace llvm {
class MemoryBuffer;
class RecordKeeper;
} // namespace llvm

namespace opsmith::gen {

/// From now on, the program ends with an error once it has used too much memory. TableGen offers no
/// way to stop it, so a timer does the checking. The limit is multiplied by `factor`.
void startBudget(unsigned factor);
void endBudget();

/// These raise the limit, as a large dialect takes more than a small one.
void allowForText(size_t bytes);
void allowForRecords(size_t count);

/// The last class or def that TableGen has read from `file`.
Place findLastDefinition(const llvm::MemoryBuffer &file, const llvm::RecordKeeper &records);

} // namespace opsmith::gen
