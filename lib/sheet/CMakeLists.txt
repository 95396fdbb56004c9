kadr_add_module(sheet
  DEPENDS output
  LIBRARIES nlohmann_json::nlohmann_json
  SOURCES
    page_layout.cpp
    sheet_files.cpp
    sheet_index.cpp
    stb_rect_pack.cpp
    write_sheet.cpp)
