/// The files of this folder that are compiled at run time, built into the library.
#pragma once

namespace opsmith::cuda::texts {
extern const char *const device;
extern const char *const emulated;
extern const char *const harness;
} // namespace opsmith::cuda::texts
