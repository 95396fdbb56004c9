#include <sndfile.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <vector>

#include "core/c_handle.h"
#include "core/text.h"
#include "speech/decoding/decoders.h"

namespace kadr::speech {
namespace {

/// The state of libsndfile's virtual I/O callbacks.
struct SndfileInput {
  FileRange range;
  std::int64_t size_field_offset = 0;
  std::int64_t position = 0;

  sf_count_t read_bytes(char* output, sf_count_t count) {
    const std::string bytes = range.read_bytes(position, count);
    std::ranges::copy(bytes, output);
    for (std::int64_t i = 0; size_field_offset > 0 && i < 4; ++i) {
      const std::int64_t index = size_field_offset + i - position;
      if (index >= 0 && index < std::ssize(bytes)) output[index] = '\xff';
    }
    position += std::ssize(bytes);
    return std::ssize(bytes);
  }

  sf_count_t seek_to(sf_count_t offset, int whence) {
    const std::int64_t origin = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? position : range.get_size();
    if (offset < -origin || offset > INT64_MAX - origin) return -1;
    return position = origin + offset;
  }
};

using SndfileHandle = CHandle<SNDFILE, sf_close>;

SndfileHandle open_sndfile(SndfileInput& input, SF_INFO& info) {
  static constexpr auto get_input = [](void* data) { return static_cast<SndfileInput*>(data); };
  SF_VIRTUAL_IO callbacks{
      .get_filelen = [](void* data) -> sf_count_t { return get_input(data)->range.get_size(); },
      .seek = [](sf_count_t offset, int whence, void* data) { return get_input(data)->seek_to(offset, whence); },
      .read = [](void* output, sf_count_t count,
                 void* data) { return get_input(data)->read_bytes(static_cast<char*>(output), count); },
      .write = nullptr,
      .tell = [](void* data) -> sf_count_t { return get_input(data)->position; }};
  static std::mutex open_mutex;  // libsndfile stores the reason for a failed open in a global.
  const std::lock_guard lock(open_mutex);
  SndfileHandle handle(sf_open_virtual(&callbacks, SFM_READ, &info, &input));
  if (!handle) throw make_unrecognized_audio_error(input.range.get_path(), sf_strerror(nullptr));
  return handle;
}

/// libsndfile reads the remainder of a truncated WAV or AIFF file, and reports that only in its log.
bool has_truncated_chunk(SNDFILE* handle) {
  std::array<char, 4096> log{};
  sf_command(handle, SFC_GET_LOG_INFO, log.data(), log.size() - 1);
  for (std::string_view line : split_lines(log.data())) {
    line = trim_whitespace(line);
    const std::size_t annotation_offset = line.find(" (should be");
    if (annotation_offset == std::string_view::npos) continue;
    if (!line.starts_with("data : ") && !line.starts_with("SSND : ")) continue;
    const auto declared_size = parse_number<std::int64_t>(line.substr(7, annotation_offset - 7)).value_or(0);
    if (declared_size > 0 && declared_size < kMinPlaceholderSize) return true;
  }
  return false;
}

// A coroutine whose frame holds file-local types must be file-local too, or unity builds warn.
std::generator<SampleBlock> generate_sndfile_blocks(FileRange range, std::int64_t size_field_offset) {
  SndfileInput input{range, size_field_offset};
  SF_INFO info{};
  const SndfileHandle handle = open_sndfile(input, info);
  const bool is_length_known = info.frames != SF_COUNT_MAX;
  const bool is_ogg = (info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_OGG;
  if (has_truncated_chunk(handle.get()) || (is_ogg && !is_length_known)) {
    throw make_corrupt_audio_error(range.get_path());
  }
  co_yield {{}, info.samplerate, info.channels};

  std::vector<float> samples(1 << 15);
  // No read passes the declared length, since the FLAC decoder reports any bytes after it as an error.
  for (sf_count_t remaining_count = info.frames; remaining_count > 0;) {
    const sf_count_t count = sf_readf_float(handle.get(), samples.data(),
                                            std::min<sf_count_t>(std::ssize(samples) / info.channels, remaining_count));
    const bool has_error = sf_error(handle.get()) != SF_ERR_NO_ERROR;
    if (has_error && input.position < range.get_size()) {
      throw make_corrupt_audio_error(range.get_path(), sf_strerror(handle.get()));
    }
    if (has_error || (count == 0 && is_length_known)) throw make_corrupt_audio_error(range.get_path());
    if (count == 0) break;
    remaining_count -= count;
    co_yield {std::span(samples).first(count * info.channels), info.samplerate, info.channels};
  }
}

}  // namespace

std::generator<SampleBlock> decode_with_sndfile(FileRange range, std::int64_t size_field_offset) {
  return generate_sndfile_blocks(std::move(range), size_field_offset);
}

}  // namespace kadr::speech
