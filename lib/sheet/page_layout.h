#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/geometry.h"

namespace kadr::sheet {

struct PageLayout {
  PixelSize size;
  std::vector<std::optional<PixelRect>> rects;  ///< One per input size; empty if it does not fit on this page.
};

/// Packs as many of `sizes` as possible, `padding` pixels apart, into a page of at most `max_page_size` pixels per
/// side. Prefers a small, approximately square page.
PageLayout compute_page_layout(std::span<const PixelSize> sizes, int padding, int max_page_size);

}  // namespace kadr::sheet
