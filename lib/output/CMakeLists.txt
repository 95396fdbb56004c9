kadr_add_module(output
  DEPENDS encode render speech
  LIBRARIES nlohmann_json::nlohmann_json
  SOURCES
    animation_writer.cpp
    audio_mix.cpp
    destination.cpp
    directory_cache.cpp
    encoded_frame_cache.cpp
    frame_name_pattern.cpp
    image_sequence.cpp
    origin_file.cpp
    png_output.cpp
    png_frame_source.cpp
    render_scene.cpp
    sequence_lock.cpp)
