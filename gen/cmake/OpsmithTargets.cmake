# How Opsmith's own libraries and programs are compiled.

# What every user of Opsmith's headers needs.
add_library(OpsmithBase INTERFACE)
target_compile_features(OpsmithBase INTERFACE cxx_std_23)
target_include_directories(OpsmithBase INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
  $<INSTALL_INTERFACE:include>)
target_include_directories(OpsmithBase SYSTEM INTERFACE "$<BUILD_INTERFACE:${LLVM_INCLUDE_DIRS}>")
target_link_libraries(OpsmithBase INTERFACE LLVMSupport)
# A list of attributes is viewed in place as a list of types or maps, which are the same pointer.
target_compile_options(OpsmithBase INTERFACE -fno-strict-aliasing)
# LLVMSupport names libraries that nothing here calls; loading them would dominate start-up.
target_link_options(OpsmithBase INTERFACE $<$<PLATFORM_ID:Linux>:LINKER:--as-needed>)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

if(OPSMITH_SANITIZE)
  target_compile_options(OpsmithBase INTERFACE
    -fsanitize=${OPSMITH_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_link_options(OpsmithBase INTERFACE -fsanitize=${OPSMITH_SANITIZE})
endif()
if(OPSMITH_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  target_link_options(OpsmithBase INTERFACE -fsanitize=fuzzer-no-link)
endif()

# opsmith_library(Name [DEPENDS target...]) builds the current folder's sources as OpsmithName.
function(opsmith_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" DEPENDS)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(Opsmith${name} STATIC ${sources})
  target_link_libraries(Opsmith${name} PUBLIC OpsmithBase ${arg_DEPENDS})
endfunction()

# opsmith_shipped_dialect(Name [DEPENDS target...]) builds defs/opsmith/Dialect/Name/Name.td and
# the sources in lib/Dialect/Name as OpsmithName.
function(opsmith_shipped_dialect name)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lib/Dialect/${name}/*.cpp)
  _opsmith_add_dialect(Opsmith${name}
    TD ${PROJECT_SOURCE_DIR}/defs/opsmith/Dialect/${name}/${name}.td
    HEADER_DIR opsmith/Dialect/${name} SOURCES ${sources} ${ARGN})
endfunction()
