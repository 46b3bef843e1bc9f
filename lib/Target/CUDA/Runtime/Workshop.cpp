#include "Workshop.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

using namespace opsmith;
using namespace opsmith::cuda;

static std::mutex turns;
static std::atomic<int> caughtSignal;
/// The process group of the compiler and of the programs that it starts.
static std::atomic<pid_t> runningGroup;

static void interrupt(int number) {
  caughtSignal = number;
  if (pid_t group = runningGroup)
    kill(-group, SIGKILL);
}

Workshop::Workshop() : turn(turns) {
  struct sigaction action{};
  action.sa_handler = interrupt;
  action.sa_flags = SA_RESTART;
  for (auto [number, outer] : llvm::zip_equal(kSignals, outerActions)) {
    sigaction(number, nullptr, &outer);
    if (outer.sa_handler != SIG_IGN)
      sigaction(number, &action, nullptr);
  }
  // `fs::createUniqueDirectory` would take each `%` in TMPDIR for a random letter.
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, folder);
  llvm::sys::path::append(folder, "opsmith-XXXXXX");
  if (!mkdtemp(const_cast<char *>(folder.c_str())))
    failure = llvm::errnoAsErrorCode();
}

Workshop::~Workshop() {
  // A program that has just been killed may make one more file during the first attempt.
  for (int attempt = 0; attempt != 3 && !failure && llvm::sys::fs::exists(folder); ++attempt)
    std::ignore = llvm::sys::fs::remove_directories(folder);
  for (auto [number, outer] : llvm::zip_equal(kSignals, outerActions))
    sigaction(number, &outer, nullptr);
  if (int number = caughtSignal.exchange(0))
    std::raise(number);
}

// `llvm::sys::ExecuteNoWait` cannot give the child a process group.
bool Workshop::run(ArrayRef<StringRef> command, const std::string &log, std::string &cause) const {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  auto save = [&](const Twine &text) { return const_cast<char *>(saver.save(text).data()); };
  std::vector<char *> arguments, variables = {save("TMPDIR=" + folder)};
  for (StringRef argument : command)
    arguments.push_back(save(argument));
  for (char **variable = environ; *variable; ++variable)
    if (!StringRef(*variable).starts_with("TMPDIR="))
      variables.push_back(*variable);
  arguments.push_back(nullptr);
  variables.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  int error =
      posix_spawn(&child, arguments[0], &files, &attributes, arguments.data(), variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error) {
    cause = llvm::sys::StrError(error);
    return false;
  }

  runningGroup = child;
  if (int number = caughtSignal)
    interrupt(number);
  int status = 0;
  bool hasEnded = llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0) == child;
  runningGroup = 0;
  if (!hasEnded)
    cause = llvm::sys::StrError();
  else if (WIFSIGNALED(status))
    cause = std::string(strsignal(WTERMSIG(status))) + "\n";
  return hasEnded && status == 0;
}
