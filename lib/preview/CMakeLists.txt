kadr_add_module(preview
  OPTIMIZE 1
  DEPENDS inspect output text
  SOURCES
    canvas.cpp
    contact_sheet.cpp
    curve_plot.cpp
    curves.cpp
    onion_skin.cpp
    preview.cpp
    skeleton_svg.cpp
    tile.cpp)
