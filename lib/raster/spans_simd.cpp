#include "raster/spans.h"

#include <algorithm>
#include <bit>
#include <cassert>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "raster/spans_simd.cpp"
#include <hwy/foreach_target.h>

#include "raster/samplers-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kadr::raster::HWY_NAMESPACE {

// Blenders combine source and destination pixels. `offset` counts pixels from the band's first pixel.

struct CopyBlender {
  HWY_INLINE PackedPixels operator()(WidePixels source, PackedPixels /*destination*/, std::ptrdiff_t /*offset*/) const {
    return narrow_pixels(source);
  }
};

struct SourceOverBlender {
  HWY_INLINE PackedPixels operator()(WidePixels source, PackedPixels destination, std::ptrdiff_t /*offset*/) const {
    return narrow_pixels(blend_source_over(source, widen_pixels(destination)));
  }
};

/// Handles any parameters. Its branches are constant within a call, so they are well predicted.
class GenericBlender {
 public:
  GenericBlender(SpanKind kind, const SpanTarget& target)
      : light_(widen_pixels(target.parameters.light)),
        dark_(widen_pixels(target.parameters.dark)),
        coverage_(kind == SpanKind::partial_coverage ? target.coverage->get_row(target.pixels->get_top()) : nullptr),
        mask_(target.mask != nullptr ? target.mask->get_row(target.pixels->get_top()) : nullptr),
        blend_(target.parameters.blend),
        has_tint_(target.parameters.has_tint()),
        has_dark_tint_(target.parameters.dark != PremultipliedRgba{}) {}

  KADR_INLINE_IF_SIMD PackedPixels operator()(WidePixels source, PackedPixels destination,
                                              std::ptrdiff_t offset) const {
    if (has_tint_)
      source = has_dark_tint_ ? apply_two_color_tint(source, light_, dark_) : multiply_pixels(source, light_);
    if (coverage_ != nullptr) {
      const PackedPixels coverage =
          hn::PromoteTo(kPixelTag, hn::LoadU(hn::Rebind<std::uint8_t, PixelTag>(), coverage_ + offset));
      source = multiply_pixels(source, splat_channels(broadcast_byte<0>(coverage)));
    }
    if (mask_ != nullptr)
      source = multiply_pixels(source, splat_channels(broadcast_byte<3>(load_pixels(mask_ + offset))));
    return narrow_pixels(blend_pixels(source, widen_pixels(destination), blend_));
  }

 private:
  WidePixels light_;
  WidePixels dark_;
  const std::uint8_t* coverage_;
  const PremultipliedRgba* mask_;
  BlendMode blend_;
  bool has_tint_;
  bool has_dark_tint_;
};

/// Blends the first `count` pixels of a vector, and leaves the others unchanged.
template <typename Blender>
HWY_INLINE void blend_partial_vector(WidePixels source, const Blender& blend, PremultipliedRgba* pixels,
                                     std::ptrdiff_t offset, int count) {
  const auto is_in_span = hn::RebindMask(kPixelTag, get_lane_indices() < hn::Set(IntTag(), count));
  const PackedPixels destination = load_pixels(pixels + offset);
  store_pixels(hn::IfThenElse(is_in_span, blend(source, destination, offset), destination), pixels + offset);
}

template <typename Sampler, typename SourceType, typename Blender>
HWY_NOINLINE void blend_rows(const SourceType& source, const Blender& blender, std::span<const Span> spans,
                             Band& band) {
  const Blender blend = blender;  // No store can alias a local copy.
  Sampler sampler(source);
  PremultipliedRgba* const pixels = band.get_row(band.get_top());
  for (const auto [y, left, right] : spans) {
    sampler.start_row(y);
    const std::ptrdiff_t row_offset = (y - band.get_top()) * band.get_stride();
    int x = left;
    for (; x + kLaneCount < right; x += kLaneCount) {
      store_pixels(blend(sampler.sample_pixels(x), load_pixels(pixels + row_offset + x), row_offset + x),
                   pixels + row_offset + x);
    }
    blend_partial_vector(sampler.sample_pixels(x), blend, pixels, row_offset + x, right - x);
  }
}

