/// A GPU on the host: blocks run one after another, and a block's threads as fibers.
///
/// Warps take turns, and within a warp the lanes do. A lane runs until it reaches a barrier or an
/// instruction of the whole warp, ends, or has used its share of accesses. Faults are found from
/// what is ordered, not from what happens in this one order.
#pragma once

#include "Device.h"
#include "Memory.h"
#include "Traffic.h"

#include "opsmith/Exec/Fiber.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Twine.h"

namespace opsmith::emulator {

class Emulator final : public Device {
public:
  /// `names` are those of the first allocations.
  Emulator(cuda::Outcome &outcome, std::vector<std::string> names, uint64_t maxSteps);

  Status allocate(void **pointer, size_t bytes) override;
  Status release(void *pointer) override;
  Status copy(void *to, const void *from, size_t bytes) override;
  Status getSymbolAddress(void **pointer, const void *symbol, size_t bytes) override;
  void *getSlice(void *allocation, int64_t byteOffset, size_t bytes, bool isTemporary) override;
  Status launch(Index3 grid, Index3 block, int sharedBytes, void (*thread)(void *),
                void *closure) override;
  void *access(const Access &access) override;
  void barrier(unsigned line) override;
  void runTogether(WarpInstruction instruction, Registers &registers, unsigned line) override;
  void readMatrixRow(const Access &row, Registers &registers) override;
  void startCopy(const Access &target, const Access &source, int64_t count) override;
  void commitCopies() override;
  void waitForCopies(unsigned pendingGroups) override;
  void *getStaticShared(int id, size_t bytes, unsigned line) override;
  void *getDynamicShared(int byteOffset, size_t bytes, unsigned line) override;
  void trap(const char *message, unsigned line) override { stop(message, line); }
  float widen(uint16_t bits, bool isBFloat) override;
  uint16_t narrow(double value, bool isBFloat) override;

private:
  enum class State : uint8_t { Ready, AtBarrier, AtWarpInstruction, Finished };
  /// An asynchronous copy that has not been waited for.
  struct Copy {
    Access target, source;
    unsigned count;
    unsigned group;
  };
  struct Thread {
    std::unique_ptr<Fiber> fiber;
    Index3 index{};
    State state = State::Ready;
    /// Where it waits, and for what.
    unsigned line = 0;
    WarpInstruction instruction{};
    Registers *registers = nullptr;
    std::vector<Copy> copies;
    unsigned numGroups = 0;
  };
  /// The bytes that an access reaches.
  struct Place {
    Buffer *buffer;
    int64_t offset;
    unsigned bytes;

    size_t getPosition() const { return buffer->start + offset; }
    char *getData() const { return buffer->storage->getData() + getPosition(); }
  };

  bool checkStepLimit(unsigned line) override;
  void runBlock(unsigned numThreads);
  void runWarp(unsigned first, unsigned count);
  /// Runs the instruction that the `gathered` lanes wait at; false unless the whole warp is there.
  bool executeTogether(unsigned first, uint32_t gathered);
  /// Lets the block's threads past their barrier; false if they have ended or disagree.
  bool releaseBarrier(unsigned numThreads);
  void takeTurn();
  /// The first `count` elements of an access to a buffer. Stops unless they are all there.
  Place locate(const Access &access, unsigned count);
  void requireSpace(const Access &access, bool isShared);
  /// Reports races and uninitialized bytes. The touch counts as made at `time`, by default now.
  void touch(const Access &access, const Place &place, std::optional<uint32_t> time = {});
  void noteTraffic(const Access &access, const Place &place);
  void *addSharedBuffer(size_t start, size_t bytes);
  void reportRace(const Access &access, const Buffer &buffer, const Storage::Verdict &verdict);
  void noteUninitialized(const Access &access, const Buffer &buffer, int64_t offset);
  /// Ends the launch from one of its threads.
  [[noreturn]] void stop(const Twine &message, unsigned line);
  std::string describeThread(unsigned thread) const;

  cuda::Outcome &outcome;
  std::vector<std::string> names;
  size_t numAllocations = 0;
  AddressSpace addresses;
  llvm::DenseMap<const void *, void *> symbolAddresses;
  WarpTraffic traffic;
  Clock clock;
  uint64_t maxSteps;
  ProgressLine progress;
  bool isInKernel = false;
  bool hasStopped = false;
  bool hasReadUninitialized = false;

  std::function<void()> kernel;
  std::vector<Thread> threads;
  unsigned current = 0;
  unsigned accessesLeft = 0;

  /// Dynamic shared memory, and then the static buffers in the order that they are first used.
  std::unique_ptr<Storage> sharedMemory;
  size_t dynamicBytes = 0;
  size_t staticBytes = 0;
  /// By static id, or by -1 less the dynamic offset, and size.
  llvm::DenseMap<std::pair<int64_t, size_t>, void *> sharedBuffers;
};

} // namespace opsmith::emulator
