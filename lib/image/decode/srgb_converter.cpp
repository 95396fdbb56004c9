#include "image/decode/srgb_converter.h"

#include <lcms2.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <format>
#include <limits>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "core/c_handle.h"
#include "core/parallel.h"

namespace kadr::image {
namespace {

using LcmsProfile = CHandle<void, cmsCloseProfile>;
using LcmsTransform = CHandle<void, cmsDeleteTransform>;
using LcmsCurve = CHandle<cmsToneCurve, cmsFreeToneCurve>;

constexpr int kLcmsCurveType = 4;  // The form of TransferCurve. Its negation selects the inverse function.
constexpr int kLinearOne = 1 << 24;
constexpr int kEncodingStep = 1 << 12;

/// Linear sRGB in units of 1 / kLinearOne. The fourth element pads it to one SIMD vector.
using LinearRgb = std::array<std::int32_t, 4>;

/// Returns null if `space` is invalid.
LcmsProfile open_lcms_profile(const ColorSpace& space) {
  if (const Bytes& icc = space.icc_profile; !icc.empty())
    return LcmsProfile(cmsOpenProfileFromMem(icc.data(), icc.size()));
  const Chromaticities& xy = space.chromaticities;
  const cmsCIExyY white{xy[0], xy[1], 1};
  const cmsCIExyYTRIPLE primaries{{xy[2], xy[3], 1}, {xy[4], xy[5], 1}, {xy[6], xy[7], 1}};
  const auto build_curve = [&](int channel) {
    return LcmsCurve(cmsBuildParametricToneCurve(nullptr, kLcmsCurveType, space.curves[channel].data()));
  };
  const LcmsCurve red = build_curve(0), green = build_curve(1), blue = build_curve(2);
  const std::array curves{red.get(), green.get(), blue.get()};
  return LcmsProfile(white.y > 0 ? cmsCreateRGBProfile(&white, &primaries, curves.data()) : nullptr);
}

/// 16-bit sRGB at each multiple of kEncodingStep, with one entry past kLinearOne for interpolation.
const auto& get_encoding_table() {
  static const auto kTable = [] {
    const LcmsCurve curve(cmsBuildParametricToneCurve(nullptr, -kLcmsCurveType, kSrgbCurve.data()));
    std::array<std::uint16_t, kLinearOne / kEncodingStep + 2> table{};
    for (std::size_t i = 0; i < table.size(); ++i) {
      const float linear = std::min(static_cast<float>(i * kEncodingStep) / kLinearOne, 1.0F);
      table[i] = static_cast<std::uint16_t>(std::lround(65535.0 * cmsEvalToneCurveFloat(curve.get(), linear)));
    }
    return table;
  }();
  return kTable;
}

template <typename Sample>
Sample encode_srgb(std::int32_t linear, std::span<const std::uint16_t> table) {
  const unsigned clamped_linear = std::clamp(linear, 0, kLinearOne);
  const unsigned index = clamped_linear / kEncodingStep;
  const unsigned weight = clamped_linear % kEncodingStep;
  const unsigned weighted_sum = table[index] * (kEncodingStep - weight) + table[index + 1] * weight;
  constexpr unsigned kDivisor = kEncodingStep * (65535 / std::numeric_limits<Sample>::max());
  return static_cast<Sample>((weighted_sum + kDivisor / 2) / kDivisor);
}

/// Converts one profile to sRGB, with only integer arithmetic per pixel.
///
/// Under a grey or matrix profile, linear sRGB is a sum of one term per channel, so Little CMS only tabulates
/// those terms. Its integer paths are slower, and lose precision near black. Other profiles use its
/// interpolated lookup table.
template <typename Pixel>
class SrgbConverter {
 public:
  SrgbConverter(const ColorProfile& profile, const std::filesystem::path& file) : profile_(profile) {
    const ColorSpace& space = profile.space;
    if (!space.unsupported_reason.empty()) throw make_profile_error(file, space.unsupported_reason);
    const LcmsProfile source = open_lcms_profile(space);
    if (!source) {
      throw make_profile_error(file, space.icc_profile.empty() ? "the chromaticities define no colour space"
                                                               : "the ICC header or tag table is malformed");
    }
    const cmsColorSpaceSignature signature = cmsGetColorSpace(source.get());
    const bool is_grey = signature == cmsSigGrayData && profile.model == ColorModel::grey;
    if (!is_grey && signature != (is_cmyk() ? cmsSigCmykData : cmsSigRgbData)) {
      constexpr std::array kModelNames{"grey", "RGB", "CMYK"};
      throw make_profile_error(file, std::format("the ICC profile is for {}, but the image is {}",
                                                 quote_text(view_as_text(space.icc_profile).substr(16, 4)),
                                                 kModelNames[std::to_underlying(profile.model)]));
    }
    const bool has_lookup_table = cmsIsTag(source.get(), cmsSigAToB0Tag) || cmsIsTag(source.get(), cmsSigDToB0Tag);
    const bool is_separable = is_grey || (!is_cmyk() && !has_lookup_table);
    if (!(is_separable ? tabulate_terms(source.get(), is_grey) : create_lookup_transform(source.get()))) {
      throw make_profile_error(file, "a required ICC tag is missing or malformed, or a parameter is out of range");
    }
  }

  const ColorProfile& get_profile() const { return profile_; }
  bool is_identity() const { return is_identity_; }

