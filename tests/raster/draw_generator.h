#pragma once

#include <cmath>
#include <cstdint>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "raster/draw_factories.h"
#include "support/property.h"
#include "support/random_generator.h"

namespace kadr::raster {

/// Generates a canvas size and draws of every type inside a RapidCheck property. Owns their textures.
class DrawGenerator {
 public:
  DrawGenerator() {
    RandomGenerator noise(*rc::gen::arbitrary<std::uint32_t>());
    for (int i = 0; i < 4; ++i) {  // Texture 0 can occlude the canvas.
      const PixelSize size =
          i == 0 ? PixelSize{size_.width + 9, size_.height + 9} : PixelSize{generate_int(1, 40), generate_int(1, 40)};
      meshes_.push_back(
          make_grid_mesh(std::make_shared<Texture>(generate_random_image(noise, size, i < 2)), generate_int(1, 3)));
    }
  }

  PixelSize get_size() const { return size_; }

  DrawList generate_draws() const {
    return *rc::gen::resize(7, rc::gen::container<DrawList>(rc::gen::exec([this] { return generate_draw(2); })));
  }

  /// Keeps most of `draws`, and replaces, removes or reorders the rest.
  DrawList mutate_draws(const DrawList& draws) const {
    DrawList output;
    for (const Draw& draw : draws) {
      if (!generate_one_in(12)) output.push_back(generate_one_in(6) ? generate_draw(2) : draw);
      if (output.size() > 1 && generate_one_in(20)) std::swap(output.front(), output.back());
    }
    return output;
  }

  /// `max_depth` limits the nesting of groups and masks.
  Draw generate_draw(int max_depth) const {
    Draw draw{generate_content(max_depth)};
    if (generate_one_in(3)) draw.composite.color = {generate_real(0, 1), generate_real(0, 1), 1, generate_real(0, 1)};
    if (generate_one_in(8)) draw.composite.dark_tint = {0.3, 0.5, 0.1, 1};
    if (generate_one_in(3)) draw.composite.blend = static_cast<BlendMode>(generate_int(0, 3));
    if (generate_one_in(5)) draw.composite.filter = Filter::nearest;
    if (max_depth > 0 && generate_one_in(5)) draw.mask = std::make_shared<Mask>(Mask{{generate_draw(max_depth - 1)}});
    return draw;
  }

 private:
  static int generate_int(int min, int max) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(min, max + 1));
  }
  static bool generate_one_in(int odds) { return generate_int(1, odds) == odds; }
  static double generate_real(double min, double max) { return std::lerp(min, max, generate_int(0, 100'000) / 1e5); }
  Vec2 generate_point() const { return {generate_real(-20, size_.width + 5), generate_real(-20, size_.height + 5)}; }

  Affine generate_transform() const {
    const Vec2 origin = generate_point();
    switch (generate_int(0, 3)) {
      case 0:
        return make_transform({std::floor(origin.x), std::floor(origin.y)}, 0, {generate_one_in(2) ? -1.0 : 1.0, 1});
      case 1: return make_transform(origin, 0);
      case 2: return make_transform(origin, 0, {generate_real(-3, 3), generate_real(0.05, 3)});
      default: {
        const double degrees = generate_real(0, 360);
        return make_transform(origin, degrees, {generate_real(-3, 3), generate_real(0.05, 2)});
      }
    }
  }

  decltype(Draw::content) generate_content(int max_depth) const {
    const TexturedMesh& mesh = meshes_[generate_int(1, 3)];
    switch (generate_int(0, max_depth > 0 ? 7 : 6)) {
      case 3: return PolygonDraw{{generate_point(), generate_point(), generate_point(), generate_point()}};
      case 4:
        return StrokeDraw{
            {{generate_point(), generate_point(), generate_real(0.2, 12)}, {generate_point(), generate_point(), 3}}};
      case 5:
        return SpriteDraw{&meshes_[0].get_texture(),
                          make_transform({generate_int(-12, 0) / 2.0, generate_int(-12, 0) / 2.0}, 0)};
      case 6: {
        MeshDraw draw = make_mesh_draw(mesh, generate_transform());
        for (Vec2& vertex : draw.vertices) vertex += {generate_real(-4, 4), generate_real(-4, 4)};
        return draw;
      }
      case 7: return GroupDraw{{generate_draw(max_depth - 1), generate_draw(max_depth - 1)}};
      default: return SpriteDraw{&mesh.get_texture(), generate_transform()};
    }
  }

  PixelSize size_{generate_int(1, 150), generate_int(1, 70)};
  std::deque<TexturedMesh> meshes_;
};

}  // namespace kadr::raster
