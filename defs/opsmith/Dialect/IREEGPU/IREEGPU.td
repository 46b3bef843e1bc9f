// Attributes that ask for a structured op's operands to be staged in shared memory.

#ifndef OPSMITH_IREEGPU_TD
#define OPSMITH_IREEGPU_TD

include "opsmith/Dialect/IREECodegen/IREECodegen.td"

def IREEGPU_Dialect : Dialect {
  let name = "iree_gpu";
  let summary = "Requests to stage operands, in IREE's spelling";
  let cppNamespace = "::opsmith::iree_gpu";
  let header = "opsmith/Dialect/IREEGPU/IREEGPU.h";
}

def IREEGPU_LoweringConfigAttr : AttrDef<IREEGPU_Dialect, "LoweringConfig"> {
  let mnemonic = "lowering_config";
  let summary = "choices for lowering an op";
  let description = [{
    `promote_operands` lists operands to stage, and `promotion_types` says how for each.
  }];
  let parameters = (ins DictionaryAttr:$attributes);
}

def IREEGPU_DerivedThreadConfigAttr : AttrDef<IREEGPU_Dialect, "DerivedThreadConfig"> {
  let mnemonic = "derived_thread_config";
  let summary = "a copy that the block's threads share";
}

def IREEGPU_UseGlobalLoadDMAAttr : AttrDef<IREEGPU_Dialect, "UseGlobalLoadDMA"> {
  let mnemonic = "use_global_load_dma";
  let summary = "a copy that goes straight from global to shared memory";
}

def IREEGPU_SwizzleOperandAttr : AttrDef<IREEGPU_Dialect, "SwizzleOperand"> {
  let mnemonic = "swizzle_operand";
  let summary = "a copy into a swizzled buffer";
  let parameters = (ins AnyAttr:$copy_config, IREECodegen_SwizzleAttr:$swizzle);
  let assemblyFormat = "`<` struct($copy_config, $swizzle) `>`";
}

#endif
