#include "load/rig/rig_file.h"

#include <algorithm>
#include <format>
#include <functional>
#include <map>
#include <ranges>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "import/spine/json_parser.h"
#include "load/json_kind.h"

namespace kadr::load {
namespace {

/// The area of the bounding box of an entry's attachment in the setup pose.
double compute_setup_area(const scene::Rig& rig, const motion::Skin::Entry& entry, std::span<const Affine> bones) {
  const motion::Attachment& attachment = rig.skeleton.attachments[entry.attachment_index];
  std::vector<Vec2> points = attachment.points;
  if (points.empty()) {
    const scene::Cel& cel = rig.sprites[entry.attachment_index].cels.front();
    const auto [width, height] = cel.texture->get_size();
    for (const int y : {0, height}) {
      for (const int x : {0, width}) points.push_back(cel.to_sprite.map_point({1.0 * x, 1.0 * y}));
    }
  }
  Bounds bounds;
  for (const Vec2 vertex : motion::skin_vertices(attachment.binding, points, {}, bones)) {
    bounds.expand_to_include(vertex);
  }
  const Vec2 size = bounds.max - bounds.min;
  return size.x * size.y;
}

std::string format_skin_fix(const std::vector<std::string>& skins) {
  return std::format(R"(for --skin or "skin" {}; or "default" to use the default skin alone)", suggest_name({}, skins));
}

void require_default_skin_coverage(const scene::Rig& rig, const motion::ResolvedSkin& default_skin,
                                   const std::filesystem::path& file) {
  const motion::Skeleton& skeleton = rig.skeleton;
  const std::vector<Affine> bones = motion::compute_bone_matrices(skeleton, skeleton.rest_pose);
  // If only animations show attachments, each slot counts with its largest attachment.
  const bool is_setup_empty = std::ranges::all_of(
      skeleton.rest_pose.slots, [](const motion::LayerPose& slot) { return slot.attachment == motion::kNone; });
  const auto compute_coverage = [&](const motion::Skin& candidate) {
    std::map<std::uint32_t, double> slot_areas;
    for (const motion::Skin::Entry& entry : candidate.entries) {
      const bool is_visible =
          is_setup_empty || std::cmp_equal(skeleton.rest_pose.slots[entry.slot_index].attachment, entry.name_index);
      const bool is_added = &candidate == &skeleton.default_skin
                                ? default_skin.active_bones[skeleton.slots[entry.slot_index].bone_index]
                                : default_skin.attachments[entry.slot_index][entry.name_index] == motion::kNone;
      if (!is_visible || !is_added || !skeleton.attachments[entry.attachment_index].is_textured()) continue;
      slot_areas[entry.slot_index] = std::max(slot_areas[entry.slot_index], compute_setup_area(rig, entry, bones));
    }
    const double area = std::ranges::fold_left(slot_areas | std::views::values, 0.0, std::plus{});
    return static_cast<double>(slot_areas.size()) * area;
  };

  // Skins with more coverage than the default skin come first, since a long list is truncated.
  std::vector<std::string> larger_skins;
  std::vector<std::string> other_skins;
  const double default_coverage = compute_coverage(skeleton.default_skin);
  for (const motion::Skin& candidate : skeleton.skins) {
    if (candidate.name == "default") continue;
    (compute_coverage(candidate) > default_coverage ? larger_skins : other_skins).push_back(candidate.name);
  }
  if (larger_skins.empty()) return;
  larger_skins.append_range(other_skins);
  throw Error({.file = file,
               .message = "no skin is chosen, and the default skin lacks most of the rig's attachments",
               .fix = format_skin_fix(larger_skins)});
}

}  // namespace

JsonField load_rig_file(const JsonField& field, AssetLoader& assets) {
  spine::reject_binary_export(field.get_path());
  const JsonField root = assets.load_json(assets.resolve_file(field));
  if (const auto diagnostic = identify_unsupported_format(root, "a supported rig")) {
    throw assets::add_error_location(field, Error(*diagnostic));
  }
  return root;
}

spine::RigOptions read_rig_options(const MergedObject& fields, const LoadOptions& options, AssetLoader& assets) {
  spine::RigOptions rig_options{.no_physics = options.no_physics};
  if (const auto field = fields.find_member("atlas")) rig_options.atlas = assets.resolve_file(*field);
  if (const auto field = fields.find_member("premultiplied")) rig_options.premultiplied = field->get_bool();
  if (const auto field = fields.find_member("no_physics")) rig_options.no_physics |= field->get_bool();
  return rig_options;
}

std::optional<std::string> check_default_skin(const scene::Rig& rig, const std::filesystem::path& file) {
  const motion::Skeleton& skeleton = rig.skeleton;
  const motion::ResolvedSkin default_skin = motion::resolve_skins(skeleton, {});
  require_default_skin_coverage(rig, default_skin, file);

  std::set<std::uint32_t> slot_indices;
  std::vector<std::string> skin_names;
  for (const motion::Skin& skin : skeleton.skins) {
    for (const auto& [slot, name, attachment] : skin.entries) {
      if (default_skin.attachments[slot][name] != motion::kNone || !skeleton.attachments[attachment].is_textured()) {
        continue;
      }
      slot_indices.insert(slot);
      if (skin_names.empty() || skin_names.back() != skin.name) skin_names.push_back(skin.name);
    }
  }
  if (slot_indices.empty()) return std::nullopt;
  return std::format("no skin is chosen for {}, so attachments are omitted from {}; {}", file.filename().string(),
                     format_count(std::ssize(slot_indices), "slot"), format_skin_fix(skin_names));
}

}  // namespace kadr::load
