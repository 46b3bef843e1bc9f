# The tools carry these texts, so they run wherever they are copied to.
set(variables device emulated harness matrices prelude)
set(texts Device.h Emulated.cuh Harness.cuh Matrices.cuh Prelude.cuh)
foreach(variable text IN ZIP_LISTS variables texts)
  file(READ ${text} ${variable})
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${texts})
configure_file(Texts.cpp.in Texts.cpp @ONLY)

opsmith_library(CUDARuntime DEPENDS OpsmithFiber ${CMAKE_DL_LIBS})
target_sources(OpsmithCUDARuntime PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/Texts.cpp)
target_include_directories(OpsmithCUDARuntime PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
