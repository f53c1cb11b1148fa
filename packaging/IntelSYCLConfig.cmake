# Answers find_package(IntelSYCL) for a project that is written for DPC++ and has attrcc as its C++ compiler.
#
# It gives the target IntelSYCL::SYCL_CXX, the function add_sycl_to_target, and the SYCL_* variables below. With another
# compiler the package is not found, so that CMake does not take it for that compiler's own.
get_filename_component(_attrcc_home "${CMAKE_CURRENT_LIST_DIR}/../../attrcc" ABSOLUTE)

# A wrapper such as mpicxx passes the question on.
set(_attrcc_banner "")
if(CMAKE_CXX_COMPILER)
  separate_arguments(_attrcc_arguments UNIX_COMMAND "${CMAKE_CXX_COMPILER_ARG1}")
  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" ${_attrcc_arguments} --version
    OUTPUT_VARIABLE _attrcc_banner ERROR_QUIET)
endif()
if(NOT _attrcc_banner MATCHES "^attrcc ")
  set(IntelSYCL_FOUND FALSE)
  set(IntelSYCL_NOT_FOUND_MESSAGE
    "This package is attrcc's, but the C++ compiler is '${CMAKE_CXX_COMPILER}'. Set CMAKE_CXX_COMPILER to attrcc.")
  return()
endif()

set(SYCL_COMPILER "${CMAKE_CXX_COMPILER}")
set(SYCL_IMPLEMENTATION_ID "${CMAKE_CXX_COMPILER_ID}")
set(SYCL_LANGUAGE_VERSION 202012)
set(SYCL_INCLUDE_DIR "${_attrcc_home}/include")
set(SYCL_INCLUDE_SYCL_DIR "${SYCL_INCLUDE_DIR}/sycl")
set(SYCL_LIBRARY_DIR "${_attrcc_home}")
set(SYCL_LIBRARY "${_attrcc_home}/libattrrt.so")
set(SYCL_FLAGS -fsycl)
set(SYCL_CXX_FLAGS -fsycl)
set(SYCL_LINK_FLAGS -fsycl)

if(NOT TARGET IntelSYCL::SYCL_CXX)
  add_library(IntelSYCL::SYCL_CXX INTERFACE IMPORTED)
  # The library is named for a target that the C or the Fortran compiler links.
  set_target_properties(IntelSYCL::SYCL_CXX PROPERTIES
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:-fsycl>"
    INTERFACE_COMPILE_FEATURES cxx_std_17
    INTERFACE_INCLUDE_DIRECTORIES "${SYCL_INCLUDE_DIR}"
    INTERFACE_LINK_LIBRARIES "${SYCL_LIBRARY}")
endif()

# The keyword TARGET may be left out. SOURCES changes nothing, since a file with no SYCL in it is compiled as plain C++.
function(add_sycl_to_target)
  cmake_parse_arguments(PARSE_ARGV 0 given "" TARGET SOURCES)
  if(NOT given_TARGET)
    set(given_TARGET "${ARGV0}")
  endif()
  if(NOT TARGET "${given_TARGET}")
    message(FATAL_ERROR "usage: add_sycl_to_target(TARGET name [SOURCES ...]), where the target exists")
  endif()
  # This suits a target whichever form of target_link_libraries the project uses for it.
  set_property(TARGET "${given_TARGET}" APPEND PROPERTY LINK_LIBRARIES IntelSYCL::SYCL_CXX)
  set_property(TARGET "${given_TARGET}" APPEND PROPERTY INTERFACE_LINK_LIBRARIES "$<LINK_ONLY:IntelSYCL::SYCL_CXX>")
endfunction()
