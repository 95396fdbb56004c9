#include <algorithm>
#include <format>
#include <utility>

#include "load/rig/rig_reader.h"

#include <algorithm>
#include <format>
#include <utility>

#include "load/rig/rig_reader.h"

namespace kadr::load {
namespace {

constexpr scene::BoneStroke kDefaultStroke{6, kBlack};

Error make_parent_cycle_error(const std::vector<JsonField>& bones, std::span<const std::uint32_t> cycle) {
  constexpr std::size_t kMaxNameCount = 12;
  const auto get_name = [&](std::uint32_t i) { return escape_control_characters(bones[i]["name"].get_string()); };
  std::string names;
  for (const std::uint32_t i : cycle.first(std::min(cycle.size(), kMaxNameCount))) names += get_name(i) + " -> ";
  names += cycle.size() > kMaxNameCount ? "..." : get_name(cycle[0]);
  return bones[cycle.back()]["parent"].make_error("the parents form a cycle: " + names,
                                                  R"(remove "parent" from one of these bones)");
}

/// Returns `bones` in file order, except that each parent precedes its children.
std::vector<JsonField> sort_bones_topologically(const std::vector<JsonField>& bones) {
  NameTable names("bone");
  for (const JsonField& bone : bones) {
    bone.require_known_keys({"name", "parent", "length", "angle", "turn", "ease", "offset", "scale", "width", "color"});
    names.add_name(bone["name"].get_string(), bone["name"]);
  }
  enum class VisitState : std::uint8_t { unvisited, on_stack, sorted };
  std::vector<VisitState> states(bones.size(), VisitState::unvisited);
  std::vector<JsonField> sorted_bones;
  for (std::uint32_t start_index = 0; start_index < bones.size(); ++start_index) {
    std::vector<std::uint32_t> stack;  // `start_index` and its unsorted ancestors.
    for (std::optional<std::uint32_t> index = start_index; index && states[*index] != VisitState::sorted;) {
      if (std::exchange(states[*index], VisitState::on_stack) == VisitState::on_stack) {
        throw make_parent_cycle_error(bones, {std::ranges::find(stack, *index), stack.end()});
      }
      stack.push_back(*index);
      const auto parent = bones[*index].find_member("parent");
      index = parent ? std::optional(names.resolve_value(*parent)) : std::nullopt;
    }
    for (; !stack.empty(); stack.pop_back()) {
      states[stack.back()] = VisitState::sorted;
      sorted_bones.push_back(bones[stack.back()]);
    }
  }
  return sorted_bones;
}

/// Returns `stroke` with the "width" and "color" of `field`.
scene::BoneStroke read_stroke(const JsonField& field, scene::BoneStroke stroke) {
  if (const auto width = field.find_member("width")) stroke.width = width->get_number(0, limits::kMaxNumberMagnitude);
  if (const auto color = field.find_member("color")) stroke.color = read_color(*color);
  return stroke;
}

motion::Bone read_bone(const JsonField& field, const NameTable& preceding_bones) {
  const auto parent = field.find_member("parent");
  const auto length = field.find_member("length");
  return {.name = field["name"].get_string(),
          .parent_index = parent ? static_cast<int>(preceding_bones.resolve_value(*parent)) : motion::kNone,
          .length = length ? length->get_number(0, limits::kMaxNumberMagnitude) : 0};
}

}  // namespace

void read_bones(const JsonField& skeleton_field, const ClipReader& base_reader, scene::Rig& rig, RigNames& names) {
  const JsonField list = skeleton_field["bones"];
  const std::vector<JsonField> items = list.get_items();
  if (items.empty()) throw list.make_error(R"("bones" is empty)", "add a bone");
  check_limit(list, items.size(), limits::kMaxBoneCount, "bones");
  const std::vector<JsonField> bones = sort_bones_topologically(items);

  // In a skeleton with parts, a bone is drawn only if it has an explicit "width".
  const bool has_parts = !get_optional_items(skeleton_field.find_member("parts")).empty();
  const scene::BoneStroke stroke = read_stroke(skeleton_field, has_parts ? scene::BoneStroke{} : kDefaultStroke);
  motion::Skeleton& skeleton = rig.skeleton;
  for (const JsonField& bone : bones) {
    skeleton.bones.push_back(read_bone(bone, names.bones));
    names.bones.add_name(skeleton.bones.back().name, bone);
    skeleton.rest_pose.bones.push_back(
        {.inherit = bone.find_member("turn") ? motion::kInheritAll : motion::kInheritOnlyTranslation});
    rig.bone_strokes.push_back(read_stroke(bone, stroke));
  }

  const auto poses = skeleton_field.find_member("poses");
  const std::vector<bool> is_posed =
      poses ? read_base_poses(*poses, bones, base_reader, skeleton) : std::vector<bool>(bones.size());
  for (std::uint32_t i = 0; i < bones.size(); ++i) {
    const motion::Bone& bone = skeleton.bones[i];
    if (const auto ease = bones[i].find_member("ease"); ease && !is_posed[i]) {
      throw ease->make_error(std::format(R"("ease" requires bone {} to be in "poses")", quote_text(bone.name)),
                             R"(move "ease" into the bone's track)");
    }
    if (!is_posed[i] && !bones[i].find_member("angle") && !bones[i].find_member("turn")) {
      throw bones[i].make_error(std::format(R"(bone {} has neither "angle" nor "turn")", quote_text(bone.name)),
                                R"(add "angle" (relative to the skeleton) or "turn" (relative to its parent))");
    }
    skeleton.rest_pose.bones[i].position.x = get_parent_length(skeleton, i);
    base_reader.read_bone_tracks(bones[i], i);
  }
}

void read_ik_constraint(const JsonField& field, const ClipReader& base_reader, motion::Skeleton& skeleton,
                        RigNames& names) {
  field.require_known_keys({"name", "bones", "target", "bend", "mix"});
  const std::vector<JsonField> bones = get_items_or_self(field["bones"]);
  if (bones.empty() || bones.size() > 2) {
    throw field["bones"].make_error(std::format("expected 1 or 2 bones, found {}", bones.size()),
                                    "list one bone, or a bone and its child");
  }
  motion::IkConstraint ik{.bone_index = names.bones.resolve_value(bones[0])};
  if (bones.size() == 2) {
    ik.child_index = names.bones.resolve_value(bones[1]);
    if (skeleton.bones[*ik.child_index].parent_index != static_cast<int>(ik.bone_index)) {
      throw bones[1].make_error(std::format("{} is not a child of {}", format_value(bones[1]), format_value(bones[0])),
                                "list a bone and then its child");
    }
  }
  if (!field.find_member("target")) {
    throw field.make_error(R"(the constraint has no "target")", R"(add "target": [x, y])");
  }

  const std::string name = field.get_string_or("name", std::to_string(skeleton.constraints.size()));
  const std::uint32_t constraint_index = names.constraints.add_name(name, field);
  skeleton.rest_pose.constraint_parameters.emplace_back()[motion::IkConstraint::kMix] = 1;
  skeleton.constraints.push_back({.name = name, .solver = ik});
  base_reader.read_ik_tracks(field, constraint_index);
}

}  // namespace kadr::load
