/// Promotion: a structured op on memrefs works on buffers of its own.
///
///   linalg.matmul ins(%a, %b : memref<?x16xf32, ...>, ...) outs(%c)      // %a has at most 64 rows
///
/// with operand 0 promoted under the permutation [1, 0] becomes
///
///   %buffer = memref.alloc() : memref<16x64xf32>
///   %part = memref.subview %buffer[0, 0] [16, %rows] [1, 1]
///   %flipped = memref.transpose %a (i, j) -> (j, i)
///   memref.copy %flipped, %part
///   linalg.generic {indexing_maps = [(m, n, k) -> (k, m), ...]} ins(%part, %b) outs(%c)
///   memref.dealloc %buffer
///
/// An init is also copied back. See docs/padding-and-promotion.md for where buffers are allocated.
#pragma once

#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Support/Permutation.h"
#include "opsmith/Support/Swizzle.h"
#include "opsmith/Transforms/Refusal.h"

#include <functional>

namespace opsmith {

enum class BufferKind : uint8_t { Heap, Stack, Workgroup, Private };

struct PromoteOptions {
  /// Empty for every memref operand.
  SmallVector<int64_t, 4> operands;
  BufferKind kind = BufferKind::Heap;
  /// The buffers' memory space, for the heap and the stack.
  Attribute memorySpace;
  std::optional<int64_t> alignment;
  /// Buffer dimension `i` is operand dimension `permutation[i]`.
  std::optional<Permutation> permutation;
  /// How the buffers' elements are laid out, which needs a static bound on every size. For
  /// workgroup buffers, a swizzle that the op's `lowering_config` asks for goes before this one.
  std::optional<Swizzle> swizzle;
  /// For each operand, whether the op should run on the whole buffer, filled with neutral values
  /// past the tile. Operands past the end of the list follow `fullTilesByDefault`.
  SmallVector<bool, 4> fullTiles;
  bool fullTilesByDefault = false;
  /// Gives heap and stack buffers the tile's own sizes, and not their static bounds.
  bool exactSizes = false;

  /// These replace the ops that promotion would build. `allocate` returns a memref of the type,
  /// and is called where the buffer belongs; `deallocate` is called for heap buffers.
  std::function<Value(Builder &, MemRefType, ValueRange dynamicSizes)> allocate;
  std::function<void(Builder &, Value buffer)> deallocate;
  std::function<void(Builder &, Value source, Value target)> copy;
};

struct Promoted {
  /// The op itself or, under a permutation, the generic that replaced it.
  Operation *op;
  /// Why the op runs on partial tiles although full ones were asked for; otherwise empty.
  std::string whyPartial;
};

OrRefusal<Promoted> promote(Rewriter &rewriter, Operation *op, const PromoteOptions &options);

} // namespace opsmith
