# `cmake --build build --target tests` builds all that `ctest` needs.

function(check_has_numpy result python)
  execute_process(COMMAND ${python} -c "import numpy" RESULT_VARIABLE status ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_program(Python3_EXECUTABLE python3 VALIDATOR check_has_numpy DOC "Python 3 with NumPy" REQUIRED)
find_package(GTest REQUIRED)
find_program(OPSMITH_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

add_custom_target(tests)
foreach(tool IN ITEMS opsmith-tblgen opsmith-opt opsmith-run opsmith-cuda)
  if(TARGET ${tool})
    add_dependencies(tests ${tool})
  endif()
endforeach()

add_subdirectory(bench)
add_subdirectory(fuzz)
add_subdirectory(language)
add_subdirectory(suite)
add_subdirectory(unit)

# The manual's C++ example is a project of its own. This shows it to the warnings and the linter.
set(example ${PROJECT_SOURCE_DIR}/docs/examples/toy)
add_custom_command(OUTPUT Toy.h DEPENDS opsmith-tblgen ${example}/Toy.td VERBATIM
  COMMAND opsmith-tblgen ${example}/Toy.td --gen-header --write-if-changed -o Toy.h)
file(GLOB sources CONFIGURE_DEPENDS ${example}/*.cpp)
add_library(ManualExample OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/Toy.h ${sources})
target_include_directories(ManualExample PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ManualExample PRIVATE OpsmithDialects)
add_dependencies(tests ManualExample)

configure_file(lit/lit.site.cfg.py.in lit/lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${OPSMITH_LIT} --succinct --verbose ${CMAKE_CURRENT_BINARY_DIR}/lit
                          --param bin=$<TARGET_FILE_DIR:opsmith-opt>)

file(GLOB scripts CONFIGURE_DEPENDS gpu/test_*.py projects/test_*.py property/test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM module)
  cmake_path(GET script PARENT_PATH folder)
  cmake_path(GET folder FILENAME kind)
  add_test(NAME ${kind}.${module} COMMAND ${Python3_EXECUTABLE} -B -m unittest ${module}
           WORKING_DIRECTORY ${folder})
  set_tests_properties(${kind}.${module} PROPERTIES
    ENVIRONMENT "OPSMITH_BIN=$<TARGET_FILE_DIR:opsmith-opt>;OPSMITH_SANITIZE=${OPSMITH_SANITIZE}")
endforeach()
