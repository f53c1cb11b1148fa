# The CMake package of attrgen.
#
#   find_package(attrgen REQUIRED)
#   attrgen_generate(my_attrs SPEC specs/attrs.toml [NAMESPACE attrs])
#   target_link_libraries(my_compiler PRIVATE my_attrs)
#
# The INTERFACE library has the spec's C++ headers. They are generated again when the spec, a file that it includes or
# attrgen changes. To use the package from a checkout, set attrgen_DIR to this folder.
# ATTRGEN_EXECUTABLE is the program.
if(CMAKE_VERSION VERSION_LESS 3.21)
  message(FATAL_ERROR "The attrgen package needs CMake 3.21 or later")
endif()

if(EXISTS "${CMAKE_CURRENT_LIST_DIR}/../gen/Cargo.toml")
  set(_attrgen_hints "${CMAKE_CURRENT_LIST_DIR}/../target/release" "${CMAKE_CURRENT_LIST_DIR}/../target/debug")
else()
  set(_attrgen_hints "${CMAKE_CURRENT_LIST_DIR}/../../../bin")
endif()
find_program(ATTRGEN_EXECUTABLE attrgen HINTS ${_attrgen_hints} REQUIRED)

# A function keeps the policies under which it is defined. These have CMake rewrite the paths in a depfile for Ninja.
cmake_policy(VERSION 3.21)

function(attrgen_generate target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "SPEC;NAMESPACE" "")
  if(NOT DEFINED given_SPEC OR DEFINED given_UNPARSED_ARGUMENTS OR DEFINED given_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "usage: attrgen_generate(target SPEC file [NAMESPACE name])")
  endif()
  if(NOT DEFINED given_NAMESPACE)
    set(given_NAMESPACE attrs)
  endif()
  get_filename_component(spec "${given_SPEC}" ABSOLUTE)
  set(out "${CMAKE_CURRENT_BINARY_DIR}/${target}-headers")
  set(command "${ATTRGEN_EXECUTABLE}" generate "${spec}" --language cpp --namespace "${given_NAMESPACE}" --out "${out}")

  # The build must know every header, or it would notice a change to one a build too late. Only attrgen decides which
  # there are, so it runs once now. An editor then finds the headers too.
  execute_process(COMMAND ${command} RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "attrgen could not generate ${target} from ${spec}: ${status}")
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${ATTRGEN_EXECUTABLE}")
  string(REPLACE "::" "-" list_name "${given_NAMESPACE}")
  string(REPLACE "::" "/" main_header "${given_NAMESPACE}.hpp")
  file(STRINGS "${out}/.attrgen-files-${list_name}" headers)
  list(REMOVE_ITEM headers "${main_header}")
  list(TRANSFORM headers PREPEND "${out}/")

  # attrgen leaves an unchanged header as it is, and Make would then run it in every build.
  add_custom_command(
    OUTPUT "${out}/${main_header}"
    BYPRODUCTS ${headers}
    COMMAND ${command} --depfile "${out}.d"
    COMMAND "${CMAKE_COMMAND}" -E touch "${out}/${main_header}"
    DEPENDS "${spec}" "${ATTRGEN_EXECUTABLE}"
    DEPFILE "${out}.d"
    COMMENT "Generating the headers of ${target}"
    VERBATIM)
  add_library("${target}" INTERFACE "${out}/${main_header}")
  target_include_directories("${target}" INTERFACE "$<BUILD_INTERFACE:${out}>")
  target_compile_features("${target}" INTERFACE cxx_std_17)
endfunction()
