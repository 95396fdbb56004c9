# Instrument the parsers and their consumers for libFuzzer. Instrumenting the pixel loops would only slow it down.
foreach(module core io motion speech scene automesh assets spine sprite_sheet load)
  target_compile_options(kadr_${module} PRIVATE -fsanitize=fuzzer-no-link)
  set_target_properties(kadr_${module} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endforeach()

add_executable(fuzzer fuzzer.cpp json_mutator.cpp)
target_link_libraries(fuzzer PRIVATE kadr_load kadr_output kadr_test_support nlohmann_json::nlohmann_json
                      PkgConfig::deflate)
target_compile_options(fuzzer PRIVATE -O0)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
