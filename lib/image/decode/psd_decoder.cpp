#include <algorithm>
#include <format>
#include <limits>
#include <optional>
#include <utility>

#include "core/limits.h"
#include "image/decode/decoders.h"

namespace kadr::image {
namespace {

enum class PsdResource : std::uint16_t {
  channel_names = 1006,
  icc_profile = 1039,
  channel_identifiers = 1053,
  version_info = 1057
};

/// The header and merged image of a PSD.
class PsdFile {
 public:
  PsdFile(ByteSpan content, const std::filesystem::path& file) : input_(content), file_(file) {
    constexpr int kRgbMode = 3;
    const ByteSpan header = take_bytes(26);
    channel_count_ = header[12] << 8 | header[13];
    const std::uint32_t height = load_big_endian_32(&header[14]);
    const std::uint32_t width = load_big_endian_32(&header[18]);
    const int bit_depth = header[23];
    if (header[5] != 1) throw_decode_error("the file uses the large document format (PSB)");
    if (header[25] != kRgbMode || channel_count_ < 3) throw_decode_error("the colour mode is not RGB");
    if (bit_depth != 8 && bit_depth != 16)
      throw_decode_error(std::format("the bit depth is {}, not 8 or 16", bit_depth));
    if (std::min(width, height) < 1 || std::max(width, height) > limits::kMaxImageDimension)
      throw_decode_error(std::format("the size {}x{} is out of range", width, height));
    size_ = {static_cast<int>(width), static_cast<int>(height)};
    bytes_per_sample_ = bit_depth / 8;

    take_section();  // Colour mode data, which RGB does not use.
    resource_section_ = take_section();
    layer_section_ = take_section();
    has_alpha_ = channel_count_ > 3 && is_fourth_channel_transparency();
  }

  PixelSize get_size() const { return size_; }
  bool has_alpha() const { return has_alpha_; }

  /// Photoshop always writes the version resource.
  bool is_written_by_photoshop() const { return find_resource(PsdResource::version_info).has_value(); }

  /// A resource is a signature, an identifier, a Pascal string and a section; the last two have even padded sizes.
  std::optional<ByteSpan> find_resource(PsdResource identifier) const {
    for (std::size_t offset = 0; offset + 12 <= resource_section_.size();) {
      const ByteSpan resource = resource_section_.subspan(offset);
      const std::size_t data_offset = 10 + ((resource[6] + 2) & ~1);
      const std::size_t size = data_offset <= resource.size() ? load_big_endian_32(&resource[data_offset - 4]) : 0;
      if (data_offset + size > resource.size())
        throw_decode_error("an image resource extends past the end of its section");
      if ((resource[4] << 8 | resource[5]) == std::to_underlying(identifier))
        return resource.subspan(data_offset, size);
      offset += data_offset + size + size % 2;
    }
    return std::nullopt;
  }

  /// Must be called before `get_sample`.
  void read_merged_image() {
    constexpr std::size_t kHasMergedDataOffset = 4;
    const ByteSpan version = find_resource(PsdResource::version_info).value_or(ByteSpan());
    if (!layer_section_.empty() && version.size() > kHasMergedDataOffset && version[kHasMergedDataOffset] == 0) {
      throw Error({.file = file_,
                   .message = "the PSD has layers but no merged image, and kadr does not composite layers",
                   .fix = "save it with \"Maximize Compatibility\" enabled, or export it as PNG"});
    }
    const std::size_t expected_size = size_.get_area() * bytes_per_sample_ * (has_alpha() ? 4 : 3);
    const int compression = take_bytes(2)[1];
    if (compression == 0) return planes_.append_range(take_bytes(expected_size));
    if (compression != 1) throw_decode_error("the merged image uses ZIP compression");

    take_bytes(std::size_t{2} * channel_count_ * size_.height);  // Row lengths.
    while (planes_.size() < expected_size) {                     // PackBits.
      const int code = take_bytes(1)[0];
      if (code < 128) planes_.append_range(take_bytes(code + 1));
      if (code > 128) planes_.insert(planes_.end(), 257 - code, take_bytes(1)[0]);
    }
    if (planes_.size() > expected_size) throw_decode_error("too much pixel data for the image size");
  }

  /// Returns a 16-bit value, regardless of the file's bit depth.
  int get_sample(int channel, std::size_t pixel_index) const {
    if (channel == 3 && !has_alpha_) return 0xffff;
    const std::uint8_t* const bytes = &planes_[(channel * size_.get_area() + pixel_index) * bytes_per_sample_];
    return bytes[0] << 8 | bytes[bytes_per_sample_ - 1];
  }

