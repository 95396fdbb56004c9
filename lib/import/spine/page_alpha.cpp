#include <algorithm>
#include <bit>
#include <bitset>
#include <cmath>
#include <ranges>

#include "core/text.h"
#include "image/read_image.h"
#include "import/spine/atlas.h"
#include "raster/spans.h"

namespace kadr::spine {
namespace {

int get_max_channel(Rgba pixel) { return std::max({pixel.r, pixel.g, pixel.b}); }

/// Counts pairs of adjacent pixels by the alpha convention that predicts one's colour from the other's.
class EdgeStatistics {
 public:
  void add_page(const image::RgbaImage& page) {
    for (int y = 0; y < page.get_height(); ++y) {
      for (int x = 0; x < page.get_width(); ++x) {
        if (x > 0) add_pair(page.get_pixel(x - 1, y), page.get_pixel(x, y));
        if (y > 0) add_pair(page.get_pixel(x, y - 1), page.get_pixel(x, y));
      }
    }
  }

  /// Flat translucent shapes may match by coincidence, but not at many different alpha values.
  bool is_premultiplied() const {
    constexpr std::size_t kMinAlphaValues = 3;
    return proportional_alphas_.count() >= kMinAlphaValues && proportional_count_ > 4 * constant_count_;
  }

 private:
  void add_pair(Rgba outer, Rgba inner) {
    constexpr double kMinSeparation = 8;  // Of the two predictions; less is within rounding and noise.
    if (outer.a == inner.a) return;
    if (outer.a > inner.a) std::swap(outer, inner);
    if (outer.a == 0) return;
    const double actual = get_max_channel(outer);
    const double constant_prediction = get_max_channel(inner);
    const double proportional_prediction = constant_prediction * outer.a / inner.a;
    const double separation = constant_prediction - proportional_prediction;
    if (separation < kMinSeparation) return;
    if (std::abs(actual - constant_prediction) < separation / 4) {
      ++constant_count_;
    } else if (actual > 0 &&
               std::abs(actual - proportional_prediction) < std::min(separation, proportional_prediction) / 4) {
      ++proportional_count_;
      proportional_alphas_.set(outer.a);
    }
  }

  std::size_t constant_count_ = 0;
  std::size_t proportional_count_ = 0;
  std::bitset<256> proportional_alphas_;
};

}  // namespace

bool has_pma_name(const std::filesystem::path& atlas_file) {
  std::string name = convert_to_lowercase(atlas_file.filename().string());
  std::ranges::replace_if(name, [](char character) { return std::string_view("-_.").contains(character); }, ' ');
  const auto words = split_words(name);
  const auto is_negation = [](std::string_view word) { return word == "no" || word == "non" || word == "not"; };
  return std::ranges::contains(words, "pma") && std::ranges::none_of(words, is_negation);
}

bool detect_premultiplied_alpha(std::span<const std::shared_ptr<const image::RgbaImage>> pages,
                                const std::filesystem::path& atlas_file) {
  constexpr int kQuantizationError = 16;  // Palette quantizers move channels slightly past alpha.
  const bool is_named_pma = has_pma_name(atlas_file);
  const int tolerance = is_named_pma ? kQuantizationError : 0;
  const auto exceeds_alpha = [&](Rgba pixel) { return get_max_channel(pixel) > pixel.a + tolerance; };
  for (const auto& page : pages) {
    if (std::ranges::any_of(page->get_pixels(), exceeds_alpha)) return false;
  }
  if (is_named_pma) return true;
  EdgeStatistics statistics;
  for (const auto& page : pages) statistics.add_page(*page);
  return statistics.is_premultiplied();
}

image::RgbaImage convert_premultiplied_to_srgb(image::RgbaImage page, ByteSpan content,
                                               const std::filesystem::path& file) {
  raster::unpremultiply_row(reinterpret_cast<PremultipliedRgba*>(page.get_pixels().data()),
                            static_cast<int>(page.get_pixels().size()));
  image::convert_to_srgb(page, content, file);
  for (Rgba& pixel : page.get_pixels()) pixel = std::bit_cast<Rgba>(premultiply_alpha(pixel));
  return page;
}

}  // namespace kadr::spine
