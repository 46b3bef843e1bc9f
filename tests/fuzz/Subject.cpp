#include "Subject.h"

#include "Emit/Emitters.h"
#include "Format/Parser.h"
#include "Model/Reader.h"
#include "Rules/Parser.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/TableGen/Error.h"
#include "llvm/TableGen/Parser.h"

using namespace opsmith;
using namespace opsmith::gen;

namespace {

class Subject {
public:
  Subject();
  /// Parses and checks the text alone. Reading the whole dialect takes a hundred times as long.
  bool accepts(fuzz::Field field, StringRef text);
  void generateWith(fuzz::Field field, StringRef text);

private:
  llvm::RecordKeeper records;
  Model model;
  Reader reader{records, model};
};

} // namespace

Subject::Subject() {
  llvm::SourceMgr sources(llvm::vfs::getRealFileSystem());
  sources.setIncludeDirs({OPSMITH_SOURCE_DIR "/defs"});
  auto text = llvm::MemoryBuffer::getFile(OPSMITH_SOURCE_DIR "/tests/fuzz/Subject.td");
  sources.AddNewSourceBuffer(llvm::cantFail(llvm::errorOrToExpected(std::move(text))), {});
  if (llvm::TableGenParseFile(sources, records))
    llvm::reportFatalInternalError("Subject.td does not parse");
  llvm::SrcMgr.takeSourceBuffersFrom(sources);
  reader.read("", /*checkAll=*/false);
  if (countErrors() != 0)
    llvm::reportFatalInternalError("Subject.td has a mistake of its own");
  llvm::SrcMgr.setDiagHandler([](const llvm::SMDiagnostic &, void *) {});
}

bool Subject::accepts(fuzz::Field field, StringRef text) {
  forgetErrors();
  SourceText source{text, {records.getDef(field.record)}};
  if (field.name == "signature") {
    Cursor cursor(source);
    Function function;
    return parseSignature(
        cursor, [&](StringRef name) { return reader.lookupEnum(name); }, function);
  }
  if (field.name == "assemblyFormat") {
    const Definition &definition = reader.getDefinition(*source.origin.owner);
    Checker checker = reader.makeChecker(definition, Reader::View::Types);
    std::optional<Format> format = parseFormat(source, definition, checker);
    return format && checkFormat(source, definition, *format);
  }
  Checker checker =
      reader.makeChecker(reader.getDefinition(*records.getDef("Subject_RuleOp")), Reader::View::Op);
  return (field.name == "message" ? checker.checkMessage(source) : checker.checkExpr(source))
      .has_value();
}

void Subject::generateWith(fuzz::Field field, StringRef text) {
  // Changing the record in place saves parsing the vocabulary again.
  llvm::RecordVal *value = const_cast<Record *>(records.getDef(field.record))->getValue(field.name);
  const llvm::Init *original = value->getValue();
  value->setValue(llvm::StringInit::get(records, text));
  if (Model changed; readModel(records, "", /*checkAll=*/false, changed)) {
    emitHeader(changed);
    emitSource(changed, "Subject.h");
    emitJson(changed);
  }
  value->setValue(original);
}

void fuzz::readSubject(ArrayRef<Field> fields, ArrayRef<uint8_t> input) {
  static Subject subject;
  if (input.empty())
    return;
  Field field = fields[input.front() % fields.size()];
  if (StringRef text = llvm::toStringRef(input.drop_front()); subject.accepts(field, text))
    subject.generateWith(field, text);
}
