#include "raster/draw_hash.h"

#include <algorithm>
#include <bit>

namespace kadr::raster {
namespace {

class DrawHasher {
 public:
  explicit DrawHasher(std::size_t max_item_count) : max_item_count_(max_item_count) {}
  std::size_t get_hash() const { return hash_; }

  template <typename Item>
  void add_value(const std::vector<Item>& items) {
    for (const Item& item : std::span(items).first(std::min(items.size(), max_item_count_))) add_value(item);
  }

  void add_value(const Draw& draw) {
    std::visit([this](const auto& shape) { add_value(shape); }, draw.content);
    const Color& color = draw.composite.color;
    add_value(Vec2{color.r + 3 * color.g + 7 * color.b, color.a});
    // Many draws may share one large mask.
    if (draw.mask && !draw.mask->source.empty()) mix_bits(compute_quick_hash(draw.mask->source.front()));
  }

 private:
  void mix_bits(std::uint64_t bits) { hash_ = std::rotl((hash_ + bits) * 0x9e3779b97f4a7c15, 29); }

  void add_value(Vec2 point) {
    point += Vec2{};  // Adding zero turns -0 into 0.
    mix_bits(std::bit_cast<std::uint64_t>(point.x) + std::rotl(std::bit_cast<std::uint64_t>(point.y), 32));
  }

  void add_value(const SpriteDraw& sprite) {
    mix_bits(std::bit_cast<std::uintptr_t>(sprite.texture));
    add_value(sprite.to_canvas.origin);
    add_value(sprite.to_canvas.map_vector({1, 3}));
  }

  void add_value(const MeshDraw& mesh) {
    mix_bits(std::bit_cast<std::uintptr_t>(mesh.mesh));
    add_value(mesh.vertices);
  }

  void add_value(const StrokeDraw::Line& line) { add_value(line.to); }
  void add_value(const StrokeDraw& stroke) { add_value(stroke.lines); }
  void add_value(const PolygonDraw& polygon) { add_value(polygon.points); }
  void add_value(const GroupDraw& group) { add_value(group.children); }

  std::size_t max_item_count_;
  std::uint64_t hash_ = 1;
};

}  // namespace

std::size_t compute_quick_hash(const Draw& draw) {
  DrawHasher hasher(1);
  hasher.add_value(draw);
  return hasher.get_hash();
}

std::size_t compute_hash(const DrawList& draws) {
  DrawHasher hasher(SIZE_MAX);
  hasher.add_value(draws);
  return hasher.get_hash();
}

}  // namespace kadr::raster
