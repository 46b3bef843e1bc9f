/// Assembly formats: their parser, their checker, and the parsers and printers written for them.
#include "Subject.h"

using namespace opsmith::fuzz;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static constexpr Field kFields[] = {{"Subject_SmallOp", "assemblyFormat"},
                                      {"Subject_LargeOp", "assemblyFormat"},
                                      {"Subject_TileAttr", "assemblyFormat"}};
  readSubject(kFields, {data, size});
  return 0;
}
