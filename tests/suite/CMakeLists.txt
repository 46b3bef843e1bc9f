# The suite over the shipped definitions, and the tools that tests/lit/Suite runs.
add_test(NAME verifier-suite COMMAND opsmith-opt --verifier-suite)

opsmith_add_dialect(SuiteSound TD Sound.td)
opsmith_add_dialect(SuiteDead TD Faulty.td DIALECT dead HEADER_DIR dead)
opsmith_add_dialect(SuiteBroken TD Faulty.td DIALECT broken HEADER_DIR broken SOURCES Lossy.cpp)
opsmith_add_dialect(SuiteStale TD Faulty.td DIALECT stale HEADER_DIR stale)
add_executable(suite-test-opt Main.cpp)
target_link_libraries(suite-test-opt PRIVATE SuiteSound SuiteDead SuiteBroken SuiteStale OpsmithOptMain)
set_target_properties(SuiteSound SuiteDead SuiteBroken SuiteStale suite-test-opt
                      PROPERTIES EXCLUDE_FROM_ALL ON)
add_dependencies(tests suite-test-opt)
