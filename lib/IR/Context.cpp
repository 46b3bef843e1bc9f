#include "opsmith/IR/Context.h"

#include "AttrTable.h"
#include "Sources.h"

#include "opsmith/IR/Definition.h"
#include "opsmith/Support/Memory.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/thread.h"

#include <array>
#include <atomic>
#include <map>
#include <mutex>

using namespace opsmith;

namespace {

/// What each thread has to itself, so that the hot paths take no lock.
struct alignas(64) ThreadState {
  bool mayUseThread = true;
  Arena arena{SlabAllocator(&mayUseThread)};
  llvm::DenseMap<const SlotInfo *, Attribute> defaults;
  /// The dialects that this thread knows to be loaded.
  SmallVector<const DialectInfo *, 0> dialects;
  Context::DiagnosticHandler handler;
};

using OpsByName = llvm::DenseMap<StringRef, const OpInfo *>;

/// Read only while `runTasks` runs.
thread_local unsigned currentThread = 0;

} // namespace

struct Context::Impl {
  ThreadState &getThreadState() { return threads[isShared ? currentThread : 0]; }
  /// Guards all members but `threads` and `attributes`.
  std::unique_lock<std::recursive_mutex> lock() {
    return isShared ? std::unique_lock(mutex) : std::unique_lock<std::recursive_mutex>();
  }

  std::array<ThreadState, kMaxThreads> threads;
  /// 0 until it is set or needed.
  unsigned numThreads = 0;
  bool isShared = false;
  std::recursive_mutex mutex;

  /// While the context is shared, `attributes` stays as it is and new ones wait in `newAttributes`.
  AttrTable attributes;
  AttrTable newAttributes;
  /// Changes under the lock, and is read without it.
  alignas(64) std::atomic<uint32_t> numAttributes = 0;
  /// No one noted who asked for the attributes before this one while threads ran.
  alignas(64) uint32_t firstUnsharedId = 0;

  SmallVector<const DialectInfo *> dialects;
  /// One for each of `dialects`.
  SmallVector<const OpsByName *, 16> opIndexes;
  /// Those that have been asked for.
  OpsByName ops;
  llvm::DenseMap<StringRef, const AttrInfo *> declaredAttrs;
  llvm::DenseMap<StringRef, const AttrInfo *> declaredTypes;
  llvm::StringMap<OpInfo> unregisteredOps;
  llvm::StringMap<StringRef> resources;
  llvm::DenseMap<const Operation *, Attribute> externalResources;
  Sources sources;
};

Context::Context(DialectRegistry dialects) : impl(std::make_unique<Impl>()) {
  impl->getThreadState().handler = [this](const Diagnostic &diagnostic) {
    // Standard error is unbuffered, and a diagnostic is written in many small pieces.
    llvm::errs().SetBuffered();
    print(diagnostic, llvm::errs());
    llvm::errs().SetUnbuffered();
  };
  for (const DialectInfo *dialect : dialects)
    loadDialect(*dialect);
}

Context::~Context() = default;

/// Numbers and indexes a dialect's ops once for all contexts, so that making one costs little.
static const OpsByName &indexOps(const DialectInfo &dialect) {
  static std::mutex mutex;
  static uint32_t lastId = 0;
  static std::map<const DialectInfo *, OpsByName> indexes;
  std::scoped_lock lock(mutex);
  auto [entry, isNew] = indexes.try_emplace(&dialect, dialect.ops.size());
  for (const OpInfo *op : isNew ? dialect.ops : ArrayRef<const OpInfo *>()) {
    op->id = ++lastId;
    entry->second.try_emplace(op->name, op);
  }
  return entry->second;
}

