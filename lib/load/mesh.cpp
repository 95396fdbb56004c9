#include "load/mesh.h"

#include <algorithm>
#include <cassert>
#include <format>

#include "core/limits.h"
#include "core/parallel.h"
#include "core/text.h"
#include "load/load_caches.h"
#include "speech/viseme_tracks.h"

namespace kadr::load {
namespace {

Error make_vertex_index_error(const JsonField& field, std::string_view index, std::size_t vertex_count) {
  return field.make_error(std::format("the mesh has no vertex {}", index),
                          std::format("use an index from 0 to {}", vertex_count - 1));
}

raster::Triangle read_triangle(const JsonField& field, std::size_t vertex_count) {
  const std::vector<JsonField> indices = field.get_items();
  if (indices.size() != 3) {
    throw field.make_error(std::format("expected 3 vertex indices, found {}", indices.size()), "use [a, b, c]");
  }
  raster::Triangle triangle;
  for (std::size_t i = 0; i < 3; ++i) {
    if (const double index = indices[i].get_number(); index < 0 || index >= static_cast<double>(vertex_count)) {
      throw make_vertex_index_error(indices[i], format_value(indices[i]), vertex_count);
    }
    triangle[i] = indices[i].get_int(0, limits::kMaxMeshVertexCount);
  }
  return triangle;
}

automesh::TriangleMesh read_grid_mesh(const JsonField& field, const Bounds& bounds, LoadContext& context) {
  const auto [column_count, row_count] = read_size(field);
  const std::size_t vertex_count = PixelSize{column_count + 1, row_count + 1}.get_area();
  check_limit(field, vertex_count, limits::kMaxMeshVertexCount, "vertices");
  context.count_generated_items(field, vertex_count);

  const Vec2 size = bounds.max - bounds.min;
  automesh::TriangleMesh mesh;
  for (int row = 0; row <= row_count; ++row) {
    for (int column = 0; column <= column_count; ++column) {
      const auto top_left = static_cast<std::uint32_t>(mesh.vertices.size());
      const std::uint32_t bottom_left = top_left + column_count + 1;
      mesh.vertices.push_back(bounds.min + Vec2{size.x * column / column_count, size.y * row / row_count});
      if (row == row_count || column == column_count) continue;
      mesh.triangles.push_back({top_left, top_left + 1, bottom_left + 1});
      mesh.triangles.push_back({top_left, bottom_left + 1, bottom_left});
    }
  }
  return mesh;
}

void add_vertex_offset(std::size_t vertex_index, Vec2 offset, motion::Displacement& target) {
  if (offset != Vec2{}) target.offsets.push_back({static_cast<std::uint32_t>(vertex_index), offset});
}

std::size_t parse_vertex_key(const JsonField& member, std::size_t vertex_count) {
  const std::size_t index = parse_number<std::size_t>(member.get_key()).value_or(vertex_count);
  if (index >= vertex_count) throw make_vertex_index_error(member, quote_text(member.get_key()), vertex_count);
  return index;
}

void add_handle_offsets(const JsonField& handle, std::span<const Vec2> vertices, motion::Displacement& target) {
  handle.require_known_keys({"at", "move", "radius"});
  const Vec2 center = handle["at"].get_vec2();
  const Vec2 offset = handle["move"].get_vec2();
  const double radius = handle["radius"].get_number(0, limits::kMaxNumberMagnitude);
  bool affects_any_vertex = false;
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    const Vec2 normalized_position = (vertices[i] - center) / radius;
    const double falloff = 1 - dot(normalized_position, normalized_position);
    if (!(falloff > 0)) continue;
    affects_any_vertex = true;
    // The squared falloff has zero slope at the centre and at the radius, so the deformation is smooth at both.
    add_vertex_offset(i, offset * (falloff * falloff), target);
  }
  if (affects_any_vertex) return;
  throw handle.make_error(
      std::format(R"(no vertex is within "radius" ({:.15g}) of "at" ([{:.15g}, {:.15g}]))", radius, center.x, center.y),
      R"(specify "at" in sprite pixels, increase "radius", or use a finer mesh)");
}

motion::Displacement read_sparse_target(const JsonField& field, std::span<const Vec2> vertices, LoadContext& context) {
  field.require_known_keys({"vertices", "offsets", "handles"});
  motion::Displacement target;
  for (const JsonField& position : get_optional_members(field.find_member("vertices"))) {
    const std::size_t vertex_index = parse_vertex_key(position, vertices.size());
    add_vertex_offset(vertex_index, position.get_vec2() - vertices[vertex_index], target);
  }
  for (const JsonField& offset : get_optional_members(field.find_member("offsets"))) {
    add_vertex_offset(parse_vertex_key(offset, vertices.size()), offset.get_vec2(), target);
  }
  for (const JsonField& handle : get_optional_items(field.find_member("handles"))) {
    context.count_generated_items(handle, vertices.size());
    add_handle_offsets(handle, vertices, target);
  }
  return target;
}

motion::Displacement read_dense_target(const JsonField& field, std::span<const Vec2> vertices) {
  const std::vector<Vec2> positions = read_points(field);
  if (positions.size() != vertices.size()) {
    throw field.make_error(std::format("target {} has {} vertices, but its mesh has {}", quote_text(field.get_key()),
                                       positions.size(), vertices.size()),
                           R"(list every vertex, or only those that move: {"vertices": {"2": [x, y]}})");
  }
  motion::Displacement target;
  for (std::size_t i = 0; i < positions.size(); ++i) add_vertex_offset(i, positions[i] - vertices[i], target);
  return target;
}

Fingerprint compute_mesh_fingerprint(const automesh::TriangleMesh& mesh) {
  const auto view_bytes = [](const auto& items) {
    return ByteSpan(reinterpret_cast<const std::uint8_t*>(items.data()), std::span(items).size_bytes());
  };
  return Fingerprint{}.combine_with(view_bytes(mesh.vertices)).combine_with(view_bytes(mesh.triangles));
}

}  // namespace

