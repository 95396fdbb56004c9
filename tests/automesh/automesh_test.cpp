#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <tuple>

#include "automesh/bone_weights.h"
#include "core/trig.h"
#include "motion/skinning.h"
#include "raster/compositor.h"
#include "support/image_matchers.h"
#include "support/property.h"

namespace kadr::automesh {
namespace {

using TexturePointer = std::shared_ptr<const raster::Texture>;

TexturePointer make_silhouette(PixelSize size, const std::function<bool(Vec2)>& is_inside) {
  image::RgbaImage pixels(size);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      if (is_inside({x + 0.5, y + 0.5})) pixels.get_pixel(x, y) = {200, 120, 80, 255};
    }
  }
  return std::make_shared<const raster::Texture>(pixels);
}

OccupancyGrid make_grid(const TexturePointer& texture) { return OccupancyGrid(std::array{scene::Cel{texture}}); }

double compute_mesh_area(const TriangleMesh& mesh) {
  double area = 0;
  for (const auto& [a, b, c] : mesh.triangles) {
    area += cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a]) / 2;
  }
  return area;
}

auto count_covering_triangles(const TriangleMesh& mesh, Vec2 point) {
  return std::ranges::count_if(mesh.triangles, [&](const raster::Triangle& corners) {
    for (std::size_t i = 0; i < 3; ++i) {
      const Vec2 edge_start = mesh.vertices[corners[i]];
      if (cross(mesh.vertices[corners[(i + 1) % 3]] - edge_start, point - edge_start) < 0) return false;
    }
    return true;
  });
}

/// Meshes and weights `texture` for `bones`, then renders it skinned by `bone_matrices`.
image::RgbaImage render_skinned_sprite(const TexturePointer& texture, std::span<const Segment> bones,
                                       std::span<const Affine> bone_matrices, PixelSize canvas_size) {
  const auto [mesh, weights] = build_weighted_mesh(make_grid(texture), bones);
  motion::SkinBinding binding;
  for (std::uint32_t bone_index = 0; bone_index < bones.size(); ++bone_index) binding.bones.push_back({bone_index});
  for (std::uint32_t i = 0; i < weights.size(); ++i) {
    for (const auto& [bone_index, weight] : weights[i].influences)
      binding.influences.push_back({i, bone_index, weight});
    binding.influence_end_offsets.push_back(static_cast<std::uint32_t>(binding.influences.size()));
    binding.bend_vertices.push_back({i, weights[i].joint});
  }
  const raster::TexturedMesh textured_mesh(texture, mesh.vertices, mesh.triangles);
  return raster::rasterize_image(
      {{raster::MeshDraw{&textured_mesh, motion::skin_vertices(binding, mesh.vertices, {}, bone_matrices)}}},
      canvas_size);
}

/// Sets the colour channels to 0, because straight-alpha colour is imprecise in nearly transparent pixels.
image::RgbaImage extract_alpha(image::RgbaImage source) {
  for (Rgba& pixel : source.get_pixels()) pixel = {0, 0, 0, pixel.a};
  return source;
}

Affine make_rotation_about(Vec2 joint, double degrees) {
  return Affine::make_translation(joint) * Affine::make_rotation(make_unit_vector(degrees)) *
         Affine::make_translation(-joint);
}

TEST(SilhouetteMesh, CoversEveryPixelAndItsBilinearFringeExactlyOnce) {
  EXPECT_TRUE(rc::check([] {
    const auto disc = rc::gen::tuple(rc::gen::inRange(0, 40), rc::gen::inRange(0, 30), rc::gen::inRange(0, 7));
    const auto discs = *rc::gen::container<std::vector<std::tuple<int, int, int>>>(4, rc::gen::resize(100, disc));
    const auto texture = make_silhouette({40, 30}, [&](Vec2 point) {
      return std::ranges::any_of(discs, [&](const auto& parameters) {
        const auto [x, y, radius] = parameters;
        return compute_length(point - Vec2{x + 0.5, y + 0.5}) <= radius;
      });
    });
    const TriangleMesh mesh = build_silhouette_mesh(make_grid(texture));
    for (int y = 0; y < 30; ++y) {
      for (int x = y % 2; x < 40; x += 2) {
        if (texture->get_texel(x, y).a == 0) continue;
        const Vec2 fringe_offset{(x / 2 + y) % 2 == 0 ? 0.9913 : -0.9913, y / 2 % 2 == 0 ? 0.9741 : -0.9741};
        RC_ASSERT(count_covering_triangles(mesh, Vec2{x + 0.5, y + 0.5} + fringe_offset) == 1);
      }
    }
  }));
}

TEST(SilhouetteMesh, FitsDiagonalLimbWithFewTriangles) {
  const Segment limb{{30, 30}, {370, 370}};
  const TriangleMesh mesh = build_silhouette_mesh(
      make_grid(make_silhouette({400, 400}, [&](Vec2 point) { return compute_distance(limb, point) < 20; })));
  const double silhouette_area = limb.get_length() * 40 + 3.1416 * 20 * 20;

  EXPECT_LT(compute_mesh_area(mesh), 1.5 * silhouette_area);
  EXPECT_LT(mesh.triangles.size(), 500U);
}

