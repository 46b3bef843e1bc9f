// Convolutions and poolings. Einsum.td explains the subscripts. `n` is the batch, `c` the
// input channel, `f` the output channel, `g` the group, `m` the channel multiplier, and `d`, `h`
// and `w` are the spatial dimensions.

#ifndef OPSMITH_LINALG_CONVOLUTIONS_TD
#define OPSMITH_LINALG_CONVOLUTIONS_TD

include "opsmith/Dialect/Linalg/Einsum.td"

let summary = "Adds a convolution with no batch, channels, strides or dilations" in {
def Linalg_Conv1DOp : Linalg_SumOfProductsOp<"conv_1d", "wW", "w", "W", "w">;
def Linalg_Conv2DOp : Linalg_SumOfProductsOp<"conv_2d", "hwHW", "hw", "HW", "hw">;
def Linalg_Conv3DOp : Linalg_SumOfProductsOp<"conv_3d", "dhwDHW", "dhw", "DHW", "dhw">;
}

class Linalg_ConvSummary<string kind, string input, string filter> {
  string text = "Adds a " # kind # !cond(!ge(!find(filter, "g"), 0) : "grouped ",
                                         !lt(!find(filter, "f"), 0) : "depthwise ", true : "")
      # "convolution of an " # !toupper(input) # " input with a filter in " # !toupper(filter);
}
class Linalg_ConvOp<string mnemonic, string loops, string input, string filter, string output>
    : Linalg_SumOfProductsOp<mnemonic, loops, input, filter, output, 1> {
  let summary = Linalg_ConvSummary<"", input, filter>.text;
}
class Linalg_QuantizedConvOp<string mnemonic, string loops, string input, string filter,
                             string output>
    : Linalg_QuantizedOp<mnemonic, loops, input, filter, output, 1> {
  let summary = Linalg_ConvSummary<"quantized ", input, filter>.text;
}

def Linalg_Conv1DNcwFcwOp : Linalg_ConvOp<"conv_1d_ncw_fcw", "nfwcW", "ncw", "fcW", "nfw">;
def Linalg_Conv1DNwcWcfOp : Linalg_ConvOp<"conv_1d_nwc_wcf", "nwfWc", "nwc", "Wcf", "nwf">;
def Linalg_Conv2DNchwFchwOp : Linalg_ConvOp<"conv_2d_nchw_fchw", "nfhwcHW", "nchw", "fcHW", "nfhw">;
def Linalg_Conv2DNchwFchwQOp
    : Linalg_QuantizedConvOp<"conv_2d_nchw_fchw_q", "nfhwcHW", "nchw", "fcHW", "nfhw">;
def Linalg_Conv2DNhwcFhwcOp : Linalg_ConvOp<"conv_2d_nhwc_fhwc", "nhwfHWc", "nhwc", "fHWc", "nhwf">;
def Linalg_Conv2DNhwcFhwcQOp
    : Linalg_QuantizedConvOp<"conv_2d_nhwc_fhwc_q", "nhwfHWc", "nhwc", "fHWc", "nhwf">;
def Linalg_Conv2DNhwcHwcfOp : Linalg_ConvOp<"conv_2d_nhwc_hwcf", "nhwfHWc", "nhwc", "HWcf", "nhwf">;
def Linalg_Conv2DNhwcHwcfQOp
    : Linalg_QuantizedConvOp<"conv_2d_nhwc_hwcf_q", "nhwfHWc", "nhwc", "HWcf", "nhwf">;
def Linalg_Conv3DNcdhwFcdhwOp
    : Linalg_ConvOp<"conv_3d_ncdhw_fcdhw", "nfdhwcDHW", "ncdhw", "fcDHW", "nfdhw">;
def Linalg_Conv3DNdhwcDhwcfOp
    : Linalg_ConvOp<"conv_3d_ndhwc_dhwcf", "ndhwfDHWc", "ndhwc", "DHWcf", "ndhwf">;
