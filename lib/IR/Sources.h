/// The texts that locations point into, laid end to end in one range of offsets.
#pragma once

#include "opsmith/IR/Context.h"
#include "opsmith/IR/LocationScale.h"

#include "llvm/Support/MemoryBuffer.h"

#include <vector>

namespace opsmith {

class Sources {
public:
  /// Set in a location that is an index into the annotations, and not an offset into the texts.
  static constexpr uint32_t kAnnotatedBit = 1U << 31;

  bool hasRoomFor(size_t bytes) const {
    return LocationScale(bytes).getDistance(bytes) < kAnnotatedBit - 1 - nextStart;
  }
  Location add(std::unique_ptr<llvm::MemoryBuffer> buffer, unsigned firstLine);
  /// Whether `text` points into a source, and so lives as long as this object.
  bool contains(StringRef text) const;

  Location annotate(Location location, Attribute annotation);
  Attribute getAnnotation(Location location) const;

  SourcePosition getPosition(Location location);
  void print(const Diagnostic &diagnostic, raw_ostream &os);

private:
  struct Source {
    std::unique_ptr<llvm::MemoryBuffer> buffer;
    uint32_t start;
    unsigned firstLine;
    /// Found when a position is first asked for.
    std::vector<size_t> lineStarts;
  };
  struct Annotation {
    Location position;
    Attribute attr;
  };

  Location stripAnnotation(Location location) const;
  /// Sets `line` to the text of the position's line.
  SourcePosition find(Location location, StringRef &line);

  std::vector<Source> sources;
  uint32_t nextStart = 1;
  std::vector<Annotation> annotations;
};

} // namespace opsmith
