kadr_add_module(image
  OPTIMIZE 3
  DEPENDS io
  LIBRARIES PkgConfig::deflate PkgConfig::exif PkgConfig::gif PkgConfig::highway PkgConfig::jpeg
            PkgConfig::lcms PkgConfig::spng
  SOURCES
    base_frame_rows.cpp
    decode/bmp_tga_decoder.cpp
    decode/color_profile.cpp
    decode/formats.cpp
    decode/gif_decoder.cpp
    decode/jpeg_decoder.cpp
    decode/orientation.cpp
    decode/png_file.cpp
    decode/psd_decoder.cpp
    decode/srgb_converter.cpp
    decode/unfilter_simd.cpp
    huge_pages.cpp
    png_chunks.cpp
    read_image.cpp
    region.cpp
    stb_image.cpp)

# On a corrupt file, stb_image can read uninitialised variables.
set_property(SOURCE stb_image.cpp APPEND PROPERTY COMPILE_OPTIONS -ftrivial-auto-var-init=zero)
