file(GLOB sources CONFIGURE_DEPENDS *Test.cpp)
add_executable(opsmith-unit-tests EXCLUDE_FROM_ALL ${sources})
target_link_libraries(opsmith-unit-tests PRIVATE
  OpsmithAsm
  OpsmithCUDA
  OpsmithExec
  OpsmithInput
  OpsmithTransforms
  GTest::gtest_main)
target_compile_definitions(opsmith-unit-tests PRIVATE OPSMITH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(tests opsmith-unit-tests)
add_test(NAME unit COMMAND opsmith-unit-tests --gtest_brief=1)
