// Kernel launches, and the ids and barriers inside them.

#ifndef OPSMITH_GPU_TD
#define OPSMITH_GPU_TD

include "opsmith/Dialect/GPU/Mapping.td"

class GPU_Op<string mnemonic, list<Trait> traits = []> : Op<GPU_Dialect, mnemonic, traits>;

def GPU_AsyncToken : TypeDef<GPU_Dialect, "AsyncToken"> {
  let mnemonic = "async.token";
  let summary = "async token type";
  let description = "Orders a launch after others.";
}

// `blocks(%x, %y, %z) in (%nx = %a, %ny = %b, %nz = %c)`.
class GPU_LevelFormat<string keyword, string ids, string level> {
  defvar sizes = !foreach(axis, ["X", "Y", "Z"],
                          "$" # level # "Dim" # axis # " `=` $" # level # "Size" # axis);
  string text = "`" # keyword # "` `(` $" # ids # " `)` `in` ` ` `(` "
                # !interleave(sizes, " `,` ") # " `)` ";
}

class GPU_DimArgs<string level, string types> {
  list<BlockArgs> list_ = !foreach(axis, ["X", "Y", "Z"],
                                   BlockArgs<level # "Dim" # axis, "body", types>);
}

defvar GPU_ClusterIndices = "repeat(indexType(), present(clusterSizeX) ? ";
defvar GPU_FirstBuffer = "(present(clusterSizeX) ? 18 : 12)";

def GPU_LaunchOp : GPU_Op<"launch",
    [AttrSizedOperandSegments, AutomaticAllocationScope, RecursiveMemoryEffects]> {
  let summary = "Runs a region on a grid of blocks of threads";
  let description = [{
    Every thread runs the whole body. Each block has its own `workgroup` buffers, and each thread
    its own `private` ones.
  }];
  let arguments = (ins Variadic<GPU_AsyncToken>:$asyncDependencies,
                       Index:$gridSizeX, Index:$gridSizeY, Index:$gridSizeZ,
                       Index:$blockSizeX, Index:$blockSizeY, Index:$blockSizeZ,
                       Optional<Index>:$clusterSizeX, Optional<Index>:$clusterSizeY,
                       Optional<Index>:$clusterSizeZ, Optional<I32>:$dynamicSharedMemorySize,
                       OptionalAttr<FlatSymbolRefAttr>:$module,
                       OptionalAttr<FlatSymbolRefAttr>:$function,
                       DiscardableAttr<OptionalAttr<ConfinedAttr<I64Attr,
                           [IntNonNegative]>>>:$workgroup_attributions);
  let results = (outs Optional<GPU_AsyncToken>:$asyncToken);
  let regions = (region MinSizedRegion<1>:$body);
  let blockArguments =
      [BlockArgs<"blockIds", "body", "repeat(indexType(), 3)">,
       BlockArgs<"threadIds", "body", "repeat(indexType(), 3)">]
      # GPU_DimArgs<"grid", "indexType()">.list_ # GPU_DimArgs<"block", "indexType()">.list_
      # [BlockArgs<"clusterIds", "body", GPU_ClusterIndices # "3 : 0)">]
      # GPU_DimArgs<"cluster", GPU_ClusterIndices # "1 : 0)">.list_
      # [BlockArgs<"workgroupBuffers", "body",
                   "slice(dropFront(type(arguments(body)), " # !cast<string>(GPU_FirstBuffer)
                   # "), 0, workgroup_attributions)">,
         BlockArgs<"privateBuffers", "body">];
  let rules = [
    Rule<"allEqual([present(clusterSizeX), present(clusterSizeY), present(clusterSizeZ)])",
         "cluster sizes must be all present or all absent">,
    Let<"buffers", "dropFront(arguments(body), " # !cast<string>(GPU_FirstBuffer) # ")">,
    Rule<"workgroup_attributions <= size(buffers)", "unexpected number of region arguments">,
    ForEach<"i", "indices(buffers)", Checks<[
      Rule<"isMemRef(buffers[i])", "expected memref type in attribution">,
      Let<"space", "i < workgroup_attributions ? AddressSpace.Workgroup : AddressSpace.Private">,
      Rule<"!AddressSpaceAttr.is(memorySpace(buffers[i])) "
           "|| AddressSpaceAttr.value(memorySpace(buffers[i])) == space",
           "expected memory space {space} in attribution">
    ]>>,
    Rule<"all(!isTerminator(lastOp(b)) || TerminatorOp.is(lastOp(b)) "
         "|| size(successorsOf(lastOp(b))) > 0 for b in blocks(body))",
         "expected 'gpu.terminator' or a terminator with successors">
  ];
  let assemblyFormat =
      "(`async` implied(type($asyncToken) = AsyncTokenType.get()))? "
      "(` ` `[` $asyncDependencies^ `]`)? "
      # "(" # !subst("SizeX", "SizeX^",
                     GPU_LevelFormat<"clusters", "clusterIds", "cluster">.text) # ")? "
      # GPU_LevelFormat<"blocks", "blockIds", "grid">.text
      # GPU_LevelFormat<"threads", "threadIds", "block">.text # [{
    (`dynamic_shared_memory_size` $dynamicSharedMemorySize^)?
    (`module` `(` $module^ `)`)? (`function` `(` $function^ `)`)?
    (`workgroup` `(` typed($workgroupBuffers)^ `)`)? (`private` `(` typed($privateBuffers)^ `)`)?
    implied($workgroup_attributions = size(workgroupBuffers)) $body attr-dict
  }];
  let examples = [[{
    func.func @fill(%out: memref<?xf32>, %x: f32, %n: index) {
      %c1 = arith.constant 1 : index
      gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
                 threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1) {
        memref.store %x, %out[%tx] : memref<?xf32>
        gpu.terminator
      }
      return
    }
  }], [{
    func.func @with_buffers(%n: index) {
      %c1 = arith.constant 1 : index
      gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
                 threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1)
                 workgroup(%tile : memref<32xf32, #gpu.address_space<workgroup>>)
                 private(%sums : memref<4xf32, #gpu.address_space<private>>) {
        gpu.terminator
      }
      return
    }
  }]];
}

