#include "Emulator.h"

#include "opsmith/Exec/NarrowFloat.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace opsmith;
using namespace opsmith::emulator;

namespace {

// The limits of compute capability 9.0.
constexpr size_t kMaxSharedBytes = size_t(227) << 10;
constexpr size_t kMaxStaticSharedBytes = size_t(48) << 10;
constexpr size_t kSharedAlignment = 16;
constexpr unsigned kMaxBlockThreads = 1024;
constexpr unsigned kMaxBlockDepth = 64;
constexpr unsigned kMaxGridHeight = 65535;

constexpr size_t kMaxRaceFindings = 5;

std::string toString(Index3 index) {
  return ("(" + Twine(index.x) + ", " + Twine(index.y) + ", " + Twine(index.z) + ")").str();
}

const char *nameAccess(bool isWrite) { return isWrite ? "write" : "read"; }

} // namespace

Emulator::Emulator(cuda::Outcome &outcome, std::vector<std::string> names, uint64_t maxSteps)
    : outcome(outcome), names(std::move(names)), traffic(outcome.counters),
      maxSteps(std::min<uint64_t>(maxSteps, INT64_MAX)), progress("emulator", maxSteps) {
  stepsLeft = static_cast<int64_t>(this->maxSteps);
}

bool Emulator::checkStepLimit(unsigned line) {
  if (hasStopped)
    return false;
  if (stepsLeft >= 0) {
    nextCheck = std::max<int64_t>(stepsLeft - ProgressLine::kUpdateInterval, -1);
    progress.update(maxSteps - stepsLeft);
    return true;
  }
  outcome.findings.push_back({"the run takes the emulator past its limit of " +
                                  std::to_string(maxSteps) + " steps; raise --max-steps",
                              line});
  hasStopped = true;
  if (isInKernel)
    threads[current].fiber->suspend();
  return false;
}

Status Emulator::allocate(void **pointer, size_t bytes) {
  std::unique_ptr<Storage> storage = Storage::create(bytes, /*isShared=*/false);
  if (!storage)
    return OutOfMemory;
  std::string name = numAllocations < names.size() ? names[numAllocations] : "a workspace";
  ++numAllocations;
  *pointer = addresses.add({std::move(name), storage.get(), 0, bytes, std::move(storage)});
  return *pointer ? Success : OutOfMemory;
}

Status Emulator::release(void *pointer) {
  auto [buffer, offset] = addresses.find(pointer);
  if (!buffer || !buffer->owned || offset != 0)
    return InvalidValue;
  for (void *slice : buffer->slices)
    addresses.find(slice).buffer->storage = nullptr;
  buffer->storage = nullptr;
  buffer->owned.reset();
  return Success;
}

Status Emulator::copy(void *to, const void *from, size_t bytes) {
  auto resolve = [&](const void *pointer) -> void * {
    auto [buffer, offset] = addresses.find(pointer);
    if (!buffer)
      return const_cast<void *>(pointer);
    bool isInside =
        buffer->storage && bytes <= buffer->size && size_t(offset) <= buffer->size - bytes;
    return isInside ? buffer->storage->getData() + buffer->start + offset : nullptr;
  };
  if (bytes == 0)
    return Success;
  void *target = resolve(to), *source = resolve(from);
  if (!target || !source)
    return InvalidValue;
  std::memmove(target, source, bytes);
  return Success;
}

Status Emulator::getSymbolAddress(void **pointer, const void *symbol, size_t bytes) {
  void *&address = symbolAddresses[symbol];
  Status status = Success;
  if (!address) {
    status = allocate(&address, bytes);
    if (status == Success)
      status = copy(address, symbol, bytes);
  }
  *pointer = address;
  return status;
}

void *Emulator::getSlice(void *allocation, int64_t byteOffset, size_t bytes, bool isTemporary) {
  auto [parent, offset] = addresses.find(allocation);
  auto start = static_cast<size_t>(offset + byteOffset);
  if (bytes == 0 || !parent || !parent->owned || bytes > parent->size ||
      start > parent->size - bytes)
    return nullptr;
  if (isTemporary)
    parent->storage->poison(start, bytes);
  void *slice =
      addresses.add({isTemporary ? "a temporary" : "a constant", parent->storage, start, bytes});
  if (slice)
    parent->slices.push_back(slice);
  return slice;
}

