#include "automesh/silhouette_mesh.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

namespace kadr::automesh {
namespace {

/// The approximate number of occupied cells before subdivision.
constexpr double kInitialCellCount = 64;
constexpr int kMinInitialCellSize = 8;
/// Refinement regions do not subdivide cells of this size (pixels) or smaller.
constexpr double kMinRefinedCellSize = 4;
/// Limits subdivision, so that noise or thin strands cannot produce one cell per pixel.
constexpr std::size_t kMaxCellCount = 6000;

bool needs_refinement(const OccupancyGrid& grid, const PixelRect& cell, std::span<const RefinementRegion> regions) {
  const Vec2 top_left = grid.get_corner_position(cell.left, cell.top);
  const Vec2 bottom_right = grid.get_corner_position(cell.right, cell.bottom);
  return std::ranges::any_of(regions, [&](const RefinementRegion& region) {
    return std::max(cell.get_width(), cell.get_height()) > std::max(region.spacing, kMinRefinedCellSize) &&
           top_left.x < region.bounds.max.x && bottom_right.x > region.bounds.min.x &&
           top_left.y < region.bounds.max.y && bottom_right.y > region.bounds.min.y;
  });
}

/// Divides `area` uniformly and appends the non-empty cells.
void append_grid(std::vector<PixelRect>& cells, const PixelRect& area, int column_count, int row_count) {
  for (int row = 0; row < row_count; ++row) {
    for (int column = 0; column < column_count; ++column) {
      const PixelRect cell{area.left + area.get_width() * column / column_count,
                           area.top + area.get_height() * row / row_count,
                           area.left + area.get_width() * (column + 1) / column_count,
                           area.top + area.get_height() * (row + 1) / row_count};
      if (!cell.is_empty()) cells.push_back(cell);
    }
  }
}

/// Returns the occupied leaves of a quadtree. Each has one connected component, unless `kMaxCellCount` is reached.
std::vector<PixelRect> build_quadtree_cells(const OccupancyGrid& grid, std::span<const RefinementRegion> regions) {
  const int cell_size =
      std::max(kMinInitialCellSize,
               static_cast<int>(std::sqrt(static_cast<double>(grid.get_occupied_area()) / kInitialCellCount)));
  const PixelSize size = grid.get_size();
  std::vector<PixelRect> queue;
  append_grid(queue, PixelRect::from_size(size), (size.width + cell_size - 1) / cell_size,
              (size.height + cell_size - 1) / cell_size);
  std::erase_if(queue, [&](const PixelRect& cell) { return grid.count_components(cell) == 0; });

  std::vector<PixelRect> cells;
  for (std::size_t queue_index = 0; queue_index < queue.size(); ++queue_index) {
    const PixelRect cell = queue[queue_index];
    const int component_count = grid.count_components(cell);
    if (component_count == 0) continue;
    const bool is_below_limit = cells.size() + queue.size() - queue_index < kMaxCellCount;
    if (is_below_limit && (component_count > 1 || needs_refinement(grid, cell, regions))) {
      append_grid(queue, cell, 2, 2);
    } else {
      cells.push_back(cell);
    }
  }
  return cells;
}

/// Creates separate corner nodes for each cell, merges those of connected cells (union-find), and triangulates.
class CellStitcher {
 public:
  CellStitcher(const OccupancyGrid& grid, std::vector<PixelRect> cells)
      : grid_(grid), cells_(std::move(cells)), perimeters_(cells_.size()) {
    image::Bitmap<std::uint32_t> cell_indices(grid.get_size());
    for (std::uint32_t i = 0; i < cells_.size(); ++i) {
      const PixelRect& cell = cells_[i];
      for (int y = cell.top; y < cell.bottom; ++y)
        std::fill_n(&cell_indices.get_pixel(cell.left, y), cell.get_width(), i);
      for (const int x : {cell.left, cell.right}) {
        for (const int y : {cell.top, cell.bottom}) get_or_add_node(i, x, y);
      }
    }
    for (std::uint32_t i = 0; i < cells_.size(); ++i) stitch_neighbours(i, cell_indices);
  }

  TriangleMesh triangulate() && {
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      std::vector<std::uint32_t> perimeter;
      for (const auto& [distance, node] : perimeters_[i]) perimeter.push_back(node);
      if (perimeter.size() == 4) {
        add_quad(cells_[i], perimeter);
      } else {
        add_fan(cells_[i], perimeter);
      }
    }
    return std::move(mesh_);
  }

 private:
  struct Node {
    Vec2 position;
    std::uint32_t parent_index;
    std::optional<std::uint32_t> vertex_index;
  };

  std::uint32_t add_node(Vec2 position) {
    nodes_.push_back({position, static_cast<std::uint32_t>(nodes_.size())});
    return nodes_.back().parent_index;
  }

