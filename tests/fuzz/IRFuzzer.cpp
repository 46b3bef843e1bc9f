/// The IR parser and verifier. What they accept must print in both forms as text that they accept
/// again, and must still verify once it is simplified.
#include "opsmith/Asm/Parser.h"
#include "opsmith/Asm/Printer.h"
#include "opsmith/Dialect/All.h"
#include "opsmith/IR/Context.h"
#include "opsmith/Rewrite/Pass.h"
#include "opsmith/Verify/Verifier.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/raw_ostream.h"

using namespace opsmith;

static Operation *load(Context &context, StringRef text) {
  Operation *module = parseModule(context, text, "fuzz.mlir", {.allowUnregistered = true});
  return module && verify(module) ? module : nullptr;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Context context(getShippedDialects());
  std::string errors;
  llvm::raw_string_ostream os(errors);
  context.setDiagnosticHandler([&](const Diagnostic &found) { context.print(found, os); });
  auto require = [&](bool holds, StringRef otherwise) {
    if (!holds)
      llvm::reportFatalInternalError(otherwise + "\n" + errors);
  };

  Operation *module = load(context, llvm::toStringRef(ArrayRef(data, size)));
  if (!module) {
    require(!errors.empty(), "the input was refused with no error");
    return 0;
  }
  require(load(context, toString(module)), "the custom form does not read back");
  require(load(context, toString(module, {.generic = true, .debugInfo = true})),
          "the generic form does not read back");
  Pipeline pipeline;
  for (const Pass &pass : getCorePasses())
    pipeline.add(pass);
  require(pipeline.run(module, {.verifyEach = true}), "a pass left IR that does not verify");
  return 0;
}
