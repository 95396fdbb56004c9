// One sampler per `Source`, which returns a vector of pixels at a time. A pixel's colour depends only on its position,
// never on where its span starts. Included once for each Highway target.

#if defined(KADR_RASTER_SAMPLERS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KADR_RASTER_SAMPLERS_INL_H
#undef KADR_RASTER_SAMPLERS_INL_H
#else
#define KADR_RASTER_SAMPLERS_INL_H
#endif

#include "core/prefetch.h"
#include "raster/pixels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kadr::raster::HWY_NAMESPACE {

/// Two horizontally adjacent texels per pixel.
struct TexelPair {
  PackedPixels left;
  PackedPixels right;
};

/// 256 times the linear interpolation of two texels. `weight` is out of 256.
HWY_INLINE WidePixels interpolate_x(WidePixels left, WidePixels right, Channels weight) {
  const Channels complement = broadcast_channel(256) - weight;
  return {left.red_blue * complement + right.red_blue * weight,
          left.green_alpha * complement + right.green_alpha * weight};
}

HWY_INLINE WidePixels divide_by_256(WidePixels value) {
  return {hn::ShiftRight<8>(value.red_blue + broadcast_channel(128)),
          hn::ShiftRight<8>(value.green_alpha + broadcast_channel(128))};
}

HWY_INLINE Channels interpolate_y(Channels upper, Channels lower, Channels weight) {
  return upper - hn::MulHigh(upper, weight) + hn::MulHigh(lower, weight);
}

/// `weight_x` is out of 256, and `weight_y` out of 65,536. Only the result is rounded.
HWY_INLINE WidePixels interpolate_bilinear(TexelPair upper, TexelPair lower, Channels weight_x, Channels weight_y) {
  const WidePixels top = interpolate_x(widen_pixels(upper.left), widen_pixels(upper.right), weight_x);
  const WidePixels bottom = interpolate_x(widen_pixels(lower.left), widen_pixels(lower.right), weight_x);
  return divide_by_256({interpolate_y(top.red_blue, bottom.red_blue, weight_y),
                        interpolate_y(top.green_alpha, bottom.green_alpha, weight_y)});
}

// Row samplers: call `start_row(y)`, then `sample_pixels(x)`.

class SolidSampler {
 public:
  explicit SolidSampler(const SolidSource& source) : color_(widen_pixels(source.color)) {}
  HWY_INLINE void start_row(int /*y*/) {}
  HWY_INLINE WidePixels sample_pixels(int /*x*/) const { return color_; }

 private:
  WidePixels color_;
};

class BandSampler {
 public:
  explicit BandSampler(const BandSource& source) : band_(source.band) {}
  HWY_INLINE void start_row(int y) { row_ = band_->get_row(y); }
  HWY_INLINE WidePixels sample_pixels(int x) const { return widen_pixels(load_pixels(row_ + x)); }

 private:
  const Band* band_;
  const PremultipliedRgba* row_ = nullptr;
};

class AlignedSampler {
 public:
  explicit AlignedSampler(const AlignedSource& source) : source_(source) {}
  HWY_INLINE void start_row(int y) { row_ = source_.level->get_row(y + source_.dy); }
  HWY_INLINE const PremultipliedRgba* get_texel_address(int x) const { return row_ + (x + source_.dx); }
  HWY_INLINE WidePixels sample_pixels(int x) const { return widen_pixels(load_pixels(get_texel_address(x))); }

 private:
  AlignedSource source_;
  const PremultipliedRgba* row_ = nullptr;
};

/// The four bilinear weights are constant, so they are computed once.
class ShiftedSampler {
 public:
  explicit ShiftedSampler(const ShiftedSource& source)
      : weights_{broadcast_channel((256 - source.fraction_x) * (256 - source.fraction_y)),
                 broadcast_channel(source.fraction_x * (256 - source.fraction_y)),
                 broadcast_channel((256 - source.fraction_x) * source.fraction_y),
                 broadcast_channel(source.fraction_x * source.fraction_y)},
        aligned_sampler_(source.aligned),
        stride_(source.aligned.level->get_stride()) {}
  HWY_INLINE void start_row(int y) { aligned_sampler_.start_row(y); }

  HWY_INLINE WidePixels sample_pixels(int x) const {
    const PremultipliedRgba* upper = aligned_sampler_.get_texel_address(x);
    const PremultipliedRgba* lower = upper + stride_;
    prefetch_stream(lower + 2 * stride_);
    return divide_by_256(
        add_pixels(add_pixels(load_weighted_texels(upper, weights_[0]), load_weighted_texels(upper + 1, weights_[1])),
                   add_pixels(load_weighted_texels(lower, weights_[2]), load_weighted_texels(lower + 1, weights_[3]))));
  }

