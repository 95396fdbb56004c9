#include <format>
#include <span>

#include "core/limits.h"
#include "import/spine/json/parse_state.h"

namespace kadr::spine {
namespace {

using Geometry = decltype(AttachmentData::geometry);

std::vector<Vec2> read_coordinate_pairs(std::span<const JsonField> numbers) {
  std::vector<Vec2> points(numbers.size() / 2);
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i] = {numbers[2 * i].get_number(), numbers[2 * i + 1].get_number()};
  }
  return points;
}

/// A weighted vertex is an influence count, followed by that many groups of bone index, x, y and weight.
VertexData parse_vertices(const JsonField& field, std::size_t vertex_count, const ParseState& state) {
  check_limit(field, vertex_count, limits::kMaxMeshVertexCount, "vertices");
  const std::vector<JsonField> numbers = field.get_items();
  if (numbers.size() == 2 * vertex_count) return {.points = read_coordinate_pairs(numbers)};

  VertexData vertices;
  for (std::size_t i = 0; numbers.size() > 2 * vertex_count && i < numbers.size();) {
    const std::size_t influence_count = numbers[i++].get_int(0, limits::kMaxBoneCount);
    if (4 * influence_count > numbers.size() - i) {
      throw field.make_error(R"("vertices" ends in the middle of a weighted vertex)", kExportRigAgain);
    }
    for (const std::size_t end = i + 4 * influence_count; i < end; i += 4) {
      const std::uint32_t bone_index = numbers[i].get_int(0, static_cast<int>(state.bones.get_count()) - 1);
      vertices.influences.push_back({bone_index, numbers[i + 3].get_number()});
      vertices.points.push_back({numbers[i + 1].get_number(), numbers[i + 2].get_number()});
    }
    vertices.influence_end_offsets.push_back(vertices.influences.size());
  }
  if (vertices.influence_end_offsets.size() == vertex_count && !vertices.points.empty()) return vertices;
  throw field.make_error(
      std::format(R"("vertices" has {} numbers, which do not encode {} vertices)", numbers.size(), vertex_count),
      kExportRigAgain);
}

VertexData parse_counted_vertices(const JsonField& field, const ParseState& state) {
  return parse_vertices(field["vertices"], field["vertexCount"].get_int(0, limits::kMaxMeshVertexCount), state);
}

Geometry parse_region(const JsonField& field, const ParseState& /*state*/) {
  return RegionData{.position = {field.get_number_or("x", 0), field.get_number_or("y", 0)},
                    .angle = field.get_number_or("rotation", 0),
                    .scale = {field.get_number_or("scaleX", 1), field.get_number_or("scaleY", 1)},
                    .size = {field["width"].get_number(), field["height"].get_number()}};
}

Geometry parse_mesh(const JsonField& field, const ParseState& state) {
  const std::vector<JsonField> uvs = field["uvs"].get_items();
  if (uvs.empty() || uvs.size() % 2 != 0) {
    throw field["uvs"].make_error(std::format("expected pairs of numbers, found {} numbers", uvs.size()),
                                  kExportRigAgain);
  }
  MeshData mesh{parse_vertices(field["vertices"], uvs.size() / 2, state), read_coordinate_pairs(uvs), {}};
  const std::vector<JsonField> indices = field["triangles"].get_items();
  if (indices.size() % 3 != 0) {
    throw field["triangles"].make_error(std::format("the index count {} is not a multiple of 3", indices.size()),
                                        kExportRigAgain);
  }
  mesh.triangles.resize(indices.size() / 3);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    mesh.triangles[i / 3][i % 3] = indices[i].get_int(0, static_cast<int>(mesh.uvs.size()) - 1);
  }
  return mesh;
}

/// The source may be in a later skin, so `resolve_mesh_source` sets it afterwards.
Geometry parse_linked_mesh(const JsonField& field, const ParseState& /*state*/) {
  return LinkedMeshData{.inherits_timelines = field.get_bool_or("timelines", field.get_bool_or("deform", true))};
}

Geometry parse_clipping(const JsonField& field, const ParseState& state) {
  if (field.get_bool_or("inverse", false)) {
    throw field["inverse"].make_error("inverse clipping is not supported", "draw the polygon around the visible area");
  }
  const auto end_slot = field.find_member("end");
  return ClippingData{parse_counted_vertices(field, state),
                      end_slot ? static_cast<int>(state.slots.resolve_value(*end_slot)) : motion::kNone};
}

Geometry parse_path_attachment(const JsonField& field, const ParseState& state) {
  PathData path{.vertices = parse_counted_vertices(field, state), .is_closed = field.get_bool_or("closed", false)};
  if (field.get_bool_or("constantSpeed", true)) return path;
  std::vector<double>& lengths = path.cumulative_lengths.emplace();
  for (const JsonField& length : field["lengths"].get_items()) {
    lengths.push_back(length.get_number(lengths.empty() ? 0 : lengths.back(), limits::kMaxNumberMagnitude));
  }
  return path;
}

