/// The emulator's global and shared memory, and the record of who touched it last.
///
/// A device pointer is a buffer's number and an offset, and is no address on the host. So an
/// overrun never lands in a neighbour, and a freed buffer is never mistaken for a new one.
#pragma once

#include "opsmith/Support/LLVM.h"

#include <cstdlib>
#include <cstring>
#include <deque>
#include <memory>
#include <string>
#include <vector>

namespace opsmith::emulator {

/// Counts the stretches between barriers, over all blocks and launches, from 1.
struct Clock {
  uint32_t now = 0;
  uint32_t blockStart = 0;
  uint32_t launchStart = 0;
};

/// A past read or write.
struct Touch {
  static constexpr unsigned kSeveralThreads = 2047;
  /// The time of an asynchronous copy until its wait. Nothing is ordered after it.
  static constexpr uint32_t kInFlight = UINT32_MAX;
  uint32_t time;
  uint32_t line : 21;
  uint32_t thread : 11;
};

/// Bytes, with the last write and the most troublesome read of each.
class Storage {
public:
  /// Null if the host has too little memory.
  static std::unique_ptr<Storage> create(size_t size, bool isShared);

  struct Verdict {
    /// The access that this one races with; its time is 0 if there is none.
    Touch rival{};
    bool rivalWrote = false;
    bool isUninitialized = false;
  };
  /// Records an aligned access by `touch.thread`.
  Verdict touch(size_t offset, unsigned bytes, bool isWrite, Touch touch, const Clock &clock);
  /// Gives bytes that were in flight their last write.
  void land(size_t offset, unsigned bytes, Touch touch);

  /// Fills bytes with a NaN of every float type, which shows in any result that depends on them.
  void poison(size_t offset, size_t bytes) { std::memset(data.get() + offset, 0xff, bytes); }

  char *getData() const { return data.get(); }
  bool isShared() const { return shared; }

private:
  struct Cell {
    Touch write, read;
  };
  struct Free {
    void operator()(void *pointer) const { std::free(pointer); }
  };

  void refine(unsigned newShift);
  bool isUnordered(Touch past, unsigned thread, const Clock &clock) const;

  std::unique_ptr<char[], Free> data;
  size_t size = 0;
  bool shared = false;
  /// One cell for every `1 << shift` bytes, which is the narrowest access so far.
  std::unique_ptr<Cell[], Free> cells;
  unsigned shift = 32;
};

/// An allocation, or a part of a block's shared memory.
struct Buffer {
  std::string name;
  /// Null once the buffer is freed.
  Storage *storage;
  size_t start;
  size_t size;
  std::unique_ptr<Storage> owned;
  /// The device pointers of the buffers that are parts of this one.
  std::vector<void *> slices = {};
};

class AddressSpace {
public:
  /// The buffer's device pointer; null if no number is left.
  void *add(Buffer buffer);

  struct Position {
    /// Null for a pointer into host memory.
    Buffer *buffer = nullptr;
    int64_t offset = 0;
  };
  Position find(const void *pointer) {
    auto bits = reinterpret_cast<uintptr_t>(pointer);
    uint64_t number = (bits >> kOffsetBits) - kFirstNumber;
    if (number >= buffers.size())
      return {};
    return {&buffers[number], static_cast<int64_t>(bits % (2 * kOrigin)) - kOrigin};
  }

private:
  static constexpr unsigned kOffsetBits = 40;
  static constexpr uint64_t kFirstNumber = uint64_t(1) << 22;
  /// A buffer starts in the middle of its range, so that a pointer may stray either way.
  static constexpr int64_t kOrigin = int64_t(1) << (kOffsetBits - 1);

  std::deque<Buffer> buffers;
};

} // namespace opsmith::emulator
