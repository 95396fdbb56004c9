#include <algorithm>
#include <format>

#include "core/limits.h"
#include "import/spine/json/parse_state.h"

namespace kadr::spine {
namespace {

using motion::IkConstraint;
using motion::PathConstraint;
using motion::TransformConstraint;
using Solver = decltype(motion::Constraint::solver);

Solver parse_ik_solver(const JsonField& field, const ParseState& state) {
  const std::vector<std::uint32_t> bones = state.resolve_bones(field);
  if (bones.empty() || bones.size() > 2) {
    throw field["bones"].make_error(std::format("an IK constraint requires 1 or 2 bones, found {}", bones.size()),
                                    "list one bone, or a parent and then its child");
  }
  return IkConstraint{.bone_index = bones[0],
                      .child_index = bones.size() == 2 ? std::optional(bones[1]) : std::nullopt,
                      .target_index = state.bones.resolve_value(field["target"]),
                      .scales_uniformly = field.get_bool_or("uniform", false) ||
                                          read_enum<bool>(field, "scaleY", {{"none", false}, {"uniform", true}})};
}

/// Reads the "properties" of a 4.3 constraint, each of which maps a range of one property to a range of another.
std::vector<TransformConstraint::Mapping> parse_mappings(const JsonField& field) {
  const NameTable properties("property", {"rotate", "x", "y", "scaleX", "scaleY", "shearY"});
  std::vector<TransformConstraint::Mapping> mappings;
  for (const JsonField& source : get_optional_members(field.find_member("properties"))) {
    for (const JsonField& target : get_optional_members(source.find_member("to"))) {
      const double target_offset = target.get_number_or("offset", 0);
      const double factor = target.get_number_or("scale", 1);
      TransformConstraint::Mapping& mapping =
          mappings.emplace_back(static_cast<TransformConstraint::Parameter>(properties.resolve_key(source)),
                                static_cast<TransformConstraint::Parameter>(properties.resolve_key(target)), factor,
                                target_offset - source.get_number_or("offset", 0) * factor);
      if (field.get_bool_or("clamp", false)) {
        mapping.min = std::min(target_offset, target.get_number_or("max", 1));
        mapping.max = std::max(target_offset, target.get_number_or("max", 1));
      }
    }
  }
  return mappings;
}

Solver parse_transform_solver(const JsonField& field, const ParseState& state) {
  constexpr std::array kOffsetKeys{"rotation", "x", "y", "scaleX", "scaleY", "shearY"};
  TransformConstraint solver{.bone_indices = state.resolve_bones(field)};
  std::ranges::transform(kOffsetKeys, solver.offsets.begin(),
                         [&](const char* key) { return field.get_number_or(key, 0); });
  if (state.version >= Version::v4_3) {
    solver.source_index = state.bones.resolve_value(field["source"]);
    solver.mappings = parse_mappings(field);
    solver.is_source_local = field.get_bool_or("localSource", false);
    solver.is_target_local = field.get_bool_or("localTarget", false);
    solver.is_additive = field.get_bool_or("additive", false);
  } else {
    solver.source_index = state.bones.resolve_value(field["target"]);
    for (std::size_t i = 0; i < TransformConstraint::kPropertyCount; ++i) {
      const auto property = static_cast<TransformConstraint::Parameter>(i);
      solver.mappings.push_back({.from = property, .to = property});
    }
    solver.is_source_local = solver.is_target_local = field.get_bool_or("local", false);
    solver.is_additive = field.get_bool_or("relative", false);
  }
  return solver;
}

Solver parse_path_solver(const JsonField& field, const ParseState& state) {
  using enum PathConstraint::SpacingMode;
  using enum PathConstraint::RotationMode;
  return PathConstraint{
      .bone_indices = state.resolve_bones(field),
      .slot_index = state.slots.resolve_value(field[state.version >= Version::v4_3 ? "slot" : "target"]),
      .position_is_fraction = read_enum<bool>(field, "positionMode", {{"percent", true}, {"fixed", false}}),
      .spacing_mode = read_enum<PathConstraint::SpacingMode>(
          field, "spacingMode",
          {{"length", bone_length}, {"fixed", fixed}, {"percent", fraction}, {"proportional", proportional}}),
      .rotation_mode = read_enum<PathConstraint::RotationMode>(
          field, "rotateMode", {{"tangent", tangent}, {"chain", chain}, {"chainScale", chain_scale}}),
      .angle_offset = field.get_number_or("rotation", 0)};
}

struct ConstraintField {
  JsonField field;
  std::string type;
  double order = 0;
};

/// Returns the constraints in evaluation order. 4.3 has one array; earlier versions have one per type.
std::vector<ConstraintField> list_constraints(const JsonField& root) {
  std::vector<ConstraintField> constraints;
  for (const char* type : {"ik", "transform", "path", "physics"}) {
    for (const JsonField& field : get_optional_items(root.find_member(type))) {
      constraints.push_back({field, type, field.get_number_or("order", 0)});
    }
  }
  for (const JsonField& field : get_optional_items(root.find_member("constraints"))) {
    constraints.push_back({field, field["type"].get_string()});
  }
  std::ranges::stable_sort(constraints, {}, &ConstraintField::order);
  return constraints;
}

Error make_unsupported_type_error(const JsonField& field, const std::string& type) {
  const std::string name = quote_text(field["name"].get_string());
  if (type == "slider") {
    return field.make_error(std::format("the slider {} is not supported", name),
                            "key its target properties in the animations, delete it and export again");
  }
  return field.make_error(std::format("the constraint {} has the unknown type {}", name, quote_text(type)),
                          "delete it and export again");
}

}  // namespace

motion::ConstraintParameters read_ik_parameters(const JsonField& object, Version /*version*/) {
  motion::ConstraintParameters parameters{};
  parameters[IkConstraint::kMix] = object.get_number_or("mix", 1);
  parameters[IkConstraint::kSoftness] = object.get_number_or("softness", 0);
  parameters[IkConstraint::kBendClockwise] = object.get_bool_or("bendPositive", true) ? 0 : 1;
  parameters[IkConstraint::kStretch] = object.get_bool_or("stretch", false) ? 1 : 0;
  parameters[IkConstraint::kCompress] = object.get_bool_or("compress", false) ? 1 : 0;
  return parameters;
}

motion::ConstraintParameters read_transform_parameters(const JsonField& object, Version version) {
  const bool is_3_8 = version == Version::v3_8;
  const double mix_x = object.get_number_or(is_3_8 ? "translateMix" : "mixX", 1);
  const double mix_scale_x = object.get_number_or(is_3_8 ? "scaleMix" : "mixScaleX", 1);
  return {object.get_number_or(is_3_8 ? "rotateMix" : "mixRotate", 1),
          mix_x,
          object.get_number_or("mixY", mix_x),
          mix_scale_x,
          object.get_number_or("mixScaleY", mix_scale_x),
          object.get_number_or(is_3_8 ? "shearMix" : "mixShearY", 1)};
}

motion::ConstraintParameters read_path_parameters(const JsonField& object, Version version) {
  const motion::ConstraintParameters mixes = read_transform_parameters(object, version);
  return {object.get_number_or("position", 0), object.get_number_or("spacing", 0), mixes[TransformConstraint::kAngle],
          mixes[TransformConstraint::kX], mixes[TransformConstraint::kY]};
}

void parse_constraints(const JsonField& root, ParseState& state) {
  // Indexed by `ParseState::ConstraintType`.
  constexpr std::array kSolverParsers{parse_ik_solver, parse_transform_solver, parse_path_solver};
  constexpr std::array kParameterReaders{read_ik_parameters, read_transform_parameters, read_path_parameters};
  const std::vector<ConstraintField> constraints = list_constraints(root);
  check_limit(root, constraints.size(), limits::kMaxBoneCount, "constraints");
  for (const auto& [field, type, order] : constraints) {
    const std::string& name = field["name"].get_string();
    if (type == "physics") {
      state.document.physics_constraints.push_back({field, name});
      continue;
    }
    auto* const table = std::ranges::find(state.constraints, type, &ConstraintTable::type);
    if (table == state.constraints.end()) throw make_unsupported_type_error(field, type);
    const std::size_t type_index = table - state.constraints.begin();
    table->names.add_name(name, field["name"]);
    table->document_indices.push_back(state.document.constraints.size());
    state.document.constraints.push_back({.bones_location = field.find_member("bones").value_or(field),
                                          .constraint = {.name = name,
                                                         .solver = kSolverParsers[type_index](field, state),
                                                         .requires_skin = field.get_bool_or("skin", false)},
                                          .setup_parameters = kParameterReaders[type_index](field, state.version)});
  }
}

}  // namespace kadr::spine
