/// The builtin types.
#include "PrinterImpl.h"

using namespace opsmith;

void Printer::printTypes(ArrayRef<Type> types) {
  out.list(types, [&](Type type) { printAttribute(type); });
}

void Printer::printResultTypes(ArrayRef<Type> types) {
  if (types.size() == 1 && !types.front().is<FunctionType>())
    return printAttribute(types.front());
  out << '(';
  printTypes(types);
  out << ')';
}

void Printer::spellShapedType(ShapedType type) {
  auto vector = type.as<VectorType>();
  bool isTensor = type.is<TensorType>() || type.is<UnrankedTensorType>();
  out << (vector ? "vector<" : isTensor ? "tensor<" : "memref<");
  if (!type.hasRank())
    out << "*x";
  for (auto [dim, size] : llvm::enumerate(type.getShape())) {
    if (vector && vector.isScalable(dim))
      out << '[' << size << ']';
    else
      printSize(out, size);
    out << 'x';
  }
  printAttribute(type.getElementType());

  auto printParameter = [&](Attribute attr, void (Printer::*print)(Attribute)) {
    if (!attr)
      return;
    out << ", ";
    (this->*print)(attr);
  };
  if (auto tensor = type.as<TensorType>()) {
    printParameter(tensor.getEncoding(), &Printer::printAttribute);
  } else if (auto memref = type.as<MemRefType>()) {
    printParameter(memref.getLayout(), &Printer::printAttribute);
    printParameter(memref.getMemorySpace(), &Printer::printTersely);
  } else if (auto unranked = type.as<UnrankedMemRefType>()) {
    printParameter(unranked.getMemorySpace(), &Printer::printTersely);
  }
  out << '>';
}

void Printer::spellType(Type type) {
  if (auto shaped = type.as<ShapedType>()) {
    spellShapedType(shaped);
  } else if (auto integer = type.as<IntegerType>()) {
    if (integer.getSignedness() != Signedness::Signless)
      out << (integer.getSignedness() == Signedness::Signed ? 's' : 'u');
    out << 'i' << integer.getWidth();
  } else if (auto floatType = type.as<FloatType>()) {
    out << floatType.getName();
  } else if (type.isIndex()) {
    out << "index";
  } else if (type.is<NoneType>()) {
    out << "none";
  } else if (type.is<ComplexType>() || type.is<TupleType>()) {
    out << (type.is<ComplexType>() ? "complex<" : "tuple<");
    printTypes(type.getChildren<Type>());
    out << '>';
  } else if (auto function = type.as<FunctionType>()) {
    out << '(';
    printTypes(function.getInputs());
    out << ") -> ";
    printResultTypes(function.getResults());
  } else if (auto opaque = type.as<OpaqueType>()) {
    out << '!' << opaque.getText();
  } else {
    spellDeclared(type);
  }
}
