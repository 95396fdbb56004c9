kadr_add_module(scene
  DEPENDS motion raster
  SOURCES
    build_draw_list.cpp
    canvas_layout.cpp
    layer_draws.cpp
    posed_skeleton.cpp
    static_draws.cpp)
