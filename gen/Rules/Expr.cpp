#include "Rules/Expr.h"

#include "Model/Model.h"

using namespace opsmith::gen;

std::string Ty::str() const {
  if (isList())
    return "list<" + element().str() + ">";
  if (kind == Case)
    return enumDef->name;
  if (kind == Generic || kind == Nothing)
    return kind == Generic ? "T" : "nothing";
  return kKindNames[kind].str();
}

void Expr::walk(function_ref<void(const Expr &)> visit) const {
  visit(*this);
  for (const Expr &arg : args)
    arg.walk(visit);
}
