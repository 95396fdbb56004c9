kadr_add_module(spine
  OPTIMIZE 1
  DEPENDS assets
  SOURCES
    animation_builder.cpp
    atlas.cpp
    atlas_region_extractor.cpp
    json/animations.cpp
    json/constraints.cpp
    json/parser.cpp
    json/skins.cpp
    page_alpha.cpp
    rig_builder.cpp
    sprite_builder.cpp
    track_builder.cpp)
