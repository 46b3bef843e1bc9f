file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/Main.cpp)
add_library(OpsmithGen STATIC ${sources})
target_include_directories(OpsmithGen PUBLIC .)
target_link_libraries(OpsmithGen PUBLIC OpsmithSupport LLVMTableGen)
add_executable(opsmith-tblgen Main.cpp)
target_link_libraries(opsmith-tblgen PRIVATE OpsmithGen)

# opsmith-tblgen finds the shipped definitions in ../share/opsmith/defs. A multi-config generator
# puts the programs one level deeper, in bin/<Config>.
set(share ${PROJECT_BINARY_DIR}/share)
if(is_multi_config)
  set(share ${PROJECT_BINARY_DIR}/bin/share)
endif()
file(MAKE_DIRECTORY ${share}/opsmith)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/defs ${share}/opsmith/defs SYMBOLIC)
set_property(GLOBAL PROPERTY OPSMITH_DEFS_DIR ${PROJECT_SOURCE_DIR}/defs)

foreach(script IN ITEMS new reference)
  file(GENERATE OUTPUT $<TARGET_FILE_DIR:opsmith-tblgen>/opsmith-${script} INPUT scripts/${script}.py)
endforeach()
