kadr_add_module(speech
  DEPENDS io motion
  LIBRARIES nlohmann_json::nlohmann_json PkgConfig::mpg123 PkgConfig::pocketsphinx PkgConfig::sndfile
            PkgConfig::soxr PkgConfig::utf8proc
  SOURCES
    audio_reader.cpp
    cue_files.cpp
    cue_output.cpp
    cue_validation.cpp
    cues.cpp
    decoding/containers.cpp
    decoding/file_range.cpp
    decoding/mp3_decoder.cpp
    decoding/sndfile_decoder.cpp
    decoding/tags.cpp
    lipsync.cpp
    loudness.cpp
    recognition/cepstral_features.cpp
    recognition/decoder.cpp
    recognition/speech_model.cpp
    recognition/transcript_aligner.cpp
    recognition/transcript_verifier.cpp
    resampler.cpp
    text/letter_to_sound.cpp
    text/normalization.cpp
    text/transcript.cpp
    viseme_selection.cpp
    viseme_tracks.cpp)

target_compile_definitions(kadr_speech PRIVATE KADR_SPEECH_MODEL="${speech_models}/en-us")

# GCC reports a false positive for the promise allocator of every std::generator.
target_compile_options(kadr_speech PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-mismatched-new-delete>)
