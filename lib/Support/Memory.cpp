#include "opsmith/Support/Memory.h"

#include "DeferredSignals.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MemAlloc.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/raw_ostream.h"

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

using namespace opsmith;

static void mapPages([[maybe_unused]] llvm::MutableArrayRef<char> range) {
#ifdef MADV_POPULATE_WRITE
  // Other threads cannot allocate large blocks during a call.
  constexpr ptrdiff_t kBytesPerCall = 1 << 20;
  char *next = range.data() - (reinterpret_cast<uintptr_t>(range.data()) % getpagesize());
  for (; next < range.end(); next += kBytesPerCall)
    madvise(next, std::min(kBytesPerCall, range.end() - next), MADV_POPULATE_WRITE);
#endif
}

void SlabAllocator::finishMapping() {
  if (mapper)
    pthread_join(*std::exchange(mapper, std::nullopt), nullptr);
}

void SlabAllocator::mapAhead(llvm::MutableArrayRef<char> slab) {
  finishMapping();
  beingMapped = slab;
  auto map = [](void *argument) -> void * {
    mapPages(*static_cast<llvm::MutableArrayRef<char> *>(argument));
    return nullptr;
  };
  // `llvm::thread` would end the program if it cannot start, and the pages do not need it.
  if (pthread_t thread; pthread_create(&thread, nullptr, map, &beingMapped) == 0)
    mapper = thread;
}

void *SlabAllocator::Allocate(size_t bytes, size_t alignment) {
  constexpr size_t kBytesWorthThread = size_t{1} << 20;
  llvm::MutableArrayRef slab(static_cast<char *>(llvm::allocate_buffer(bytes, alignment)), bytes);
  if (*mayUseThread && bytes >= kBytesWorthThread)
    mapAhead(slab);
  // A small input never fills its first slab.
  else if (bytes > kFirstSlabBytes)
    mapPages(slab);
  return slab.data();
}

void SlabAllocator::Deallocate(const void *slab, size_t bytes, size_t alignment) {
  finishMapping();
  llvm::deallocate_buffer(const_cast<void *>(slab), bytes, alignment);
}

static std::function<Place()> findPlace;

void opsmith::setPlaceFinder(std::function<Place()> find) {
  // A signal must not find it half assigned.
  DeferredSignals deferred;
  findPlace = std::move(find);
}

void opsmith::setPlace(Place place) {
  setPlaceFinder([=, file = place.file == "-" ? "<stdin>" : place.file.str()] {
    return Place{file, place.line, place.column, place.preface};
  });
}

void opsmith::exitWithError(const llvm::Twine &message) {
  DeferredSignals deferred;
  // Of several threads that run out of memory together, one speaks.
  static std::atomic_flag isExiting;
  while (isExiting.test_and_set())
    pause();
  llvm::raw_fd_ostream os(STDERR_FILENO, /*shouldClose=*/false, /*unbuffered=*/true);
  Place place = findPlace ? findPlace() : Place();
  if (!place.file.empty())
    os << place.file << ':' << place.line << ':' << place.column << ": ";
  os << "error: " << place.preface << message << '\n';
  llvm::sys::RunInterruptHandlers();
  std::_Exit(1);
}

static void exitWhenOutOfStack() {
  constexpr size_t kGuardBytes = size_t{1} << 20;
  static uintptr_t stackTop;
  static rlimit stackLimit;
  static struct sigaction outerAction;
  static char handlerStack[1 << 16];
  stackTop = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  getrlimit(RLIMIT_STACK, &stackLimit);
  stack_t stack{};
  stack.ss_sp = handlerStack;
  stack.ss_size = sizeof(handlerStack);
  sigaltstack(&stack, nullptr);

  struct sigaction action{};
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  action.sa_sigaction = [](int, siginfo_t *fault, void *) {
    if (stackTop - reinterpret_cast<uintptr_t>(fault->si_addr) < stackLimit.rlim_cur + kGuardBytes)
      exitWithError("out of stack: the input nests or recurses too deeply");
    // Any other fault happens again on return, and goes to the handler that was there before.
    sigaction(SIGSEGV, &outerAction, nullptr);
  };
  sigaction(SIGSEGV, &action, &outerAction);
}

void opsmith::exitWhenOutOfMemory() {
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { exitWithError("out of memory"); });
  // LLVM gives up in this way when it is asked for a vector of over 2^32 elements.
  llvm::install_fatal_error_handler([](void *, const char *reason, bool) {
    if (llvm::StringRef(reason).starts_with("SmallVector"))
      exitWithError("out of memory");
    llvm::errs() << "LLVM ERROR: " << reason << '\n';
  });
  llvm::install_out_of_memory_new_handler();
  exitWhenOutOfStack();
}
