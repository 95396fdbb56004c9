# A separate target, so that the tests can link it.
add_library(kadr_progress_bar OBJECT progress_bar.cpp)
target_include_directories(kadr_progress_bar INTERFACE .)
target_link_libraries(kadr_progress_bar PUBLIC kadr_core)

add_executable(kadr
  compare.cpp
  init.cpp
  inspect.cpp
  lipsync.cpp
  main.cpp
  manual.cpp
  manual/completion.cpp
  manual/man_page.cpp
  options.cpp
  preview.cpp
  render.cpp
  sheet.cpp
  terminal.cpp)
target_include_directories(kadr PRIVATE .)
target_link_libraries(kadr PRIVATE kadr_batch kadr_compare kadr_preview kadr_progress_bar kadr_sheet
                                   CLI11::CLI11 nlohmann_json::nlohmann_json)
set_target_properties(kadr PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
kadr_embed(kadr app get_starter_files ../scenes starter.json rigs/fox.json art/fox/*.png art/park/park.png art/park/cloud.png)

# CLI11 is slow to optimise. At -O0, though, the linker would give every module this code's std::string.
target_compile_options(kadr PRIVATE $<IF:$<CONFIG:Release>,-O1,-O0>)
