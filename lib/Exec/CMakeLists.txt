opsmith_library(Exec DEPENDS OpsmithAsm OpsmithTransforms OpsmithFiber)
# The interpreter rounds after each op, so its own arithmetic must not be fused.
target_compile_options(OpsmithExec PRIVATE -ffp-contract=off)
