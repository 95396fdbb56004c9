// Arithmetic on a vector of pixels. Included once for each Highway target.

#if defined(KADR_RASTER_PIXELS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KADR_RASTER_PIXELS_INL_H
#undef KADR_RASTER_PIXELS_INL_H
#else
#define KADR_RASTER_PIXELS_INL_H
#endif

#include <hwy/highway.h>

#include <bit>

#include "raster/spans.h"

// For large steps of a kernel. The portable target expands each operation to a scalar loop, so inlining these into
// every instantiation would double the compile time.
#undef KADR_INLINE_IF_SIMD
#if HWY_TARGET == HWY_EMU128
#define KADR_INLINE_IF_SIMD HWY_NOINLINE
#else
#define KADR_INLINE_IF_SIMD HWY_INLINE
#endif

HWY_BEFORE_NAMESPACE();
namespace kadr::raster::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Mesh spans are short, so most lanes of wider vectors would be unused.
using PixelTag = hn::CappedTag<std::uint32_t, 8>;
using PackedPixels = hn::Vec<PixelTag>;
using ChannelTag = hn::Repartition<std::uint16_t, PixelTag>;
using Channels = hn::Vec<ChannelTag>;
using IntTag = hn::RebindToSigned<PixelTag>;
using Ints = hn::Vec<IntTag>;
using FloatTag = hn::RebindToFloat<PixelTag>;
using Floats = hn::Vec<FloatTag>;

inline constexpr PixelTag kPixelTag;
inline constexpr ChannelTag kChannelTag;
inline constexpr int kLaneCount = hn::MaxLanes(kPixelTag);

/// Pixels with 16 bits per channel, to hold products. Every channel stays in its pixel's 32-bit lane.
struct WidePixels {
  Channels red_blue;
  Channels green_alpha;
};

template <typename Pixel>
HWY_INLINE PackedPixels load_pixels(const Pixel* input) {
  return hn::BitCast(kPixelTag, hn::LoadU(hn::Repartition<std::uint8_t, PixelTag>(), &input->r));
}

HWY_INLINE void store_pixels(PackedPixels pixels, PremultipliedRgba* output) {
  const hn::Repartition<std::uint8_t, PixelTag> byte_tag;
  hn::StoreU(hn::BitCast(byte_tag, pixels), byte_tag, &output->r);
}

HWY_INLINE Ints get_lane_indices() {
  alignas(32) static constexpr std::int32_t kIndices[] = {0, 1, 2, 3, 4, 5, 6, 7};
  return hn::Load(IntTag(), kIndices);
}

/// Adding 2^23 leaves a float's nearest integer in its three low bytes.
HWY_INLINE Ints add_rounding_bias(Floats values) {
  return hn::BitCast(IntTag(), values + hn::Set(FloatTag(), 0x1p23F));
}

HWY_INLINE Channels broadcast_channel(int value) { return hn::Set(kChannelTag, static_cast<std::uint16_t>(value)); }

HWY_INLINE WidePixels widen_pixels(PackedPixels pixels) {
  const Channels pairs = hn::BitCast(kChannelTag, pixels);
  return {pairs & broadcast_channel(255), hn::ShiftRight<8>(pairs)};
}

HWY_INLINE WidePixels widen_pixels(PremultipliedRgba pixel) {
  return widen_pixels(hn::Set(kPixelTag, std::bit_cast<std::uint32_t>(pixel)));
}

HWY_INLINE PackedPixels narrow_pixels(WidePixels pixels) {
  return hn::BitCast(kPixelTag, pixels.red_blue | hn::ShiftLeft<8>(pixels.green_alpha));
}

inline constexpr int kHighByte = 8;

