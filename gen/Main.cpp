/// opsmith-tblgen: checks a dialect's definitions, and generates its code.

#include "Budget.h"
#include "Emit/Emitters.h"
#include "Model/Advice.h"
#include "Model/Reader.h"
#include "opsmith/Support/CommandLine.h"
#include "opsmith/Support/Files.h"
#include "opsmith/Support/Memory.h"
#include "opsmith/Support/Timeout.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/TableGen/Error.h"
#include "llvm/TableGen/Parser.h"

using namespace opsmith;
using namespace opsmith::gen;
namespace cl = llvm::cl;

namespace {

enum class Action : uint8_t { Check, Header, Source, Json };

struct Options {
  cl::OptionCategory category{"Options"};
  cl::opt<std::string> input{cl::Positional, cl::desc("<file.td>"), cl::Required,
                             cl::cat(category)};
  cl::opt<Action> action{
      cl::desc("What to write; with none of these, the definitions are only checked"),
      cl::values(clEnumValN(Action::Header, "gen-header", "The C++ header"),
                 clEnumValN(Action::Source, "gen-source",
                            "The C++ source, which includes the header of the same name"),
                 clEnumValN(Action::Json, "gen-json", "The checked model")),
      cl::init(Action::Check), cl::cat(category)};
  cl::opt<std::string> output{"o", cl::desc("The output file"), cl::value_desc("file"),
                              cl::init("-"), cl::cat(category)};
  cl::opt<std::string> depfile{"d", cl::desc("Also write a depfile"), cl::value_desc("file"),
                               cl::cat(category)};
  cl::list<std::string> includeDirs{"I", cl::desc("A folder to find includes in"),
                                    cl::value_desc("folder"), cl::Prefix, cl::cat(category)};
  cl::opt<std::string> dialect{"dialect", cl::desc("The dialect, if the file defines several"),
                               cl::value_desc("name"), cl::cat(category)};
  cl::opt<std::string> exportName{
      "export", cl::desc("Also define a global pointer of this name to the dialect's table"),
      cl::value_desc("name"), cl::cat(category)};
  cl::opt<bool> writeIfChanged{"write-if-changed",
                               cl::desc("Leave the output alone if it is up to date"),
                               cl::cat(category)};
  cl::opt<unsigned> limitFactor{"limit-factor", cl::desc("Allow N times the default memory"),
                                cl::value_desc("N"), cl::init(1), cl::cat(category)};
  TimeoutFlag timeout{category};
};

/// TableGen does not know a directive, such as the last `#endif`, unless a line break follows it.
std::unique_ptr<llvm::MemoryBuffer> readDefinitions(StringRef path) {
  std::unique_ptr<llvm::MemoryBuffer> text = readTextFile(path);
  if (!text || text->getBuffer().ends_with("\n"))
    return text;
  return llvm::MemoryBuffer::getMemBufferCopy((text->getBuffer() + "\n").str(),
                                              text->getBufferIdentifier());
}

/// Reads included files as the main one is read, so that they too may have a byte-order mark.
class TextFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  TextFileSystem() : ProxyFileSystem(llvm::vfs::getRealFileSystem()) {}

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const Twine &path) override {
    llvm::ErrorOr<llvm::vfs::Status> found = status(path);
    if (!found)
      return found.getError();
    unsigned readings = ++timesRead[found->getUniqueID()];
    if (readings == 1)
      allowForText(found->getSize());
    if (readings > kMostReadings) {
      llvm::PrintError("'" + path + "' is included more than " + Twine(kMostReadings) +
                       " times; if it includes itself, guard it with #ifndef");
      return std::make_error_code(std::errc::io_error);
    }
    std::unique_ptr<llvm::MemoryBuffer> text = readDefinitions(path.str());
    if (!text)
      return std::make_error_code(std::errc::io_error);
    return std::make_unique<TextFile>(*found, std::move(text));
  }

private:
  static constexpr unsigned kMostReadings = 1000;
  std::map<llvm::sys::fs::UniqueID, unsigned> timesRead;

  struct TextFile : llvm::vfs::File {
    TextFile(llvm::vfs::Status found, std::unique_ptr<llvm::MemoryBuffer> text)
        : found(std::move(found)), text(std::move(text)) {}
    llvm::ErrorOr<llvm::vfs::Status> status() override { return found; }
    llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const Twine &, int64_t, bool,
                                                                 bool) override {
      return std::move(text);
    }
    std::error_code close() override { return {}; }

    llvm::vfs::Status found;
    std::unique_ptr<llvm::MemoryBuffer> text;
  };
};

} // namespace

