#include <algorithm>
#include <format>

#include "io/files.h"
#include "speech/decoding/decoders.h"

namespace kadr::speech {
namespace {

using namespace std::string_view_literals;

void reject_unsupported_format(const std::filesystem::path& file, std::string_view header) {
  std::string_view format;
  if (header.find("ftyp") == 4) format = "M4A/MP4 (AAC)";
  if ((parse_little_endian(header.substr(0, 2)) & 0xf6ff) == 0xf0ff) format = "AAC";
  if (header.starts_with("\x1a\x45\xdf\xa3")) format = "WebM/Matroska";
  if (format.empty()) return;
  throw AudioFormatError({.file = file,
                          .message = std::format("{} audio is not supported", format),
                          .fix = "convert it to WAV, FLAC, Ogg, Opus or MP3, as in: ffmpeg -i INPUT line.wav"});
}

/// MP3 has no signature, and its first frame may follow padding or a partial frame.
bool is_mp3(const std::filesystem::path& file, std::string_view header) {
  constexpr std::string_view kSignatures[] = {"RIFF", "RIFX", "RF64", "riff", "FORM", "fLaC", "OggS", "caff", ".snd"};
  if (std::ranges::contains(kSignatures, header.substr(0, 4))) return false;
  const bool has_frame_sync = (parse_little_endian(header.substr(0, 2)) & 0xe0ff) == 0xe0ff;
  return has_frame_sync || header.starts_with("\0\0\0\0"sv) || io::get_lowercase_extension(file) == ".mp3";
}

/// The offset at which a second Ogg or FLAC stream starts, or the size of `range`.
std::int64_t find_next_stream(const FileRange& range, std::string_view header) {
  if (header.starts_with("OggS")) {
    // A beginning-of-stream page with granule position 0. Those before the first data page are multiplexed streams.
    return range.find_bytes("OggS\0\2\0\0\0\0\0\0\0\0"sv, range.find_bytes("OggS\0\0"sv, 0));
  }
  if (!header.starts_with("fLaC")) return range.get_size();
  for (std::int64_t offset = 0; offset < range.get_size();) {
    offset = range.find_bytes("fLaC", offset + 1);
    if (range.read_bytes(offset + 5, 3) == "\0\0\x22"sv) return offset;  // The size of STREAMINFO.
  }
  return range.get_size();
}

/// Removes the bytes after the last end-of-stream page, which libsndfile would report as truncation.
FileRange trim_ogg_stream(const FileRange& ogg) {
  constexpr std::int64_t kPageHeaderSize = 27;
  std::int64_t offset = 0;
  bool is_ended = false;
  while (true) {
    const std::string header = ogg.read_bytes(offset, kPageHeaderSize);
    if (std::ssize(header) < kPageHeaderSize || !header.starts_with("OggS")) break;
    is_ended = (header[5] & 4) != 0;
    offset += kPageHeaderSize;
    for (const char segment_size : ogg.read_bytes(offset, static_cast<std::uint8_t>(header.back()))) {
      offset += 1 + static_cast<std::uint8_t>(segment_size);
    }
  }
  return is_ended ? ogg.get_subrange(0, offset) : ogg;
}

std::int64_t read_chunk_size(const FileRange& wav, std::int64_t offset) {
  return parse_little_endian(wav.read_bytes(offset + 4, 4));
}

/// The offset of the first RIFF chunk named `id`, or one past the end of `wav`.
std::int64_t find_chunk(const FileRange& wav, std::string_view id) {
  std::int64_t offset = 12;
  while (offset < wav.get_size() && wav.read_bytes(offset, 4) != id) {
    offset += 8 + (read_chunk_size(wav, offset) + 1) / 2 * 2;
  }
  return offset;
}

bool is_chunk_header(const FileRange& wav, std::int64_t offset) {
  return std::ranges::all_of(wav.read_bytes(offset, 4), [](char byte) { return byte >= ' ' && byte <= '~'; }) &&
         offset + 8 + read_chunk_size(wav, offset) <= wav.get_size();
}

std::generator<SampleBlock> decode_wav(const FileRange& wav) {
  const std::int64_t data_offset = find_chunk(wav, "data");
  const std::int64_t data_size = read_chunk_size(wav, data_offset);
  // A recorder that streams, or is interrupted, leaves the size at 0 with samples after it.
  const bool is_size_unset = data_size == 0 && !is_chunk_header(wav, data_offset + 8);
  constexpr std::int64_t kMp3FormatTag = 0x55;
  const bool contains_mp3 = parse_little_endian(wav.read_bytes(find_chunk(wav, "fmt ") + 8, 2)) == kMp3FormatTag;
  if (!contains_mp3) return decode_with_sndfile(wav, is_size_unset ? data_offset + 4 : 0);
  const FileRange frames = wav.get_subrange(data_offset + 8);
  if (is_size_unset || data_size >= kMinPlaceholderSize) return decode_mp3(frames);
  if (data_size > frames.get_size()) throw make_corrupt_audio_error(wav.get_path());
  return decode_mp3(frames.get_subrange(0, data_size));
}

std::generator<SampleBlock> decode_stream(const FileRange& stream, std::string_view header) {
  reject_unsupported_format(stream.get_path(), header);
  if (is_mp3(stream.get_path(), header)) return decode_mp3(stream);
  if (header.starts_with("OggS")) return decode_with_sndfile(trim_ogg_stream(stream), 0);
  return header.starts_with("RIFF") ? decode_wav(stream) : decode_with_sndfile(stream, 0);
}

}  // namespace

std::generator<SampleBlock> decode_audio_file(std::filesystem::path file) {
  FileRange remaining_range(file);
  if (remaining_range.get_size() == 0) throw make_corrupt_audio_error(file, "the file is empty");
  remaining_range = strip_tags(remaining_range);
  do {
    const std::string header = remaining_range.read_bytes(0, 12);
    const std::int64_t end = find_next_stream(remaining_range, header);
    co_yield std::ranges::elements_of(decode_stream(strip_tags(remaining_range.get_subrange(0, end)), header));
    remaining_range = remaining_range.get_subrange(end);
  } while (remaining_range.get_size() > 0);
}

Error make_corrupt_audio_error(const std::filesystem::path& file, std::string_view reason) {
  return Error(
      {.file = file, .message = std::format("corrupt audio: {}", reason), .fix = "export or copy the recording again"});
}

AudioFormatError make_unrecognized_audio_error(const std::filesystem::path& file, std::string_view reason) {
  return AudioFormatError({.file = file,
                           .message = std::format("corrupt or unrecognized audio format ({})", reason),
                           .fix = "specify a complete WAV, FLAC, Ogg, Opus or MP3 file"});
}

}  // namespace kadr::speech