Status Emulator::launch(Index3 grid, Index3 block, int sharedBytes, void (*thread)(void *),
                        void *closure) {
  if (std::max(block.x, block.y) > kMaxBlockThreads || block.z > kMaxBlockDepth ||
      block.x * block.y * block.z > kMaxBlockThreads || std::max(grid.y, grid.z) > kMaxGridHeight)
    return InvalidConfiguration;
  if (size_t(sharedBytes) > kMaxSharedBytes)
    return InvalidValue;
  if (!sharedMemory)
    sharedMemory = Storage::create(kMaxSharedBytes + kSharedAlignment, /*isShared=*/true);
  if (!sharedMemory)
    return OutOfMemory;

  unsigned numThreads = block.x * block.y * block.z;
  uint64_t numBlocks = uint64_t(grid.x) * grid.y * grid.z;
  uint64_t steps = llvm::SaturatingMultiply<uint64_t>(numBlocks, numThreads);
  stepsLeft = stepsLeft >= 0 && steps <= uint64_t(stepsLeft) ? stepsLeft - int64_t(steps) : -1;
  if (!checkStepLimit(/*line=*/0))
    return LaunchFailure;

  llvm::SaveAndRestore running(isInKernel, true);
  ++outcome.counters.kernelLaunches;
  kernel = [=] { thread(closure); };
  gridSize = grid;
  blockSize = block;
  dynamicBytes = sharedBytes;
  staticBytes = 0;
  sharedBuffers.clear();
  clock.launchStart = clock.now + 1;

  while (threads.size() < numThreads)
    threads.push_back({std::make_unique<Fiber>([this] {
      kernel();
      commitCopies();
      waitForCopies(0);
      threads[current].state = State::Finished;
    })});
  for (unsigned i = 0; i != numThreads; ++i)
    threads[i].index = {i % block.x, i / block.x % block.y, i / block.x / block.y};

  for (uint64_t i = 0; i != numBlocks && !hasStopped; ++i) {
    progress.update(maxSteps - stepsLeft);
    blockIndex = {unsigned(i % grid.x), unsigned(i / grid.x % grid.y),
                  unsigned(i / grid.x / grid.y)};
    runBlock(numThreads);
  }
  return hasStopped ? LaunchFailure : Success;
}

void Emulator::runBlock(unsigned numThreads) {
  clock.blockStart = clock.now + 1;
  do {
    ++clock.now;
    for (unsigned first = 0; first < numThreads && !hasStopped; first += kWarpSize)
      runWarp(first, std::min(kWarpSize, numThreads - first));
  } while (!hasStopped && releaseBarrier(numThreads));
}

bool Emulator::releaseBarrier(unsigned numThreads) {
  ArrayRef<Thread> block = ArrayRef(threads).take_front(numThreads);
  auto getLine = [](const Thread &t) { return t.state == State::AtBarrier ? t.line : 0; };
  const Thread *waiting = llvm::find_if(block, getLine);
  if (waiting == block.end())
    return false;
  const Thread *stray =
      llvm::find_if(block, [&](const Thread &t) { return getLine(t) != getLine(*waiting); });
  if (stray == block.end())
    return true;
  outcome.findings.push_back({"divergent barrier: " + describeThread(waiting - block.begin()) +
                                  " waits here, but thread " + toString(stray->index) +
                                  (getLine(*stray) ? " waits at another" : " has ended"),
                              getLine(*waiting), getLine(*stray)});
  hasStopped = true;
  return false;
}

void Emulator::barrier(unsigned line) {
  Thread &thread = threads[current];
  thread.state = State::AtBarrier;
  thread.line = line;
  thread.fiber->suspend();
}

void Emulator::takeTurn() {
  if (--accessesLeft == 0)
    threads[current].fiber->suspend();
}

Emulator::Place Emulator::locate(const Access &access, unsigned count) {
  auto [buffer, baseOffset] = addresses.find(access.base);
  Place place{buffer, 0, access.elementBytes * count};
  const char *verb = nameAccess(access.isWrite);
  bool overflows =
      __builtin_mul_overflow(access.index, int64_t(access.elementBytes), &place.offset) ||
      __builtin_add_overflow(place.offset, baseOffset, &place.offset);
  auto fail = [&](const char *fault) {
    stop(Twine(fault) + " " + verb + " of " + Twine(place.bytes) + " bytes at byte " +
             Twine(place.offset) + " of " + place.buffer->name + ", which has " +
             Twine(place.buffer->size),
         access.line);
  };
  if (!buffer->storage)
    stop(Twine(verb) + " of " + buffer->name + " after it was freed", access.line);
  if (overflows || place.offset < 0 || size_t(place.offset) + place.bytes > buffer->size)
    fail("out-of-bounds");
  if (place.getPosition() & ((access.elementBytes * access.count) - 1))
    fail("misaligned");
  return place;
}

void Emulator::touch(const Access &access, const Place &place, std::optional<uint32_t> time) {
  Storage::Verdict verdict =
      place.buffer->storage->touch(place.getPosition(), place.bytes, access.isWrite,
                                   {time.value_or(clock.now), access.line, current}, clock);
  if (verdict.rival.time)
    reportRace(access, *place.buffer, verdict);
  // The run goes on: if the write is only late, that shows as a race.
  if (verdict.isUninitialized)
    noteUninitialized(access, *place.buffer, place.offset);
}

