/// Expressions, messages and signatures: their parser, their checker and the C++ written for them.
#include "Subject.h"

using namespace opsmith::fuzz;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static constexpr Field kFields[] = {{"Subject_Rule", "condition"},
                                      {"Subject_Rule", "message"},
                                      {"Subject_Infer", "value"},
                                      {"Subject_Function", "signature"}};
  readSubject(kFields, {data, size});
  return 0;
}