void Context::loadDialect(const DialectInfo &dialect) {
  auto &known = impl->getThreadState().dialects;
  if (llvm::is_contained(known, &dialect))
    return;
  known.push_back(&dialect);
  auto lock = impl->lock();
  if (llvm::is_contained(impl->dialects, &dialect))
    return;
  impl->dialects.push_back(&dialect);
  impl->opIndexes.push_back(&indexOps(dialect));
  for (const AttrInfo *info : dialect.attrsAndTypes)
    (info->isType ? impl->declaredTypes : impl->declaredAttrs).try_emplace(info->name, info);
  for (const DialectInfo *dependency : dialect.dependencies)
    loadDialect(*dependency);
}

DialectRegistry Context::getDialects() const { return impl->dialects; }

const DialectInfo *Context::lookupDialect(StringRef name) const {
  auto lock = impl->lock();
  for (const DialectInfo *dialect : impl->dialects)
    if (dialect->name == name)
      return dialect;
  return nullptr;
}

const OpInfo *Context::lookupOp(StringRef name) const {
  auto lock = impl->lock();
  if (const OpInfo *known = impl->ops.lookup(name))
    return known;
  for (auto [dialect, index] : llvm::zip_equal(impl->dialects, impl->opIndexes))
    if (const OpInfo *op = name.starts_with(dialect->name) ? index->lookup(name) : nullptr)
      return impl->ops[op->name] = op;
  return nullptr;
}

const AttrInfo *Context::lookupAttr(StringRef name) const {
  auto lock = impl->lock();
  return impl->declaredAttrs.lookup(name);
}

const AttrInfo *Context::lookupType(StringRef name) const {
  auto lock = impl->lock();
  return impl->declaredTypes.lookup(name);
}

const OpInfo &Context::getUnregisteredOp(StringRef name) {
  auto lock = impl->lock();
  static constexpr SlotInfo properties{.presence = Presence::Optional};
  auto [entry, isNew] = impl->unregisteredOps.try_emplace(name);
  if (isNew)
    entry->second = {.name = entry->first(), .traits = trait::Unregistered, .slots = properties};
  return entry->second;
}

Attribute Context::getDefault(const SlotInfo &slot) {
  if (!slot.makeDefault)
    return {};
  auto &defaults = impl->getThreadState().defaults;
  if (Attribute known = defaults.lookup(&slot))
    return known;
  Attribute made = slot.makeDefault(*this);
  if (made)
    keep(made);
  return defaults[&slot] = made;
}

std::optional<Location> Context::addSource(std::unique_ptr<llvm::MemoryBuffer> buffer,
                                           unsigned firstLine) {
  auto lock = impl->lock();
  if (impl->sources.hasRoomFor(buffer->getBufferSize()))
    return impl->sources.add(std::move(buffer), firstLine);
  emitError(*this, {}) << "'" << buffer->getBufferIdentifier()
                       << "' does not fit: the source texts together have at most 2^31 locations";
  return std::nullopt;
}

SourcePosition Context::getPosition(Location location) const {
  auto lock = impl->lock();
  return impl->sources.getPosition(location);
}

Location Context::annotate(Location location, Attribute annotation) {
  auto lock = impl->lock();
  return impl->sources.annotate(location, annotation);
}

Attribute Context::getAnnotation(Location location) const {
  auto lock = impl->lock();
  return impl->sources.getAnnotation(location);
}

void Context::setResource(StringRef key, StringRef blob) {
  auto lock = impl->lock();
  impl->resources[key] =
      impl->sources.contains(blob) ? blob : blob.copy(impl->getThreadState().arena);
}

std::optional<StringRef> Context::getResource(StringRef key) const {
  auto lock = impl->lock();
  auto entry = impl->resources.find(key);
  return entry == impl->resources.end() ? std::nullopt : std::optional<StringRef>(entry->second);
}

void Context::setExternalResources(const Operation *module, Attribute entries) {
  auto lock = impl->lock();
  impl->externalResources[module] = entries;
}

Attribute Context::getExternalResources(const Operation *module) const {
  auto lock = impl->lock();
  return impl->externalResources.lookup(module);
}

