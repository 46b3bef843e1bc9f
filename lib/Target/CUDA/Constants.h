/// The data of the `memref.global`s that a .cu file uses.
///
/// On the device all lie in one block. A small block is a `__device__` array in the source. A large
/// one is a safetensors file, which the code of WeightLoader.cuh validates and uploads.
#pragma once

#include "Listing.h"
#include "Pipeline.h"

#include "llvm/ADT/DenseMap.h"

namespace opsmith::cuda {

class ConstantTable {
public:
  /// Returns nothing after reporting an error.
  static std::optional<ConstantTable> build(ArrayRef<LoweredFunction> functions,
                                            const CompileOptions &options);

  bool isEmbedded() const { return embedded; }
  /// Returns the byte offset in the block of the buffer of a `memref.get_global`.
  int64_t getOffset(Operation *getGlobal) const { return entries[indices.at(getGlobal)].offset; }
  /// Returns the name of the array, or of the `opsmith::Weights` object.
  const std::string &getName() const { return name; }
  /// Returns a call that stores the block's device address at `output`, and gives a status.
  std::string printAddressQuery(StringRef output) const;

  /// Appends nothing if there is no constant.
  void emitDefinition(Listing &file) const;
  /// Returns an empty string if the block is embedded.
  std::string takeWeightFile() { return embedded ? std::string() : std::move(contents); }

private:
  struct Entry {
    Operation *global;
    int64_t byteCount;
    int64_t offset = 0;
  };

  bool collect(ArrayRef<LoweredFunction> functions);
  std::string printFileHeader() const;
  bool writeEmbeddedBlock();
  bool writeWeightFile();

  std::vector<Entry> entries;
  /// The index in `entries` for each `memref.get_global`.
  llvm::DenseMap<Operation *, size_t> indices;
  std::string name;
  bool embedded = true;
  /// The block if it is embedded, and otherwise the file.
  std::string contents;
  size_t headerBytes = 0;
  uint64_t checksum = 0;
};

} // namespace opsmith::cuda
