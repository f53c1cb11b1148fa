# A plugin that teaches Clang 22 the attributes of a spec. README.md says how to build and use it.
cmake_minimum_required(VERSION 3.21)
project(attrs_plugin CXX)
find_package(attrgen REQUIRED HINTS "${CMAKE_CURRENT_SOURCE_DIR}/../../packaging")

set(SPEC "${CMAKE_CURRENT_SOURCE_DIR}/attrs.toml" CACHE FILEPATH "The spec whose attributes Clang learns")
attrgen_generate(spec SPEC "${SPEC}")

# Clang's own package would demand every library and tool of LLVM. A plugin needs only the headers, since the Clang that
# loads it has the code.
find_program(LLVM_CONFIG NAMES "$ENV{LLVM_CONFIG}" llvm-config-22 llvm-config REQUIRED)
execute_process(COMMAND "${LLVM_CONFIG}" --includedir OUTPUT_VARIABLE llvm_include OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT EXISTS "${llvm_include}/clang/AST/Attrs.inc")
  message(FATAL_ERROR "Clang's headers are not in ${llvm_include}. On Debian, install libclang-22-dev.")
endif()

# The parts are headers of one file, since each further file would parse Clang's headers again.
add_library(attrs MODULE src/plugin.cpp)
target_include_directories(attrs SYSTEM PRIVATE "${llvm_include}")
target_compile_options(attrs PRIVATE -Wall -Wextra -fno-exceptions -fno-rtti)
target_link_libraries(attrs PRIVATE spec)
set_target_properties(attrs PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden)