void Emulator::noteTraffic(const Access &access, const Place &place) {
  bool isShared = place.buffer->storage->isShared();
  // Global buffers lie apart, each aligned as cudaMalloc aligns it.
  uint64_t address = isShared ? place.getPosition()
                              : reinterpret_cast<uintptr_t>(access.base) +
                                    (uint64_t(access.index) * access.elementBytes);
  traffic.record(access.line, current % kWarpSize, isShared, address, place.bytes);
}

void *Emulator::access(const Access &access) {
  if (!addresses.find(access.base).buffer) {
    auto *pointer = reinterpret_cast<void *>(reinterpret_cast<uintptr_t>(access.base) +
                                             (uint64_t(access.index) * access.elementBytes));
    if (!threads[current].fiber->isOnStack(pointer))
      stop(Twine("out-of-bounds ") + nameAccess(access.isWrite) +
               " of memory that is not the device's",
           access.line);
    return pointer;
  }
  takeTurn();
  Place place = locate(access, access.count);
  touch(access, place);
  noteTraffic(access, place);
  return place.getData();
}

void Emulator::reportRace(const Access &access, const Buffer &buffer,
                          const Storage::Verdict &verdict) {
  ++outcome.counters.races;
  Touch rival = verdict.rival;
  auto isSame = [&](const cuda::Finding &finding) {
    return finding.otherLine && std::minmax({finding.line, finding.otherLine}) ==
                                    std::minmax({access.line, unsigned(rival.line)});
  };
  if (outcome.findings.size() >= kMaxRaceFindings || llvm::any_of(outcome.findings, isSame))
    return;
  std::string other =
      rival.time == Touch::kInFlight  ? "an asynchronous copy that has not been waited for"
      : rival.time < clock.blockStart ? "another block"
      : rival.thread == Touch::kSeveralThreads
          ? "other threads, with no barrier between"
          : "thread " + toString(threads[rival.thread].index) + ", with no barrier between";
  outcome.findings.push_back({"race on " + buffer.name + ": a " + nameAccess(access.isWrite) +
                                  " by " + describeThread(current) + " meets a " +
                                  nameAccess(verdict.rivalWrote) + " by " + other,
                              access.line, rival.line});
}

void Emulator::noteUninitialized(const Access &access, const Buffer &buffer, int64_t offset) {
  if (!std::exchange(hasReadUninitialized, true))
    outcome.findings.push_back({"read of uninitialized byte " + std::to_string(offset) + " of " +
                                    buffer.name + ", by " + describeThread(current),
                                access.line});
}

void *Emulator::addSharedBuffer(size_t start, size_t bytes) {
  return addresses.add({"a shared buffer", sharedMemory.get(), start, bytes});
}

void *Emulator::getStaticShared(int id, size_t bytes, unsigned line) {
  void *&pointer = sharedBuffers[{id, bytes}];
  if (pointer)
    return pointer;
  size_t start =
      llvm::alignTo(dynamicBytes, kSharedAlignment) + llvm::alignTo(staticBytes, kSharedAlignment);
  staticBytes = llvm::alignTo(staticBytes, kSharedAlignment) + bytes;
  if (staticBytes > kMaxStaticSharedBytes || dynamicBytes + staticBytes > kMaxSharedBytes)
    stop("the kernel's shared memory is over the device's limit", line);
  return pointer = addSharedBuffer(start, bytes);
}

void *Emulator::getDynamicShared(int byteOffset, size_t bytes, unsigned line) {
  if (bytes > dynamicBytes || size_t(byteOffset) > dynamicBytes - bytes)
    stop("a buffer is out of bounds of the launch's " + Twine(dynamicBytes) +
             " bytes of dynamic shared memory",
         line);
  void *&pointer = sharedBuffers[{-1 - byteOffset, bytes}];
  return pointer ? pointer : pointer = addSharedBuffer(byteOffset, bytes);
}

float Emulator::widen(uint16_t bits, bool isBFloat) {
  return static_cast<float>(isBFloat ? BFloat::widen(bits) : Half::widen(bits));
}

uint16_t Emulator::narrow(double value, bool isBFloat) {
  return isBFloat ? BFloat::narrow(value) : Half::narrow(value);
}

void Emulator::stop(const Twine &message, unsigned line) {
  outcome.findings.push_back({(message + ", by " + describeThread(current)).str(), line});
  hasStopped = true;
  threads[current].fiber->suspend();
  llvm_unreachable("a stopped thread is never resumed");
}

std::string Emulator::describeThread(unsigned thread) const {
  return "thread " + toString(threads[thread].index) + " of block " + toString(blockIndex);
}
