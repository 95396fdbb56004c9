# Clang 22 for 64-bit Arm, with the libraries that scripts/test-portability unpacks into build-arm64/.
cmake_path(SET arm64_directory NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../build-arm64)
file(GLOB gcc_install_directory ${arm64_directory}/gcc/lib/gcc/aarch64-*/16*)

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_SYSROOT ${arm64_directory}/sysroot)
set(CMAKE_CXX_COMPILER clang++-22 --gcc-install-dir=${gcc_install_directory})
set(CMAKE_CXX_COMPILER_TARGET aarch64-linux-gnu)
set(CMAKE_LINKER_TYPE LLD)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${CMAKE_SYSROOT})
set(ENV{PKG_CONFIG_LIBDIR} ${CMAKE_SYSROOT}/usr/lib/aarch64-linux-gnu/pkgconfig:${CMAKE_SYSROOT}/usr/share/pkgconfig)
