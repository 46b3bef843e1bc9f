#include "Memory.h"

#include "llvm/Support/MemAlloc.h"

using namespace opsmith;
using namespace opsmith::emulator;

std::unique_ptr<Storage> Storage::create(size_t size, bool isShared) {
  auto storage = std::make_unique<Storage>();
  storage->data.reset(static_cast<char *>(std::malloc(size)));
  if (!storage->data)
    return nullptr;
  storage->poison(0, size);
  storage->size = size;
  storage->shared = isShared;
  return storage;
}

void Storage::refine(unsigned newShift) {
  size_t count = (size >> newShift) + 1;
  auto *finer = static_cast<Cell *>(llvm::safe_calloc(count, sizeof(Cell)));
  if (cells)
    for (size_t i = 0; i != count; ++i)
      finer[i] = cells[i >> (shift - newShift)];
  cells.reset(finer);
  shift = newShift;
}

bool Storage::isUnordered(Touch past, unsigned thread, const Clock &clock) const {
  if (past.time == Touch::kInFlight)
    return true;
  if (past.time == clock.now)
    return past.thread != thread;
  return !shared && past.time >= clock.launchStart && past.time < clock.blockStart;
}

Storage::Verdict Storage::touch(size_t offset, unsigned bytes, bool isWrite, Touch touch,
                                const Clock &clock) {
  if (unsigned needed = llvm::countr_zero(bytes); needed < shift)
    refine(needed);
  Verdict verdict;
  for (Cell &cell : MutableArrayRef(&cells[offset >> shift], bytes >> shift)) {
    bool isReadUnordered = isUnordered(cell.read, touch.thread, clock);
    if (isUnordered(cell.write, touch.thread, clock))
      verdict = {cell.write, /*rivalWrote=*/true};
    else if (isWrite && isReadUnordered)
      verdict = {cell.read};
    if (isWrite) {
      cell.write = touch;
      continue;
    }
    verdict.isUninitialized |= shared && cell.write.time < clock.blockStart;
    if (!isReadUnordered)
      cell.read = touch;
    else if (cell.read.time == clock.now)
      cell.read.thread = Touch::kSeveralThreads;
  }
  return verdict;
}

void Storage::land(size_t offset, unsigned bytes, Touch touch) {
  for (Cell &cell : MutableArrayRef(&cells[offset >> shift], bytes >> shift))
    cell.write = touch;
}

void *AddressSpace::add(Buffer buffer) {
  if (buffers.size() == kFirstNumber)
    return nullptr;
  buffers.push_back(std::move(buffer));
  return reinterpret_cast<void *>(((kFirstNumber + buffers.size() - 1) << kOffsetBits) + kOrigin);
}
