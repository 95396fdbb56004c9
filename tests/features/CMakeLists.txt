# One test per scene: scenes/CATEGORY/FEATURE.json must render exactly as golden/CATEGORY/FEATURE/.
# A failing test writes reports/CATEGORY/FEATURE/index.html in this directory's build directory.
set(check_command kadr golden check ${CMAKE_CURRENT_SOURCE_DIR}/scenes ${CMAKE_CURRENT_SOURCE_DIR}/golden)

file(GLOB scene_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/scenes scenes/*/*.json)
foreach(scene_file IN LISTS scene_files)
  cmake_path(REMOVE_EXTENSION scene_file LAST_ONLY OUTPUT_VARIABLE scene_name)
  add_test(NAME features.${scene_name}
           COMMAND ${check_command} --only ${scene_name} --report ${CMAKE_CURRENT_BINARY_DIR}/reports/${scene_name})
endforeach()

# The exit status is ignored, so that a changed frame fails only the test of its scene.
add_test(NAME features.NoOrphanGoldens COMMAND ${check_command} --json)
set_tests_properties(features.NoOrphanGoldens PROPERTIES PASS_REGULAR_EXPRESSION [["orphan": *0]])
