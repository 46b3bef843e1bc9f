/// The emulator's warps: their turns, the instructions that they run together, and their lanes'
/// asynchronous copies.
#include "Emulator.h"
#include "Fragments.h"

#include "llvm/ADT/STLExtras.h"

#include <cstring>

using namespace opsmith;
using namespace opsmith::emulator;

/// How far a lane may run ahead of its warp, which bounds the requests that are kept.
constexpr unsigned kAccessesPerTurn = 1024;

void Emulator::runWarp(unsigned first, unsigned count) {
  uint32_t ready = ~0U >> (kWarpSize - count), gathered = 0;
  while (ready) {
    for (uint32_t lanes = ready; lanes; lanes &= lanes - 1) {
      unsigned lane = llvm::countr_zero(lanes);
      current = first + lane;
      Thread &thread = threads[current];
      thread.state = State::Ready;
      threadIndex = thread.index;
      accessesLeft = kAccessesPerTurn;
      thread.fiber->resume();
      if (hasStopped)
        return;
      ready &= ~(uint32_t(thread.state != State::Ready) << lane);
      gathered |= uint32_t(thread.state == State::AtWarpInstruction) << lane;
    }
    // Lanes that meet at an instruction have made all the requests that come before it.
    traffic.retire(ready ? ready | gathered : 0);
    if (!ready && gathered && executeTogether(first, gathered))
      ready = std::exchange(gathered, 0);
  }
}

bool Emulator::executeTogether(unsigned first, uint32_t gathered) {
  unsigned leader = first + llvm::countr_zero(gathered);
  WarpRegisters registers;
  for (unsigned lane = 0; lane != kWarpSize; ++lane) {
    bool isGathered = gathered >> lane & 1;
    if (isGathered && threads[first + lane].line == threads[leader].line) {
      registers[lane] = threads[first + lane].registers;
      continue;
    }
    outcome.findings.push_back({"divergent warp instruction: " + describeThread(leader) +
                                    " is here, but lane " + std::to_string(lane) + " of its warp " +
                                    (isGathered ? "is at another" : "does not come"),
                                threads[leader].line, isGathered ? threads[first + lane].line : 0});
    hasStopped = true;
    return false;
  }
  execute(threads[leader].instruction, registers);
  return true;
}

void Emulator::runTogether(WarpInstruction instruction, Registers &registers, unsigned line) {
  Thread &thread = threads[current];
  thread.state = State::AtWarpInstruction;
  thread.line = line;
  thread.instruction = instruction;
  thread.registers = &registers;
  thread.fiber->suspend();
}

void Emulator::requireSpace(const Access &access, bool isShared) {
  Buffer *buffer = addresses.find(access.base).buffer;
  if (!buffer || (buffer->storage && buffer->storage->isShared() != isShared))
    stop(Twine("this instruction needs an address in ") + (isShared ? "shared" : "global") +
             " memory",
         access.line);
}

void Emulator::readMatrixRow(const Access &row, Registers &registers) {
  requireSpace(row, /*isShared=*/true);
  std::memcpy(registers.a, access(row), sizeof registers.a);
}

void Emulator::startCopy(const Access &target, const Access &source, int64_t count) {
  requireSpace(target, /*isShared=*/true);
  if (count < 0 || count > source.count)
    stop("an asynchronous copy of " + Twine(source.count) + " elements is told to read " +
             Twine(count),
         source.line);
  takeTurn();
  Thread &thread = threads[current];
  Copy copy{target, source, static_cast<unsigned>(count), thread.numGroups};
  // A copy that reads nothing may have any address, but its lane is still part of the request.
  if (count == 0) {
    traffic.record(source.line, current % kWarpSize, /*isShared=*/false, 0, 0);
  } else {
    requireSpace(source, /*isShared=*/false);
    Place from = locate(source, copy.count);
    touch(source, from);
    noteTraffic(source, from);
  }
  Place to = locate(target, target.count);
  touch(target, to, Touch::kInFlight);
  noteTraffic(target, to);
  thread.copies.push_back(copy);
}

void Emulator::commitCopies() { ++threads[current].numGroups; }

void Emulator::waitForCopies(unsigned pendingGroups) {
  Thread &thread = threads[current];
  llvm::erase_if(thread.copies, [&](const Copy &copy) {
    if (thread.numGroups - copy.group <= pendingGroups)
      return false;
    Place to = locate(copy.target, copy.target.count);
    to.buffer->storage->land(to.getPosition(), to.bytes, {clock.now, copy.target.line, current});
    std::memset(to.getData(), 0, to.bytes);
    if (copy.count != 0) {
      Place from = locate(copy.source, copy.count);
      touch(copy.source, from);
      std::memcpy(to.getData(), from.getData(), from.bytes);
    }
    return true;
  });
}
