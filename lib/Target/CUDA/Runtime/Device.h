/// What a .cu file that was compiled for the host asks of the emulator.
///
/// Both sides compile this text, so it includes next to nothing. A `line` is a line of the .cu
/// file: it tells one access or barrier from another. Statuses are values of `cudaError_t`.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace opsmith::emulator {

struct Index3 {
  unsigned x, y, z;
};

enum Status : int {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  InvalidConfiguration = 9,
  LaunchFailure = 719,
};

/// `count` elements of `elementBytes` each, `index` elements past `base`.
struct Access {
  const void *base;
  int64_t index;
  unsigned elementBytes;
  unsigned count;
  unsigned line;
  bool isWrite;
};

enum class WarpInstruction : uint8_t {
  /// `ldmatrix`, once each lane has a row in `a`. Its pair of elements from each matrix go to `b`.
  ShareRows,
  ShareColumns,
  /// `mma.sync.m16n8k16`: `c += a * b`.
  MultiplyHalves,
  MultiplyBFloats,
};

/// What one lane brings to a `WarpInstruction`, and takes from it.
struct Registers {
  uint16_t a[8], b[8];
  float c[4];
};

class Device {
public:
  /// The built-in variables of the thread that is running.
  Index3 threadIndex, blockIndex, blockSize, gridSize;

  /// Counts a trip of a loop. False if host code is to leave the loop; a kernel is stopped instead.
  bool step(unsigned line) { return --stepsLeft > nextCheck || checkStepLimit(line); }

  virtual Status allocate(void **pointer, size_t bytes) = 0;
  virtual Status release(void *pointer) = 0;
  virtual Status copy(void *to, const void *from, size_t bytes) = 0;
  /// Returns the device's copy of a `__device__` variable.
  virtual Status getSymbolAddress(void **pointer, const void *symbol, size_t bytes) = 0;
  /// Returns a part of an allocation that has bounds of its own; null if it is empty or is not
  /// inside the allocation. A temporary's old contents are discarded.
  virtual void *getSlice(void *allocation, int64_t byteOffset, size_t bytes, bool isTemporary) = 0;
  /// Calls `thread(closure)` as each thread of the grid.
  virtual Status launch(Index3 grid, Index3 block, int sharedBytes, void (*thread)(void *),
                        void *closure) = 0;

  /// Checks and records an access, and returns where its bytes are on the host.
  virtual void *access(const Access &access) = 0;
  virtual void barrier(unsigned line) = 0;
  /// Waits for the other lanes of the warp to come to this line.
  virtual void runTogether(WarpInstruction instruction, Registers &registers, unsigned line) = 0;
  /// Reads 16 bytes of shared memory into `registers.a`.
  virtual void readMatrixRow(const Access &row, Registers &registers) = 0;
  /// `cp.async` of the first `count` elements of `source`. It reads and writes at the wait.
  virtual void startCopy(const Access &target, const Access &source, int64_t count) = 0;
  virtual void commitCopies() = 0;
  virtual void waitForCopies(unsigned pendingGroups) = 0;
  virtual void *getStaticShared(int id, size_t bytes, unsigned line) = 0;
  virtual void *getDynamicShared(int byteOffset, size_t bytes, unsigned line) = 0;
  /// Ends the launch with a finding. It does not return to the thread.
  virtual void trap(const char *message, unsigned line) = 0;

  virtual float widen(uint16_t bits, bool isBFloat) = 0;
  virtual uint16_t narrow(double value, bool isBFloat) = 0;

protected:
  ~Device() = default;
  virtual bool checkStepLimit(unsigned line) = 0;

  int64_t stepsLeft = 0;
  /// The value of `stepsLeft` at which `checkStepLimit` is next called.
  int64_t nextCheck = INT64_MAX;
};

} // namespace opsmith::emulator