def Linalg_Conv3DNdhwcDhwcfQOp
    : Linalg_QuantizedConvOp<"conv_3d_ndhwc_dhwcf_q", "ndhwfDHWc", "ndhwc", "DHWcf", "ndhwf">;

def Linalg_Conv2DNgchwFgchwOp
    : Linalg_ConvOp<"conv_2d_ngchw_fgchw", "ngfhwcHW", "ngchw", "fgcHW", "ngfhw">;
def Linalg_Conv2DNgchwGfchwOp
    : Linalg_ConvOp<"conv_2d_ngchw_gfchw", "ngfhwcHW", "ngchw", "gfcHW", "ngfhw">;
def Linalg_Conv2DNgchwGfchwQOp
    : Linalg_QuantizedConvOp<"conv_2d_ngchw_gfchw_q", "ngfhwcHW", "ngchw", "gfcHW", "ngfhw">;
def Linalg_Conv2DNhwgcGfhwcOp
    : Linalg_ConvOp<"conv_2d_nhwgc_gfhwc", "nhwgfHWc", "nhwgc", "gfHWc", "nhwgf">;
def Linalg_Conv2DNhwgcGfhwcQOp
    : Linalg_QuantizedConvOp<"conv_2d_nhwgc_gfhwc_q", "nhwgfHWc", "nhwgc", "gfHWc", "nhwgf">;

def Linalg_DepthwiseConv1DNcwCwOp
    : Linalg_ConvOp<"depthwise_conv_1d_ncw_cw", "nwcW", "ncw", "cW", "ncw">;
def Linalg_DepthwiseConv1DNwcWcOp
    : Linalg_ConvOp<"depthwise_conv_1d_nwc_wc", "nwcW", "nwc", "Wc", "nwc">;
def Linalg_DepthwiseConv1DNwcWcmOp
    : Linalg_ConvOp<"depthwise_conv_1d_nwc_wcm", "nwcmW", "nwc", "Wcm", "nwcm">;
def Linalg_DepthwiseConv2DNchwChwOp
    : Linalg_ConvOp<"depthwise_conv_2d_nchw_chw", "nhwcHW", "nchw", "cHW", "nchw">;
def Linalg_DepthwiseConv2DNhwcHwcOp
    : Linalg_ConvOp<"depthwise_conv_2d_nhwc_hwc", "nhwcHW", "nhwc", "HWc", "nhwc">;
def Linalg_DepthwiseConv2DNhwcHwcQOp
    : Linalg_QuantizedConvOp<"depthwise_conv_2d_nhwc_hwc_q", "nhwcHW", "nhwc", "HWc", "nhwc">;
def Linalg_DepthwiseConv2DNhwcHwcmOp
    : Linalg_ConvOp<"depthwise_conv_2d_nhwc_hwcm", "nhwcmHW", "nhwc", "HWcm", "nhwcm">;
def Linalg_DepthwiseConv2DNhwcHwcmQOp
    : Linalg_QuantizedConvOp<"depthwise_conv_2d_nhwc_hwcm_q", "nhwcmHW", "nhwc", "HWcm", "nhwcm">;
def Linalg_DepthwiseConv3DNcdhwCdhwOp
    : Linalg_ConvOp<"depthwise_conv_3d_ncdhw_cdhw", "ndhwDHWc", "ncdhw", "cDHW", "ncdhw">;
def Linalg_DepthwiseConv3DNdhwcDhwcOp
    : Linalg_ConvOp<"depthwise_conv_3d_ndhwc_dhwc", "ndhwDHWc", "ndhwc", "DHWc", "ndhwc">;
def Linalg_DepthwiseConv3DNdhwcDhwcmOp
    : Linalg_ConvOp<"depthwise_conv_3d_ndhwc_dhwcm", "ndhwmDHWc", "ndhwc", "DHWcm", "ndhwcm">;

