#include "opsmith/Support/Files.h"

#include "DeferredSignals.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

#include <csignal>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <unistd.h>

using namespace opsmith;
namespace fs = llvm::sys::fs;

/// The files that `readFile` has read, each with the first path that named it.
static std::map<fs::UniqueID, std::string> inputFiles;
static std::mutex inputFilesMutex;

/// The identity of the regular file that `file`, a path or a descriptor, refers to.
static std::optional<fs::UniqueID> getRegularFileId(const auto &file) {
  fs::file_status status;
  if (fs::status(file, status) || !fs::is_regular_file(status))
    return std::nullopt;
  return status.getUniqueID();
}

static std::optional<fs::UniqueID> getInputId(StringRef path) {
  return path == "-" ? getRegularFileId(STDIN_FILENO) : getRegularFileId(path);
}

llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> opsmith::readFile(StringRef path) {
  if (std::optional<fs::UniqueID> id = getInputId(path)) {
    std::scoped_lock lock(inputFilesMutex);
    inputFiles.try_emplace(*id, path == "-" ? "<stdin>" : path);
  }
  return llvm::MemoryBuffer::getFileOrSTDIN(path);
}

void opsmith::allowOverwrite(StringRef path) {
  std::scoped_lock lock(inputFilesMutex);
  if (std::optional<fs::UniqueID> id = getInputId(path))
    inputFiles.erase(*id);
}

static StringRef explainIfNotText(StringRef bytes) {
  if (bytes.starts_with("ML\xEFR"))
    return "the file is MLIR bytecode; turn it into text with mlir-opt";
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    return "the file is UTF-16; save it as UTF-8";
  return bytes.take_front(2).contains('\0') ? "the file is UTF-16 or binary; save it as UTF-8" : "";
}

std::unique_ptr<llvm::MemoryBuffer> opsmith::readTextFile(StringRef path) {
  auto file = readFile(path);
  if (!file) {
    llvm::WithColor::error() << "cannot read '" << path << "': " << file.getError().message()
                             << "\n";
    return nullptr;
  }
  StringRef name = (*file)->getBufferIdentifier();
  StringRef text = (*file)->getBuffer();
  if (StringRef reason = explainIfNotText(text); !reason.empty()) {
    llvm::WithColor::error(llvm::errs(), (name + ":1:1").str()) << reason << "\n";
    return nullptr;
  }
  bool hasMark = text.consume_front("\xEF\xBB\xBF");
  bool hasBareReturns = !text.rtrim().contains('\n') && text.contains('\r');
  if (!hasMark && !hasBareReturns)
    return std::move(*file);
  std::string plain = text.str();
  if (hasBareReturns)
    llvm::replace(plain, '\r', '\n');
  return llvm::MemoryBuffer::getMemBufferCopy(plain, name);
}

static std::error_code writeAndClose(int descriptor, StringRef contents) {
  if (descriptor < 0)
    return llvm::errnoAsErrorCode();
  llvm::raw_fd_ostream os(descriptor, /*shouldClose=*/true);
  os << contents;
  // Some file systems report a full disk only on closing.
  os.close();
  // A stream that still holds an error when it is destroyed aborts the program.
  std::error_code failure = os.error();
  os.clear_error();
  return failure;
}

static std::error_code writeInPlace(StringRef path, StringRef contents) {
  int descriptor = -1;
  std::error_code failure = fs::openFileForWrite(path, descriptor);
  return failure ? failure : writeAndClose(descriptor, contents);
}

static bool refuse(StringRef path, const llvm::Twine &reason) {
  llvm::WithColor::error() << "cannot write '" << path << "': " << reason << "\n";
  return false;
}

static bool checkWritten(StringRef path, std::error_code failure) {
  return !failure || refuse(path, failure.message());
}

/// Reports an error if `id`, the file that the output `path` refers to, is an input.
static bool checkNotInput(StringRef path, fs::UniqueID id) {
  std::scoped_lock lock(inputFilesMutex);
  auto input = inputFiles.find(id);
  return input == inputFiles.end() || refuse(path, "it is the input '" + input->second + "'");
}

static bool refuseSecondOutput(StringRef path) {
  return refuse(path, "it is named for two outputs");
}

/// The file that opening `path` would write, through links to files that do not exist yet too.
static std::string findTarget(StringRef path, std::error_code &failure) {
  namespace stdfs = std::filesystem;
  stdfs::path target = stdfs::absolute(path.str(), failure);
  constexpr int kMaxLinks = 40;
  for (int links = 0; links != kMaxLinks; ++links) {
    target = stdfs::weakly_canonical(target, failure);
    if (failure || !fs::is_symlink_file(target.string()))
      return target.string();
    target = target.parent_path() / stdfs::read_symlink(target, failure);
  }
  failure = std::make_error_code(std::errc::too_many_symbolic_link_levels);
  return {};
}

