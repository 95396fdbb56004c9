kadr_add_module(sprite_sheet
  OPTIMIZE 1
  DEPENDS assets
  SOURCES
    aseprite_tags.cpp
    atlas_region.cpp
    frame_name.cpp
    sprite_sheet.cpp)