// `suffix` ends the op's name, and `combiner` is the function that its body calls.
class Linalg_PoolingKind<string suffix_, string combiner_, string noun_, bit isUnsigned_ = 0> {
  string suffix = suffix_;
  string combiner = combiner_;
  string noun = noun_;
  bit isUnsigned = isUnsigned_;
}
def Linalg_SumPooling : Linalg_PoolingKind<"sum", "add", "sum">;
def Linalg_MaxPooling : Linalg_PoolingKind<"max", "max", "maximum">;
def Linalg_MinPooling : Linalg_PoolingKind<"min", "min", "minimum">;
def Linalg_MaxUnsignedPooling
    : Linalg_PoolingKind<"max_unsigned", "maxUnsigned", "unsigned maximum", 1>;
def Linalg_MinUnsignedPooling
    : Linalg_PoolingKind<"min_unsigned", "minUnsigned", "unsigned minimum", 1>;

class Linalg_PoolingOp<string layout, string window, Linalg_PoolingKind kind>
    : Linalg_EinsumOp<"pooling_" # layout # "_" # kind.suffix, layout # window, 2,
                      [layout, window, layout], 1> {
  let summary = "Takes the " # kind.noun # " of each window of an " # !toupper(layout) # " input";
  let description = "`out" # elements[2] # "` becomes the " # kind.noun # " of itself and every `a"
      # elements[0] # "`. The second input has the window's shape; its elements are not used.";
  let rules = [Linalg_SumsNumbers] # !if(kind.isUnsigned, [Linalg_NoBooleanInit], []<Check>);
  let body = "[" # kind.combiner # "(outs[0], convert(ins[0], outs[0], TypeFn."
      # !if(kind.isUnsigned, "cast_unsigned", "cast_signed") # "))]";
  let exampleElement = !if(kind.isUnsigned, "i32", "f32");
}

def Linalg_PoolingNcwSumOp : Linalg_PoolingOp<"ncw", "W", Linalg_SumPooling>;
def Linalg_PoolingNcwMaxOp : Linalg_PoolingOp<"ncw", "W", Linalg_MaxPooling>;
def Linalg_PoolingNwcSumOp : Linalg_PoolingOp<"nwc", "W", Linalg_SumPooling>;
def Linalg_PoolingNwcMaxOp : Linalg_PoolingOp<"nwc", "W", Linalg_MaxPooling>;
def Linalg_PoolingNwcMinOp : Linalg_PoolingOp<"nwc", "W", Linalg_MinPooling>;
def Linalg_PoolingNwcMaxUnsignedOp : Linalg_PoolingOp<"nwc", "W", Linalg_MaxUnsignedPooling>;
def Linalg_PoolingNwcMinUnsignedOp : Linalg_PoolingOp<"nwc", "W", Linalg_MinUnsignedPooling>;
def Linalg_PoolingNchwSumOp : Linalg_PoolingOp<"nchw", "HW", Linalg_SumPooling>;
def Linalg_PoolingNchwMaxOp : Linalg_PoolingOp<"nchw", "HW", Linalg_MaxPooling>;
def Linalg_PoolingNhwcSumOp : Linalg_PoolingOp<"nhwc", "HW", Linalg_SumPooling>;
def Linalg_PoolingNhwcMaxOp : Linalg_PoolingOp<"nhwc", "HW", Linalg_MaxPooling>;
def Linalg_PoolingNhwcMinOp : Linalg_PoolingOp<"nhwc", "HW", Linalg_MinPooling>;
def Linalg_PoolingNhwcMaxUnsignedOp : Linalg_PoolingOp<"nhwc", "HW", Linalg_MaxUnsignedPooling>;
def Linalg_PoolingNhwcMinUnsignedOp : Linalg_PoolingOp<"nhwc", "HW", Linalg_MinUnsignedPooling>;
def Linalg_PoolingNdhwcSumOp : Linalg_PoolingOp<"ndhwc", "DHW", Linalg_SumPooling>;
def Linalg_PoolingNdhwcMaxOp : Linalg_PoolingOp<"ndhwc", "DHW", Linalg_MaxPooling>;
def Linalg_PoolingNdhwcMinOp : Linalg_PoolingOp<"ndhwc", "DHW", Linalg_MinPooling>;

#endif
