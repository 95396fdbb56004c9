#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "encode/animation_encoder.h"
#include "io/atomic_file_writer.h"

namespace kadr::encode {

/// Creates an encoder that writes to `file`. The caller commits `file`, which must outlive the encoder.
using EncoderFactory = std::unique_ptr<AnimationEncoder>(const EncoderSettings& settings, io::AtomicFileWriter& file);

/// A file format that stores several frames.
struct AnimationFormat {
  std::string_view extension;  ///< Lowercase, with the dot.
  std::string_view name;
  FormatLimits limits;
  bool supports_audio = false;
  bool hashes_audio = true;  ///< Whether the audio files are part of the output fingerprint.
  EncoderFactory* create_encoder;
  /// Whether a regular file is complete, is not corrupt and embeds `fingerprint`.
  bool (*is_up_to_date)(const std::filesystem::path& file, const Fingerprint& fingerprint);

  /// One message for each property of the frames that the format cannot represent.
  std::vector<std::string> get_warnings(PixelSize size, FrameRate fps, bool is_opaque) const;
};

/// A looping animated PNG. By default it stores each frame's PNG data unchanged; with `minimize_size`, only the
/// bounding box of the pixels that differ from the previous frame.
EncoderFactory create_apng_encoder;
bool is_apng_up_to_date(const std::filesystem::path& file, const Fingerprint& fingerprint);

// These pipe raw frames to an ffmpeg subprocess.
EncoderFactory create_mp4_encoder;   ///< H.264 and AAC.
EncoderFactory create_webm_encoder;  ///< VP9 and Opus.
EncoderFactory create_mov_encoder;   ///< ProRes 4444 and PCM.
EncoderFactory create_gif_encoder;   ///< One global palette.

/// Null if no format has this `extension`.
const AnimationFormat* find_animation_format(std::string_view extension);

/// ".apng, .gif, ...", for help texts and fix hints.
std::string format_animation_extensions();

}  // namespace kadr::encode
