#pragma once

#include <cstdint>
#include <span>

#include "core/color.h"

// The distance between two pixels is their maximum channel difference. If either has alpha 0, its colour is
// undefined, and the distance is the alpha difference. Every pointer addresses one element per pixel of the row.

namespace kadr::compare {

/// `compute_row_statistics` may read this many bytes past the end of `distances`. They must be zero.
inline constexpr int kDistancePadding = 64;

struct RowStatistics {
  int pixel_count = 0;  ///< The pixels whose distance exceeds the tolerance. They lie in [`left`, `right`).
  int left = 0;
  int right = 0;
  int max_distance = 0;
};

void compute_distances(std::span<const Rgba> expected_row, const Rgba* actual_row, std::uint8_t* distances);

RowStatistics compute_row_statistics(std::span<const std::uint8_t> distances, int tolerance);

/// Overwrites `row` with a row of the diff image: pink to yellow where the distance exceeds `tolerance`, and
/// elsewhere its attenuated luma, over blue where `ignore_flags` is nonzero.
void draw_diff_row(std::span<Rgba> row, const std::uint8_t* distances, const std::uint8_t* ignore_flags, int tolerance);

}  // namespace kadr::compare
