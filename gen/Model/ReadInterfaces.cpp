/// Reads interfaces: their methods, and the rules over those.

#include "Model/Reader.h"
#include "Rules/Parser.h"

using namespace opsmith;
using namespace opsmith::gen;

const Interface &Reader::getInterface(const Record &record) {
  if (const Interface *known = interfaces.lookup(&record))
    return *known;
  Interface &result = model.storage.interfaces.emplace_back();
  interfaces[&record] = &result;
  result.dialect = findOwner(record);
  result.name = getClassName(record);
  result.description = getText(record, "description");
  llvm::StringSet<> accessors;
  for (const Record *method : record.getValueAsListOfDefs("methods")) {
    Cursor cursor(getSource(*method, "signature", {&record}));
    if (StringRef text = cursor.getRest(); !text.contains(':') || text.contains("::")) {
      cursor.errorAt(0, "a method is declared as \"name: type\", such as \"cost: int\", not as '" +
                            text + "'");
      continue;
    }
    std::optional<Variable> variable =
        parseTypedName(cursor, [&](StringRef name) { return lookupEnum(name); });
    if (!variable || (!cursor.atEnd() && !cursor.error("expected the end of 'name: type'")))
      continue;
    // The answer outlives the evaluation that gave it, so it is copied, one level deep.
    if (variable->type.depth > 1 || variable->type.kind == Ty::Generic ||
        variable->type == Ty(Ty::String, 1))
      cursor.errorAt(0, "a method cannot give " + variable->type.str());
    else if (!accessors.insert(toUpperCamel(variable->name)).second)
      cursor.errorAt(0, "the name '" + variable->name + "' is taken");
    variable->role = Variable::Method;
    variable->index = result.methods.size();
    result.methods.push_back(
        {*variable, getText(*method, "description"), getText(*method, "fallback")});
  }
  return result;
}

void Reader::checkInterface(const Record &record) {
  getInterface(record);
  Interface &interface = *interfaces[&record];
  interface.source.name = locateName(record, record.getName());
  Checker checker = makeChecker(Definition(), View::Op);
  for (const Interface::Method &method : interface.methods)
    checker.getScope().add(method.variable);
  readRules(record.getValueAsListOfDefs("rules"), {&record}, checker, nullptr, interface.rules);
}
