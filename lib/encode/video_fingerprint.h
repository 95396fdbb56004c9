#pragma once

#include <cstdint>
#include <filesystem>

#include "core/fingerprint.h"
#include "io/atomic_file_writer.h"

// A video or GIF embeds its output fingerprint as a tag at the end of the file, in an element that players skip.
// The tag also hashes all preceding bytes, because these containers have no checksums.

namespace kadr::encode {

enum class VideoContainer : std::uint8_t { iso_media, matroska, gif };

/// Appends the tag to the complete video at `file`'s temporary path.
void append_video_fingerprint(io::AtomicFileWriter& file, VideoContainer container, const Fingerprint& fingerprint);

/// Whether kadr wrote `file`, from any scene, and no edit has inserted or deleted bytes since.
bool has_video_fingerprint(const std::filesystem::path& file);

bool is_video_up_to_date(const std::filesystem::path& file, const Fingerprint& fingerprint);

}  // namespace kadr::encode
