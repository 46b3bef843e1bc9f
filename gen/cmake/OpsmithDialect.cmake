# The functions that a dialect's project calls. docs/cmake.md is their manual.

# opsmith_add_dialect(Name TD File.td [DIALECT name] [HEADER_DIR dir] [INCLUDE_DIRS dir...]
#                     [SOURCES file...] [DEPENDS target...] [LIMIT_FACTOR n])
function(opsmith_add_dialect name)
  _opsmith_add_dialect(${ARGV})
  # These are archives, so a program takes in only the shipped dialects that the .td file includes.
  target_link_libraries(${name} PUBLIC OpsmithDialects)
  # For the headers of native functions. Searched last, the folder can hide no other header.
  list(GET input 0 file)
  cmake_path(GET file PARENT_PATH folder)
  target_compile_options(${name} PRIVATE -idirafter${folder})
  add_custom_target(${name}-reference
    COMMAND $<TARGET_FILE_DIR:opsmith-tblgen>/opsmith-reference -o ${base}.md ${input}
    DEPENDS opsmith-tblgen
    COMMENT "Writing ${base}.md"
    VERBATIM)
endfunction()

# Sets `base` to the generated files' path less its extension, and `input` to what names the dialect
# on opsmith-tblgen's command line.
function(_opsmith_add_dialect name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TD;DIALECT;HEADER_DIR;LIMIT_FACTOR"
                        "INCLUDE_DIRS;SOURCES;DEPENDS")
  if(NOT arg_TD OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: opsmith_add_dialect(${name} TD File.td ...)")
  endif()
  cmake_path(ABSOLUTE_PATH arg_TD)
  cmake_path(GET arg_TD STEM LAST_ONLY stem)
  if(arg_DIALECT AND NOT arg_HEADER_DIR)
    string(APPEND stem _${arg_DIALECT})
  endif()
  set(root ${PROJECT_BINARY_DIR}/include)
  cmake_path(APPEND root ${arg_HEADER_DIR} ${stem} OUTPUT_VARIABLE base)
  get_property(taken GLOBAL PROPERTY OPSMITH_GENERATED_FILES)
  if(base IN_LIST taken)
    message(FATAL_ERROR "${name} and another dialect both generate ${stem}.h; give one a HEADER_DIR")
  endif()
  set_property(GLOBAL APPEND PROPERTY OPSMITH_GENERATED_FILES ${base})
  cmake_path(GET base PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})

  set(input ${arg_TD})
  set(include_dirs "")
  foreach(dir IN LISTS arg_INCLUDE_DIRS)
    cmake_path(ABSOLUTE_PATH dir)
    list(APPEND include_dirs ${dir})
    list(APPEND input -I ${dir})
  endforeach()
  if(arg_DIALECT)
    list(APPEND input --dialect=${arg_DIALECT})
  endif()
  if(arg_LIMIT_FACTOR)
    list(APPEND input --limit-factor=${arg_LIMIT_FACTOR})
  endif()

  string(MAKE_C_IDENTIFIER opsmithDialect_${name} symbol)
  set(actions header source)
  set(extensions h cpp)
  foreach(action extension IN ZIP_LISTS actions extensions)
    add_custom_command(
      OUTPUT ${base}.${extension}
      COMMAND opsmith-tblgen ${input} --gen-${action} --export=${symbol} --write-if-changed
              -o ${base}.${extension} -d ${base}.${extension}.d
      DEPENDS opsmith-tblgen ${arg_TD}
      DEPFILE ${base}.${extension}.d
      COMMENT "Generating ${stem}.${extension}"
      VERBATIM)
  endforeach()

  add_library(${name} STATIC ${base}.h ${base}.cpp ${arg_SOURCES})
  # The generated tables leave out the fields that keep their defaults.
  set_property(SOURCE ${base}.cpp PROPERTY COMPILE_OPTIONS -Wno-missing-field-initializers)
  # Scanning for C++ modules preprocesses each file twice, and GCC's fails on non-ASCII paths.
  if(NOT CMAKE_CXX_SCAN_FOR_MODULES)
    set_property(TARGET ${name} PROPERTY CXX_SCAN_FOR_MODULES OFF)
  endif()
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${root}>)
  target_link_libraries(${name} PUBLIC OpsmithVerify ${arg_DEPENDS})

  _opsmith_tell_editors(${arg_TD} ${include_dirs})
  set(base ${base} PARENT_SCOPE)
  set(input ${input} PARENT_SCOPE)
