file(READ Helpers.cuh helpers)
file(READ Checksum.h checksum)
file(READ WeightLoader.cuh loader)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Helpers.cuh Checksum.h WeightLoader.cuh)
configure_file(Helpers.cpp.in Helpers.cpp @ONLY)

opsmith_library(CUDA DEPENDS OpsmithAsm OpsmithTransforms OpsmithCUDARuntime)
target_sources(OpsmithCUDA PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/Helpers.cpp)
