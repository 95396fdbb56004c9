#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdint>
#include <fstream>

#include "encode/animation_format.h"
#include "encode/png/small_png.h"
#include "image/png_chunks.h"

namespace kadr::encode {
namespace {

Bytes pack_big_endian_32(std::initializer_list<std::int64_t> values) {
  Bytes bytes(4 * values.size());
  for (std::size_t i = 0; i < values.size(); ++i) store_big_endian_32(values.begin()[i], &bytes[4 * i]);
  return bytes;
}

/// The delay of frame `index` as a 16-bit numerator and denominator. If `fps` does not fit in those, each frame ends
/// on the nearest tick, so that the rounding error does not accumulate.
std::int64_t pack_frame_delay(FrameRate fps, int index) {
  constexpr std::int64_t kMaxTerm = 0xffff;
  if (std::max(fps.numerator, fps.denominator) <= kMaxTerm) return fps.denominator << 16 | fps.numerator;
  const std::int64_t tick_rate =
      std::clamp<std::int64_t>((kMaxTerm - 1) * fps.numerator / fps.denominator, 1, kMaxTerm);
  const auto compute_tick = [&](int frame) { return std::llround(fps.convert_to_seconds(frame) * tick_rate); };
  return std::min<std::int64_t>(compute_tick(index + 1) - compute_tick(index), kMaxTerm) << 16 | tick_rate;
}

/// The bounding box of the pixels that differ, which is empty if none does.
PixelRect compute_difference_bounds(const image::RgbaImage& previous_image, const image::RgbaImage& image) {
  assert(previous_image.get_size() == image.get_size());
  PixelRect bounds;
  for (int y = 0; y < image.get_height(); ++y) {
    const auto previous_row = previous_image.get_row(y);
    const auto row = image.get_row(y);
    const int left = std::ranges::mismatch(row, previous_row).in1 - row.begin();
    if (left == image.get_width()) continue;
    const int right = row.rend() - std::mismatch(row.rbegin(), row.rend(), previous_row.rbegin()).first;
    bounds = bounds | PixelRect{left, y, right, y + 1};
  }
  return bounds;
}

class ApngEncoder final : public AnimationEncoder {
 public:
  ApngEncoder(const EncoderSettings& settings, io::AtomicFileWriter& file) : settings_(settings), file_(file) {
    constexpr int kInfiniteLoopCount = 0;
    Bytes header = image::encode_png_header({settings.size, settings.is_opaque, settings.fingerprint});
    image::append_png_chunk(header, "acTL", pack_big_endian_32({settings.frame_count, kInfiniteLoopCount}));
    file_.write_bytes(header);
  }

  Packet encode_frame(int index, FrameReader& reader) const override {
    if (settings_.minimize_size && index > 0) return encode_difference(index, reader);
    return build_chunks(index, PixelRect::from_size(settings_.size), reader.read_png_data(index));
  }

  void write_packet(Packet packet) override { file_.write_bytes(std::get<Bytes>(packet)); }

  void finish_pass() override {
    Bytes trailer;
    image::append_png_chunk(trailer, "IEND", {});
    file_.write_bytes(trailer);
  }

 private:
  Bytes encode_difference(int index, FrameReader& reader) const {
    const auto read_rect = [&](const PixelRect& rect) {
      image::RgbaImage pixels(rect.get_size());
      reader.read_region(index, image::Region(settings_.size, rect), {pixels, rect.left, rect.top});
      return pixels;
    };
    if (const image::Region damage = reader.compute_damage(index); !damage.is_empty()) {
      const PixelRect bounds = damage.compute_bounds();
      const image::RgbaImage pixels = read_rect(bounds);
      image::RgbaImage previous_pixels = pixels;
      reader.read_region(index - 1, damage, {previous_pixels, bounds.left, bounds.top});
      if (const PixelRect crop = compute_difference_bounds(previous_pixels, pixels); !crop.is_empty()) {
        return build_chunks(
            index, PixelRect::from_position_and_size(bounds.left + crop.left, bounds.top + crop.top, crop.get_size()),
            deflate_image(pixels.copy_region(crop), settings_.is_opaque));
      }
    }
    constexpr PixelRect kFirstPixel{0, 0, 1, 1};  // An APNG frame cannot be empty.
    return build_chunks(index, kFirstPixel, deflate_image(read_rect(kFirstPixel), settings_.is_opaque));
  }

  /// The control and data chunks of frame `index`, whose `png_data` replaces the pixels of `rect`.
  Bytes build_chunks(int index, const PixelRect& rect, ByteSpan png_data) const {
    const int sequence_number = std::max(2 * index - 1, 0);
    Bytes control = pack_big_endian_32({sequence_number, rect.get_width(), rect.get_height(), rect.left, rect.top,
                                        pack_frame_delay(settings_.fps, index)});
    control.resize(control.size() + 2);  // APNG_DISPOSE_OP_NONE and APNG_BLEND_OP_SOURCE.

    Bytes data = index == 0 ? Bytes{} : pack_big_endian_32({sequence_number + 1});
    data.insert(data.end(), png_data.begin(), png_data.end());

    Bytes chunks;
    chunks.reserve(control.size() + data.size() + 24);
    image::append_png_chunk(chunks, "fcTL", control);
    image::append_png_chunk(chunks, index == 0 ? "IDAT" : "fdAT", data);
    return chunks;
  }

  EncoderSettings settings_;
  io::AtomicFileWriter& file_;
};

/// Verifies each CRC up to IEND. Reads one chunk at a time, because an animation may not fit in memory.
bool has_valid_chunks(const std::filesystem::path& file) {
  constexpr std::size_t kDataOffset = image::kPngChunkDataOffset;
  const std::uintmax_t max_length = file_size(file);
  std::ifstream stream(file, std::ios::binary);
  stream.ignore(image::kPngSignature.size());
  Bytes chunk;
  const auto read_bytes = [&](std::size_t offset, std::size_t count) {
    chunk.resize(offset + count);
    return !stream.read(reinterpret_cast<char*>(&chunk[offset]), count).fail();
  };
  for (std::string type; type != "IEND";) {
    if (!read_bytes(0, kDataOffset)) return false;
    const std::size_t length = load_big_endian_32(chunk.data());
    type = view_as_text(chunk).substr(4);
    if (length > max_length || !read_bytes(kDataOffset, length + 4)) return false;
    const std::uint32_t stored_crc = load_big_endian_32(&chunk[kDataOffset + length]);
    if (load_big_endian_32(image::finalize_png_chunk(chunk.data(), type, length) - 4) != stored_crc) return false;
  }
  return true;
}

}  // namespace

std::unique_ptr<AnimationEncoder> create_apng_encoder(const EncoderSettings& settings, io::AtomicFileWriter& file) {
  return std::make_unique<ApngEncoder>(settings, file);
}

bool is_apng_up_to_date(const std::filesystem::path& file, const Fingerprint& fingerprint) {
  return image::read_png_fingerprint(file) == fingerprint && has_valid_chunks(file);
}

}  // namespace kadr::encode
