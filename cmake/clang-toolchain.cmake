# Clang 22 with the standard library of the default g++. Without --gcc-install-dir, Clang selects Debian's
# libstdc++ 12, which has no <print>.
execute_process(COMMAND g++ -print-libgcc-file-name OUTPUT_VARIABLE libgcc_path COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET libgcc_path PARENT_PATH gcc_install_directory)
cmake_path(NORMAL_PATH gcc_install_directory)
set(CMAKE_CXX_COMPILER clang++-22 --gcc-install-dir=${gcc_install_directory})
