#include <mpg123.h>

#include <algorithm>
#include <new>
#include <vector>

#include "core/bytes.h"
#include "core/c_handle.h"
#include "speech/decoding/decoders.h"

namespace kadr::speech {
namespace {

/// Encoders disagree on whether a Xing header counts itself and the frames that flush the encoder.
constexpr std::int64_t kFrameCountTolerance = 4;
/// The latency of a Layer III decoder in samples, which the padding in a LAME header includes.
constexpr long kDecoderDelay = 529;

/// Feeds a file range to libmpg123, one frame at a time.
class Mp3FrameReader {
 public:
  explicit Mp3FrameReader(FileRange range) : range_(std::move(range)) {
    if (!handle_) throw std::bad_alloc();
    mpg123_param(get_handle(), MPG123_FLAGS, MPG123_QUIET | MPG123_GAPLESS | MPG123_FORCE_FLOAT, 0);
    // Tags and padding of any size may separate frames.
    mpg123_param(get_handle(), MPG123_RESYNC_LIMIT, -1, 0);
    mpg123_open_feed(get_handle());
  }

  mpg123_handle* get_handle() const { return handle_.get(); }
  /// The number of frames read, including the current one.
  std::int64_t get_frame_count() const { return frame_index_ + 1; }
  /// The frame count that the current frame declares, if it is the Xing header of a concatenated file, or 0.
  std::int64_t get_xing_frame_count() const { return xing_frame_count_; }

  /// Decodes the next frame into `block`. False at the end of the range.
  bool decode_frame(SampleBlock& block) {
    int status = MPG123_OK;
    while ((status = mpg123_framebyframe_next(get_handle())) == MPG123_NEED_MORE) {
      if (!feed_input()) return false;
    }
    if (status == MPG123_NEW_FORMAT) {
      long sample_rate = 0;
      status = mpg123_getformat(get_handle(), &sample_rate, &block.channel_count, nullptr);
      block.sample_rate = static_cast<int>(sample_rate);
    }
    xing_frame_count_ = read_xing_frame_count();  // The frame's bytes are available only until it is decoded.
    unsigned char* bytes = nullptr;
    std::size_t byte_count = 0;
    if (status != MPG123_OK ||
        mpg123_framebyframe_decode(get_handle(), &frame_index_, &bytes, &byte_count) != MPG123_OK) {
      throw make_corrupt_audio_error(range_.get_path(), mpg123_strerror(get_handle()));
    }
    block.samples = {reinterpret_cast<const float*>(bytes), byte_count / sizeof(float)};
    return true;
  }

 private:
  std::int64_t read_xing_frame_count() const {
    unsigned char* bytes = nullptr;
    std::size_t byte_count = 0;
    mpg123_framedata(get_handle(), nullptr, &bytes, &byte_count);
    std::string_view body(reinterpret_cast<const char*>(bytes), byte_count);
    // The header follows a checksum, if there is one, and side information that is all zeros.
    body.remove_prefix(std::min(body.find_first_not_of('\0', 2), body.size()));
    if (body.size() < 12 || !(body.starts_with("Xing") || body.starts_with("Info"))) return 0;
    const bool has_frame_count = (body[7] & 1) != 0;
    return has_frame_count ? load_big_endian_32(&view_as_bytes(body)[8]) : 0;
  }

  bool feed_input() {
    const std::string bytes = range_.read_bytes(position_, 1 << 16);
    position_ += std::ssize(bytes);
    return !bytes.empty() && mpg123_feed(get_handle(), view_as_bytes(bytes).data(), bytes.size()) == MPG123_OK;
  }

  FileRange range_;
  CHandle<mpg123_handle, mpg123_delete> handle_{mpg123_new(nullptr, nullptr)};
  std::int64_t position_ = 0;
  off_t frame_index_ = -1;
  std::int64_t xing_frame_count_ = 0;
};

// A coroutine whose frame holds file-local types must be file-local too, or unity builds warn.
std::generator<SampleBlock> generate_mp3_blocks(FileRange range) {
  Mp3FrameReader reader(range);
  SampleBlock block;
  if (!reader.decode_frame(block)) throw make_unrecognized_audio_error(range.get_path(), "no MP3 frame found");
  // A feed has no file size to estimate from, so only a Xing header gives a length.
  const std::int64_t first_stream_end = mpg123_length(reader.get_handle()) > mpg123_tell(reader.get_handle())
                                            ? mpg123_framelength(reader.get_handle())
                                            : 0;
  std::int64_t declared_end = first_stream_end;
  std::int64_t frame_count = 0;
  const auto require_declared_frames = [&] {
    if (frame_count + kFrameCountTolerance < declared_end) throw make_corrupt_audio_error(range.get_path());
  };
  do {
    frame_count = reader.get_frame_count();
    if (first_stream_end > 0 && frame_count == first_stream_end + 1) {
      // Players remove padding only at the end of the file. Restoring it keeps later streams in sync with video.
      long padding = 0;
      mpg123_getstate(reader.get_handle(), MPG123_ENC_PADDING, &padding, nullptr);
      const std::vector<float> silence(std::max(padding - kDecoderDelay, 0L) * block.channel_count);
      co_yield {silence, block.sample_rate, block.channel_count};
    }
    if (const std::int64_t declared_count = reader.get_xing_frame_count()) {
      require_declared_frames();
      declared_end = frame_count + declared_count;
    }
    co_yield block;
  } while (reader.decode_frame(block));
  require_declared_frames();
}

}  // namespace

std::generator<SampleBlock> decode_mp3(FileRange range) { return generate_mp3_blocks(std::move(range)); }

}  // namespace kadr::speech