automesh::TriangleMesh read_mesh(const JsonField& field, const Bounds& bounds, LoadContext& context) {
  field.require_known_keys({"vertices", "triangles", "grid", "weights"});
  if (const auto grid = field.find_member("grid")) {
    for (const char* key : {"vertices", "triangles"}) reject_conflicting_keys(grid, field.find_member(key));
    return read_grid_mesh(*grid, bounds, context);
  }
  automesh::TriangleMesh mesh{read_points(field["vertices"])};
  if (mesh.vertices.size() < 3) {
    throw field["vertices"].make_error(std::format("expected at least 3 vertices, found {}", mesh.vertices.size()),
                                       "add vertices");
  }
  const JsonField triangles = field["triangles"];
  for (const JsonField& item : triangles.get_items()) {
    mesh.triangles.push_back(read_triangle(item, mesh.vertices.size()));
  }
  if (mesh.triangles.empty()) throw triangles.make_error(R"("triangles" is empty)", "add one, as in [[0, 1, 2]]");
  return mesh;
}

void attach_mesh(const JsonField& error_field, const automesh::TriangleMesh& mesh, LoadContext& context,
                 scene::Sprite& sprite) {
  assert(sprite.cels.size() > 0);
  const std::pair cache_key{sprite.cels.get_identity(), compute_mesh_fingerprint(mesh)};
  sprite.cels = context.caches.meshed_cels.get_or_create(cache_key, [&] {
    context.count_generated_items(error_field,
                                  (sprite.cels.size() - 1) * std::max(mesh.vertices.size(), mesh.triangles.size() / 2));
    std::vector<scene::Cel> cels(sprite.cels.begin(), sprite.cels.end());
    parallel_for(cels.size(), [&](std::size_t i) {
      const Affine to_texture = cels[i].to_sprite.compute_inverse().value_or(Affine{});
      cels[i].mesh = std::make_shared<const raster::TexturedMesh>(cels[i].texture, to_texture.map_points(mesh.vertices),
                                                                  mesh.triangles);
    });
    return scene::CelList(std::move(cels));
  });
}

motion::Morph read_morph(const JsonField& field, std::span<const Vec2> vertices, LoadContext& context) {
  field.require_known_keys({"targets", "channels", "blend"});
  if (vertices.empty()) throw field.make_error(R"("morph" requires "mesh")", R"(add "mesh": {"grid": [8, 8]})");
  motion::Morph morph;
  if (const auto blend = field.find_member("blend")) {
    morph.is_additive = blend->get_enum<bool>({{"shared", false}, {"additive", true}});
  }
  for (const JsonField& target : field["targets"].get_members()) {
    if (target.get_key() == "neutral") {
      throw target.make_error(R"("neutral" is reserved for the undeformed mesh)", "rename this target");
    }
    morph.target_names.push_back(target.get_key());
    morph.targets.push_back(target.is_object() ? read_sparse_target(target, vertices, context)
                                               : read_dense_target(target, vertices));
  }
  speech::init_closed_mouth_shape(morph);
  return morph;
}

}  // namespace kadr::load
