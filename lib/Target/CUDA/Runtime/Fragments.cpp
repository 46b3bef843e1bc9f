#include "Fragments.h"

#include "opsmith/Exec/NarrowFloat.h"

using namespace opsmith;
using namespace opsmith::emulator;

namespace {

/// The ISA's `groupID`, and twice its `threadID_in_group`.
unsigned getGroup(unsigned lane) { return lane / 4; }
unsigned getPair(unsigned lane) { return lane % 4 * 2; }

void shareRows(const WarpRegisters &lanes, bool isTransposed) {
  for (unsigned lane = 0; lane != kWarpSize; ++lane)
    for (unsigned i = 0; i != 8; ++i) {
      unsigned row = getGroup(lane), column = getPair(lane) + (i % 2);
      if (isTransposed)
        std::swap(row, column);
      lanes[lane]->b[i] = lanes[(i / 2 * 8) + row]->a[column];
    }
}

/// The ISA leaves the order and rounding of the sum open. This rounds it once.
template <typename Format> void multiply(const WarpRegisters &lanes) {
  double a[16][16], b[8][16];
  for (unsigned lane = 0; lane != kWarpSize; ++lane) {
    unsigned group = getGroup(lane), pair = getPair(lane);
    for (unsigned i = 0; i != 8; ++i)
      a[group + (i / 2 % 2 * 8)][pair + (i % 2) + (i / 4 * 8)] = Format::widen(lanes[lane]->a[i]);
    for (unsigned i = 0; i != 4; ++i)
      b[group][pair + (i % 2) + (i / 2 * 8)] = Format::widen(lanes[lane]->b[i]);
  }
  for (unsigned lane = 0; lane != kWarpSize; ++lane)
    for (unsigned i = 0; i != 4; ++i) {
      unsigned row = getGroup(lane) + (i / 2 * 8), column = getPair(lane) + (i % 2);
      double sum = lanes[lane]->c[i];
      for (unsigned k = 0; k != 16; ++k)
        sum += a[row][k] * b[column][k];
      lanes[lane]->c[i] = static_cast<float>(sum);
    }
}

} // namespace

void emulator::execute(WarpInstruction instruction, const WarpRegisters &lanes) {
  switch (instruction) {
  case WarpInstruction::ShareRows:
  case WarpInstruction::ShareColumns:
    return shareRows(lanes, instruction == WarpInstruction::ShareColumns);
  case WarpInstruction::MultiplyHalves:
    return multiply<Half>(lanes);
  case WarpInstruction::MultiplyBFloats:
    return multiply<BFloat>(lanes);
  }
}
