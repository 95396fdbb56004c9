#pragma once

#include <filesystem>

#include "image/png_chunks.h"
#include "io/atomic_file_writer.h"
#include "io/overwrite_policy.h"
#include "output/frame_name_pattern.h"

// Writes and recognizes PNG files with an output fingerprint, which kadr may keep, replace or remove.

namespace kadr::output {

/// Recognizes a PNG of `kind` that kadr wrote from any scene, and any PNG of kadr 0.2.0, which stores no kind.
io::OutputRecognizer make_png_recognizer(image::PngKind kind);

/// Whether `file` embeds `metadata` and is neither truncated nor corrupt.
bool is_frame_up_to_date(const std::filesystem::path& file, const image::PngMetadata& metadata);

/// Writes `png`, a result of `PngFrameSource::encode_png`, with `metadata` in its fingerprint chunk.
void write_frame(const std::filesystem::path& file, ByteSpan png, const image::PngMetadata& metadata,
                 io::ReplaceMode replace_mode);

/// Whether the sequence has the frame before or after `metadata.frame`, from the same render. A still image has
/// neither.
bool has_adjacent_frame(const std::filesystem::path& directory, const FrameNamePattern& pattern,
                        image::PngMetadata metadata);

}  // namespace kadr::output
