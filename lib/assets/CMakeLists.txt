kadr_add_module(assets
  OPTIMIZE 1
  DEPENDS scene
  SOURCES
    asset_cache.cpp
    asset_loader.cpp
    name_table.cpp)
