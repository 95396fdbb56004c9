#pragma once

#include <generator>
#include <span>

#include "core/error.h"
#include "speech/decoding/file_range.h"

namespace kadr::speech {

/// A program that writes to a pipe cannot know the size of a chunk, and declares one near 2 or 4 GiB.
inline constexpr std::int64_t kMinPlaceholderSize = 0x7f000000;

/// Interleaved samples with full scale at 1. They are valid until the decoder resumes, and may be empty.
struct SampleBlock {
  std::span<const float> samples;
  int sample_rate = 0;
  int channel_count = 0;
};

/// No decoder supports the file's format.
struct AudioFormatError : Error {
  using Error::Error;
};

/// Returns `range` without leading ID3v2 tags and without trailing ID3v1, ID3v2, APE and Lyrics3 tags.
FileRange strip_tags(FileRange range);

/// Decodes every stream of `file` in order. Yields at least one block, or throws.
std::generator<SampleBlock> decode_audio_file(std::filesystem::path file);

/// Decodes MPEG audio frames to the end of `range`, whatever length the first header implies.
std::generator<SampleBlock> decode_mp3(FileRange range);

/// Decodes one stream with libsndfile; only its first block is empty. `size_field_offset`, unless 0, locates a 32-bit
/// chunk size that is read as 0xFFFFFFFF, which extends the chunk to the end of `range`.
std::generator<SampleBlock> decode_with_sndfile(FileRange range, std::int64_t size_field_offset);

Error make_corrupt_audio_error(const std::filesystem::path& file,
                               std::string_view reason = "the audio data is truncated");
AudioFormatError make_unrecognized_audio_error(const std::filesystem::path& file, std::string_view reason);

}  // namespace kadr::speech
