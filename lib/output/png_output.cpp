#include "output/png_output.h"

#include "core/error.h"
#include "image/decode/png_file.h"
#include "io/files.h"

namespace kadr::output {

io::OutputRecognizer make_png_recognizer(image::PngKind kind) {
  return [kind](const std::filesystem::path& file) {
    const auto metadata = image::read_png_metadata(file);
    return metadata && (metadata->kind == kind || metadata->kind == image::PngKind::unknown);
  };
}

bool is_frame_up_to_date(const std::filesystem::path& file, const image::PngMetadata& metadata) {
  if (!io::is_regular_file_nofollow(file) || image::read_png_metadata(file) != metadata) return false;
  try {
    const Bytes content = io::read_file(file);
    const image::PngFile png_file(content, file);  // The constructor validates the chunks.
  } catch (const Error&) {
    return false;
  }
  return true;
}

void write_frame(const std::filesystem::path& file, ByteSpan png, const image::PngMetadata& metadata,
                 io::ReplaceMode replace_mode) {
  const auto [header, body] = image::add_png_metadata(png, metadata.kind, metadata.frame, metadata.is_baked);
  io::write_file(file, header, body, replace_mode);
}

bool has_adjacent_frame(const std::filesystem::path& directory, const FrameNamePattern& pattern,
                        image::PngMetadata metadata) {
  for (const int frame : {metadata.frame - 1, metadata.frame + 1}) {
    metadata.frame = frame;
    if (image::read_png_metadata(directory / pattern.format_name(frame)) == metadata) return true;
  }
  return false;
}

}  // namespace kadr::output
