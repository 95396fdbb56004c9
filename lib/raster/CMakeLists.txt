kadr_add_module(raster
  OPTIMIZE 3
  DEPENDS image
  LIBRARIES PkgConfig::highway
  SOURCES
    band_compositor.cpp
    base_frame.cpp
    compositor.cpp
    convex_hull.cpp
    convex_rows_simd.cpp
    draw_diff.cpp
    draw_hash.cpp
    draw_list.cpp
    prepared_draw.cpp
    prepared_mesh.cpp
    prepared_sprite.cpp
    sampling.cpp
    span_blitter.cpp
    spans_simd.cpp
    texture.cpp
    texture_cache.cpp
    texture_level.cpp
    textured_mesh.cpp
    vector_shapes.cpp)

# With these two checks, the inlined kernels take minutes to compile. Their loads and stores are still checked.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  set_property(SOURCE spans_simd.cpp APPEND PROPERTY COMPILE_OPTIONS
               -fno-sanitize=undefined -fno-sanitize-address-use-after-scope)
endif()