  std::uint32_t get_or_add_node(std::uint32_t cell_index, int x, int y) {
    const PixelRect& cell = cells_[cell_index];
    const int corner_distance = x - cell.left + y - cell.top;
    const bool is_top_or_right = y == cell.top || x == cell.right;
    const auto [entry, is_new] = perimeters_[cell_index].try_emplace(
        is_top_or_right ? corner_distance : 2 * (cell.get_width() + cell.get_height()) - corner_distance);
    if (is_new) entry->second = add_node(grid_.get_corner_position(x, y));
    return entry->second;
  }

  std::uint32_t find_root(std::uint32_t node) const {
    while (nodes_[node].parent_index != node) node = nodes_[node].parent_index;
    return node;
  }

  void stitch_cells(std::uint32_t first_cell, std::uint32_t second_cell) {
    const PixelRect shared_edge = cells_[first_cell] & cells_[second_cell];
    for (const auto& [x, y] :
         {std::pair(shared_edge.left, shared_edge.top), std::pair(shared_edge.right, shared_edge.bottom)}) {
      const std::uint32_t first_root = find_root(get_or_add_node(first_cell, x, y));
      const std::uint32_t second_root = find_root(get_or_add_node(second_cell, x, y));
      nodes_[second_root].parent_index = first_root;
    }
  }

  void stitch_neighbours(std::uint32_t cell_index, const image::Bitmap<std::uint32_t>& cell_indices) {
    const auto [left, top, right, bottom] = cells_[cell_index];
    for (int y = top; y < bottom; ++y) {
      if (grid_.is_occupied(right - 1, y) && grid_.is_occupied(right, y))
        stitch_cells(cell_index, cell_indices.get_pixel(right, y));
    }
    for (int x = left; x < right; ++x) {
      if (grid_.is_occupied(x, bottom - 1) && grid_.is_occupied(x, bottom))
        stitch_cells(cell_index, cell_indices.get_pixel(x, bottom));
    }
  }

  void add_triangle(raster::Triangle corners) {
    for (std::uint32_t& corner : corners) {
      Node& node = nodes_[find_root(corner)];
      if (!node.vertex_index) {
        node.vertex_index = static_cast<std::uint32_t>(mesh_.vertices.size());
        mesh_.vertices.push_back(node.position);
      }
      corner = *node.vertex_index;
    }
    mesh_.triangles.push_back(corners);
  }

  /// Returns whether the triangular half of `cell` at `corner` is unoccupied. Corners are numbered clockwise from the
  /// top left.
  bool is_half_empty(const PixelRect& cell, std::size_t corner) const {
    const int width = cell.get_width();
    const int height = cell.get_height();
    for (int dy = 0; dy < height; ++dy) {
      for (int dx = 0; dx * height + dy * width < width * height; ++dx) {
        const int x = corner == 0 || corner == 3 ? cell.left + dx : cell.right - 1 - dx;
        if (grid_.is_occupied(x, corner < 2 ? cell.top + dy : cell.bottom - 1 - dy)) return false;
      }
    }
    return true;
  }

  void add_quad(const PixelRect& cell, std::span<const std::uint32_t> perimeter) {
    for (std::size_t corner = 0; corner < 4; ++corner) {
      if (!is_half_empty(cell, corner)) continue;
      add_triangle({perimeter[(corner + 1) % 4], perimeter[(corner + 2) % 4], perimeter[(corner + 3) % 4]});
      return;
    }
    add_triangle({perimeter[0], perimeter[1], perimeter[2]});
    add_triangle({perimeter[0], perimeter[2], perimeter[3]});
  }

  /// Triangulates a cell that includes the corners of smaller neighbours. T-junctions would crack under deformation.
  void add_fan(const PixelRect& cell, std::span<const std::uint32_t> perimeter) {
    const std::uint32_t centre = add_node(
        (grid_.get_corner_position(cell.left, cell.top) + grid_.get_corner_position(cell.right, cell.bottom)) / 2);
    for (std::size_t i = 0; i < perimeter.size(); ++i)
      add_triangle({centre, perimeter[i], perimeter[(i + 1) % perimeter.size()]});
  }

  const OccupancyGrid& grid_;
  std::vector<PixelRect> cells_;
  /// By cell: its node indices, keyed by clockwise perimeter distance from the top left corner.
  std::vector<std::map<int, std::uint32_t>> perimeters_;
  std::vector<Node> nodes_;
  TriangleMesh mesh_;
};

}  // namespace

TriangleMesh build_silhouette_mesh(const OccupancyGrid& grid, std::span<const RefinementRegion> regions) {
  return CellStitcher(grid, build_quadtree_cells(grid, regions)).triangulate();
}

}  // namespace kadr::automesh
