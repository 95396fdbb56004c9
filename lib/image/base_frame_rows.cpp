#include "image/base_frame_rows.h"

#include <algorithm>
#include <atomic>
#include <cassert>
#include <cstring>

namespace kadr::image {
namespace {

bool is_opaque_row(std::span<const Rgba> row) {
  std::uint8_t alpha_conjunction = 255;
  for (const Rgba pixel : row) alpha_conjunction &= pixel.a;
  return alpha_conjunction == 255;
}

}  // namespace

BaseFrameRows::BaseFrameRows(PixelSize size, const std::function<void(const RowSink&)>& render_rows)
    : size_(size),
      pixels_(std::make_unique_for_overwrite<Rgba[]>(PixelSize{size.width + 2 * kMargin, size.height}.get_area())),
      first_equal_rows_(size.height) {
  std::atomic<bool> are_rows_opaque = true;
  render_rows([&](int y, std::span<const Rgba> row) {
    assert(std::ssize(row) == size.width);
    const bool is_duplicate = y % kBandHeight != 0 && equals_row_above(y, row.data());
    first_equal_rows_[y] = is_duplicate ? first_equal_rows_[y - 1] : y;
    if (is_duplicate) return;
    std::fill_n(get_row_storage(y) - kMargin, kMargin, Rgba{});
    std::fill_n(std::copy(row.begin(), row.end(), get_row_storage(y)), kMargin, Rgba{});
    if (!is_opaque_row(row)) are_rows_opaque = false;
  });
  is_opaque_ = are_rows_opaque;

  // The row above each band is available only after all bands are rendered.
  for (int y = 1; y < size.height; ++y) {
    if (y % kBandHeight == 0 ? equals_row_above(y, get_row_storage(y)) : first_equal_rows_[y] != y)
      first_equal_rows_[y] = first_equal_rows_[y - 1];
  }
}

bool BaseFrameRows::equals_row_above(int y, const Rgba* row) const {
  return std::memcmp(row, (*this)[y - 1], size_.width * sizeof(Rgba)) == 0;
}

}  // namespace kadr::image
