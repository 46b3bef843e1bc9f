// Corners of schedules, valid or not.

!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0 = transform.structured.match ops{[]} interface{TilingInterface} attributes{a = 1} filter_result_type = f32 filter_operand_types = [f32] in %g : (!any) -> !any
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0 = transform.structured.match attributes {iterator_types = [#linalg.iterator_type<parallel>]} in %g : (!any) -> !transform.op<"a.b">
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0 = transform.structured.match in %g {ops = ["a"]} : (!any) -> (!any)
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0:3 = transform.structured.tile_using_for %h tile_sizes [%p, [4], 0] interchange = [1, 0] : (!any, !transform.param<i64>) -> (!any, !any, !any)
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0:2 = transform.structured.tile_using_for %h tile_sizes [2] {interchange = [0]} : (!any) -> (!any, !any)
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0 = transform.structured.tile_using_for %h tile_sizes [] : (!any) -> !any
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0:2 = transform.structured.tile_using_for %h tile_sizes [%g : !any] : (!any, !any) -> (!any, !any)
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0:2 = transform.structured.tile_using_forall %h tile_sizes *(%g) : (!any, !any) -> (!any, !any)
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0:2 = transform.structured.tile_using_forall %h num_threads [%p, 2] tile_sizes [] ( mapping = [ ] ) : (!any, !transform.param<i64>) -> (!any, !any)
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0:2 = transform.structured.tile_using_forall %h tile_sizes [2] num_threads [2] : (!any) -> (!any, !any)
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0:2 = transform.structured.tile_using_forall %h tile_sizes [2] {mapping = [#gpu.block<x>]} : (!any) -> (!any, !any)
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0:3 = transform.structured.pad %h pad_to_multiple_of [%p] use_prescribed_tensor_shapes {padding_dimensions = [0], transpose_paddings = [[1, 0], []], copy_back_op = "none", pack_paddings = [1], padding_values = ["foo", 0]} : (!any, !transform.param<i64>) -> (!any, !any, !any)
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0:3 = transform.structured.pad %h pad_to_multiple_of [] : (!any) -> (!any, !any, !any)
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0:3 = transform.structured.pad %h pad_to_multiple_of [2, 2] : (!any) -> (!any, !any, !any)
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0 = transform.structured.hoist_pad %h by 1 loops, transpose by [] : (!any) -> !any
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0 = transform.structured.hoist_pad %h by 1 loops, transpose by [1, 1] : (!any) -> !any
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0 = transform.structured.promote %h {operands_to_promote = [0], use_full_tile_buffers = [false], use_full_tiles_by_default, use_alloca, alignment = 32, memory_space = #gpu.address_space<workgroup>, force_full_tiles = [false]} : (!any) -> !any
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0 = transform.structured.generalize %h : !any
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    transform.structured.generalize %h : (!any) -> !any
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0 = transform.structured.interchange %h iterator_interchange = [-3, 1] : (!any) -> !any
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0 = transform.structured.interchange %h iterator_interchange = [] : (!any) -> !any
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0 = transform.structured.interchange %h {iterator_interchange = array<i64: 1, 0>} : (!any) -> !any
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0 = transform.structured.generalize %g : (!any) -> !any
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0 = transform.merge_handles %h, %g : !any
    %1 = transform.merge_handles %p : !transform.param<i64>
    transform.split_handle %g : (!any) -> ()
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0 = transform.merge_handles %h, %g {deduplicate} : !any
    %1:2 = transform.split_handle %0 {pass_through_empty_handle = true, fail_on_payload_too_small = false} : (!any) -> (!any, !any)
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0 = transform.get_parent_op %g {nth_parent = 1, isolated_from_above, deduplicate, allow_empty_results} : (!any) -> !any
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    transform.apply_patterns to %g {
    } {max_iterations = 1} : !any
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    transform.apply_patterns to %g {
    ^bb0:
    } : !any
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    transform.apply_patterns to %g {
    ^bb0(%x: !any):
      transform.apply_cse to %g : !any
    } : !any
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0 = transform.gpu.map_forall_to_blocks %h generate_gpu_launch grid_dims = [1, 2, 3] : (!any) -> !any
    %1 = transform.gpu.map_nested_forall_to_threads %0 block_dims = [] sync_after_distribute = false warp_size = 64 : (!any) -> !any
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0 = transform.gpu.map_forall_to_blocks %h { generate_gpu_launch } : (!any) -> !any
    %1 = transform.gpu.map_nested_forall_to_threads %0 block_dims = [1] sync_after_distribute = true : (!any) -> !any
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    transform.sequence %g, %p : !any, !transform.param<i64> failures(propagate) attributes {a} {
    ^bb0(%a: !any, %b: !transform.param<i64>):
      yield
    }
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    transform.sequence %g, %p : (!any, !transform.param<i64>) failures(propagate) {
    ^bb0(%a: !any, %b: !transform.param<i64>):
      apply_cse to %a : !any
    }
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    transform.sequence failures(propagate) {
    ^bb0(%a: !any):
    }
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    transform.sequence %g : !any failures(propagate) {
    ^bb0(%a: !any):
      %0 = transform.structured.generalize %a : (!any) -> !any
    }
    transform.yield
  }
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0 = transform.structured.generalize %h : (!any) -> !any
    %1 = transform.structured.generalize %h : (!any) -> !any
    transform.yield
  }
}
// -----
transform.sequence failures(propagate) {
^bb0(%a: !transform.any_op):
  %0 = transform.structured.generalize %a : (!transform.any_op) -> !transform.any_op
  %1 = transform.structured.generalize %a : (!transform.any_op) -> !transform.any_op
}
// -----
transform.sequence failures(propagate) {
^bb0(%a: !transform.any_op):
  %0 = arith.constant 1 : i32
}
// -----
transform.sequence failures(propagate) {
^bb0(%a: !transform.any_op):
  %0 = sequence %a : !transform.any_op -> !transform.any_op failures(suppress) {
  ^bb0(%b: !transform.any_op):
    yield
  }
}
// -----
transform.sequence failures(propagate) {
^bb0(%a: !transform.any_op, %b: !transform.any_value):
  %0 = merge_handles %a : !transform.any_op
  %1 = merge_handles %a : !transform.any_op
  %2 = split_handle %a : (!transform.any_op) -> !transform.any_op
}
// -----
transform.sequence failures(propagate) {
}
// -----
module attributes {transform.with_named_sequence} {
  transform.named_sequence @a(%x: !transform.any_op) {
  }
}
// -----
module attributes {transform.with_named_sequence} {
  transform.named_sequence @a() {
  }
}
// -----
module attributes {transform.with_named_sequence} {
  transform.named_sequence @a(%x: !transform.any_op) {
    apply_cse to %x : !transform.any_op
  }
}
// -----
module attributes {transform.with_named_sequence} {
  transform.named_sequence @a(%x: !transform.any_op) {
    yield
  }
}
// -----
module attributes {transform.with_named_sequence} {
  transform.named_sequence @a(%x: !transform.any_op) -> !transform.any_op {
    transform.yield
  }
}
// -----
module attributes {transform.with_named_sequence} {
  transform.named_sequence @a(%x: !transform.any_op) -> !transform.op<"a"> {
    transform.yield %x : !transform.any_op
  }
}
// -----
module attributes {transform.with_named_sequence} {
  transform.named_sequence @a(!transform.any_op {transform.readonly})
}
// -----
module attributes {transform.with_named_sequence} {
  transform.named_sequence private @a(!transform.any_op {transform.readonly}, i32 {transform.consumed}) attributes {a}
}
// -----
module attributes {transform.with_named_sequence} {
  transform.named_sequence @a(%x: !transform.any_op {transform.consumed}) {
    transform.yield
  }
}
// -----
module {
  transform.named_sequence @a() {
    transform.yield
  }
}
// -----
func.func @a() {
  transform.yield
}
// -----
transform.yield
// -----
module attributes {x.a = [dense<[(1.0, 2.0)]> : tensor<1xcomplex<f32>>, dense<(true, false)> : tensor<complex<i1>>, dense<0x7FC00000> : tensor<2xf32>, dense<["a", "b"]> : tensor<2x!transform.any_op>]} {}
