cmake_minimum_required(VERSION 4.4)
project(Opsmith VERSION 0.1.0 LANGUAGES C CXX)

option(OPSMITH_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(OPSMITH_FUZZ "Build the fuzzers, and instrument all code for them; needs Clang" OFF)
set(OPSMITH_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(gen/cmake/OpsmithCompiler.cmake)

get_property(is_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(PROJECT_IS_TOP_LEVEL AND NOT is_multi_config AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(LLVM 22.1 CONFIG REQUIRED)

include(gen/cmake/OpsmithTargets.cmake)
include(gen/cmake/OpsmithDialect.cmake)

add_subdirectory(gen)
add_subdirectory(lib)
add_subdirectory(tools)

if(PROJECT_IS_TOP_LEVEL)
  include(gen/cmake/OpsmithPackage.cmake)
else()
  # Inside another project, build only what that project uses.
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

if(OPSMITH_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
