#pragma once

#include "raster/draw_list.h"

namespace kadr::raster {

// Equal draws have equal hashes.

/// Hashes only the first vertex of a shape and the first child of a group, so the cost is constant.
std::size_t compute_quick_hash(const Draw& draw);

std::size_t compute_hash(const DrawList& draws);

}  // namespace kadr::raster
