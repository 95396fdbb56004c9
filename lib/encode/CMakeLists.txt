kadr_add_module(encode
  OPTIMIZE 3
  DEPENDS image
  LIBRARIES PkgConfig::deflate PkgConfig::highway
  SOURCES
    animation_format.cpp
    apng_encoder.cpp
    ffmpeg_process.cpp
    png/huffman_table.cpp
    png/deflate_kernels_simd.cpp
    png/encoded_base_frame.cpp
    png/fast_png.cpp
    png/dirty_row_tokenizer.cpp
    png/huffman.cpp
    png/literal_shuffle_tables.cpp
    png/match_finder.cpp
    png/png_frame_encoder.cpp
    png/row_filter_simd.cpp
    png/row_splicer.cpp
    png/small_png.cpp
    png/symbol_estimator.cpp
    png/zlib_writer.cpp
    raw_encoder.cpp
    video_encoder.cpp
    video_fingerprint.cpp)

# On x86, GCC otherwise leaves these kernels' dependency chains in source order, which costs 5%.
set_property(SOURCE png/deflate_kernels_simd.cpp png/row_filter_simd.cpp APPEND PROPERTY COMPILE_OPTIONS
             "$<$<CXX_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure>")
