#include "image/decode/color_profile.h"

#include <libdeflate.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <memory>
#include <optional>

#include "image/decode/decoders.h"
#include "image/decode/png_file.h"

namespace kadr::image {
namespace {

constexpr std::size_t kMaxIccProfileBytes = std::size_t{16} << 20;

constexpr TransferCurve make_gamma_curve(double exponent) { return {exponent, 1, 0, 0, 0}; }

/// Many encoders label sRGB values with its chromaticities and an exponent near 2.2. Returns sRGB for those.
ColorSpace make_calibrated_space(const std::array<double, 3>& exponents, const Chromaticities& chromaticities) {
  const auto is_near = [](double a, double b) { return std::abs(a - b) < 0.005; };
  const bool has_srgb_primaries =
      std::ranges::equal(chromaticities, kSrgbChromaticities, is_near) || chromaticities == Chromaticities{};
  ColorSpace space;
  if (!has_srgb_primaries) space.chromaticities = chromaticities;
  for (std::size_t channel = 0; channel < 3; ++channel) {
    const double exponent = exponents[channel];
    if (exponent == 0 || (has_srgb_primaries && is_near(1 / exponent, 1 / 2.2))) continue;
    space.curves[channel] = make_gamma_curve(exponent);
  }
  return space;
}

/// The code points of this function and the next are those of ITU-T H.273.
std::optional<Chromaticities> get_cicp_primaries(int code) {
  switch (code) {
    case 1: return kSrgbChromaticities;
    case 4: return {{0.31, 0.316, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08}};   // NTSC 1953.
    case 5: return {{0.3127, 0.329, 0.64, 0.33, 0.29, 0.6, 0.15, 0.06}};  // BT.601, 625 lines.
    case 6:
    case 7: return {{0.3127, 0.329, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07}};     // BT.601, 525 lines.
    case 9: return {{0.3127, 0.329, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046}};  // BT.2020.
    case 11: return {{0.314, 0.351, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06}};      // DCI-P3.
    case 12: return {{0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06}};     // Display P3.
    default: return std::nullopt;
  }
}

std::optional<TransferCurve> get_cicp_curve(int code) {
  switch (code) {
    case 1:
    case 6:
    case 14:
    case 15: return {{1 / 0.45, 1 / 1.099, 0.099 / 1.099, 1 / 4.5, 0.081}};  // BT.709, BT.601 and BT.2020.
    case 4: return make_gamma_curve(2.2);
    case 5: return make_gamma_curve(2.8);
    case 8: return make_gamma_curve(1);
    case 13: return kSrgbCurve;
    default: return std::nullopt;
  }
}

ColorSpace parse_cicp_chunk(ByteSpan codes) {
  const auto primaries = get_cicp_primaries(codes[0]);
  const auto curve = get_cicp_curve(codes[1]);
  if (primaries && curve && codes[2] == 0 && codes[3] == 1) {
    return {.curves = {*curve, *curve, *curve}, .chromaticities = *primaries};
  }
  const bool is_hdr = codes[1] == 16 || codes[1] == 18;  // PQ or HLG.
  return {.unsupported_reason =
              std::format("cICP declares {} (primaries {}, transfer function {}, matrix {}, full range {})",
                          is_hdr ? "HDR" : "an unsupported encoding", codes[0], codes[1], codes[2], codes[3])};
}

Bytes inflate_iccp_chunk(ByteSpan chunk, const std::filesystem::path& file) {
  // A name, its terminator and the compression method precede the stream.
  const std::size_t name_length = std::min(view_as_text(chunk).find('\0'), chunk.size());
  const ByteSpan stream = chunk.subspan(std::min(name_length + 2, chunk.size()));
  const std::size_t capacity = std::min(stream.size() * kMaxDeflateRatio, kMaxIccProfileBytes);
  const auto buffer = std::make_unique_for_overwrite<std::uint8_t[]>(capacity);
  std::size_t size = 0;
  if (inflate_zlib_stream(stream, {buffer.get(), capacity}, &size) != LIBDEFLATE_SUCCESS || size == 0) {
    throw make_profile_error(file, std::format("iCCP is malformed, or larger than {} MiB", kMaxIccProfileBytes >> 20));
  }
  return {buffer.get(), buffer.get() + size};
}

/// Applies the precedence of the PNG third edition: cICP, iCCP, sRGB, then gAMA with cHRM.
ColorSpace read_png_color_space(ByteSpan content, const std::filesystem::path& file) {
  constexpr int kCicpUnspecified = 2;
  constexpr double kFixedPointScale = 100'000;
  const auto find_chunk = [&](std::string_view type, std::size_t expected_size = 0) {
    const std::optional<ByteSpan> data = find_png_chunk(content, type, "IDAT");
    if (data && expected_size != 0 && data->size() != expected_size) {
      throw make_profile_error(file, std::format("{} has {} bytes instead of {}", type, data->size(), expected_size));
    }
    return data;
  };
  if (const auto cicp_chunk = find_chunk("cICP", 4);
      cicp_chunk && !std::ranges::contains(cicp_chunk->first(2), kCicpUnspecified)) {
    return parse_cicp_chunk(*cicp_chunk);
  }
  if (const auto iccp_chunk = find_chunk("iCCP")) return {.icc_profile = inflate_iccp_chunk(*iccp_chunk, file)};
  if (find_chunk("sRGB")) return {};

  const auto gama_chunk = find_chunk("gAMA", 4);
  const std::uint32_t gamma = gama_chunk ? load_big_endian_32(gama_chunk->data()) : 0;
  const double exponent = gamma == 0 ? 0 : kFixedPointScale / gamma;
  Chromaticities chromaticities{};
  if (const auto chrm_chunk = find_chunk("cHRM", 32)) {
    for (std::size_t i = 0; i < 8; ++i)
      chromaticities[i] = load_big_endian_32(&(*chrm_chunk)[4 * i]) / kFixedPointScale;
  }
  return make_calibrated_space({exponent, exponent, exponent}, chromaticities);
}

ColorSpace read_bmp_color_space(ByteSpan content, const std::filesystem::path& file) {
  constexpr std::size_t kV4HeaderSize = 108;
  constexpr std::uint32_t kCalibrated = 0;
  constexpr std::uint32_t kEmbedded = 0x4d424544;  // "MBED"
  constexpr std::uint32_t kLinked = 0x4c494e4b;    // "LINK"
  const auto read_field = [&](std::size_t offset) {
    return read_little_endian(content, kBmpInfoHeaderOffset + offset, 4);
  };
  if (read_field(0) < kV4HeaderSize) return {};
  const std::uint32_t type = read_field(56);
  if (type == kLinked) throw make_profile_error(file, "the BMP links to a profile in another file");
  if (type == kEmbedded) {
    const std::size_t offset = kBmpInfoHeaderOffset + read_field(112);
    const std::size_t size = read_field(116);
    if (offset + size > content.size()) throw make_truncation_error(file, ImageFormat::bmp);
    return {.icc_profile = Bytes(std::from_range, content.subspan(offset, size))};
  }
  if (type != kCalibrated) return {};

  Chromaticities chromaticities = kSrgbChromaticities;  // The header has no white point.
  std::array<double, 3> exponents{};
  for (std::size_t channel = 0; channel < 3; ++channel) {
    const auto read_xyz = [&](std::size_t axis) -> double {
      return static_cast<std::int32_t>(read_field(60 + 12 * channel + 4 * axis));
    };
    const double sum = read_xyz(0) + read_xyz(1) + read_xyz(2);
    if (sum == 0) return {};  // Encoders without colour management fill these fields with zeros.
    for (const std::size_t axis : {0, 1}) chromaticities[2 + 2 * channel + axis] = read_xyz(axis) / sum;
    exponents[channel] = read_field(96 + 4 * channel) / 65536.0;
  }
  return make_calibrated_space(exponents, chromaticities);
}

}  // namespace

ColorProfile read_color_profile(ByteSpan content, const std::filesystem::path& file) {
  ColorProfile profile;
  switch (inspect_image_header(content, file)) {
    case ImageFormat::png:
      profile = {is_grey_png(content) ? ColorModel::grey : ColorModel::rgb, read_png_color_space(content, file)};
      break;
    case ImageFormat::jpeg: profile = read_jpeg_profile(content, file); break;
    case ImageFormat::bmp: profile.space = read_bmp_color_space(content, file); break;
    case ImageFormat::psd: profile.space.icc_profile.assign_range(find_psd_icc_profile(content, file)); break;
    case ImageFormat::gif:
    case ImageFormat::tga: break;
  }
  // Generated profiles differ in their creation time and ID, which do not affect colours.
  if (Bytes& icc = profile.space.icc_profile; icc.size() >= 128) {
    std::fill_n(&icc[24], 12, 0);
    std::fill_n(&icc[84], 16, 0);
  }
  return profile;
}

Error make_profile_error(const std::filesystem::path& file, std::string_view detail) {
  return Error({.file = file,
                .message = std::format("corrupt or unsupported colour profile: {}", detail),
                .fix = "export the image as sRGB, or remove the profile if the values are sRGB already"});
}

}  // namespace kadr::image
