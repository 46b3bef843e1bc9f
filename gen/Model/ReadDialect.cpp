/// Reads dialects, and finds what belongs to each.

#include "Model/Reader.h"
#include "opsmith/Support/Spelling.h"

#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/Path.h"
#include "llvm/TableGen/Error.h"

using namespace opsmith;
using namespace opsmith::gen;

SourceText gen::getSource(const Record &record, StringRef field, const Origin &origin) {
  return {record.getValueAsOptionalString(field).value_or(""), origin.heldBy(&record)};
}

std::string gen::getText(const Record &record, StringRef field) {
  std::string text = getSource(record, field, {}).text.str();
  llvm::erase(text, '\r');
  return text;
}

StringRef gen::getDisplayName(const Record &record) {
  return record.isAnonymous() && !record.getDirectSuperClasses().empty()
             ? record.getDirectSuperClasses().back().first->getName()
             : record.getName();
}

/// A capital keeps a class apart from C++'s keywords and the generated code's own names.
static std::string capitalize(StringRef name) {
  return name.take_front().upper() + name.substr(1).str();
}

std::string gen::getClassName(const Record &record) {
  if (!record.isSubClassOf("Op"))
    return capitalize(
        getText(record, record.isSubClassOf("EnumInfo") ? "className" : "cppClassName"));
  StringRef unprefixed = record.getName().split('_').second;
  return capitalize(isIdentifier(unprefixed) ? unprefixed : record.getName());
}

static bool isCppName(StringRef name) { return isIdentifier(name) && !isReservedInCpp(name); }

/// What is wrong with a namespace; empty if nothing is.
static std::string findFault(StringRef cppNamespace) {
  SmallVector<StringRef> names;
  cppNamespace.split(names, "::");
  for (const StringRef &name : names) {
    if (!isCppName(name))
      return "'" + name.str() + "' is not a name that C++ allows";
    if (name == "fn" ||
        (&name != names.begin() && llvm::is_contained({"llvm", "opsmith", "std"}, name)))
      return "'" + name.str() + "' would hide a namespace that the generated code uses";
  }
  // A global namespace cannot share its name with a function, and `time` or `index` may well.
  if (names[0] == "main" ||
      llvm::sys::DynamicLibrary::getPermanentLibrary(nullptr).getAddressOfSymbol(
          names[0].str().c_str()))
    return "the C library has the name '" + names[0].str() +
           "'; try \"::dialects::" + names[0].str() + "\"";
  return "";
}

static constexpr StringRef kClassKinds[] = {"EnumInfo", "OpInterface", "AttrOrTypeDef", "Op"};

std::vector<const Record *> Reader::getDefs(StringRef className) const {
  std::vector<const Record *> defs = records.getAllDerivedDefinitionsIfDefined(className);
  llvm::sort(defs, llvm::LessRecordByID());
  return defs;
}

void Reader::readDialects() {
  for (const Record *record : getDefs("Dialect")) {
    Dialect &dialect = model.storage.dialects.emplace_back();
    dialects[record] = &dialect;
    dialect = {.name = getText(*record, "name"),
               .summary = getText(*record, "summary"),
               .description = getText(*record, "description"),
               .cppNamespace = StringRef(getText(*record, "cppNamespace")).ltrim(':').str(),
               .header = getText(*record, "header"),
               .hasConstantMaterializer = record->getValueAsBit("hasConstantMaterializer"),
               .source = locateName(*record, record->getName())};
    if (dialect.header.empty()) {
      StringRef file = llvm::SrcMgr.getMemoryBuffer(getFileOf(*record))->getBufferIdentifier();
      bool sharesFile = llvm::any_of(getDefs("Dialect"), [&](const Record *other) {
        return other != record && getFileOf(*other) == getFileOf(*record);
      });
      dialect.header =
          (llvm::sys::path::stem(file) + (sharesFile ? "_" + dialect.name : "") + ".h").str();
    }
    if (!isIdentifier(dialect.name))
      errorAtName({record}, dialect.name,
                  "the dialect needs a 'name' of letters, digits and '_', not '" + dialect.name +
                      "'");
    else if (std::string fault = findFault(dialect.cppNamespace); !fault.empty())
      error({record, nullptr, "cppNamespace"},
            "'" + dialect.cppNamespace + "' cannot be the cppNamespace: " + fault);
    if (!isIncludable(dialect.header))
      error({record, nullptr, "header"}, "the header's name cannot be written in an #include");
    for (const Dialect &other : model.storage.dialects)
      if (&other != &dialect && other.name == dialect.name)
        errorAtName({record}, dialect.name, "two dialects are named '" + dialect.name + "'");
  }
}

/// An enum or interface belongs to the dialect of its namespace, or else to the one in its file, or
/// else to the one at hand.
const Dialect *Reader::findOwner(const Record &record) const {
  if (record.getValue("dialect"))
    return dialects.lookup(record.getValueAsDef("dialect"));
  std::string wanted = StringRef(getText(record, "cppNamespace")).ltrim(':').str();
  const Dialect *owner = model.dialect;
  for (const Record *candidate : getDefs("Dialect")) {
    if (dialects.lookup(candidate)->cppNamespace == wanted)
      return dialects.lookup(candidate);
    if (getFileOf(*candidate) == getFileOf(record) && getFileOf(record) != kMainFile)
      owner = dialects.lookup(candidate);
  }
  return owner;
}

