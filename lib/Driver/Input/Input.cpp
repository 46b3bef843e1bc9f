#include "opsmith/Driver/Input.h"

#include "opsmith/Dialect/Builtin/Builtin.h"
#include "opsmith/IR/Context.h"
#include "opsmith/Support/Files.h"
#include "opsmith/Verify/Verifier.h"

#include "llvm/Support/MemoryBuffer.h"

using namespace opsmith;

static Operation *load(Context &context, std::unique_ptr<llvm::MemoryBuffer> source,
                       ParseOptions options) {
  context.loadDialect(builtinDialect);
  StringRef text = source->getBuffer();
  std::optional<Location> start = context.addSource(std::move(source));
  options.afterRecovery = verifyRemains;
  Operation *module = start ? parseModule(context, text, *start, options) : nullptr;
  return module && verify(module) ? module : nullptr;
}

Operation *opsmith::loadModule(Context &context, StringRef path, ParseOptions options) {
  std::unique_ptr<llvm::MemoryBuffer> source = readTextFile(path);
  return source ? load(context, std::move(source), options) : nullptr;
}

Operation *opsmith::loadModuleFromText(Context &context, StringRef text, StringRef name,
                                       ParseOptions options) {
  return load(context, llvm::MemoryBuffer::getMemBufferCopy(text, name), options);
}
