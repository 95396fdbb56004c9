#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <variant>
#include <vector>

#include "image/damage.h"
#include "raster/draw_list.h"

// The inner loops, which sample, tint, mask and blend horizontal spans of pixels.

namespace kadr::raster {

/// One value for each pixel of a band, addressed in canvas coordinates.
template <typename Value>
class BandBuffer {
 public:
  /// The columns on either side that a vector may overrun. There is also one extra row above the band.
  static constexpr int kMargin = 16;

  /// Maps the buffer to the band that starts at row `top`. The values are unspecified afterwards.
  void set_band_position(int top, int width) {
    top_ = top;
    if (width == width_) return;
    width_ = width;
    // An odd number of cache lines, so that rows map to different cache sets.
    stride_ = ((width + 3 * kMargin) / kMargin | 1) * kMargin;
    values_.assign(stride_ * (image::kBandHeight + 1) / kMargin, {});
  }

  int get_top() const { return top_; }
  int get_width() const { return width_; }
  std::ptrdiff_t get_stride() const { return stride_; }
  Value* get_row(int y) { return reinterpret_cast<Value*>(values_.data() + 1) + (y - top_ + 1) * stride_; }
  const Value* get_row(int y) const { return const_cast<BandBuffer*>(this)->get_row(y); }

  void clear_rect(const PixelRect& rect) {
    for (int y = rect.top; y < rect.bottom; ++y)
      std::memset(get_row(y) + rect.left, 0, rect.get_width() * sizeof(Value));
  }

 private:
  struct alignas(kMargin * sizeof(Value)) Block {
    Value values[kMargin];
  };

  std::vector<Block> values_;
  std::ptrdiff_t stride_ = 0;
  int width_ = 0;
  int top_ = 0;
};

using Band = BandBuffer<PremultipliedRgba>;
using CoverageBand = BandBuffer<std::uint8_t>;

/// The columns [`left`, `right`) of row `y`. Never empty.
struct Span {
  int y;
  int left;
  int right;
};

enum class SpanKind : std::uint8_t {
  opaque,  ///< Fully covered, and the source is opaque.
  covered,
  partial_coverage,  ///< Antialiased by the coverage band.
};

// Colour sources, in order of increasing cost.

struct SolidSource {
  PremultipliedRgba color;
};

/// The band into which a group was composited.
struct BandSource {
  const Band* band;
};

/// Pixel (x, y) is texel (x + dx, y + dy).
struct AlignedSource {
  const TextureLevel* level;
  int dx;
  int dy;
};

/// `aligned`, offset toward the next texel by fractions in units of 1/256.
struct ShiftedSource {
  AlignedSource aligned;
  int fraction_x;
  int fraction_y;
};

/// A level under an arbitrary affine transform.
struct MappedLevel {
  const TextureLevel* level;
  Affine to_texels;  ///< From canvas pixels.
};

struct NearestSource : MappedLevel {};
struct BilinearSource : MappedLevel {};

struct TrilinearSource {
  MappedLevel fine;
  MappedLevel coarse;
  int coarse_weight;  ///< Out of 256.
};

using Source =
    std::variant<SolidSource, BandSource, AlignedSource, ShiftedSource, NearestSource, BilinearSource, TrilinearSource>;

/// `CompositeOptions` in the kernels' integer format.
struct BlendParameters {
  PremultipliedRgba light{255, 255, 255, 255};
  PremultipliedRgba dark{};
  BlendMode blend = BlendMode::normal;

  bool has_tint() const { return light != BlendParameters{}.light || dark != BlendParameters{}.dark; }
};

/// The destination of spans. The three bands have the same rows and width.
struct SpanTarget {
  Band* pixels = nullptr;
  const CoverageBand* coverage = nullptr;
  const Band* mask = nullptr;  ///< Optional. Its alpha multiplies the source.
  BlendParameters parameters;
};

void blend_spans(std::span<const Span> spans, SpanKind kind, const Source& source, const SpanTarget& target);

void premultiply_row(std::span<const Rgba> input, PremultipliedRgba* output);

/// Converts `count` pixels to straight alpha in place. `count` is rounded up to a whole vector.
void unpremultiply_row(PremultipliedRgba* pixels, int count);

}  // namespace kadr::raster
