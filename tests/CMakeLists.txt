find_package(GTest REQUIRED)
find_package(PNG REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(kadr_test_support STATIC ${sources})
target_include_directories(kadr_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(kadr_test_support PUBLIC kadr_encode GTest::gmock_main rapidcheck PNG::PNG PkgConfig::highway)
set_property(SOURCE support/paths.cpp PROPERTY COMPILE_DEFINITIONS
             KADR_SOURCE_DIR="${PROJECT_SOURCE_DIR}" KADR_EXECUTABLE="${PROJECT_BINARY_DIR}/kadr")

# Tests spend their run time in the libraries, so they are compiled without optimization.
target_compile_options(kadr_test_support PRIVATE -O0)
if(CMAKE_UNITY_BUILD)
  target_precompile_headers(kadr_test_support PRIVATE <filesystem> <format> <ranges> <gmock/gmock.h> support/property.h)
  set_property(SOURCE support/paths.cpp PROPERTY SKIP_PRECOMPILE_HEADERS ON)
endif()

# Defines one executable for a directory, which mirrors lib/ or app/, and registers each of its tests with CTest.
include(GoogleTest)
function(kadr_add_tests directory)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${directory}/*.cpp)
  add_executable(${directory}_test ${sources})
  target_link_libraries(${directory}_test PRIVATE kadr_test_support ${ARGN})
  target_compile_options(${directory}_test PRIVATE -O0)
  if(CMAKE_UNITY_BUILD)
    target_precompile_headers(${directory}_test REUSE_FROM kadr_test_support)
  endif()
  gtest_discover_tests(${directory}_test TEST_PREFIX ${directory}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

kadr_add_tests(core)
kadr_add_tests(io)
kadr_add_tests(image PkgConfig::jpeg PkgConfig::lcms)
kadr_add_tests(motion kadr_motion)
kadr_add_tests(speech kadr_speech PkgConfig::sndfile)
kadr_add_tests(raster kadr_raster)
kadr_add_tests(text kadr_text)
kadr_add_tests(encode kadr_raster)
kadr_add_tests(scene kadr_load kadr_inspect)
kadr_add_tests(automesh kadr_load kadr_inspect kadr_render)
kadr_add_tests(spine kadr_load kadr_inspect kadr_render)
kadr_add_tests(load kadr_load kadr_inspect kadr_render)
kadr_add_tests(render kadr_load kadr_output)
kadr_add_tests(output kadr_load kadr_output)
kadr_add_tests(sheet kadr_load kadr_sheet)
kadr_add_tests(preview kadr_load kadr_preview)
kadr_add_tests(compare kadr_compare)
kadr_add_tests(app kadr_compare kadr_progress_bar)
add_dependencies(app_test kadr)

add_subdirectory(features)

find_package(benchmark REQUIRED)
add_executable(posing_bench bench/posing_bench.cpp)
target_link_libraries(posing_bench PRIVATE kadr_load kadr_inspect kadr_test_support benchmark::benchmark)

if(KADR_FUZZ)
  add_subdirectory(fuzz)
endif()

add_test(NAME schema COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/schema/schema_test.py $<TARGET_FILE:kadr>)
add_test(NAME scripts COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/scripts/scripts_test.py)
