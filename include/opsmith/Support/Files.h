/// Reading and writing the files that users name on a command line.
#pragma once

#include "opsmith/Support/LLVM.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/ErrorOr.h"
#include "llvm/Support/FileSystem/UniqueID.h"

#include <memory>
#include <set>
#include <string>
#include <system_error>
#include <vector>

namespace llvm {
class MemoryBuffer;
} // namespace llvm

namespace opsmith {

/// Reads `path`, or standard input for "-", and records the file as an input of the process, which
/// `OutputFiles` does not overwrite.
llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> readFile(StringRef path);

/// Reads UTF-8 text with `readFile`, less any byte-order mark.
/// If all its lines end in a bare CR, they end in LF instead. On failure, prints an error that
/// names the cause and returns null.
std::unique_ptr<llvm::MemoryBuffer> readTextFile(StringRef path);

/// Lets an output replace the input `path`, for a tool that rewrites a file in place.
void allowOverwrite(StringRef path);

/// Whether the output `path` is an open descriptor, a device or a pipe.
bool isStream(StringRef path);

/// Files that change together and whole, or not at all. None may be an input of the process or
/// another of these files, by any path or link. On failure, each function prints an error that
/// names the cause and returns false.
class OutputFiles {
public:
  OutputFiles() = default;
  OutputFiles(const OutputFiles &) = delete;
  OutputFiles &operator=(const OutputFiles &) = delete;
  ~OutputFiles();

  /// Writes a temporary file beside `path`. A device, a pipe, and standard output for "-", cannot
  /// be replaced, and are written at once. With `onlyIfChanged`, a file that already has
  /// `contents` keeps its modification time.
  bool add(StringRef path, StringRef contents, bool onlyIfChanged = false);
  /// Puts the temporary files in place.
  bool commit();

private:
  struct Pending {
    std::string temporary;
    std::string target;
  };

  bool stage(StringRef path, StringRef contents, bool onlyIfChanged);
  bool writeDescriptor(StringRef path, int descriptor, StringRef contents);
  std::error_code writeBeside(StringRef target, StringRef contents);

  std::vector<Pending> pending;
  /// The canonical paths of the staged files, and the identities of those that exist.
  llvm::StringSet<> targets;
  std::set<llvm::sys::fs::UniqueID> replacedFiles;
  /// The files that were written through a descriptor.
  std::set<llvm::sys::fs::UniqueID> appendedFiles;
};

/// The same for one file.
bool writeFile(StringRef path, StringRef contents);

} // namespace opsmith