const Record *Reader::findNamed(StringRef name) {
  if (const Record *record = records.getDef(name))
    return record;
  name.consume_front("::");
  size_t colons = name.rfind("::");
  auto entry = classes.find(capitalize(colons == StringRef::npos ? name : name.substr(colons + 2)));
  if (entry == classes.end())
    return nullptr;
  // Of the namespaces only the innermost counts, as the shipped dialects are not in `mlir`.
  if (colons != StringRef::npos) {
    auto innermost = [](StringRef names) { return names.substr(names.rfind(':') + 1); };
    for (const Record *record : entry->second)
      if (const Dialect *owner = findOwner(*record);
          owner && innermost(owner->cppNamespace) == innermost(name.take_front(colons)))
        return record;
    return nullptr;
  }
  for (const Record *record : entry->second)
    if (findOwner(*record) == current)
      return record;
  return entry->second.size() == 1 ? entry->second.front() : nullptr;
}

void Reader::readAttributeRules(const Record &dialect) {
  Checker checker = makeChecker(Definition(), View::Op);
  checker.getScope().add({"key", Ty::String});
  checker.getScope().add({"value", Ty::Attr});
  checker.getScope().add({"place", Ty::String});
  readRules(dialect.getValueAsListOfDefs("attributeRules"), {&dialect}, checker, nullptr,
            model.attributeRules);
}

void Reader::readContents(const Dialect &dialect) {
  current = &dialect;
  for (const Record *record : getDefs("Dialect"))
    if (dialects.lookup(record) == &dialect)
      readAttributeRules(*record);
  llvm::StringSet<> classNames;
  llvm::StringSet<> irNames[3];
  for (StringRef kind : kClassKinds) {
    for (const Record *record : getDefs(kind)) {
      if (findOwner(*record) != &dialect)
        continue;
      std::string name = getClassName(*record);
      if (!isCppName(name) ||
          llvm::is_contained({"Attribute", "Methods", "OpHandle", "Type"}, name))
        errorAtName({record}, name, "'" + name + "' cannot be the name of a C++ class");
      else if (!classNames.insert(name).second)
        errorAtName({record}, name,
                    "two definitions of dialect '" + dialect.name + "' become the C++ class '" +
                        name + "'");

      if (kind == "EnumInfo") {
        model.enums.push_back(&getEnum(*record));
      } else if (kind == "OpInterface") {
        model.interfaces.push_back(&getInterface(*record));
        checkInterface(*record);
      } else {
        checkDefinition(*record);
        const Definition &definition = getDefinition(*record);
        (kind == "Op" ? model.ops : model.attrsAndTypes).push_back(&definition);
        if (!irNames[definition.kind].insert(definition.irName).second)
          errorAtName({record}, getText(*record, "mnemonic"),
                      "'" + definition.irName + "' is defined twice");
      }
    }
  }
  // A constraint is checked even if nothing uses it yet, unless it may be another dialect's.
  bool isAlone = dialects.size() == includedDialects.size() + 1;
  for (StringRef kind : {"TypeConstraint", "Attr"})
    for (const Record *record : getDefs(kind))
      if (isAlone && !record->isAnonymous() && getFileOf(*record) == kMainFile)
        getConstraint(*record, {record});
  // Mistakes in the ops would only echo through their patterns.
  if (countErrors() == 0)
    readPatterns(dialect);
}

/// Another dialect of the same file is a dependency only if something of it has been read.
void Reader::addUsedSiblings() {
  auto add = [&](const auto &all) {
    for (const Named &named : all)
      if (named.dialect && named.dialect != model.dialect &&
          !llvm::is_contained(model.dependencies, named.dialect))
        model.dependencies.push_back(named.dialect);
  };
  add(model.storage.enums);
  add(model.storage.interfaces);
  add(model.storage.definitions);
}

void Reader::read(StringRef dialectName, bool checkAll) {
  readDialects();
  SmallVector<const Dialect *> chosen;
  SmallVector<StringRef> names;
  for (const Record *record : getDefs("Dialect")) {
    auto isInMainFile = [&](const Record *op) {
      return getFileOf(*op) == kMainFile && op->getValueAsDef("dialect") == record;
    };
    const Dialect *dialect = dialects[record];
    names.push_back(dialect->name);
    bool isOwn = getFileOf(*record) == kMainFile || llvm::any_of(getDefs("Op"), isInMainFile);
    if (dialectName.empty() ? isOwn : dialect->name == dialectName)
      chosen.push_back(dialect);
    else if (!isOwn)
      model.dependencies.push_back(dialect);
  }
  // A file that only includes others stands for the dialect that comes last.
  if (chosen.empty() && dialectName.empty() && !model.dependencies.empty()) {
    chosen.push_back(model.dependencies.back());
    model.dependencies.pop_back();
  }
  if (!dialectName.empty() && chosen.empty())
    errorInFile("no dialect is named '" + dialectName + "'" + didYouMean(dialectName, names));
  else if (!checkAll && chosen.size() != 1)
    errorInFile(chosen.empty() ? "the file defines no dialect"
                               : "the file defines several dialects; choose one with --dialect");
  if (countErrors() > 0)
    return;

  for (auto [record, dialect] : dialects)
    if (llvm::is_contained(model.dependencies, dialect))
      includedDialects.insert(record);
  model.dialect = chosen.empty() ? nullptr : chosen.front();
  current = model.dialect;
  for (StringRef kind : kClassKinds)
    for (const Record *record : getDefs(kind))
      classes[getClassName(*record)].push_back(record);
  readFunctions();
  for (const Dialect *dialect : chosen)
    readContents(*dialect);
  if (countErrors() == 0)
    readDecompositions(chosen);
  addUsedSiblings();
}

bool gen::readModel(const llvm::RecordKeeper &records, StringRef dialectName, bool checkAll,
                    Model &model) {
  forgetErrors();
  Reader(records, model).read(dialectName, checkAll);
  return countErrors() == 0;
}
