#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "encode/animation_format.h"
#include "output/frame_name_pattern.h"

namespace kadr::output {

enum class OutputKind : std::uint8_t { image_sequence, still_image, animation, raw_stream };

/// The parsed value of `render --output`.
struct Destination {
  OutputKind kind = OutputKind::image_sequence;
  const encode::AnimationFormat* animation_format = nullptr;  ///< Non-null exactly for `OutputKind::animation`.
  std::filesystem::path directory;
  FrameNamePattern pattern;  ///< For an image sequence.
  std::string file_name;     ///< For the other kinds.

  /// Parses a directory, a pattern such as "out/hero_###.png", a file with a supported extension, or "-".
  static Destination parse_output_option(const std::string& text);

  /// Substitutes `label` for each "{scene}". If there is none and `needs_unique_path`, appends it as a subdirectory.
  Destination resolve_for_scene(const std::string& label, bool needs_unique_path) const;

  /// The file; for a sequence, the directory and any non-default pattern; "-" for a raw stream.
  std::filesystem::path get_path() const;
  std::filesystem::path get_frame_path(int frame) const { return directory / pattern.format_name(frame); }

  /// False if the directory that contains the outputs of all scenes is missing or empty.
  bool may_contain_files() const;
};

}  // namespace kadr::output
