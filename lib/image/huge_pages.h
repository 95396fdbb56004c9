#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace kadr::image {

/// Requests transparent huge pages for newly allocated `memory` that will be written completely. With small pages, page
/// faults cost more than copying an image, and TLB misses slow every later pass.
void prefer_huge_pages(std::span<const std::byte> memory);

/// `pixels.reserve(count)`, followed by `prefer_huge_pages`.
template <typename Pixel>
void reserve_pixels(std::vector<Pixel>& pixels, std::size_t count) {
  if (count <= pixels.capacity()) return;
  pixels.reserve(count);
  prefer_huge_pages(std::as_bytes(std::span(pixels.data(), count)));
}

}  // namespace kadr::image
