cmake_minimum_required(VERSION 4.4)
project(kadr VERSION 0.3.0 DESCRIPTION "Batch renderer for 2D character animation" LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "kadr needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is version ${CMAKE_CXX_COMPILER_VERSION}. "
                      "Put a current g++ first on the PATH, and delete ${PROJECT_BINARY_DIR}.")
endif()

option(KADR_TESTS "Build the tests and benchmarks" OFF)
option(KADR_FUZZ "Also build the fuzzer, which needs Clang" OFF)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# A fused multiply-add rounds once, so contraction would make pixels depend on the CPU.
add_compile_options(-ffp-contract=off -fno-math-errno)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# In a unity build, GCC takes every source for a header, in which an anonymous namespace would be an error.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
# Some pkg-config files name libraries that kadr never calls, and each would slow every start.
add_link_options(LINKER:--as-needed)
# Debian 12's C++ runtime is older than the compiler's, so libstdc++ and libgcc's arithmetic routines are linked
# statically. oneTBB loads the system's libstdc++ as well, and exceptions cross it: the static copy's symbols stay
# hidden, and both use the unwinder in libgcc_s.
add_link_options(-static-libstdc++ LINKER:--exclude-libs,libstdc++.a)
string(APPEND CMAKE_CXX_STANDARD_LIBRARIES " -l:libstdc++.a -lgcc")

include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)
add_subdirectory(lib)
add_subdirectory(app)
include(cmake/Install.cmake)

if(KADR_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
