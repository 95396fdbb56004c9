kadr_add_module(io
  DEPENDS core
  LIBRARIES nlohmann_json::nlohmann_json
  SOURCES
    atomic_file_writer.cpp
    files.cpp
    json_document.cpp
    json_field.cpp
    overwrite_policy.cpp
    path_matching.cpp
    shared_library.cpp
    text_checksum.cpp)