/// Moves spans, or their prefixes, into `list` until it is full. `consumed_width` counts the pixels of the first span
/// that were already moved.
KADR_INLINE_IF_SIMD void split_into_vectors(std::span<const Span>& spans, int& consumed_width, const Band& band,
                                            VectorList& list) {
  const Ints vector_starts = get_lane_indices() * hn::Set(IntTag(), kLaneCount);
  int count = 0;
  while (count < VectorList::kBatchSize && !spans.empty()) {
    const int row = spans.front().y - band.get_top();
    const int left = spans.front().left + consumed_width;
    const int remaining_width = spans.front().right - left;
    const Ints x = hn::Set(IntTag(), left) + vector_starts;
    hn::StoreU(hn::ConvertTo(FloatTag(), x), FloatTag(), list.x + count);
    hn::StoreU(hn::Set(FloatTag(), static_cast<float>(row)), FloatTag(), list.row + count);
    hn::StoreU(x + hn::Set(IntTag(), row * static_cast<int>(band.get_stride())), IntTag(), list.offset + count);
    hn::StoreU(hn::Set(IntTag(), remaining_width) - vector_starts, IntTag(), list.remaining_width + count);
    count += std::min((remaining_width + kLaneCount - 1) / kLaneCount, kLaneCount);
    const bool is_span_finished = remaining_width <= kLaneCount * kLaneCount;
    consumed_width = is_span_finished ? 0 : consumed_width + kLaneCount * kLaneCount;
    spans = spans.subspan(is_span_finished ? 1 : 0);
  }
  hn::StoreU(hn::Zero(FloatTag()), FloatTag(), list.row + count);  // `row` is read in whole vectors.
  list.count = count;
}

template <typename Sampler, typename SourceType, typename Blender>
HWY_NOINLINE void blend_mapped(const SourceType& source, const Blender& blender, std::span<const Span> spans,
                               Band& band) {
  const Blender blend = blender;
  Sampler sampler(source, band.get_top());
  PremultipliedRgba* const pixels = band.get_row(band.get_top());
  VectorList list;
  for (int consumed_width = 0; !spans.empty();) {
    split_into_vectors(spans, consumed_width, band, list);
    sampler.locate_texels(list);
    const int last_index = list.count - 1;
    // Software pipelining: blending lags by one vector, which hides the latency of sampling.
    WidePixels current_pixels = sampler.sample_pixels(0);
    for (int i = 0; i < last_index; ++i) {
      const WidePixels next_pixels = sampler.sample_pixels(i + 1);
      blend_partial_vector(current_pixels, blend, pixels, list.offset[i], list.remaining_width[i]);
      current_pixels = next_pixels;
    }
    blend_partial_vector(current_pixels, blend, pixels, list.offset[last_index], list.remaining_width[last_index]);
  }
}

template <typename Blender>
struct SamplerDispatcher {
  Blender blend;
  std::span<const Span> spans;
  Band& band;

  void operator()(const SolidSource& source) const { blend_rows<SolidSampler>(source, blend, spans, band); }
  void operator()(const BandSource& source) const { blend_rows<BandSampler>(source, blend, spans, band); }
  void operator()(const AlignedSource& source) const { blend_rows<AlignedSampler>(source, blend, spans, band); }
  void operator()(const ShiftedSource& source) const { blend_rows<ShiftedSampler>(source, blend, spans, band); }
  void operator()(const NearestSource& source) const { blend_mapped<NearestSampler>(source, blend, spans, band); }
  void operator()(const BilinearSource& source) const { blend_mapped<BilinearSampler>(source, blend, spans, band); }
  void operator()(const TrilinearSource& source) const { blend_mapped<TrilinearSampler>(source, blend, spans, band); }
};

void blend_spans(std::span<const Span> spans, SpanKind kind, const Source& source, const SpanTarget& target) {
  if (kind == SpanKind::partial_coverage || target.mask != nullptr || target.parameters.has_tint() ||
      target.parameters.blend != BlendMode::normal) {
    std::visit(SamplerDispatcher<GenericBlender>{GenericBlender(kind, target), spans, *target.pixels}, source);
  } else if (kind == SpanKind::covered) {
    std::visit(SamplerDispatcher<SourceOverBlender>{{}, spans, *target.pixels}, source);
  } else {
    std::visit(SamplerDispatcher<CopyBlender>{{}, spans, *target.pixels}, source);
  }
}