bool OutputFiles::stage(StringRef path, StringRef contents, bool onlyIfChanged) {
  std::error_code failure;
  std::string target = findTarget(path, failure);
  if (failure)
    return checkWritten(path, failure);
  if (!targets.insert(target).second)
    return refuseSecondOutput(path);
  if (std::optional<fs::UniqueID> id = getRegularFileId(target)) {
    if (!checkNotInput(path, *id))
      return false;
    if (appendedFiles.contains(*id) || !replacedFiles.insert(*id).second)
      return refuseSecondOutput(path);
    if (onlyIfChanged)
      if (auto old = llvm::MemoryBuffer::getFile(target); old && (*old)->getBuffer() == contents)
        return true;
    failure = fs::access(target, fs::AccessMode::Write);
  }
  return checkWritten(path, failure ? failure : writeBeside(target, contents));
}

bool OutputFiles::writeDescriptor(StringRef path, int descriptor, StringRef contents) {
  if (std::optional<fs::UniqueID> id = getRegularFileId(descriptor)) {
    if (!checkNotInput(path, *id))
      return false;
    if (replacedFiles.contains(*id))
      return refuseSecondOutput(path);
    appendedFiles.insert(*id);
  }
  llvm::outs().flush();
  return checkWritten(path, writeAndClose(dup(descriptor), contents));
}

std::error_code OutputFiles::writeBeside(StringRef target, StringRef contents) {
  llvm::ErrorOr<fs::perms> permissions = fs::getPermissions(target);
  // `fs::TempFile` would take each `%` in the folder's name for a random letter too.
  llvm::SmallString<32> name;
  fs::createUniquePath(".opsmith-%%%%%%%%%%%%", name, /*MakeAbsolute=*/false);
  llvm::SmallString<256> temporary(llvm::sys::path::parent_path(target));
  llvm::sys::path::append(temporary, name);

  llvm::sys::RemoveFileOnSignal(temporary);
  // That has just set LLVM's own handler.
  std::signal(SIGXFSZ, SIG_IGN);
  int descriptor = -1;
  if (std::error_code failure = fs::openFileForWrite(temporary, descriptor, fs::CD_CreateNew))
    return failure;
  pending.push_back({temporary.str().str(), target.str()});
  if (permissions)
    std::ignore = fs::setPermissions(descriptor, *permissions);
  return writeAndClose(descriptor, contents);
}

/// The open descriptor that `path` names. Were it redirected to a file, replacing that file would
/// lose the rest of what is written there.
static std::optional<int> findDescriptor(StringRef path) {
  if (path == "-" || path == "/dev/stdout")
    return STDOUT_FILENO;
  if (path == "/dev/stderr")
    return STDERR_FILENO;
  uint16_t number = 0;
  bool isNumbered = path.consume_front("/dev/fd/") || path.consume_front("/proc/self/fd/");
  return isNumbered && !path.getAsInteger(10, number) ? std::optional<int>(number) : std::nullopt;
}

bool opsmith::isStream(StringRef path) {
  return findDescriptor(path) || (fs::exists(path) && !fs::is_regular_file(path));
}

bool OutputFiles::add(StringRef path, StringRef contents, bool onlyIfChanged) {
  // Passing `ulimit -f` is an error like a full disk. So is a closed pipe, if dying of it would
  // leave temporary files.
  std::signal(SIGXFSZ, SIG_IGN);
  if (!pending.empty())
    std::signal(SIGPIPE, SIG_IGN);
  if (std::optional<int> descriptor = findDescriptor(path))
    return writeDescriptor(path, *descriptor, contents);
  if (isStream(path))
    return checkWritten(path, writeInPlace(path, contents));
  return stage(path, contents, onlyIfChanged);
}

bool OutputFiles::commit() {
  // An interrupt between two renames would leave old files beside new ones.
  DeferredSignals deferred;
  return llvm::all_of(pending, [](const Pending &file) {
    return checkWritten(file.target, fs::rename(file.temporary, file.target));
  });
}

OutputFiles::~OutputFiles() {
  // `DontRemoveFileOnSignal` would read LLVM's whole list for each, and the names are not reused.
  for (const Pending &file : pending)
    std::ignore = fs::remove(file.temporary);
}

bool opsmith::writeFile(StringRef path, StringRef contents) {
  OutputFiles files;
  return files.add(path, contents) && files.commit();
}
