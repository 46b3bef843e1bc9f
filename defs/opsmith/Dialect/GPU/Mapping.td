// The gpu dialect, and the attributes that place loops and buffers on the hardware.

#ifndef OPSMITH_MAPPING_TD
#define OPSMITH_MAPPING_TD

include "opsmith/OpBase.td"

def GPU_Dialect : Dialect {
  let name = "gpu";
  let summary = "Kernel launches, and the ids and barriers inside them";
  let cppNamespace = "::opsmith::gpu";
  let header = "opsmith/Dialect/GPU/GPU.h";
  let attributeRules = [When<"place == 'op'", [
    Rule<"!contains(['gpu.known_block_size', 'gpu.known_grid_size', 'gpu.known_cluster_size'], key)"
         " || (DenseI32ArrayAttr.is(value) && size(asInts(value)) == 3)",
         "expects '{key}' to be an array<i32> of 3 elements">,
    Rule<"key != 'gpu.container_module' || !isUnitAttr(value) || name(op) == 'builtin.module'",
         "cannot have '{key}', which is for modules">
  ]>];
}

defvar GPU_Axes = [EnumCase<"x", 0>, EnumCase<"y", 1>, EnumCase<"z", 2>];

let cppNamespace = GPU_Dialect.cppNamespace in {
def GPU_Dimension : I32EnumAttr<"Dimension", "an axis", GPU_Axes>;
// Linear dimensions number all threads or blocks in one row, `linear_dim_0` varying fastest.
def GPU_MappingId : I64EnumAttr<"MappingId", "an axis or a linear dimension",
    GPU_Axes # !foreach(i, !range(10), EnumCase<"linear_dim_" # i, !add(i, 3)>)>;
def GPU_AddressSpace : I32EnumAttr<"AddressSpace", "a level of memory",
    [EnumCase<"Global", 1, "global">, EnumCase<"Workgroup", 2, "workgroup">,
     EnumCase<"Private", 3, "private">]>;
}

def GPU_DimensionAttr
    : EnumAttr<GPU_Dialect, GPU_Dimension, "dim"> { let assemblyFormat = "$value"; }
// The memory space of a memref type.
def GPU_AddressSpaceAttr : EnumAttr<GPU_Dialect, GPU_AddressSpace, "address_space">;

class GPU_LoopMappingAttr<string name, string unit> : AttrDef<GPU_Dialect, name # "Mapping"> {
  let mnemonic = unit;
  let summary = "a " # unit # " mapping";
  let description = "Gives each iteration of one `scf.forall` dimension to another " # unit # ".";
  let parameters = (ins GPU_MappingId:$id);
}
def GPU_BlockMappingAttr : GPU_LoopMappingAttr<"Block", "block">;
def GPU_WarpgroupMappingAttr : GPU_LoopMappingAttr<"Warpgroup", "warpgroup">;
def GPU_WarpMappingAttr : GPU_LoopMappingAttr<"Warp", "warp">;
def GPU_ThreadMappingAttr : GPU_LoopMappingAttr<"Thread", "thread">;
def GPU_LaneMappingAttr : GPU_LoopMappingAttr<"Lane", "lane">;

def GPU_MemorySpaceMappingAttr : AttrDef<GPU_Dialect, "MemorySpaceMapping"> {
  let mnemonic = "memory_space";
  let summary = "a memory space mapping";
  let description = "Says where a schedule step puts the buffers that it allocates.";
  let parameters = (ins GPU_AddressSpace:$address_space);
}

def GPU_MappingMaskAttr : AttrDef<GPU_Dialect, "MappingMask"> {
  let mnemonic = "mask";
  let summary = "a mapping mask";
  let description = "Has a bit for each unit that a linear mapping may use. It cannot be compiled.";
  let parameters = (ins I64Attr:$mask);
  let examples = ["module attributes {app.units = #gpu.mask<12>} {}"];
}

def DeviceMappingAttr
    : AnyAttrOf<[GPU_BlockMappingAttr, GPU_WarpgroupMappingAttr, GPU_WarpMappingAttr,
                 GPU_ThreadMappingAttr, GPU_LaneMappingAttr, GPU_MemorySpaceMappingAttr,
                 GPU_MappingMaskAttr]>;
def DeviceMappingArrayAttr
    : TypedArrayAttrBase<DeviceMappingAttr, "Device Mapping array attribute">;

#endif