void premultiply_row(std::span<const Rgba> input, PremultipliedRgba* output) {
  std::size_t x = 0;
  for (; x + kLaneCount <= input.size(); x += kLaneCount) {
    const PackedPixels pixels = load_pixels(&input[x]);
    const WidePixels opaque_pixels = widen_pixels(pixels | hn::Set(kPixelTag, 0xff000000));
    store_pixels(narrow_pixels(multiply_pixels(opaque_pixels, splat_channels(broadcast_byte<3>(pixels)))), output + x);
  }
  for (; x < input.size(); ++x) output[x] = premultiply_alpha(input[x]);
}

HWY_INLINE PackedPixels unpremultiply_pixels(PackedPixels pixels) {
  const auto convert_to_floats = [](PackedPixels lanes)
                                     HWY_ATTR { return hn::ConvertTo(FloatTag(), hn::BitCast(IntTag(), lanes)); };
  const PackedPixels byte_mask = hn::Set(kPixelTag, 255);
  const PackedPixels alpha = hn::ShiftRight<24>(pixels);
  // An exact quotient is a tie or at least 1/510 from one, so the extra 0.001 only rounds ties up.
  const Floats scale = hn::Set(FloatTag(), 255.001F) / convert_to_floats(hn::Max(alpha, hn::Set(kPixelTag, 1)));
  const auto divide_channel = [&](PackedPixels channel) HWY_ATTR {
    return hn::BitCast(kPixelTag, add_rounding_bias(convert_to_floats(channel & byte_mask) * scale));
  };
  return (divide_channel(pixels) & byte_mask) | hn::ShiftLeft<8>(divide_channel(hn::ShiftRight<8>(pixels))) |
         hn::ShiftLeft<16>(divide_channel(hn::ShiftRight<16>(pixels))) | hn::ShiftLeft<24>(alpha);
}

void unpremultiply_row(PremultipliedRgba* pixels, int count) {
  // Only a few vectors, at unpredictable positions, have partial alpha. Collect them first, in a 64-bit mask.
  for (; count > 0; count -= 64 * kLaneCount, pixels += 64 * kLaneCount) {
    std::uint64_t translucent_mask = 0;
    for (int vector_index = std::min((count - 1) / kLaneCount, 63); vector_index >= 0; --vector_index) {
      // Adding 1 to alpha maps exactly 0 and 255 to values below 2.
      const PackedPixels incremented_pixels =
          load_pixels(pixels + vector_index * kLaneCount) + hn::Set(kPixelTag, 0x01000000);
      const bool has_binary_alpha =
          hn::AllTrue(kPixelTag, hn::ShiftRight<25>(incremented_pixels) == hn::Zero(kPixelTag));
      translucent_mask = 2 * translucent_mask + (has_binary_alpha ? 0 : 1);
    }
    for (; translucent_mask != 0; translucent_mask &= translucent_mask - 1) {
      PremultipliedRgba* const vector_pixels = pixels + std::countr_zero(translucent_mask) * kLaneCount;
      store_pixels(unpremultiply_pixels(load_pixels(vector_pixels)), vector_pixels);
    }
  }
}

}  // namespace kadr::raster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kadr::raster {

HWY_EXPORT(blend_spans);
HWY_EXPORT(premultiply_row);
HWY_EXPORT(unpremultiply_row);

void blend_spans(std::span<const Span> spans, SpanKind kind, const Source& source, const SpanTarget& target) {
  assert(target.pixels != nullptr && (kind != SpanKind::partial_coverage || target.coverage != nullptr));
  HWY_DYNAMIC_DISPATCH(blend_spans)(spans, kind, source, target);
}

void premultiply_row(std::span<const Rgba> input, PremultipliedRgba* output) {
  HWY_DYNAMIC_DISPATCH(premultiply_row)(input, output);
}

void unpremultiply_row(PremultipliedRgba* pixels, int count) { HWY_DYNAMIC_DISPATCH(unpremultiply_row)(pixels, count); }

}  // namespace kadr::raster
#endif
