# Stops the configuration if the C++ compiler is too old for Opsmith's headers and libraries.

block()
  set(min_version_GNU 16)
  set(min_version_Clang 22)
  set(min_version ${min_version_${CMAKE_CXX_COMPILER_ID}})
  if(min_version AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS min_version)
    message(FATAL_ERROR
      "Opsmith needs GCC ${min_version_GNU} or Clang ${min_version_Clang}, but "
      "${CMAKE_CXX_COMPILER} is version ${CMAKE_CXX_COMPILER_VERSION}. Set CXX to a newer compiler, "
      "such as conda-forge's gxx=${min_version_GNU}, and configure again with --fresh.")
  endif()
endblock()
