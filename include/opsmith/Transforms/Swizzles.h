/// Swizzled buffers: asking for one, and putting its elements where the swizzle says.
///
///   %flat = memref.alloc() : memref<1024xf32>
///   %hint = iree_codegen.swizzle_hint %flat[#iree_codegen.xor_shuffle<32, 4>]
///   %tile = memref.expand_shape %hint [[0, 1]] output_shape [32, 32]
///   %x = vector.load %tile[%i, %j] : ..., vector<4xf32>       // %j is a multiple of 4
///
/// is resolved to
///
///   %x = vector.load %flat[(32 * %i + %j) xor (%i mod 8 * 4)]
///
/// Until then a hint changes nothing, and other rewrites treat it as a view. See docs/swizzles.md.
#pragma once

#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Support/Swizzle.h"
#include "opsmith/Transforms/Refusal.h"

namespace opsmith {

/// Between a swizzle and its attribute, `#iree_codegen.xor_shuffle` or `rotate_rows`.
std::optional<Swizzle> readSwizzle(Attribute attr);
Attribute getSwizzleAttr(Context &context, const Swizzle &swizzle);

/// Hints `flat`, a tensor or memref of rank 1 with no layout, and views its first elements with a
/// static `shape`. The swizzle is a bijection on it.
Value makeSwizzledView(Builder &b, Value flat, const Swizzle &swizzle, ArrayRef<int64_t> shape);

/// A swizzled tensor or memref of `type`, which is static and has no layout. `allocate` makes its
/// storage, which is rounded up to whole rows. Less than one row needs no swizzle, and gets none.
Value makeSwizzled(Builder &b, ShapedType type, const Swizzle &swizzle,
                   function_ref<Value(ShapedType)> allocate);

/// Hints the allocation that `view` is a window on, in the place of any hint that it has. Refuses
/// unless that is a static `memref.alloc` or `memref.alloca`, or a buffer of a launch.
[[nodiscard]] std::optional<Refusal> swizzleAllocation(Rewriter &rewriter, Value view,
                                                       const Swizzle &swizzle);

/// The hint, if `tensor` is a view of a hinted `tensor.empty`; otherwise null.
Operation *findHintedEmpty(Value tensor);

/// Builds `swizzle.apply(offset)`. The swizzle is a bijection.
FoldResult makeSwizzledOffset(Builder &b, const Swizzle &swizzle, FoldResult offset);

/// Swizzles the allocation that `hint`, a hint on a memref, is a view of. That rewrites every
/// access to the allocation and removes its hints; copies and structured ops become loops. A vector
/// access that stays within a chunk stays one access.
///
/// Refuses unless all of the allocation's accesses can be seen, and its hints agree.
[[nodiscard]] std::optional<Refusal> resolveSwizzleHint(Rewriter &rewriter, Operation *hint);

/// Resolves the hints on memrefs inside `root`. One that is refused is removed, with a remark.
void resolveSwizzleHints(Rewriter &rewriter, Operation *root);

/// Says at `location` that a swizzle is not applied, and why.
void remarkDroppedSwizzle(Location location, const Refusal &why);

} // namespace opsmith
