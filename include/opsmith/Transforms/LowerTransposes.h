/// The spellings of a transpose, from the most general to the lowest.
///
///   linalg.generic {(i, j) -> (j, i), (i, j) -> (i, j)} ins(%a) outs(%b) { yield %in }
///
///   linalg.transpose ins(%a) outs(%b) permutation = [1, 0]              // specializeTranspose
///
///   %t = memref.transpose %a (i, j) -> (j, i)                           // lowerBufferTranspose
///   memref.copy %t, %b
///
///   %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %a      // expandView
///   %t = memref.reinterpret_cast %base to offset: [%offset], sizes: [%sizes#1, %sizes#0],
///                                         strides: [%strides#1, %strides#0]
///
/// Each returns the op that does the job now. See docs/transposes.md.
#pragma once

#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Transforms/Refusal.h"

namespace opsmith {

/// Spells a `linalg.generic` that only permutes its input as `linalg.transpose`, or as
/// `linalg.copy` if the permutation is the identity. Extra attributes are kept.
OrRefusal<Operation *> specializeTranspose(Rewriter &rewriter, Operation *op);

/// Spells a structured op that transposes or copies memrefs as a view and a `memref.copy`.
OrRefusal<Operation *> lowerBufferTranspose(Rewriter &rewriter, Operation *op);

/// Spells a `memref.transpose`, `subview`, `expand_shape` or `collapse_shape` as a
/// `memref.reinterpret_cast`, composed with one that made its source.
OrRefusal<Operation *> expandView(Rewriter &rewriter, Operation *op);

} // namespace opsmith