 private:
  /// 256 times the texels, times `weight` out of 65,536.
  static HWY_INLINE WidePixels load_weighted_texels(const PremultipliedRgba* texels, Channels weight) {
    const Channels pairs = hn::LoadU(kChannelTag, reinterpret_cast<const std::uint16_t*>(texels));
    return {hn::MulHigh(hn::ShiftLeft<8>(pairs), weight), hn::MulHigh(pairs & broadcast_channel(0xff00), weight)};
  }

  Channels weights_[4];
  AlignedSampler aligned_sampler_;
  std::ptrdiff_t stride_;
};

/// Spans split into vectors. Mesh spans are short and vary in length, so a loop per span would mispredict its exit
/// branch; a loop over this list does not.
struct VectorList {
  static constexpr int kBatchSize = 64;
  static constexpr int kCapacity = kBatchSize + 2 * kLaneCount;

  float x[kCapacity];
  float row[kCapacity];                     ///< Relative to the band's top.
  std::int32_t offset[kCapacity];           ///< In pixels from the band's first pixel.
  std::int32_t remaining_width[kCapacity];  ///< Pixels up to the end of the span.
  int count = 0;
};

// List samplers: call `locate_texels(list)`, then `sample_pixels(index)` for each of the list's vectors.

/// The sample positions of pixels on a level. Computing them in advance shortens the dependency chain from coordinates
/// through loads to blending, which would stall the CPU.
class TexelMap {
 public:
  /// For one vector of pixels.
  struct alignas(32) SamplePositions {
    std::int32_t index[kLaneCount];  ///< From `get_origin()` to the top-left texel of the filter footprint.
    std::int32_t u[kLaneCount];      ///< The low byte is the fractional position, in 1/256 texel.
    std::int32_t v[kLaneCount];
  };

  /// `bias` offsets every sample position right and down, in texels.
  TexelMap(const MappedLevel& source, int band_top, double bias)
      : level_(*source.level),
        // From a pixel's centre to 1/256 texel, relative to the centre of the border's top-left texel.
        to_fixed_(Affine::make_scaling({256, 256}) * Affine::make_translation({bias + 0.5, bias + 0.5}) *
                  source.to_texels * Affine::make_translation({0.5, band_top + 0.5})),
        origin_(level_.get_row(-1) - 1),
        stride_(level_.get_stride()) {}

  /// Positions are clamped to the border, so every lane is safe to load.
  KADR_INLINE_IF_SIMD void locate_texels(const VectorList& list) {
    const int count = list.count;
    alignas(32) float u_starts[VectorList::kCapacity];
    alignas(32) float v_starts[VectorList::kCapacity];
    for (int i = 0; i < count; i += kLaneCount) {
      const Floats rows = hn::LoadU(FloatTag(), list.row + i);
      hn::Store(rows * broadcast_float(to_fixed_.y_axis.x) + broadcast_float(to_fixed_.origin.x), FloatTag(),
                u_starts + i);
      hn::Store(rows * broadcast_float(to_fixed_.y_axis.y) + broadcast_float(to_fixed_.origin.y), FloatTag(),
                v_starts + i);
    }

    const Ints zero = add_rounding_bias(broadcast_float(0));
    const Ints max_u = hn::Set(IntTag(), (level_.get_size().width + 1) * 256) + zero;
    const Ints max_v = hn::Set(IntTag(), (level_.get_size().height + 1) * 256) + zero;
    const Ints one_and_stride = hn::Set(IntTag(), static_cast<int>(stride_) << 16 | 1);
    const Floats u_step = broadcast_float(to_fixed_.x_axis.x);
    const Floats v_step = broadcast_float(to_fixed_.x_axis.y);
    const Floats lanes = hn::ConvertTo(FloatTag(), get_lane_indices());
    for (int i = 0; i < count; ++i) {
      const Floats x = hn::Set(FloatTag(), list.x[i]) + lanes;
      const Ints u = hn::Clamp(add_rounding_bias(x * u_step + hn::Set(FloatTag(), u_starts[i])), zero, max_u);
      const Ints v = hn::Clamp(add_rounding_bias(x * v_step + hn::Set(FloatTag(), v_starts[i])), zero, max_v);
      hn::Store(u, IntTag(), positions_[i].u);
      hn::Store(v, IntTag(), positions_[i].v);
      const auto column_and_row = hn::OddEven(split_lanes(hn::ShiftLeft<8>(v)), split_lanes(hn::ShiftRight<8>(u)));
      hn::Store(sum_pair_products(column_and_row, split_lanes(one_and_stride)), IntTag(), positions_[i].index);
    }
    // Most of a rig's texels are evicted from the cache between frames. Prefetching overlaps the misses.
    for (int i = 0; i < count; ++i) {
      prefetch_address(origin_ + positions_[i].index[0]);
      prefetch_address(origin_ + stride_ + positions_[i].index[kLaneCount / 2]);
    }
  }