def GPU_TerminatorOp : GPU_Op<"terminator", [Pure, Terminator, HasParent<"LaunchOp">]> {
  let summary = "Ends a thread";
  let description = "The last op of a launch's body.";
  let assemblyFormat = "attr-dict";
  let examples = [[{
    func.func @idle(%n: index) {
      %c1 = arith.constant 1 : index
      gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
                 threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1) {
        gpu.terminator
      }
      return
    }
  }]];
}

class GPU_IndexOp<string mnemonic, string summary_> : GPU_Op<mnemonic, [Pure]> {
  let summary = summary_;
  let description = [{
    The answer is for one axis of the enclosing launch. `upper_bound` promises a limit on that
    axis's size.
  }];
  let arguments = (ins GPU_DimensionAttr:$dimension, OptionalAttr<IndexAttr>:$upper_bound);
  let results = (outs Index:$result);
  let assemblyFormat = "$dimension (`upper_bound` $upper_bound^)? attr-dict";
  let resultNames = [ResultName<"result", mnemonic # "_{dimension}">];
  let examples = [InFunction<"", "%i = gpu." # mnemonic # " x">.text];
}

def GPU_ThreadIdOp : GPU_IndexOp<"thread_id", "Gives the thread's position in its block">;
def GPU_BlockIdOp : GPU_IndexOp<"block_id", "Gives the block's position in the grid">;
def GPU_BlockDimOp : GPU_IndexOp<"block_dim", "Gives the number of threads in a block">;
def GPU_GridDimOp : GPU_IndexOp<"grid_dim", "Gives the number of blocks in the grid">;

def GPU_BarrierOp : GPU_Op<"barrier"> {
  let summary = "Waits for all threads of the block";
  let description = [{
    All must reach the same barrier. Each then sees what the others wrote before it.
  }];
  let assemblyFormat = "attr-dict";
  let examples = [[{
    func.func @exchange(%shared: memref<32xf32>, %x: f32, %mine: index, %other: index) {
      memref.store %x, %shared[%mine] : memref<32xf32>
      gpu.barrier
      %y = memref.load %shared[%other] : memref<32xf32>
      return
    }
  }]];
}

#endif