TEST(SilhouetteMesh, LimitsVertexCountForIsolatedPixels) {
  const auto texture =
      make_silhouette({600, 600}, [](Vec2 point) { return std::fmod(point.x, 4) < 1 && std::fmod(point.y, 4) < 1; });

  EXPECT_LT(build_silhouette_mesh(make_grid(texture)).vertices.size(), 20'000U);
}

TEST(SilhouetteMesh, IsEmptyForTransparentTexture) {
  const auto texture = make_silhouette({8, 8}, [](Vec2) { return false; });

  EXPECT_THAT(build_weighted_mesh(make_grid(texture), std::array{Segment{}}).mesh.triangles, testing::IsEmpty());
}

TEST(AutomaticWeights, RestPoseMatchesUnskinnedSprite) {
  const std::array bones{Segment{{20, 20}, {60, 40}}, Segment{{60, 40}, {100, 20}}};
  const auto texture = make_silhouette({120, 60}, [&](Vec2 point) {
    return std::min(compute_distance(bones[0], point), compute_distance(bones[1], point)) < 14;
  });
  const Affine translation = Affine::make_translation({2.25, 1.5});

  const auto actual = render_skinned_sprite(texture, bones, std::array{translation, translation}, {124, 64});

  const auto expected = raster::rasterize_image({{raster::SpriteDraw{texture.get(), translation}}}, {124, 64});
  EXPECT_THAT(extract_alpha(actual), IsNearImage(extract_alpha(expected), 2));
}

TEST(AutomaticWeights, BentJointPreservesLimbWidth) {
  const Vec2 elbow{150, 150};
  const std::array bones{Segment{{40, 150}, elbow}, Segment{elbow, {260, 150}}};
  const auto texture = make_silhouette(
      {300, 300}, [&](Vec2 point) { return compute_distance({bones[0].start, bones[1].end}, point) < 20; });

  for (const double degrees : {-120, 45, 90, 120, 140}) {
    const Affine rotation = make_rotation_about(elbow, degrees);
    const auto actual = render_skinned_sprite(texture, bones, std::array{Affine{}, rotation}, {300, 300});

    // The expected shape is the set of points within 20 pixels of a bone.
    for (int y = 0; y < 300; ++y) {
      for (int x = 0; x < 300; ++x) {
        const Vec2 point{x + 0.5, y + 0.5};
        const double bone_distance = std::min(compute_distance(bones[0], point),
                                              compute_distance({elbow, rotation.map_point(bones[1].end)}, point));
        if (bone_distance > 18 && bone_distance < 24) continue;
        ASSERT_EQ(actual.get_pixel(x, y).a, bone_distance <= 18 ? 255 : 0) << degrees << " degrees, " << x << "," << y;
      }
    }
  }
}

TEST(AutomaticWeights, LimbsSeparatedByTwoPixelsMoveIndependently) {
  // The left limb is wide enough that its edge is closer to the right limb's bone than to its own.
  const auto texture =
      make_silhouette({100, 240}, [](Vec2 point) { return point.y < 30 || point.x < 70 || point.x > 72; });
  const std::array bones{Segment{{35, 30}, {35, 235}}, Segment{{86, 30}, {86, 235}}};

  const auto actual =
      render_skinned_sprite(texture, bones, std::array{Affine{}, Affine::make_translation({40, 0})}, {150, 240});

  for (int y = 120; y < 240; ++y) {
    for (int x = 0; x < 150; ++x)
      ASSERT_EQ(actual.get_pixel(x, y).a, x < 70 || (x >= 112 && x < 140) ? 255 : 0) << x << "," << y;
  }
}

TEST(AutomaticWeights, BoneDoesNotInfluenceVerticesAcrossGap) {
  const auto texture =
      make_silhouette({130, 200}, [](Vec2 point) { return point.y < 24 || point.x < 90 || point.x > 98; });
  const std::array bones{Segment{{45, 195}, {45, 5}}, Segment{{114, 12}, {114, 195}}};

  const auto actual =
      render_skinned_sprite(texture, bones, std::array{Affine{}, Affine::make_translation({40, 0})}, {180, 200});

  for (int y = 80; y < 200; ++y) {
    for (int x = 0; x < 130; ++x) ASSERT_EQ(actual.get_pixel(x, y).a, x < 90 ? 255 : 0) << x << "," << y;
  }
}

TEST(AutomaticWeights, VertexHasAtMostFourNormalizedInfluences) {
  std::vector<Segment> bones{{{60, 60}, {60, 60}}};
  for (int i = 0; i < 9; ++i) bones.push_back({{60, 60}, Vec2{60, 60} + make_unit_vector(40 * i) * 50});
  const auto disc = make_silhouette({120, 120}, [](Vec2 point) { return compute_length(point - Vec2{60, 60}) < 55; });

  std::size_t max_influence_count = 0;
  for (const VertexWeights& vertex_weights : build_weighted_mesh(make_grid(disc), bones).weights) {
    double total_weight = 0;
    for (const auto& influence : vertex_weights.influences) {
      EXPECT_GT(influence.weight, 0);
      total_weight += influence.weight;
    }
    EXPECT_NEAR(total_weight, 1, 1e-12);
    max_influence_count = std::max(max_influence_count, vertex_weights.influences.size());
  }
  EXPECT_EQ(max_influence_count, 4U);
}

TEST(AutomaticWeights, DisconnectedComponentBindsToNearestBone) {
  const auto texture =
      make_silhouette({200, 60}, [](Vec2 point) { return point.y < 20 || compute_length(point - Vec2{170, 50}) < 4; });
  const auto [mesh, weights] =
      build_weighted_mesh(make_grid(texture), std::array{Segment{{0, 10}, {100, 10}}, Segment{{100, 10}, {200, 10}}});

  std::vector<std::uint32_t> component_bones;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (mesh.vertices[i].y > 36) component_bones.push_back(weights[i].influences.front().bone_index);
  }
  EXPECT_THAT(component_bones, testing::AllOf(testing::Not(testing::IsEmpty()), testing::Each(1U)));
}

}  // namespace
}  // namespace kadr::automesh
