kadr_add_module(text
  OPTIMIZE 1
  DEPENDS raster
  LIBRARIES PkgConfig::fribidi
  SOURCES
    font.cpp
    text_layout.cpp)

# HarfBuzz is loaded on first use, so only its headers are needed here.
target_include_directories(kadr_text SYSTEM PRIVATE ${harfbuzz_INCLUDE_DIRS})
kadr_embed(kadr_text text get_font_files ${KADR_FONT})
