# The CMake package of attrcc.
#
#   find_package(attrcc REQUIRED)
#   add_sycl_to_target(TARGET app)
#
# attrcc then compiles and links that target's C++, whichever compiler the rest of the project uses. The imported target
# attrcc::runtime has the headers and the runtime library.
if(CMAKE_VERSION VERSION_LESS 3.21)
  message(FATAL_ERROR "The attrcc package needs CMake 3.21 or later")
endif()

get_filename_component(_attrcc_home "${CMAKE_CURRENT_LIST_DIR}/../../attrcc" ABSOLUTE)
find_program(ATTRCC_COMPILER attrcc HINTS "${_attrcc_home}/../../bin" REQUIRED)

if(NOT TARGET attrcc::runtime)
  add_library(attrcc::runtime SHARED IMPORTED GLOBAL)
  set_target_properties(attrcc::runtime PROPERTIES
    IMPORTED_LOCATION "${_attrcc_home}/libattrrt.so"
    IMPORTED_SONAME libattrrt.so
    INTERFACE_INCLUDE_DIRECTORIES "${_attrcc_home}/include"
    INTERFACE_COMPILE_FEATURES cxx_std_17)
endif()

# SOURCES is accepted as other SYCL implementations take it; a file with no SYCL in it is compiled as plain C++.
function(add_sycl_to_target)
  cmake_parse_arguments(PARSE_ARGV 0 given "" TARGET SOURCES)
  if(NOT TARGET "${given_TARGET}")
    message(FATAL_ERROR "usage: add_sycl_to_target(TARGET name [SOURCES ...]), where the target exists")
  endif()
  set_property(TARGET "${given_TARGET}" APPEND PROPERTY LINK_LIBRARIES attrcc::runtime)
  set_property(TARGET "${given_TARGET}" APPEND PROPERTY INTERFACE_LINK_LIBRARIES "$<LINK_ONLY:attrcc::runtime>")
  get_filename_component(compiler "${CMAKE_CXX_COMPILER}" NAME)
  if(NOT compiler STREQUAL "attrcc")
    set(launcher "${ATTRCC_COMPILER}" --instead-of)
    set_target_properties("${given_TARGET}" PROPERTIES
      CXX_COMPILER_LAUNCHER "${launcher}"
      CXX_LINKER_LAUNCHER "${launcher}")
  endif()
endfunction()
