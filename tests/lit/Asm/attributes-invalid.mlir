// RUN: opsmith-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect

// Types and attributes that MLIR refuses too.

// expected-error @below {{integer bitwidth is limited}}
#a = i16777216

// -----
// expected-error @below {{expected 'x' in dimension list}}
#a = tensor<4f32>

// -----
// expected-error @below {{invalid dimension}}
#a = tensor<99999999999999999999xf32>

// -----
// expected-error @below {{invalid tensor element type 'memref<f32>'}}
#a = tensor<4xmemref<f32>>

// -----
// expected-error @below {{cannot apply encoding to unranked tensor}}
#a = tensor<*xf32, 1>

// -----
// expected-error @below {{positive constant sizes}}
#a = vector<0xf32>

// -----
// expected-error @below {{invalid vector element type}}
#a = vector<2xcomplex<f32>>

// -----
// expected-error @below {{invalid complex element type}}
#a = complex<index>

// -----
// expected-error @below {{mismatch between rank and layout: 1 != 2}}
#a = memref<2xf32, strided<[1, 2]>>

// -----
// expected-error @below {{memory space to be last}}
#a = memref<2xf32, 1, strided<[1]>>

// -----
// expected-error @below {{unsupported memory space}}
#a = memref<2xf32, [1]>

// -----
// expected-error @below {{out of range for type 'i8'}}
#a = 256 : i8

// -----
// expected-error @below {{out of range for type 'si8'}}
#a = 128 : si8

// -----
// expected-error @below {{negative integer literal not valid}}
#a = -1 : ui8

// -----
// expected-error @below {{floating point value not valid}}
#a = 1.0 : i32

// -----
// expected-error @below {{hexadecimal float constant out of range}}
#a = 0x1FFFF : f16

// -----
// expected-error @below {{unknown escape}}
#a = "a\q"

// -----
// expected-error @below {{duplicate key 'a'}}
#a = {a, a}

// -----
// expected-error @below {{whole bytes}}
#a = array<i4: 1>

// -----
// expected-error @below {{'true' or 'false'}}
#a = array<i1: 1>

// -----
// expected-error @below {{inferred shape of elements literal ([1]) does not match}}
#a = dense<[1]> : tensor<2xi32>

// -----
// expected-error @below {{not consistent between elements}}
#a = dense<[[1], 2]> : tensor<2x1xi32>

// -----
// expected-error @below {{not consistent between elements}}
#a = dense<[[], [[]]]> : tensor<2x0xi32>

// -----
// expected-error @below {{parsed zero elements}}
#a = dense<> : tensor<2xi32>

// -----
// expected-error @below {{must have static shape}}
#a = dense<1> : tensor<?xi32>

// -----
// expected-error @below {{hex data size is invalid}}
#a = dense<"0x0000803F00"> : tensor<2xf32>

// -----
// expected-error @below {{expected complex elements}}
#a = dense<1.0> : tensor<2xcomplex<f32>>

// -----
// expected-error @below {{not contained within the shape}}
#a = sparse<[[0, 2]], [1]> : tensor<2x2xi32>

// -----
// expected-error @below {{redefinition of identifier 'i'}}
#a = affine_map<(i, i) -> (i)>

// -----
// expected-error @below {{undeclared identifier 'j'}}
#a = affine_map<(i) -> (j)>

// -----
// expected-error @below {{non-affine expression}}
#a = affine_map<(i, j) -> (i * j)>

// -----
// expected-error @below {{non-affine expression}}
#a = affine_map<(i, j) -> (2 mod j)>

// -----
// expected-error @below {{does not match previous definition}}
#a = [distinct[1]<>, distinct[1]<1>]

// -----
// expected-error @below {{undefined symbol alias id 'missing'}}
#a = #missing

// -----
// expected-error @below {{unbalanced ']'}}
#a = !other.name<a]>

// -----
// expected-error @below {{did you mean 'gpu.address_space'?}}
#a = #gpu.adress_space<private>

// -----
// expected-error @below {{did you mean 'nnan'?}}
#a = #arith.fastmath<nnam>
