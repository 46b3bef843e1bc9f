/// What the instructions that a warp runs together do with its lanes' registers.
///
/// The layouts are those of the PTX ISA, in "Matrix Fragments for mma.m16n8k16 with floating point
/// type" and "Warp-level matrix load instruction: ldmatrix".
#pragma once

#include "Device.h"
#include "Traffic.h"

namespace opsmith::emulator {

using WarpRegisters = std::array<Registers *, kWarpSize>;

void execute(WarpInstruction instruction, const WarpRegisters &lanes);

} // namespace opsmith::emulator
