# The package that find_package(Opsmith) finds, both in the build folder and once installed.
# The two are laid out alike: bin/, share/opsmith/defs/ and lib/cmake/Opsmith/.

function(opsmith_list_targets folder result)
  get_directory_property(found DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  get_directory_property(subfolders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    opsmith_list_targets(${subfolder} inner)
    list(APPEND found ${inner})
  endforeach()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

opsmith_list_targets(${PROJECT_SOURCE_DIR}/lib libraries)
opsmith_list_targets(${PROJECT_SOURCE_DIR}/tools programs)
set(package lib/cmake/Opsmith)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(${package}/OpsmithConfigVersion.cmake COMPATIBILITY SameMinorVersion)
configure_file(${CMAKE_CURRENT_LIST_DIR}/OpsmithConfig.cmake.in ${package}/OpsmithConfig.cmake @ONLY)
foreach(file IN ITEMS OpsmithCompiler.cmake OpsmithDialect.cmake main.cpp.in)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/${file} ${package}/${file} COPYONLY)
endforeach()

install(TARGETS OpsmithBase opsmith-tblgen ${libraries} ${programs} EXPORT Opsmith
        RUNTIME DESTINATION bin ARCHIVE DESTINATION lib)
export(EXPORT Opsmith FILE ${package}/OpsmithExports.cmake)
install(DIRECTORY ${PROJECT_BINARY_DIR}/${package}/ DESTINATION ${package} PATTERN "OpsmithExports*" EXCLUDE)
install(EXPORT Opsmith FILE OpsmithExports.cmake DESTINATION ${package})
foreach(script IN ITEMS new reference)
  install(PROGRAMS gen/scripts/${script}.py DESTINATION bin RENAME opsmith-${script})
endforeach()
install(DIRECTORY include/opsmith ${PROJECT_BINARY_DIR}/include/opsmith DESTINATION include FILES_MATCHING PATTERN "*.h")
install(DIRECTORY defs DESTINATION share/opsmith)
install(DIRECTORY docs/ DESTINATION share/doc/opsmith)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME opsmith)
set(CPACK_PACKAGE_CONTACT "The Opsmith project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "TableGen-driven op definitions, verifiers and CUDA kernels")
set(CPACK_PACKAGE_DESCRIPTION "Generates op classes, parsers, printers and verifiers from .td files.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
# Debian 12 has neither GCC 16 nor CMake 4.4, so find_package(Opsmith) checks for those instead.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "llvm-22-dev, libzstd-dev, zlib1g-dev, libboost-context-dev, python3")
include(CPack)