Geometry parse_bounding_box(const JsonField& field, const ParseState& state) {
  return NonRenderedData{parse_counted_vertices(field, state)};
}

Geometry parse_point(const JsonField& /*field*/, const ParseState& /*state*/) { return NonRenderedData{}; }

ImageData parse_image(const JsonField& field) {
  ImageData image{.region_name = field.get_string_or("path", field.get_string_or("name", field.get_key())),
                  .color = read_color_or(field, "color", kWhite)};
  if (const auto sequence = field.find_member("sequence")) {
    image.sequence = SequenceData{.image_count = (*sequence)["count"].get_int(1, limits::kMaxFrameCount),
                                  .first_number = read_int_or(*sequence, "start", limits::kMaxFrameCount, 1),
                                  .digit_count = read_int_or(*sequence, "digits", 20, 0),
                                  .setup_index = read_int_or(*sequence, "setup", limits::kMaxFrameCount, 0)};
  }
  return image;
}

AttachmentData parse_attachment(const JsonField& field, std::uint32_t slot_index, const ParseState& state) {
  struct Type {
    Geometry (*parse_geometry)(const JsonField&, const ParseState&);
    bool has_image = false;
  };
  const Type type = read_enum<Type>(field, "type",
                                    {{"region", {parse_region, true}},
                                     {"mesh", {parse_mesh, true}},
                                     {"linkedmesh", {parse_linked_mesh, true}},
                                     {"clipping", {parse_clipping}},
                                     {"path", {parse_path_attachment}},
                                     {"boundingbox", {parse_bounding_box}},
                                     {"point", {parse_point}}});
  return {field, slot_index, type.parse_geometry(field, state),
          type.has_image ? std::optional(parse_image(field)) : std::nullopt};
}

void resolve_mesh_source(const JsonField& field, std::uint32_t slot_index, const ParseState& state,
                         LinkedMeshData& mesh) {
  const JsonField name = field[state.version >= Version::v4_3 && !field.find_member("parent") ? "source" : "parent"];
  const std::uint32_t skin_index = state.skins.get_index(field.get_string_or("skin", "default"), field);
  if (const auto source_slot = field.find_member("slot")) slot_index = state.slots.resolve_value(*source_slot);
  mesh.source_name = name.get_string();
  mesh.source_index = state.resolve_attachment(skin_index, slot_index, mesh.source_name, name);
}

std::vector<std::uint32_t> resolve_skin_constraints(const JsonField& skin, const ParseState& state) {
  std::vector<std::uint32_t> indices;
  for (const auto& [type, names, document_indices] : state.constraints) {
    for (const JsonField& name : get_optional_items(skin.find_member(type))) {
      indices.push_back(document_indices[names.resolve_value(name)]);
    }
    for (const JsonField& name : get_optional_items(skin.find_member("constraints"))) {
      if (const auto index = names.find_index(name.get_string())) indices.push_back(document_indices[*index]);
    }
  }
  return indices;
}

}  // namespace

void parse_skins(const JsonField& root, ParseState& state) {
  std::vector<AttachmentData>& attachments = state.document.attachments;
  std::vector<JsonField> attachment_fields;
  for (const JsonField& field : get_optional_items(root.find_member("skins"))) {
    motion::Skin skin{.name = field["name"].get_string(),
                      .bone_indices = state.resolve_bones(field),
                      .constraint_indices = resolve_skin_constraints(field, state)};
    const std::uint32_t skin_index = state.skins.add_name(skin.name, field["name"]);
    for (const JsonField& slot : get_optional_members(field.find_member("attachments"))) {
      const std::uint32_t slot_index = state.slots.resolve_key(slot);
      for (const JsonField& entry : slot.get_members()) {
        const auto index = static_cast<std::uint32_t>(attachments.size());
        attachments.push_back(parse_attachment(entry, slot_index, state));
        attachment_fields.push_back(entry);
        state.attachment_indices[{skin_index, slot_index, entry.get_key()}] = index;
        skin.entries.push_back({slot_index, state.intern_attachment_name(slot_index, entry.get_key(), entry), index});
      }
    }
    state.document.skins.push_back(std::move(skin));
  }
  for (std::size_t i = 0; i < attachments.size(); ++i) {
    if (auto* linked_mesh = std::get_if<LinkedMeshData>(&attachments[i].geometry)) {
      resolve_mesh_source(attachment_fields[i], attachments[i].slot_index, state, *linked_mesh);
    }
  }
}

}  // namespace kadr::spine
