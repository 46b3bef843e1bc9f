/// The owner of everything in the IR: loaded dialects, uniqued attributes, operations and source
/// text. All of it lives in one arena and is freed with the context.
#pragma once

#include "opsmith/IR/Attribute.h"
#include "opsmith/IR/Diagnostics.h"

#include <functional>
#include <memory>

namespace llvm {
class MemoryBuffer;
} // namespace llvm

namespace opsmith {

class Operation;
struct DialectInfo;
struct OpInfo;
struct SlotInfo;

/// A set of dialects, as a tool offers them.
using DialectRegistry = ArrayRef<const DialectInfo *>;

/// A decoded location. Lines and columns count from 1, and are 0 if unknown.
struct SourcePosition {
  StringRef file;
  unsigned line = 0;
  unsigned column = 0;
};

class Context {
public:
  explicit Context(DialectRegistry dialects = {});
  Context(const Context &) = delete;
  Context &operator=(const Context &) = delete;
  ~Context();

  /// Loads a dialect and those that it depends on. Loading one twice does nothing.
  void loadDialect(const DialectInfo &dialect);
  DialectRegistry getDialects() const;
  /// Lookups are by full name, such as "arith.addi", and give null for an unknown one.
  const DialectInfo *lookupDialect(StringRef name) const;
  const OpInfo *lookupOp(StringRef name) const;
  const AttrInfo *lookupAttr(StringRef name) const;
  const AttrInfo *lookupType(StringRef name) const;
  /// The stand-in definition for an op of a dialect that is not loaded.
  const OpInfo &getUnregisteredOp(StringRef name);
  /// The default value of an attribute slot; null if it has none.
  Attribute getDefault(const SlotInfo &slot);

  /// Takes a source text and returns the location of its first byte. Reports an error and returns
  /// nothing if the texts together pass 2^31 locations. `firstLine` is for a part of a file.
  std::optional<Location> addSource(std::unique_ptr<llvm::MemoryBuffer> buffer,
                                    unsigned firstLine = 1);
  SourcePosition getPosition(Location location) const;
  /// The same position, carrying the `loc(...)` that the source gave it.
  Location annotate(Location location, Attribute annotation);
  Attribute getAnnotation(Location location) const;

  /// The data of `dense_resource<key>`, as written in the file's metadata.
  void setResource(StringRef key, StringRef blob);
  std::optional<StringRef> getResource(StringRef key) const;
  /// What other tools keep in the metadata of a module's file: an array of [tool, key, value].
  void setExternalResources(const Operation *module, Attribute entries);
  Attribute getExternalResources(const Operation *module) const;

  using DiagnosticHandler = std::function<void(const Diagnostic &)>;
  /// Installs a handler and returns the last one. The first prints to standard error.
  DiagnosticHandler setDiagnosticHandler(DiagnosticHandler handler);
  void report(const Diagnostic &diagnostic);
  /// Prints `file:line:col: error: message`, the source line and a caret, and then the notes.
  void print(const Diagnostic &diagnostic, raw_ostream &os) const;

  /// Memory aligned to 8 bytes that lasts as long as the context.
  void *allocate(size_t bytes);
  Attribute intern(const AttrKey &key);
  /// Stops uniquing an attribute that its maker no longer holds, so that the table stays small. It
  /// stays readable. Does nothing in `runTasks`, or if another may hold it: one who asked for it
  /// again, an attribute that contains it, or a caller of `keep`.
  void forget(Attribute attr);
  void keep(Attribute attr);
  /// One more than the largest `AttrStorage::id`.
  uint32_t getNumAttributes() const;

  static constexpr unsigned kMaxThreads = 8;
  /// How many threads `runTasks` may use. At first, as many as the machine has, up to the most.
  void setNumThreads(unsigned count);
  /// Runs `task(index, thread)` for every index below `count`, on several threads at once, and
  /// returns whether all succeeded. `thread` is below `kMaxThreads`, and indexes state of its own.
  /// Tasks may use the context freely, but none may change IR that another reads. What they report
  /// comes out in the order of their indices. This is the only way for threads to share a context.
  bool runTasks(size_t count, function_ref<bool(size_t index, unsigned thread)> task);

private:
  struct Impl;
  std::unique_ptr<Impl> impl;
};

} // namespace opsmith