endfunction()

# Adds a file to the database that tblgen-lsp-server reads.
function(_opsmith_tell_editors file)
  set(database ${CMAKE_BINARY_DIR}/tablegen_compile_commands.yml)
  get_property(is_started GLOBAL PROPERTY OPSMITH_EDITOR_DATABASE SET)
  if(NOT is_started)
    set_property(GLOBAL PROPERTY OPSMITH_EDITOR_DATABASE ${database})
    file(WRITE ${database} "")
  endif()
  get_property(defs GLOBAL PROPERTY OPSMITH_DEFS_DIR)
  cmake_path(GET file PARENT_PATH folder)
  set(includes ${folder} ${ARGN} ${defs})
  string(REPLACE "'" "''" file "${file}")
  string(REPLACE "'" "''" includes "${includes}")
  file(APPEND ${database} "--- !FileInfo:\n  filepath: '${file}'\n  includes: '${includes}'\n")
endfunction()

# Makes the program `name` from the driver `Kind` and the dialects that follow. `headers` declare
# what the C++ in `beside` and `arguments` names: more dialects, and more arguments for the driver.
function(_opsmith_add_tool name Kind headers beside arguments)
  cmake_parse_arguments(PARSE_ARGV 5 arg "" "" DIALECTS)
  if(NOT arg_DIALECTS OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${name} needs `DIALECTS Name...`, and nothing else")
  endif()
  set(declarations "")
  set(own "")
  foreach(dialect IN LISTS arg_DIALECTS)
    string(MAKE_C_IDENTIFIER opsmithDialect_${dialect} symbol)
    string(APPEND declarations "extern const opsmith::DialectInfo *const ${symbol};\n")
    list(APPEND own ${symbol})
  endforeach()
  list(JOIN own ", " own)
  list(TRANSFORM headers REPLACE ".+" "#include \"opsmith/\\0\"")
  list(JOIN headers "\n" includes)
  string(TOLOWER ${Kind} kind)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/main.cpp.in ${name}-main.cpp @ONLY)
  add_executable(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}-main.cpp)
  set_property(TARGET ${name} PROPERTY CXX_SCAN_FOR_MODULES OFF)
  target_link_libraries(${name} PRIVATE ${arg_DIALECTS} Opsmith${Kind}Main OpsmithDialects)
endfunction()

# These two are macros because enable_testing() has no effect from inside a function.

# opsmith_add_opt(name DIALECTS Name...)
macro(opsmith_add_opt name)
  _opsmith_add_tool(${name} Opt "Dialect/Arith/Arith.h;Dialect/Func/Func.h"
    "{&opsmith::func::funcDialect, &opsmith::arith::arithDialect}" ", {}, own" ${ARGN})
  _opsmith_add_suite(${name})
endmacro()

# opsmith_add_tools(prefix DIALECTS Name...)
macro(opsmith_add_tools prefix)
  _opsmith_add_tool(${prefix}-opt Opt "Dialect/All.h;Exec/CheckRewrites.h;Transforms/Schedule.h"
    "opsmith::getShippedDialects()"
    ", opsmith::getTransformPasses(), own, opsmith::exec::checkRewrites" ${ARGN})
  target_link_libraries(${prefix}-opt PRIVATE OpsmithTransforms OpsmithExec)
  _opsmith_add_suite(${prefix}-opt)
  _opsmith_add_tool(${prefix}-run Run Dialect/All.h "opsmith::getShippedDialects()" "" ${ARGN})
  _opsmith_add_tool(${prefix}-cuda Cuda Dialect/All.h "opsmith::getShippedDialects()" "" ${ARGN})
endmacro()

macro(_opsmith_add_suite tool)
  enable_testing()
  add_test(NAME ${tool}.verifier-suite COMMAND ${tool} --verifier-suite)
endmacro()
