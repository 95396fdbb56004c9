kadr_add_module(inspect
  DEPENDS render
  LIBRARIES nlohmann_json::nlohmann_json
  SOURCES
    inspect_json.cpp
    inspect_text.cpp
    inspection.cpp
    key_matrix.cpp)
