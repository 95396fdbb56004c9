#pragma once

#include <lcms2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/bytes.h"

namespace kadr::image {

inline constexpr cmsCIExyY kD65{0.3127, 0.329, 1};
inline constexpr cmsCIExyYTRIPLE kP3Primaries{{0.68, 0.32, 1}, {0.265, 0.69, 1}, {0.15, 0.06, 1}};

inline double apply_srgb_curve(double linear) {
  linear = std::clamp(linear, 0.0, 1.0);
  return linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
}

inline double invert_srgb_curve(double value) {
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

/// Closes `profile`.
inline Bytes serialize_profile(cmsHPROFILE profile) {
  cmsUInt32Number size = 0;
  cmsSaveProfileToMem(profile, nullptr, &size);
  Bytes bytes(size);
  cmsSaveProfileToMem(profile, bytes.data(), &size);
  cmsCloseProfile(profile);
  return bytes;
}

/// The curve is sRGB's, sampled at `point_count` points.
inline Bytes make_rgb_profile(const cmsCIExyYTRIPLE& primaries, int point_count = 1024) {
  std::vector<std::uint16_t> points(point_count);
  for (int i = 0; i < point_count; ++i) points[i] = std::lround(65535 * invert_srgb_curve(i / (point_count - 1.0)));
  cmsToneCurve* const curve = cmsBuildTabulatedToneCurve16(nullptr, point_count, points.data());
  const std::array curves{curve, curve, curve};
  const Bytes profile = serialize_profile(cmsCreateRGBProfile(&kD65, &primaries, curves.data()));
  cmsFreeToneCurve(curve);
  return profile;
}

inline Bytes make_linear_grey_profile() {
  cmsToneCurve* const curve = cmsBuildGamma(nullptr, 1);
  const Bytes profile = serialize_profile(cmsCreateGrayProfile(cmsD50_xyY(), curve));
  cmsFreeToneCurve(curve);
  return profile;
}

/// A lookup table whose output is neutral, with L* linear in the first channel: rising for RGB, falling for
/// CMYK.
inline Bytes make_lookup_profile(cmsColorSpaceSignature space) {
  const cmsHPROFILE profile = cmsCreateProfilePlaceholder(nullptr);
  cmsSetProfileVersion(profile, 2.1);
  cmsSetDeviceClass(profile, cmsSigInputClass);
  cmsSetColorSpace(profile, space);
  cmsSetPCS(profile, cmsSigLabData);
  const unsigned channel_count = cmsChannelsOf(space);
  std::vector<std::uint16_t> table(3 << channel_count, 0x8000);
  for (std::size_t i = 0; i < table.size(); i += 3)
    table[i] = (i < table.size() / 2) == (space == cmsSigCmykData) ? 0xff00 : 0;
  cmsPipeline* const pipeline = cmsPipelineAlloc(nullptr, channel_count, 3);
  cmsPipelineInsertStage(pipeline, cmsAT_END, cmsStageAllocCLut16bit(nullptr, 2, channel_count, 3, table.data()));
  cmsWriteTag(profile, cmsSigAToB0Tag, pipeline);
  cmsPipelineFree(pipeline);
  return serialize_profile(profile);
}

}  // namespace kadr::image
