/// Reads MLIR's textual form, custom and generic.
#pragma once

#include "opsmith/IR/Operation.h"

namespace opsmith {

struct ParseOptions {
  /// Keep ops, attributes and types of dialects that are not loaded.
  bool allowUnregistered = false;
  /// Shown the module if there were errors but the parse got to the end; see `verifyRemains`.
  void (*afterRecovery)(Operation *module) = nullptr;
};

/// Parses `text`, which lies in a source of `context` and starts at `start`, into a
/// `builtin.module`; ops that are not in one are wrapped. Returns null after reporting errors.
/// The result is not verified.
Operation *parseModule(Context &context, StringRef text, Location start, ParseOptions options = {});

/// Adds a copy of `text` to the context as the source `name`, and parses it.
Operation *parseModule(Context &context, StringRef text, StringRef name, ParseOptions options = {});

/// Parses one attribute or type in the same way.
Attribute parseAttribute(Context &context, StringRef text);

/// Returns the size in bytes of a resource's data; nothing if its file had none.
std::optional<size_t> getResourceSize(ResourceElementsAttr resource);
/// Writes that many bytes to `data`.
void decodeResource(ResourceElementsAttr resource, char *data);

} // namespace opsmith
