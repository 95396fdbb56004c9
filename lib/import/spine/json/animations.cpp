#include <algorithm>
#include <span>

#include "core/limits.h"
#include "core/trig.h"
#include "import/spine/json/keyframe_reader.h"
#include "import/spine/json/parse_state.h"

namespace kadr::spine {
namespace {

/// The latest keyframe time under `section`. Every array in an animation is a timeline.
double compute_duration(const JsonField& section) {
  double seconds = 0;
  for (const JsonField& child : section.is_array() ? section.get_items() : section.get_members()) {
    seconds = std::max(seconds, section.is_array() ? child.get_number_or("time", 0) : compute_duration(child));
  }
  return seconds;
}

void parse_bone_timeline(const JsonField& timeline, std::uint32_t bone_index, Version version,
                         AnimationData& animation) {
  using enum motion::BoneProperty;
  // The JSON key and the property of each channel, in the order of their curves.
  static const std::map<std::string, std::vector<std::pair<const char*, motion::BoneProperty>>> kChannels{
      {"rotate", {{"value", angle}}},   {"translate", {{"x", x}, {"y", y}}},         {"translatex", {{"value", x}}},
      {"translatey", {{"value", y}}},   {"scale", {{"x", scale_x}, {"y", scale_y}}}, {"scalex", {{"value", scale_x}}},
      {"scaley", {{"value", scale_y}}}, {"shear", {{"x", shear_x}, {"y", shear_y}}}, {"shearx", {{"value", shear_x}}},
      {"sheary", {{"value", shear_y}}}};
  const KeyframeReader reader(timeline, version);
  if (reader.is_empty()) return;
  if (timeline.get_key() == "inherit") {
    const auto read_mode = [](const JsonField& keyframe) -> int { return read_inherit_mode(keyframe, "inherit"); };
    animation.inherit_timelines.push_back({bone_index, {}, reader.read_discrete(read_mode)});
  } else if (timeline.get_key() == "rotate" && version == Version::v3_8) {
    // 3.8 interpolates along the shorter arc.
    std::optional<double> previous_angle;
    const auto read_unwrapped_angle = [&](const JsonField& keyframe) {
      const double value = keyframe.get_number_or("angle", 0);
      return *(previous_angle = previous_angle ? *previous_angle + wrap_degrees(value - *previous_angle) : value);
    };
    animation.bone_timelines.push_back({bone_index, angle, reader.read_channel(0, read_unwrapped_angle)});
  } else {
    const double default_value = timeline.get_key().starts_with("scale") ? 1 : 0;
    for (std::size_t channel_index = 0; const auto& [key, property] : kChannels.at(timeline.get_key())) {
      const auto read_value = [&](const JsonField& keyframe) { return keyframe.get_number_or(key, default_value); };
      animation.bone_timelines.push_back({bone_index, property, reader.read_channel(channel_index++, read_value)});
    }
  }
}

void parse_slot_timeline(const JsonField& timeline, std::uint32_t slot_index, ParseState& state,
                         AnimationData& animation) {
  using enum motion::LayerProperty;
  const KeyframeReader reader(timeline, state.version);
  if (reader.is_empty()) return;
  std::size_t channel_index = 0;
  const auto add_color_channels = [&](const char* key, std::span<const motion::LayerProperty> properties) {
    constexpr std::array kComponents{&Color::r, &Color::g, &Color::b, &Color::a};
    for (std::size_t i = 0; i < properties.size(); ++i) {
      const auto read_value = [&](const JsonField& keyframe) -> double {
        return read_hex_color(keyframe[key]).*kComponents[i];
      };
      animation.color_timelines.push_back(
          {slot_index, properties[i], reader.read_channel(channel_index++, read_value)});
    }
  };
  const std::string& type = timeline.get_key();
  if (type == "attachment") {
    const auto read_name = [&](const JsonField& keyframe) {
      return state.read_attachment_name(keyframe, "name", slot_index);
    };
    animation.attachment_timelines.push_back({slot_index, {}, reader.read_discrete(read_name)});
  } else if (type == "alpha") {
    const auto read_alpha = [](const JsonField& keyframe) { return keyframe.get_number_or("value", 0); };
    animation.color_timelines.push_back({slot_index, alpha, reader.read_channel(0, read_alpha)});
  } else {
    const bool has_dark_color = type == "rgb2" || type == "rgba2" || type == "twoColor";
    const bool has_alpha = type != "rgb" && type != "rgb2";
    constexpr std::array kTintProperties{red, green, blue, alpha};
    add_color_channels(has_dark_color ? "light" : "color", std::span(kTintProperties).first(has_alpha ? 4 : 3));
    if (has_dark_color) add_color_channels("dark", std::array{dark_red, dark_green, dark_blue});
  }
}

/// `continuous_parameters` are in the order of their curves.
void parse_constraint_timeline(const JsonField& timeline, std::uint32_t constraint_index, Version version,
                               motion::ConstraintParameters (*read_parameters)(const JsonField&, Version),
                               std::initializer_list<std::uint32_t> continuous_parameters,
                               std::initializer_list<std::uint32_t> discrete_parameters, AnimationData& animation) {
  const KeyframeReader reader(timeline, version);
  if (reader.is_empty()) return;
  const auto make_value_reader = [&](std::uint32_t parameter) {
    return [=](const JsonField& keyframe) { return read_parameters(keyframe, version)[parameter]; };
  };
  for (std::size_t channel_index = 0; const std::uint32_t parameter : continuous_parameters) {
    animation.constraint_timelines.push_back(
        {constraint_index, parameter, reader.read_channel(channel_index++, make_value_reader(parameter))});
  }
  for (const std::uint32_t parameter : discrete_parameters) {
    animation.constraint_timelines.push_back(
        {constraint_index, parameter, reader.read_discrete(make_value_reader(parameter))});
  }
}

void parse_path_timeline(const JsonField& timeline, std::uint32_t constraint_index, Version version,
                         AnimationData& animation) {
  using enum motion::PathConstraint::Parameter;
  const std::string& type = timeline.get_key();
  if (type == "mix") {
    parse_constraint_timeline(timeline, constraint_index, version, read_path_parameters, {kMixAngle, kMixX, kMixY}, {},
                              animation);
  } else if (const KeyframeReader reader(timeline, version); !reader.is_empty()) {
    const std::string key = version == Version::v3_8 ? type : "value";
    const auto read_value = [&](const JsonField& keyframe) { return keyframe.get_number_or(key, 0); };
    animation.constraint_timelines.push_back(
        {constraint_index, type == "position" ? kPosition : kSpacing, reader.read_channel(0, read_value)});
  }
}

void parse_constraint_timelines(const JsonField& field, const ParseState& state, AnimationData& animation) {
  for (const JsonField& timeline : get_optional_members(field.find_member("ik"))) {
    using enum motion::IkConstraint::Parameter;
    parse_constraint_timeline(timeline, state.constraints[ParseState::kIk].resolve_key(timeline), state.version,
                              read_ik_parameters, {kMix, kSoftness}, {kBendClockwise, kStretch, kCompress}, animation);
  }
  for (const JsonField& timeline : get_optional_members(field.find_member("transform"))) {
    using enum motion::TransformConstraint::Parameter;
    parse_constraint_timeline(timeline, state.constraints[ParseState::kTransform].resolve_key(timeline), state.version,
                              read_transform_parameters, {kAngle, kX, kY, kScaleX, kScaleY, kShearY}, {}, animation);
  }
  for (const JsonField& constraint : get_optional_members(field.find_member("path"))) {
    constraint.require_known_keys({"position", "spacing", "mix"});
    const std::uint32_t index = state.constraints[ParseState::kPath].resolve_key(constraint);
    for (const JsonField& timeline : constraint.get_members()) {
      parse_path_timeline(timeline, index, state.version, animation);
    }
  }
}

void parse_deform_timeline(const JsonField& timeline, std::uint32_t attachment_index, Version version,
                           AnimationData& animation) {
  const KeyframeReader reader(timeline, version);
  auto keyframes = reader.read_discrete([](const JsonField& keyframe) {
    DeformOffsets deform{static_cast<std::size_t>(read_int_or(keyframe, "offset", limits::kMaxNumberMagnitude, 0))};
    for (const JsonField& number : get_optional_items(keyframe.find_member("vertices"))) {
      deform.offsets.push_back(number.get_number());
    }
    return deform;
  });
  for (std::size_t i = 0; i + 1 < keyframes.size(); ++i) keyframes[i].curve = reader.normalize_curve(i, 0, 0, 1);
  if (!keyframes.empty()) animation.deform_timelines.push_back({attachment_index, {}, std::move(keyframes)});
}

void parse_sequence_timeline(const JsonField& timeline, std::uint32_t attachment_index, Version version,
                             AnimationData& animation) {
  using enum SequencePlayback::Mode;
  double delay_seconds = 0;  // A keyframe without "delay" repeats the previous value.
  auto keyframes = KeyframeReader(timeline, version).read_discrete([&](const JsonField& keyframe) {
    if (const auto delay = keyframe.find_member("delay")) {
      delay_seconds = delay->get_number(0, limits::kMaxNumberMagnitude);
    }
    const auto mode = read_enum<SequencePlayback::Mode>(keyframe, "mode",
                                                        {{"hold", hold},
                                                         {"once", once},
                                                         {"loop", loop},
                                                         {"pingpong", ping_pong},
                                                         {"onceReverse", once_reverse},
                                                         {"loopReverse", loop_reverse},
                                                         {"pingpongReverse", ping_pong_reverse}});
    return SequencePlayback{mode, read_int_or(keyframe, "index", limits::kMaxFrameCount, 0), delay_seconds};
  });
  if (!keyframes.empty()) animation.sequence_timelines.push_back({attachment_index, {}, std::move(keyframes)});
}

/// Both sections are maps by skin, slot and attachment name. "attachments" (4.1) adds a level for the timeline type.
void parse_attachment_timelines(const JsonField& field, const ParseState& state, AnimationData& animation) {
  for (const std::string_view section : {"deform", "attachments"}) {
    for (const JsonField& skin : get_optional_members(field.find_member(section))) {
      for (const JsonField& slot : skin.get_members()) {
        for (const JsonField& entry : slot.get_members()) {
          const std::uint32_t index = state.resolve_attachment(state.skins.resolve_key(skin),
                                                               state.slots.resolve_key(slot), entry.get_key(), entry);
          if (section == "deform") {
            parse_deform_timeline(entry, index, state.version, animation);
            continue;
          }
          entry.require_known_keys({"deform", "sequence"});
          for (const JsonField& timeline : entry.get_members()) {
            const auto parse_timeline =
                timeline.get_key() == "deform" ? parse_deform_timeline : parse_sequence_timeline;
            parse_timeline(timeline, index, state.version, animation);
          }
        }
      }
    }
  }
}

std::vector<DrawOrderOffset> parse_draw_order_offsets(const JsonField& keyframe, const ParseState& state) {
  constexpr int kMaxOffset = limits::kMaxLayerCount;
  std::vector<DrawOrderOffset> offsets;
  for (const JsonField& entry : get_optional_items(keyframe.find_member("offsets"))) {
    offsets.push_back(
        {entry["offset"], state.slots.resolve_value(entry["slot"]), entry["offset"].get_int(-kMaxOffset, kMaxOffset)});
  }
  return offsets;
}

}  // namespace

AnimationData parse_animation(const JsonField& field, ParseState& state) {
  // "events" and "physics" affect only the duration.
  field.require_known_keys({"bones", "slots", "ik", "transform", "path", "deform", "attachments", "drawOrder",
                            "draworder", "events", "physics"});
  AnimationData animation{.name = field.get_key(), .duration_seconds = compute_duration(field)};
  for (const JsonField& bone : get_optional_members(field.find_member("bones"))) {
    bone.require_known_keys({"rotate", "translate", "translatex", "translatey", "scale", "scalex", "scaley", "shear",
                             "shearx", "sheary", "inherit"});
    const std::uint32_t index = state.bones.resolve_key(bone);
    for (const JsonField& timeline : bone.get_members()) {
      parse_bone_timeline(timeline, index, state.version, animation);
    }
  }
  for (const JsonField& slot : get_optional_members(field.find_member("slots"))) {
    slot.require_known_keys({"attachment", "rgba", "rgb", "alpha", "rgba2", "rgb2", "color", "twoColor"});
    const std::uint32_t index = state.slots.resolve_key(slot);
    for (const JsonField& timeline : slot.get_members()) parse_slot_timeline(timeline, index, state, animation);
  }
  parse_constraint_timelines(field, state, animation);
  parse_attachment_timelines(field, state, animation);
  if (const auto timeline = field.find_member(field.find_member("draworder") ? "draworder" : "drawOrder")) {
    animation.draw_order_keyframes =
        KeyframeReader(*timeline, state.version).read_discrete([&](const JsonField& keyframe) {
          return parse_draw_order_offsets(keyframe, state);
        });
  }
  return animation;
}

}  // namespace kadr::spine
