#include "Budget.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/TableGen/Record.h"

#include <atomic>
#include <csignal>
#include <sys/resource.h>
#include <sys/time.h>

using namespace opsmith;

constexpr uint64_t kMiB = 1024;
constexpr uint64_t kMiBPerMiBOfText = 64;
constexpr uint64_t kTextBytesPerRecord = 100;
constexpr long kMicrosecondsBetweenChecks = 20'000;

static std::atomic<uint64_t> textBytes, scale;
/// A program inherits these figures from the one that it replaces, such as a fork of a large
/// parent.
static rusage atStart;

static void checkUsage(int) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  uint64_t mebibytes = scale * (kMiB + ((textBytes >> 20) * kMiBPerMiBOfText));
  if (usage.ru_maxrss > atStart.ru_maxrss &&
      static_cast<uint64_t>(usage.ru_maxrss) >> 10 >= mebibytes)
    exitWithError("the definitions take more than the limit of " + llvm::Twine(mebibytes) +
                  " MiB; look for a huge range, list or string, or raise --limit-factor");
}

Place gen::findLastDefinition(const llvm::MemoryBuffer &file, const llvm::RecordKeeper &records) {
  const char *start = file.getBufferStart(), *last = start;
  for (const auto *table : {&records.getClasses(), &records.getDefs()}) {
    // Counting bounds the walk, should the signal have come in the middle of an insertion.
    size_t left = table->size();
    for (auto entry = table->begin(); left-- != 0 && entry != table->end(); ++entry)
      for (llvm::SMLoc location : entry->second->getLoc())
        if (location.getPointer() > last && location.getPointer() < file.getBufferEnd())
          last = location.getPointer();
  }
  llvm::StringRef before(start, last - start);
  return {file.getBufferIdentifier(), static_cast<unsigned>(before.count('\n') + 1),
          static_cast<unsigned>(before.size() - before.rfind('\n')),
          "in or after this definition: "};
}

void gen::startBudget(unsigned factor) {
  scale = factor;
  getrusage(RUSAGE_SELF, &atStart);
  struct sigaction action{};
  action.sa_handler = checkUsage;
  // An endless recursion may have all but used up the usual stack.
  action.sa_flags = SA_ONSTACK | SA_RESTART;
  sigaction(SIGPROF, &action, nullptr);
  itimerval timer{{0, kMicrosecondsBetweenChecks}, {0, kMicrosecondsBetweenChecks}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

void gen::endBudget() { std::signal(SIGPROF, SIG_IGN); }

void gen::allowForText(size_t bytes) { textBytes += bytes; }

void gen::allowForRecords(size_t count) { allowForText(count * kTextBytesPerRecord); }