  void convert_row(std::span<Pixel> row) const {
    if (lookup_transform_) {
      cmsDoTransform(lookup_transform_.get(), row.data(), row.data(), row.size());
      if (is_cmyk()) std::ranges::for_each(row, [](Pixel& pixel) { pixel.a = kMaxLevel; });
      return;
    }
    const std::span<const std::uint16_t> table = get_encoding_table();
    const LinearRgb *const red_terms = terms_[0].data(), *const green_terms = terms_[1].data(),
                           *const blue_terms = terms_[2].data();
    for (Pixel& pixel : row) {
      const LinearRgb &red = red_terms[pixel.r], &green = green_terms[pixel.g], &blue = blue_terms[pixel.b];
      const auto encode_channel = [&](int i) { return encode_srgb<Sample>(red[i] + green[i] + blue[i], table); };
      pixel = {encode_channel(0), encode_channel(1), encode_channel(2), pixel.a};
    }
  }

 private:
  using Sample = decltype(Pixel::a);
  static constexpr int kMaxLevel = std::numeric_limits<Sample>::max();

  bool is_cmyk() const { return profile_.model == ColorModel::cmyk; }

  /// Returns false if `source` is invalid, as does `tabulate_terms`.
  bool create_lookup_transform(cmsHPROFILE source) {
    constexpr cmsUInt32Number kFormat = sizeof(Sample) == 1 ? TYPE_RGBA_8 : TYPE_RGBA_16;
    lookup_transform_.reset(cmsCreateTransform(source, is_cmyk() ? TYPE_CMYK_8_REV : kFormat,
                                               open_lcms_profile({}).get(), kFormat, INTENT_PERCEPTUAL, 0));
    // The ICC's version 4 sRGB profiles describe sRGB values, but their tables map them to a print gamut.
    std::array<char, 8> name{};
    cmsGetProfileInfoASCII(source, cmsInfoDescription, "en", "US", name.data(), name.size());
    is_identity_ = !is_cmyk() && std::string_view(name.data()).starts_with("sRGB");
    return lookup_transform_ != nullptr;
  }

  bool tabulate_terms(cmsHPROFILE source, bool is_grey) {
    constexpr TransferCurve kLinear{1, 1, 0, 1, 1};
    constexpr float kMaxMagnitude = 16;  // Keeps the sum of three terms within 32 bits.
    const LcmsProfile linear_srgb = open_lcms_profile({.curves = {kLinear, kLinear, kLinear}});
    const LcmsTransform transform(cmsCreateTransform(source, is_grey ? TYPE_GRAY_FLT : TYPE_RGB_FLT, linear_srgb.get(),
                                                     TYPE_RGB_FLT, INTENT_PERCEPTUAL, cmsFLAGS_NOOPTIMIZE));
    if (!transform) return false;
    for (int channel = 0; channel < 3; ++channel) {
      terms_[channel].resize(kMaxLevel + 1);
      // Black maps to 0, since the perceptual intent includes black point compensation.
      for (int level = 1; level <= kMaxLevel; ++level) {
        std::array<float, 3> input{}, output{};
        input[is_grey ? 0 : channel] = static_cast<float>(level) / kMaxLevel;
        cmsDoTransform(transform.get(), input.data(), output.data(), 1);
        for (int i = 0; i < 3; ++i) {
          if (!(std::abs(output[i]) < kMaxMagnitude)) return false;
          if (is_grey && i != channel) continue;
          const std::int32_t term = terms_[channel][level][i] = std::lround(output[i] * kLinearOne);
          is_identity_ = is_identity_ && is_srgb_term(term, level, i == channel);
        }
      }
    }
    return true;
  }

  /// The tolerances cover the rounded primaries and the short curve tables of published sRGB profiles.
  static bool is_srgb_term(std::int32_t term, int level, bool is_same_channel) {
    if (!is_same_channel) return std::abs(term) < kLinearOne / 500;
    return std::abs(encode_srgb<Sample>(term, get_encoding_table()) - level) <= kMaxLevel / 255;
  }

  ColorProfile profile_;
  std::array<std::vector<LinearRgb>, 3> terms_;  ///< By input channel and level.
  LcmsTransform lookup_transform_;
  bool is_identity_ = true;
};

/// The frames of a sequence share a profile, so the latest converters are cached.
template <typename Pixel>
std::shared_ptr<const SrgbConverter<Pixel>> get_converter(const ColorProfile& profile,
                                                          const std::filesystem::path& file) {
  constexpr std::size_t kCacheCapacity = 8;
  static std::mutex mutex;
  static std::deque<std::shared_ptr<const SrgbConverter<Pixel>>> cache;
  const std::scoped_lock lock(mutex);
  const auto cache_entry = std::ranges::find(cache, profile, &SrgbConverter<Pixel>::get_profile);
  if (cache_entry != cache.end()) return *cache_entry;
  if (cache.size() == kCacheCapacity) cache.pop_front();
  return cache.emplace_back(std::make_shared<SrgbConverter<Pixel>>(profile, file));
}

}  // namespace

bool is_srgb_profile(const ColorProfile& profile, const std::filesystem::path& file) {
  return profile.space == ColorSpace{} || get_converter<Rgba>(profile, file)->is_identity();
}

template <typename Pixel>
void apply_color_profile(Bitmap<Pixel>& image, const ColorProfile& profile, const std::filesystem::path& file) {
  if (is_srgb_profile(profile, file)) return;
  const auto converter = get_converter<Pixel>(profile, file);
  parallel_for(image.get_height(), [&](std::size_t y) { converter->convert_row(image.get_row(static_cast<int>(y))); });
}

template void apply_color_profile(RgbaImage&, const ColorProfile&, const std::filesystem::path&);
template void apply_color_profile(Rgba16Image&, const ColorProfile&, const std::filesystem::path&);

}  // namespace kadr::image
