# Each folder depends only on those above it.
add_subdirectory(Support)
add_subdirectory(IR)
add_subdirectory(Asm)
add_subdirectory(Exec/Fiber)
add_subdirectory(Target/CUDA/Runtime)