  const SamplePositions& operator[](int vector_index) const { return positions_[vector_index]; }
  const PremultipliedRgba* get_origin() const { return origin_; }
  std::ptrdiff_t get_stride() const { return stride_; }

 private:
  using HalfTag = hn::RebindToSigned<ChannelTag>;
  using Halves = hn::Vec<HalfTag>;

  static HWY_INLINE Floats broadcast_float(double value) { return hn::Set(FloatTag(), static_cast<float>(value)); }
  static HWY_INLINE Halves split_lanes(Ints lanes) { return hn::BitCast(HalfTag(), lanes); }
  static HWY_INLINE Ints sum_pair_products(Halves a, Halves b) {
    Ints odd_sums = hn::Zero(IntTag());
    const Ints even_sums = hn::ReorderWidenMulAccumulate(IntTag(), a, b, hn::Zero(IntTag()), odd_sums);
    return hn::RearrangeToOddPlusEven(even_sums, odd_sums);
  }

  const TextureLevel& level_;
  Affine to_fixed_;
  const PremultipliedRgba* origin_;
  std::ptrdiff_t stride_;
  SamplePositions positions_[VectorList::kCapacity];
};

class NearestSampler {
 public:
  NearestSampler(const NearestSource& source, int band_top) : map_(source, band_top, 0.5) {}
  HWY_INLINE void locate_texels(const VectorList& list) { map_.locate_texels(list); }

  HWY_INLINE WidePixels sample_pixels(int vector_index) const {
    const Ints index = hn::Load(IntTag(), map_[vector_index].index);
    return widen_pixels(hn::GatherIndex(kPixelTag, reinterpret_cast<const std::uint32_t*>(map_.get_origin()), index));
  }

 private:
  TexelMap map_;
};

class BilinearSampler {
 public:
  BilinearSampler(const MappedLevel& source, int band_top) : map_(source, band_top, 0) {}
  HWY_INLINE void locate_texels(const VectorList& list) { map_.locate_texels(list); }

  KADR_INLINE_IF_SIMD WidePixels sample_pixels(int vector_index) const {
    const TexelMap::SamplePositions& positions = map_[vector_index];
    return interpolate_bilinear(load_texel_pairs(map_.get_origin(), positions.index),
                                load_texel_pairs(map_.get_origin() + map_.get_stride(), positions.index),
                                broadcast_byte<0>(hn::Load(IntTag(), positions.u)),
                                broadcast_byte<0, kHighByte>(hn::Load(IntTag(), positions.v)));
  }

 private:
  /// Each block of four lanes starts with the texel at its first `index`. Plain loads are faster than gathers.
  template <typename Tag>
  static HWY_INLINE hn::Vec<Tag> load_blocks(Tag tag, const PremultipliedRgba* texels, const std::int32_t* index) {
    if constexpr (hn::MaxLanes(Tag()) == 4) {
      return hn::LoadU(tag, reinterpret_cast<const std::uint32_t*>(texels + *index));
    } else {
      const hn::Half<Tag> half_tag;
      return hn::Combine(tag, load_blocks(half_tag, texels, index + 4), load_blocks(half_tag, texels, index));
    }
  }

  static HWY_INLINE TexelPair load_texel_pairs(const PremultipliedRgba* texels, const std::int32_t* index) {
    const hn::Repartition<std::uint64_t, PixelTag> pair_tag;
    const auto load_and_interleave = [&](const std::int32_t* index_pair) HWY_ATTR {
      return hn::BitCast(pair_tag, hn::InterleaveLower(load_blocks(kPixelTag, texels, index_pair),
                                                       load_blocks(kPixelTag, texels, index_pair + 1)));
    };
    const auto first = load_and_interleave(index);
    const auto second = load_and_interleave(index + 2);
    return {hn::BitCast(kPixelTag, hn::InterleaveLower(first, second)),
            hn::BitCast(kPixelTag, hn::InterleaveUpper(pair_tag, first, second))};
  }

  TexelMap map_;
};

class TrilinearSampler {
 public:
  TrilinearSampler(const TrilinearSource& source, int band_top)
      : fine_(source.fine, band_top),
        coarse_(source.coarse, band_top),
        coarse_weight_(broadcast_channel(source.coarse_weight)) {}

  HWY_INLINE void locate_texels(const VectorList& list) {
    fine_.locate_texels(list);
    coarse_.locate_texels(list);
  }

  HWY_INLINE WidePixels sample_pixels(int vector_index) const {
    return divide_by_256(
        interpolate_x(fine_.sample_pixels(vector_index), coarse_.sample_pixels(vector_index), coarse_weight_));
  }

 private:
  BilinearSampler fine_;
  BilinearSampler coarse_;
  Channels coarse_weight_;
};

}  // namespace kadr::raster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
