#include "load/layer_tracks.h"

#include <format>

#include "core/limits.h"
#include "load/read_track.h"
#include "load/speech_tracks.h"

namespace kadr::load {
namespace {

/// If `fields` has `key`, adds one timeline for each of the `components` of its values.
template <typename Value>
void add_component_timelines(const LayerTrackReader& reader, const MergedObject& fields, std::string_view key,
                             Value (*read_value)(const JsonField&),
                             std::initializer_list<std::pair<motion::LayerProperty, double Value::*>> components) {
  const auto field = fields.find_member(key);
  if (!field) return;
  const JsonTrack track = read_json_track(*field, reader.timebase);
  for (const auto& [property, member] : components) {
    const auto read_component = [&](const JsonField& value) { return read_value(value).*member; };
    reader.timelines.continuous.push_back(
        {property, reader.owner_index, track.build_track(reader.timebase, read_component)});
  }
}

/// Reads a track of numbers in [min, max], or the loudness of speech.
motion::Track<double> read_weight_track(const LayerTrackReader& reader, const JsonField& field, double min,
                                        double max) {
  if (is_speech_track(field)) return read_loudness_track(field, reader.context, reader.timebase);
  return read_track(field, reader.timebase, [&](const JsonField& value) { return value.get_number(min, max); });
}

BlendMode read_blend_mode(const JsonField& field) {
  using enum BlendMode;
  return field.get_enum<BlendMode>({{"normal", normal}, {"add", add}, {"multiply", multiply}, {"screen", screen}});
}

motion::Track<int> read_attachment_track(const LayerTrackReader& reader, const JsonField& field,
                                         const NameTable& names) {
  if (is_speech_track(field)) return read_viseme_track(field, names, reader.context, reader.timebase);
  return read_track(field, reader.timebase, [&](const JsonField& value) {
    return value.is_null() ? motion::kNone : static_cast<int>(names.resolve_value(value));
  });
}

std::vector<Vec2> read_clip_polygon(const JsonField& field) {
  const std::vector<JsonField> items = field.get_items();
  if (items.size() == 4 && items[0].is_number()) {
    const Vec2 min{items[0].get_number(), items[1].get_number()};
    const Vec2 max = min + Vec2{items[2].get_number(0, limits::kMaxNumberMagnitude),
                                items[3].get_number(0, limits::kMaxNumberMagnitude)};
    return {min, {max.x, min.y}, max, {min.x, max.y}};
  }
  if (items.size() >= 3 && !items[0].is_number()) return read_points(field);
  throw field.make_error(
      std::format(R"("clip" (an array of length {}) is neither a rectangle nor a polygon)", items.size()),
      "use [x, y, width, height], or at least 3 points as [[x, y], ...]");
}

}  // namespace

void LayerTrackReader::read_tracks(const MergedObject& fields, const LayerNames& names) const {
  using enum motion::LayerProperty;
  using enum motion::DiscreteLayerProperty;
  add_component_timelines(*this, fields, "position", read_point, {{x, &Vec2::x}, {y, &Vec2::y}});
  add_component_timelines(*this, fields, "anchor", read_point, {{anchor_x, &Vec2::x}, {anchor_y, &Vec2::y}});
  add_component_timelines(*this, fields, "scale", read_scale, {{scale_x, &Vec2::x}, {scale_y, &Vec2::y}});
  if (const auto field = fields.find_member("angle")) {
    timelines.continuous.push_back({angle, owner_index, read_track(*field, timebase, read_number)});
  }
  if (const auto field = fields.find_member("z")) {
    timelines.continuous.push_back({z, owner_index, read_step_track(*field, timebase, read_number)});
  }
  add_component_timelines(*this, fields, "tint", read_color,
                          {{red, &Color::r}, {green, &Color::g}, {blue, &Color::b}, {alpha, &Color::a}});
  if (const auto field = fields.find_member("opacity")) {
    timelines.continuous.push_back({opacity, owner_index, read_weight_track(*this, *field, 0, 1)});
  }
  if (const auto field = fields.find_member("visible")) {
    const auto read_visibility = [](const JsonField& value) { return value.get_bool() ? 1 : 0; };
    timelines.discrete.push_back({visible, owner_index, read_track(*field, timebase, read_visibility)});
  }
  if (const auto field = fields.find_member("blend")) {
    timelines.blend_modes.push_back({{}, owner_index, read_track(*field, timebase, read_blend_mode)});
  }
  if (const auto field = fields.find_member("cel"); field && is_speech_track(*field)) {
    timelines.discrete.push_back({cel, owner_index, read_viseme_track(*field, *names.cels->cels, context, timebase)});
  } else if (field) {
    timelines.discrete.push_back(
        {cel, owner_index, read_cel_track(*field, *names.cels, context, timebase, cel_playback)});
  }
  if (const auto field = fields.find_member("attachment")) {
    timelines.discrete.push_back({attachment, owner_index, read_attachment_track(*this, *field, names.attachments)});
  }
}

void LayerTrackReader::read_base_tracks(const MergedObject& fields, const LayerNames& names) const {
  read_tracks(fields, names);
  if (fields.find_member("cel") || !names.cels->default_tag) return;
  const CelTrack& tag_track = get_tag_track(*names.cels->default_tag, context);
  timebase.extend_end_time(tag_track.end_time);
  timelines.discrete.push_back({motion::DiscreteLayerProperty::cel, owner_index, tag_track.track});
}

void LayerTrackReader::declare_channels(const JsonField& morph_field, const motion::Morph& morph, LayerNames& names,
                                        motion::LayerPose& rest_pose) const {
  names.morph_targets = NameTable("morph target", morph.target_names);
  names.is_morph_additive = morph.is_additive;
  const std::vector<JsonField> channels = get_optional_items(morph_field.find_member("channels"));
  check_limit(morph_field, channels.size(), limits::kMaxMorphChannelCount, "morph channels");
  for (const JsonField& channel : channels) {
    channel.require_known_keys({"name", "target", "weight"});
    const std::string name = channel.get_string_or("name", std::to_string(names.morph_channels.get_count()));
    if (!channel.find_member("target") && !channel.find_member("name")) {
      throw channel.make_error(R"(the channel has no "target")",
                               R"(add "target", or a "name" so that clips can set it)");
    }
    rest_pose.channels.push_back({.weight = 1});
    read_channel(channel, names.morph_channels.add_name(name, channel), names);
  }
}

void LayerTrackReader::read_channel(const JsonField& field, std::uint32_t channel_index,
                                    const LayerNames& names) const {
  using enum motion::LayerProperty;
  using enum motion::DiscreteLayerProperty;
  if (const auto weight = field.find_member("weight")) {
    const double min_weight = names.is_morph_additive ? -limits::kMaxNumberMagnitude : 0;
    timelines.continuous.push_back({channel_weight, owner_index,
                                    read_weight_track(*this, *weight, min_weight, limits::kMaxNumberMagnitude),
                                    channel_index});
  }
  const auto target = field.find_member("target");
  if (target && is_speech_track(*target)) {
    const speech::VisemeChannel tracks = read_viseme_channel(*target, names.morph_targets, context, timebase);
    timelines.discrete.push_back({channel_target, owner_index, tracks.target, channel_index});
    timelines.discrete.push_back({channel_next_target, owner_index, tracks.next_target, channel_index});
    timelines.continuous.push_back({channel_next_weight, owner_index, tracks.next_weight, channel_index});
    timelines.continuous.push_back({channel_closure, owner_index, tracks.closure, channel_index});
  } else if (target) {
    const auto read_target = [&](const JsonField& value) {
      return value.get_string() == "neutral" ? motion::kNeutralTarget
                                             : static_cast<int>(names.morph_targets.resolve_value(value));
    };
    timelines.discrete.push_back(
        {channel_target, owner_index, read_track(*target, timebase, read_target), channel_index});
  }
}

motion::Track<std::vector<Vec2>> read_clip_polygon_track(const JsonField& field, Timebase& timebase) {
  std::size_t point_count = 0;
  return read_track(field, timebase, [&](const JsonField& value) {
    std::vector<Vec2> polygon = read_clip_polygon(value);
    if (point_count != 0 && polygon.size() != point_count) {
      throw value.make_error(
          std::format("the polygon has {} points, but the preceding keyframe has {}", polygon.size(), point_count),
          "use the same point count in every keyframe; points may coincide");
    }
    point_count = polygon.size();
    return polygon;
  });
}

Error make_matte_chain_error(const JsonField& field) {
  return field.make_error(std::format(R"("clip" ({}) depends on itself, or on a chain of more than {} mattes)",
                                      format_value(field), limits::kMaxMatteChainLength),
                          "clip to a layer that neither contains this one nor is clipped by it");
}

}  // namespace kadr::load
