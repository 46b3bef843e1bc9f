// RUN: opsmith-opt %s --verify-diagnostics

!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @steps(%a: !op, %b: !op, %c: !op, %d: !op) {
    %0 = transform.structured.promote %a {mapping = [#gpu.memory_space<workgroup>], copy_permutation = array<i64: 1, 2, 0>} : (!op) -> !op
    // expected-error @+1 {{attribute 'mapping' failed to satisfy constraint: Device Mapping array attribute with at most 1 elements}}
    %1 = transform.structured.promote %b {mapping = [#gpu.memory_space<workgroup>, #gpu.memory_space<private>]} : (!op) -> !op
    // expected-error @+1 {{attribute 'mapping' failed to satisfy constraint}}
    %2 = transform.structured.promote %c {mapping = [3]} : (!op) -> !op
    // expected-error @+1 {{copy_permutation is not valid}}
    %3 = transform.structured.promote %d {copy_permutation = array<i64: 0, 2>} : (!op) -> !op
    transform.yield
  }
}
