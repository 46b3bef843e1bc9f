#include "Constants.h"

#include "Checksum.h"
#include "Scalars.h"
#include "opsmith/Asm/Parser.h"
#include "opsmith/Asm/Printer.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/IR/SymbolTable.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MathExtras.h"

#include <utility>

namespace opsmith::cuda {

/// The text of Checksum.h and WeightLoader.cuh.
extern const char weightLoaderText[];

/// That of `cudaMalloc`, for a buffer that is at least as large.
constexpr int64_t kAlignment = 256;
/// That of the widest access.
constexpr int64_t kMinAlignment = 16;
constexpr size_t kWordBytes = sizeof(uint64_t);

static MemRefType getType(Operation *global) {
  return global->as<memref::GlobalOp>().getType().as<MemRefType>();
}

static int64_t getElementBytes(Operation *global) {
  return DenseElementsAttr::getElementBytes(getType(global).getElementType());
}

/// Fills `data` with copies of its first `elementBytes` bytes.
static void broadcastFirstElement(MutableArrayRef<char> data, size_t elementBytes) {
  for (size_t filled = elementBytes; filled < data.size(); filled *= 2)
    llvm::copy(data.take_front(std::min(filled, data.size() - filled)), data.begin() + filled);
}

/// Of two values at one index, the first counts.
static void scatterSparseElements(SparseElementsAttr sparse, MutableArrayRef<char> data,
                                  size_t elementBytes) {
  ArrayRef<int64_t> shape = sparse.getType().getShape();
  DenseElementsAttr values = sparse.getValues();
  for (size_t i = values.getType().getNumElements(); i-- != 0;) {
    int64_t index = 0;
    for (auto [dim, size] : llvm::enumerate(shape))
      index = index * size +
              sparse.getIndices().getElement(i * shape.size() + dim).as<IntegerAttr>().getInt();
    llvm::copy(values.getData().substr(values.isSplat() ? 0 : i * elementBytes, elementBytes),
               data.begin() + index * elementBytes);
  }
}

/// Writes the initial value of `global` to `data`, which holds zeros.
static bool readInitialValue(Operation *global, MutableArrayRef<char> data) {
  Attribute value = global->as<memref::GlobalOp>().getInitialValue();
  size_t elementBytes = getElementBytes(global);
  if (data.empty())
    return true;
  if (auto dense = value.as<DenseElementsAttr>()) {
    llvm::copy(dense.getData(), data.begin());
    broadcastFirstElement(data, dense.getData().size());
  } else if (auto sparse = value.as<SparseElementsAttr>()) {
    scatterSparseElements(sparse, data, elementBytes);
  } else if (auto resource = value.as<ResourceElementsAttr>()) {
    std::optional<size_t> size = getResourceSize(resource);
    if (!size)
      return global->emitError() << "the file has no data for the resource "
                                 << quote(resource.getKey());
    if (*size != data.size() && *size != elementBytes)
      return global->emitError() << "the resource " << quote(resource.getKey()) << " has " << *size
                                 << " bytes, but " << resource.getType() << " needs "
                                 << data.size();
    decodeResource(resource, data.data());
    broadcastFirstElement(data, *size);
  }
  // A `bool` that is neither 0 nor 1 is undefined behavior.
  if (getType(global).getElementType().getBitWidth() == 1)
    for (char &element : data)
      element &= 1;
  return true;
}

bool ConstantTable::collect(ArrayRef<LoweredFunction> functions) {
  SymbolTables symbols;
  llvm::MapVector<Operation *, std::vector<Operation *>> users;
  for (const LoweredFunction &function : functions)
    for (Operation *op : *function.op.getBody().front())
      if (auto user = op->as<memref::GetGlobalOp>())
        users[symbols.lookup(op, user.getNameAttr().as<SymbolRefAttr>())].push_back(op);
  // The file has no padding, so each tensor is aligned there only if wider elements come first.
  auto globals = users.takeVector();
  llvm::stable_sort(globals, [](const auto &lhs, const auto &rhs) {
    return getElementBytes(lhs.first) > getElementBytes(rhs.first);
  });
  int64_t end = 0;
  for (const auto &[global, getGlobals] : globals) {
    MemRefType type = getType(global);
    if (!getScalarType(type.getElementType()))
      return global->emitError() << "cannot compile a constant of " << type.getElementType()
                                 << " elements to CUDA";
    if (!global->as<memref::GlobalOp>().getInitialValue())
      return global->emitOpError() << "cannot be compiled to CUDA without an initial value";
    for (Operation *op : getGlobals)
      indices[op] = entries.size();
    int64_t byteCount = type.getNumElements() * getElementBytes(global);
    int64_t offset = llvm::alignTo(end, byteCount < kAlignment ? kMinAlignment : kAlignment);
    end = addSizes(offset, byteCount);
    if (isDynamic(end))
      return global->emitError() << "the total size of the constants overflows 64 bits";
    entries.push_back({global, byteCount, offset});
  }
  return true;
}

static StringRef getSafetensorsType(ScalarType type) {
  // In the order of `ScalarType`.
  constexpr StringLiteral kNames[] = {"BOOL", "I8",  "I16", "I32",  "I64", "U8", "U16",
                                      "U32",  "U64", "F16", "BF16", "F32", "F64"};
  return kNames[std::to_underlying(type)];
}

/// Returns the resource's key, which front ends derive from the parameter, or else the symbol name.
static std::string getTensorName(memref::GlobalOp global, llvm::StringSet<> &usedNames) {
  auto resource = global.getInitialValue().as<ResourceElementsAttr>();
  std::string stem = (resource ? resource.getKey() : global.getSymName()).str();
  if (!llvm::json::isUTF8(stem))
    stem = llvm::json::fixUTF8(stem);
  std::string name = stem;
  for (size_t suffix = usedNames.size(); !usedNames.insert(name).second; ++suffix)
    name = stem + "_" + std::to_string(suffix);
  return name;
}

/// Returns the size of the JSON text in 8 bytes, and that text padded to a multiple of 8 bytes.
std::string ConstantTable::printFileHeader() const {
  std::string header(kWordBytes, '\0');
  llvm::raw_string_ostream os(header);
  llvm::json::OStream json(os);
  llvm::StringSet<> usedNames = {"__metadata__"};
  int64_t offset = 0;
  json.object([&] {
    for (const Entry &entry : entries)
      json.attributeObject(getTensorName(entry.global->as<memref::GlobalOp>(), usedNames), [&] {
        MemRefType type = getType(entry.global);
        json.attribute("dtype", getSafetensorsType(*getScalarType(type.getElementType())));
        json.attribute("shape", llvm::json::Array(type.getShape()));
        json.attribute("data_offsets", {offset, offset + entry.byteCount});
        offset += entry.byteCount;
      });
  });
  header.resize(llvm::alignTo(header.size(), kWordBytes), ' ');
  llvm::support::endian::write64le(header.data(), header.size() - kWordBytes);
  return header;
}

bool ConstantTable::writeEmbeddedBlock() {
  // C++ has no empty arrays.
  int64_t size = std::max<int64_t>(entries.back().offset + entries.back().byteCount, 1);
  contents.resize(llvm::alignTo(size, kWordBytes));
  return llvm::all_of(entries, [&](const Entry &entry) {
    return readInitialValue(entry.global, {&contents[entry.offset], size_t(entry.byteCount)});
  });
}

bool ConstantTable::writeWeightFile() {
  contents = printFileHeader();
  headerBytes = contents.size();
  checksum = updateChecksum(0, contents.data(), headerBytes);
  contents.reserve(headerBytes + entries.back().offset + entries.back().byteCount);
  for (const Entry &entry : entries) {
    size_t start = contents.size();
    contents.resize(start + entry.byteCount);
    MutableArrayRef<char> data(&contents[start], entry.byteCount);
    if (!readInitialValue(entry.global, data))
      return false;
    checksum = updateChecksum(checksum, data.data(), data.size());
  }
  return true;
}

std::optional<ConstantTable> ConstantTable::build(ArrayRef<LoweredFunction> functions,
                                                  const CompileOptions &options) {
  ConstantTable table;
  if (!table.collect(functions))
    return std::nullopt;
  if (table.entries.empty())
    return table;
  const Entry &last = table.entries.back();
  table.embedded = last.offset + last.byteCount <= options.maxEmbeddedBytes;
  table.name = functions.front().launcher.getEntryPoint(table.embedded ? "constants" : "weights");
  if (!(table.embedded ? table.writeEmbeddedBlock() : table.writeWeightFile()))
    return std::nullopt;
  return table;
}

std::string ConstantTable::printAddressQuery(StringRef output) const {
  return (embedded ? "cudaGetSymbolAddress(" + output + ", " + name + ")"
                   : name + ".getAddress(" + output + ")")
      .str();
}

void ConstantTable::emitDefinition(Listing &file) const {
  if (entries.empty())
    return;
  SmallVector<std::string> items;
  if (embedded) {
    for (size_t offset = 0; offset != contents.size(); offset += kWordBytes)
      items.push_back("0x" + llvm::utohexstr(llvm::support::endian::read64le(&contents[offset])));
    return file.add(layOut("\nstatic __device__ __align__(" + Twine(kAlignment) + ") uint64_t " +
                               name + "[] = {",
                           items, "};"));
  }
  items.push_back(("{" + Twine(headerBytes) + ", 0}").str());
  for (const Entry &entry : entries)
    items.push_back(("{" + Twine(entry.byteCount) + ", " + Twine(entry.offset) + "}").str());
  file.add("\n" + StringRef(weightLoaderText).trim());
  file.add(
      layOut("\nstatic const opsmith::WeightSection sections_" + name + "[] = {", items, "};"));
  file.add("static opsmith::Weights " + name + "(sections_" + name + ", " + Twine(checksum) +
           "u);");
}

} // namespace opsmith::cuda