/// Copies byte `kByte` of each 32-bit lane to both 16-bit halves, shifted left by `kShift`: 0 or `kHighByte`.
template <int kByte, int kShift = 0, typename Vector>
HWY_INLINE Channels broadcast_byte(Vector lanes) {
  constexpr std::uint32_t kFirst = std::rotl(0x80008000 + 0x00010001 * kByte, kShift);
  constexpr std::uint32_t kStep = 0x00040004 << kShift;
  alignas(16) static constexpr std::uint32_t kByteIndices[] = {kFirst, kFirst + kStep, kFirst + 2 * kStep,
                                                               kFirst + 3 * kStep};
  const hn::Repartition<std::uint8_t, PixelTag> byte_tag;
  const auto byte_indices = hn::BitCast(byte_tag, hn::LoadDup128(kPixelTag, kByteIndices));
  return hn::BitCast(kChannelTag, hn::TableLookupBytesOr0(hn::BitCast(byte_tag, lanes), byte_indices));
}

HWY_INLINE Channels get_alpha(WidePixels pixels) { return broadcast_byte<2>(pixels.green_alpha); }
HWY_INLINE WidePixels splat_channels(Channels value) { return {value, value}; }

/// `multiply_255` in every lane.
HWY_INLINE Channels multiply_channels(Channels a, Channels b) {
  return hn::MulHigh(a * b + broadcast_channel(128), broadcast_channel(257));
}

HWY_INLINE WidePixels add_pixels(WidePixels a, WidePixels b) {
  return {a.red_blue + b.red_blue, a.green_alpha + b.green_alpha};
}
HWY_INLINE WidePixels subtract_pixels(WidePixels a, WidePixels b) {
  return {a.red_blue - b.red_blue, a.green_alpha - b.green_alpha};
}
HWY_INLINE WidePixels multiply_pixels(WidePixels a, WidePixels b) {
  return {multiply_channels(a.red_blue, b.red_blue), multiply_channels(a.green_alpha, b.green_alpha)};
}
HWY_INLINE WidePixels clamp_pixels(WidePixels a, Channels max_value) {
  return {hn::Min(a.red_blue, max_value), hn::Min(a.green_alpha, max_value)};
}
HWY_INLINE WidePixels get_inverse_alpha(WidePixels pixels) {
  return splat_channels(get_alpha(pixels) ^ broadcast_channel(255));
}

/// Maps white in `source` to `light`, and black to `dark`.
HWY_INLINE WidePixels apply_two_color_tint(WidePixels source, WidePixels light, WidePixels dark) {
  const WidePixels light_term = multiply_pixels(source, light);
  const WidePixels dark_term = multiply_pixels(subtract_pixels(splat_channels(get_alpha(source)), source), dark);
  return clamp_pixels(add_pixels(light_term, dark_term), get_alpha(light_term));
}

/// Sets the minimum valid alpha for an additive result. A higher alpha would darken a backdrop composited later.
HWY_INLINE WidePixels set_additive_alpha(WidePixels color, WidePixels destination) {
  const Channels max_red_blue = hn::Max(broadcast_byte<0>(color.red_blue), color.red_blue);
  const Channels max_channel = hn::Max(max_red_blue, broadcast_byte<0>(color.green_alpha));
  return {color.red_blue, hn::OddEven(hn::Max(max_channel, destination.green_alpha), color.green_alpha)};
}

HWY_INLINE WidePixels blend_source_over(WidePixels source, WidePixels destination) {
  return add_pixels(source, multiply_pixels(destination, get_inverse_alpha(source)));
}

HWY_INLINE WidePixels blend_pixels(WidePixels source, WidePixels destination, BlendMode blend) {
  switch (blend) {
    case BlendMode::normal: break;
    case BlendMode::add:
      return set_additive_alpha(clamp_pixels(add_pixels(source, destination), broadcast_channel(255)), destination);
    case BlendMode::screen:
      return set_additive_alpha(subtract_pixels(add_pixels(source, destination), multiply_pixels(source, destination)),
                                destination);
    case BlendMode::multiply:
      return add_pixels(multiply_pixels(destination, add_pixels(source, get_inverse_alpha(source))),
                        multiply_pixels(source, get_inverse_alpha(destination)));
  }
  return blend_source_over(source, destination);
}

}  // namespace kadr::raster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
