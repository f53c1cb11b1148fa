# A library of kernels and a plain C++ program that calls it:
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build && build/app
cmake_minimum_required(VERSION 3.21)
project(dot CXX)
find_package(attrcc REQUIRED)

add_library(kernels STATIC dot.cpp)
add_sycl_to_target(TARGET kernels SOURCES dot.cpp)

add_executable(app main.cpp)
target_link_libraries(app PRIVATE kernels)