static std::string findShippedDefinitions(const char *program) {
  std::string self =
      llvm::sys::fs::getMainExecutable(program, reinterpret_cast<void *>(&findShippedDefinitions));
  llvm::SmallString<256> defs;
  std::ignore =
      llvm::sys::fs::real_path(llvm::sys::path::parent_path(self) + "/../share/opsmith/defs", defs);
  return defs.str().str();
}

static void printWithAdvice(const llvm::SMDiagnostic &said, void *records) {
  std::string advice = adviseOn(said, *static_cast<llvm::RecordKeeper *>(records));
  llvm::SMDiagnostic(*said.getSourceMgr(), said.getLoc(), said.getFilename(), said.getLineNo(),
                     said.getColumnNo(), said.getKind(), said.getMessage().str() + advice,
                     said.getLineContents(), said.getRanges())
      .print(nullptr, llvm::errs());
}

static bool parse(const Options &options, const char *program, llvm::RecordKeeper &records) {
  std::unique_ptr<llvm::MemoryBuffer> text = readDefinitions(options.input);
  if (!text)
    return false;
  std::vector<std::string> includeDirs{llvm::sys::path::parent_path(options.input).str()};
  llvm::append_range(includeDirs, options.includeDirs);
  includeDirs.push_back(findShippedDefinitions(program));

  llvm::SourceMgr sources(llvm::makeIntrusiveRefCnt<TextFileSystem>());
  sources.setIncludeDirs(includeDirs);
  allowForText(text->getBufferSize());
  setPlaceFinder([&records, &file = *text] { return findLastDefinition(file, records); });
  sources.AddNewSourceBuffer(std::move(text), llvm::SMLoc());
  sources.setDiagHandler(printWithAdvice, &records);
  bool hasFailed = llvm::TableGenParseFile(sources, records);
  setPlace({options.input});
  allowForRecords(records.getDefs().size());
  // The parser only counts some errors, such as a failed `assert`.
  if (hasFailed || llvm::ErrorsPrinted > 0)
    return false;
  llvm::SrcMgr.takeSourceBuffersFrom(sources);
  return true;
}

static std::string escapeForMake(StringRef path) {
  std::string escaped;
  for (char c : path) {
    if (c == ' ' || c == '#' || c == '$')
      escaped += c == '$' ? '$' : '\\';
    escaped += c;
  }
  return escaped;
}

static std::string listDependencies(StringRef output) {
  std::set<std::string> files;
  for (unsigned id = 1; id <= llvm::SrcMgr.getNumBuffers(); ++id) {
    llvm::SmallString<256> path(llvm::SrcMgr.getMemoryBuffer(id)->getBufferIdentifier());
    llvm::sys::path::make_absolute(
        llvm::vfs::getRealFileSystem()->getCurrentWorkingDirectory().get(), path);
    files.insert(escapeForMake(path));
  }
  return escapeForMake(output) + ": " + llvm::join(files, " ") + "\n";
}

static bool generate(const Options &options, const Model &model) {
  std::string header =
      (llvm::sys::path::stem(options.output == "-" ? options.input : options.output) + ".h").str();
  if (options.action == Action::Source && !isIncludable(header))
    return errorInFile("the header's name, '" + header + "', cannot be written in an #include");
  if (!options.exportName.empty() && !isIdentifier(options.exportName))
    return errorInFile("--export takes a C++ name, not '" + options.exportName + "'");
  std::string text = options.action == Action::Header ? emitHeader(model)
                     : options.action == Action::Source
                         ? emitSource(model, header) + emitExport(model, options.exportName)
                         : emitJson(model);
  endBudget();
  OutputFiles files;
  if (!options.depfile.empty() && !files.add(options.depfile, listDependencies(options.output)))
    return false;
  return files.add(options.output, text, options.writeIfChanged) && files.commit();
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  exitWhenOutOfMemory();
  Options options;
  parseCommandLine(argc, argv, options.category,
                   "Checks a dialect's definitions, and generates its code\n");

  setPlace({options.input});
  if (!options.timeout.startTimer())
    return 1;
  startBudget(options.limitFactor);
  llvm::RecordKeeper records;
  Model model;
  bool onlyChecks = options.action == Action::Check;
  return parse(options, argv[0], records) &&
                 readModel(records, options.dialect, onlyChecks, model) &&
                 (onlyChecks || generate(options, model))
             ? 0
             : 1;
}