  [[noreturn]] void throw_decode_error(std::string_view detail) const {
    throw make_decode_error(file_, ImageFormat::psd, detail);
  }

 private:
  ByteSpan take_bytes(std::size_t byte_count) {
    if (byte_count > input_.size()) throw make_truncation_error(file_, ImageFormat::psd);
    return std::exchange(input_, input_.subspan(byte_count)).first(byte_count);
  }

  ByteSpan take_section() { return take_bytes(load_big_endian_32(take_bytes(4).data())); }

  /// The fourth channel may instead be a saved selection or a spot colour.
  bool is_fourth_channel_transparency() const {
    const bool has_negative_layer_count =
        layer_section_.size() >= 6 && load_big_endian_32(layer_section_.data()) != 0 && layer_section_[4] >= 0x80;
    if (has_negative_layer_count) return true;
    const ByteSpan identifiers = find_resource(PsdResource::channel_identifiers).value_or(ByteSpan());
    if (identifiers.size() >= 4) return load_big_endian_32(identifiers.data()) == 0;
    const ByteSpan names = find_resource(PsdResource::channel_names).value_or(ByteSpan());
    return names.empty() || view_as_text(names.subspan(1)).starts_with("Transparency");
  }

  ByteSpan input_;
  const std::filesystem::path& file_;
  PixelSize size_;
  int channel_count_ = 0;
  int bytes_per_sample_ = 1;
  bool has_alpha_ = false;
  ByteSpan resource_section_;
  ByteSpan layer_section_;
  Bytes planes_;  ///< Planar: red, green, blue, then alpha.
};

/// Whether the colours were composited over white. No field records this, but then every channel of every pixel is at
/// least 1 - alpha, which is rarely true of straight colours.
bool has_white_matte(const PsdFile& psd) {
  constexpr int kMaxSample = 0xffff;
  constexpr int kRoundingTolerance = 257;
  bool has_transparent_pixel = false;
  bool has_affected_pixel = false;
  for (std::size_t i = 0; psd.has_alpha() && i < psd.get_size().get_area(); ++i) {
    const int alpha = psd.get_sample(3, i);
    const int min_sample = std::min({psd.get_sample(0, i), psd.get_sample(1, i), psd.get_sample(2, i)});
    if (min_sample + kRoundingTolerance < kMaxSample - alpha) return false;
    has_transparent_pixel |= alpha == 0;
    has_affected_pixel |= alpha > 0 && alpha < kMaxSample && min_sample < kMaxSample;
  }
  if (has_affected_pixel && !has_transparent_pixel && !psd.is_written_by_photoshop()) {
    psd.throw_decode_error("cannot determine whether the semi-transparent pixels have a white matte");
  }
  return has_affected_pixel;
}

template <typename Pixel>
Pixel get_stored_pixel(const PsdFile& psd, std::size_t index) {
  using Sample = decltype(Pixel::a);
  const auto get_channel = [&](int channel) {
    return static_cast<Sample>(psd.get_sample(channel, index) >> (16 - 8 * sizeof(Sample)));
  };
  return {get_channel(0), get_channel(1), get_channel(2), get_channel(3)};
}

template <typename Pixel>
void remove_white_matte(Pixel& pixel) {
  using Sample = decltype(pixel.a);
  constexpr float kMaxSample = std::numeric_limits<Sample>::max();
  if (pixel.a == 0) return;
  const float gain = 1 / (pixel.a / kMaxSample);
  for (Sample* const sample : {&pixel.r, &pixel.g, &pixel.b}) {
    *sample = static_cast<Sample>(std::clamp(*sample * gain + kMaxSample * (1 - gain), 0.0F, kMaxSample));
  }
}

}  // namespace

ByteSpan find_psd_icc_profile(ByteSpan content, const std::filesystem::path& file) {
  return PsdFile(content, file).find_resource(PsdResource::icc_profile).value_or(ByteSpan());
}

template <typename Pixel>
Bitmap<Pixel> decode_psd(ByteSpan content, const std::filesystem::path& file) {
  PsdFile psd(content, file);
  psd.read_merged_image();
  const bool has_matte = has_white_matte(psd);
  Bitmap<Pixel> image(psd.get_size());
  std::size_t index = 0;
  for (Pixel& pixel : image.get_pixels()) {
    pixel = get_stored_pixel<Pixel>(psd, index++);
    if (has_matte) remove_white_matte(pixel);
  }
  return image;
}

template RgbaImage decode_psd(ByteSpan, const std::filesystem::path&);
template Rgba16Image decode_psd(ByteSpan, const std::filesystem::path&);

}  // namespace kadr::image
