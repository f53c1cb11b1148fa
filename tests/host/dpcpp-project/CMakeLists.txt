# Looks for DPC++ in the ways that projects do.
cmake_minimum_required(VERSION 3.21)
project(probes CXX)

find_package(IntelSYCL REQUIRED)
get_filename_component(bin "${CMAKE_CXX_COMPILER}" DIRECTORY)
find_library(library sycl PATHS "${bin}/../lib" NO_DEFAULT_PATH REQUIRED)
find_path(headers sycl/sycl.hpp PATHS "${bin}/../include" NO_DEFAULT_PATH REQUIRED)

add_library(kernels STATIC "${SOURCES}/dot.cpp")
add_sycl_to_target(kernels)
target_include_directories(kernels PRIVATE "${headers}")
target_compile_options(kernels PRIVATE -Wall -Wextra -Werror)

add_executable(app "${SOURCES}/main.cpp")
target_link_libraries(app kernels IntelSYCL::SYCL_CXX "${library}" -lsycl)