Context::DiagnosticHandler Context::setDiagnosticHandler(DiagnosticHandler handler) {
  return std::exchange(impl->getThreadState().handler, std::move(handler));
}

void Context::report(const Diagnostic &diagnostic) { impl->getThreadState().handler(diagnostic); }

void Context::print(const Diagnostic &diagnostic, raw_ostream &os) const {
  auto lock = impl->lock();
  impl->sources.print(diagnostic, os);
}

void *Context::allocate(size_t bytes) {
  return impl->getThreadState().arena.Allocate(bytes, llvm::Align(8));
}

Attribute Context::intern(const AttrKey &key) {
  uint32_t hash = AttrTable::hash(key);
  if (Attribute known = impl->attributes.find(key, hash)) {
    keep(known);
    return known;
  }
  auto lock = impl->lock();
  if (Attribute known = impl->newAttributes.find(key, hash))
    return known;
  Attribute created = createAttribute(*this, key, hash, getNumAttributes());
  impl->numAttributes.store(getNumAttributes() + 1, std::memory_order_relaxed);
  (impl->isShared ? impl->newAttributes : impl->attributes).insert(created);
  return created;
}

void Context::keep(Attribute attr) {
  if (!impl->isShared && !attr.getStorage()->isKept)
    attr.getStorage()->isKept = true;
}

void Context::forget(Attribute attr) {
  if (!impl->isShared && !attr.getStorage()->isKept &&
      attr.getStorage()->id >= impl->firstUnsharedId)
    impl->attributes.erase(attr);
}

uint32_t Context::getNumAttributes() const {
  return impl->numAttributes.load(std::memory_order_relaxed);
}

Attribute Attribute::get(Context &context, const AttrKey &key) { return context.intern(key); }

void Context::setNumThreads(unsigned count) {
  impl->numThreads = std::clamp(count, 1U, kMaxThreads);
  impl->threads.front().mayUseThread = count > 1;
}

bool Context::runTasks(size_t count, function_ref<bool(size_t, unsigned)> task) {
  if (impl->numThreads == 0)
    setNumThreads(llvm::hardware_concurrency().compute_thread_count());
  unsigned numThreads = std::min<size_t>(impl->numThreads, count);
  if (impl->isShared || numThreads <= 1) {
    unsigned thread = impl->isShared ? currentThread : 0;
    return llvm::count_if(llvm::seq(count), [&](size_t i) { return !task(i, thread); }) == 0;
  }

  // Tasks are handed out in runs, as neighbouring ones tend to work on neighbouring memory.
  size_t runLength = llvm::divideCeil(count, 32 * numThreads);
  std::vector<std::vector<Diagnostic>> reports(llvm::divideCeil(count, runLength));
  std::atomic<size_t> nextRun = 0;
  std::atomic<bool> succeeded = true;
  auto work = [&](unsigned thread) {
    unsigned outerThread = std::exchange(currentThread, thread);
    size_t run = 0;
    DiagnosticHandler outerHandler = setDiagnosticHandler(
        [&](const Diagnostic &diagnostic) { reports[run].push_back(diagnostic); });
    while ((run = nextRun++) < reports.size())
      for (size_t index : llvm::seq(run * runLength, std::min(count, (run + 1) * runLength)))
        if (!task(index, thread))
          succeeded = false;
    setDiagnosticHandler(std::move(outerHandler));
    currentThread = outerThread;
  };

  impl->isShared = true;
  SmallVector<llvm::thread, kMaxThreads> helpers;
  for (unsigned thread = 1; thread < numThreads; ++thread)
    helpers.emplace_back(std::optional(kStackBytes), work, thread);
  work(0);
  for (llvm::thread &helper : helpers)
    helper.join();
  impl->isShared = false;
  impl->firstUnsharedId = getNumAttributes();

  impl->attributes.takeAll(impl->newAttributes);
  for (const std::vector<Diagnostic> &run : reports)
    for (const Diagnostic &diagnostic : run)
      report(diagnostic);
  return succeeded;
}
