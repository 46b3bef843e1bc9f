/// The .npy reader. What it accepts must be written as a file that reads back the same.
#include "opsmith/Exec/Npy.h"

#include "llvm/ADT/StringExtras.h"

using namespace opsmith;
using namespace opsmith::exec;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const ElementType kElements[] = {
      ElementType::getInteger(1),
      ElementType::getInteger(5),
      ElementType::getInteger(16, /*isUnsigned=*/true),
      ElementType::getInteger(64),
      ElementType::getFloat(ElementType::F16),
      ElementType::getFloat(ElementType::BF16),
      ElementType::getFloat(ElementType::F32),
      ElementType::getFloat(ElementType::F64),
  };
  for (ElementType element : kElements) {
    std::optional<Array> array =
        llvm::expectedToOptional(decodeNpy(llvm::toStringRef(ArrayRef(data, size)), element));
    if (!array)
      continue;
    std::string file = encodeNpy(*array);
    std::optional<Array> again = llvm::expectedToOptional(decodeNpy(file, element));
    if (!again || again->shape != array->shape || encodeNpy(*again) != file)
      llvm::reportFatalInternalError("the array does not read back");
  }
  return 0;
}
