# One library per folder. USES names the modules it may include; LIBRARIES are private to it.
function(kadr_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(kadr_${name} STATIC ${sources})
  target_include_directories(kadr_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  list(TRANSFORM module_USES PREPEND kadr_)
  target_link_libraries(kadr_${name} PUBLIC ${module_USES} PRIVATE ${module_LIBRARIES})

  # Highway sources include themselves once per target, and stb's are not ours to mix in.
  list(FILTER sources INCLUDE REGEX "(_simd|/stb[a-z_]*)\\.cpp$")
  set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

kadr_module(core LIBRARIES nlohmann_json::nlohmann_json TBB::tbb PkgConfig::utf8proc PkgConfig::xxhash)
kadr_module(image USES core LIBRARIES PkgConfig::deflate PkgConfig::exif PkgConfig::gif PkgConfig::highway
            PkgConfig::jpeg PkgConfig::lcms PkgConfig::spng)
kadr_module(manual USES core)
kadr_module(motion USES core)
kadr_module(speech USES motion LIBRARIES nlohmann_json::nlohmann_json PkgConfig::pocketsphinx PkgConfig::sndfile
            PkgConfig::mpg123 PkgConfig::soxr PkgConfig::utf8proc)
kadr_module(raster USES image LIBRARIES PkgConfig::highway)
kadr_module(scene USES motion raster)
kadr_module(load USES scene speech)
kadr_module(render USES scene LIBRARIES nlohmann_json::nlohmann_json TBB::tbb)
kadr_module(export USES render speech LIBRARIES nlohmann_json::nlohmann_json PkgConfig::utf8proc)
kadr_module(compare USES render load LIBRARIES nlohmann_json::nlohmann_json PkgConfig::highway)

kadr_embed(kadr_compare report_page_files compare/report/page)

target_compile_definitions(kadr_core PRIVATE KADR_VERSION="${PROJECT_VERSION}")
target_compile_definitions(kadr_speech PRIVATE KADR_SPEECH_MODEL="${speech_models}/en-us")

kadr_embed(kadr_export starter_files ../scenes
  starter.json rigs/fox.json art/fox/*.png art/park/park.png art/park/cloud.png)

# Given a damaged file, stb_image may read variables that it never set.
set_property(SOURCE image/stb_image.cpp APPEND PROPERTY COMPILE_OPTIONS -ftrivial-auto-var-init=zero)

# Their plain loops over pixels gain from the vectoriser.
target_compile_options(kadr_image PRIVATE $<$<CONFIG:Release>:-O3>)
target_compile_options(kadr_raster PRIVATE $<$<CONFIG:Release>:-O3>)

# On x86, GCC otherwise leaves these kernels' long chains in source order, which costs them 5%.
set_property(SOURCE image/encode/deflate_kernels_simd.cpp image/encode/row_filter_simd.cpp APPEND PROPERTY COMPILE_OPTIONS
             "$<$<CXX_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure>")

kadr_embed(kadr_export preview_fonts ${KADR_FONT})

# With these two checks, its inlined kernels take minutes to compile. Their loads and stores are still checked.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  set_property(SOURCE raster/spans_simd.cpp APPEND PROPERTY COMPILE_OPTIONS
               -fno-sanitize=undefined -fno-sanitize-address-use-after-scope)
endif()
