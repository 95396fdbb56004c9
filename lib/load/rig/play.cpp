#include <algorithm>
#include <format>
#include <utility>

#include "load/rig/named_rig.h"
#include "load/rig/rig_reader.h"

namespace kadr::load {
namespace {

constexpr double kMinCycleCount = 1e-6;
constexpr double kMinPlaybackSpeed = 1e-6;
constexpr double kMaxPlaybackSpeed = 1000;

/// An entry of "play" is an object, or only a clip name.
std::optional<JsonField> find_entry_member(const JsonField& entry, std::string_view key) {
  return entry.is_string() ? std::nullopt : entry.find_member(key);
}

double read_cycle_count(const JsonField& field) {
  if (field.is_bool()) return field.get_bool() ? motion::kInfiniteTime : 1;
  return field.get_number(kMinCycleCount, limits::kMaxNumberMagnitude);
}

/// An infinite playback counts as one cycle, so that the scene has a finite duration.
Time compute_end_time(const motion::ClipPlayback& playback) {
  const double cycle_count = playback.cycle_count == motion::kInfiniteTime ? 1 : playback.cycle_count;
  return playback.start + cycle_count * playback.get_period();
}

struct PlaylistReader {
  const motion::Skeleton& skeleton;
  const RigNames& names;
  Timebase& timebase;
  motion::Playlist playlist;
  Time previous_start_time = 0;          ///< Of the last playback or overlay.
  bool has_previous_repeat_key = false;  ///< Whether the last playback has an explicit "repeat".

  void add_playback(const JsonField& entry) {
    if (const auto end = find_entry_member(entry, "end")) {
      throw end->make_error(R"("end" is allowed only in an overlay, an entry with "over" or "bones")",
                            R"(use "repeat", or add "start" to the next entry)");
    }
    motion::ClipPlayback playback = read_playback(entry, motion::kInfiniteTime);
    if (!playlist.playbacks.empty()) {
      motion::ClipPlayback& previous = playlist.playbacks.back();
      const auto start = find_entry_member(entry, "start");
      if (start && playback.start < previous.start) {
        throw start->make_error(
            std::format(R"("start" ({}) is earlier than the preceding entry)", format_value(*start)),
            "sort the entries by start time");
      }
      if (!start) {
        if (previous.cycle_count == motion::kInfiniteTime && has_previous_repeat_key) {
          throw entry.make_error(R"(the entry never starts, because the preceding one has "repeat": true)",
                                 R"(add "start")");
        }
        if (previous.cycle_count == motion::kInfiniteTime) previous.cycle_count = 1;
        playback.start = compute_end_time(previous);
      }
    }
    has_previous_repeat_key = find_entry_member(entry, "repeat").has_value();
    previous_start_time = playback.start;
    playlist.playbacks.push_back(playback);
  }

  void add_overlay(const JsonField& entry) {
    motion::ClipOverlay overlay{read_playback(entry, 1)};
    motion::ClipPlayback& playback = overlay.playback;
    if (!entry.find_member("start")) playback.start = previous_start_time;
    if (const auto end = entry.find_member("end")) {
      overlay.end = timebase.read_time(*end);
      if (overlay.end <= playback.start) {
        throw end->make_error(std::format(R"("end" ({}) is not later than the start (frame {:.9g}))",
                                          format_value(*end), timebase.convert_to_authored_frames(playback.start)),
                              "use a later frame");
      }
    } else if (playback.cycle_count != motion::kInfiniteTime && playback.get_period() > 0) {
      overlay.end = compute_end_time(playback);
    }
    if (const auto bones = entry.find_member("bones")) overlay.bone_mask = read_bone_mask(*bones);
    const bool has_end = overlay.end != motion::kInfiniteTime;
    timebase.extend_end_time((has_end ? overlay.end : compute_end_time(playback)) +
                             (has_end || playback.get_period() == 0 ? playback.fade_duration : 0));
    previous_start_time = playback.start;
    playlist.overlays.push_back(std::move(overlay));
  }

  motion::ClipPlayback read_playback(const JsonField& entry, double default_cycle_count) const {
    if (!entry.is_string()) {
      entry.require_known_keys({"clip", "start", "speed", "repeat", "fade", "bones", "over", "end", "travel"});
    }
    const auto find_member = [&](std::string_view key) { return find_entry_member(entry, key); };
    const motion::Animation& clip =
        skeleton.animations[names.clips.resolve_value(entry.is_string() ? entry : entry["clip"])];
    motion::ClipPlayback playback{
        .clip = &clip,
        .cycle_count = default_cycle_count,
        .root_motion_mode = read_root_motion_mode(find_member("travel"), clip.root_motion_mode)};
    if (const auto start = find_member("start")) playback.start = timebase.read_time(*start);
    if (const auto speed = find_member("speed")) {
      playback.speed = speed->get_number(kMinPlaybackSpeed, kMaxPlaybackSpeed);
    }
    if (const auto repeat = find_member("repeat")) playback.cycle_count = read_cycle_count(*repeat);
    if (const auto fade = find_member("fade")) playback.fade_duration = timebase.read_duration(*fade);
    return playback;
  }

  /// Selects the bones that `field` names and their descendants.
  std::vector<bool> read_bone_mask(const JsonField& field) const {
    std::vector<bool> mask(skeleton.bones.size());
    for (const JsonField& name : get_items_or_self(field)) mask[names.bones.resolve_value(name)] = true;
    for (std::size_t i = 0; i < mask.size(); ++i) {
      const int parent_index = skeleton.bones[i].parent_index;
      if (parent_index != motion::kNone && mask[parent_index]) mask[i] = true;
    }
    return mask;
  }
};

}  // namespace

motion::Playlist read_playlist(const JsonField& field, const NamedRig& rig, Timebase& timebase) {
  const std::vector<JsonField> entries = get_items_or_self(field);
  check_limit(field, entries.size(), limits::kMaxPlayEntryCount, "entries");
  PlaylistReader reader{rig.rig->skeleton, rig.names, timebase};
  for (const JsonField& entry : entries) {
    const bool is_overlay = !entry.is_string() && (entry.find_member("bones") || entry.get_bool_or("over", false));
    is_overlay ? reader.add_overlay(entry) : reader.add_playback(entry);
  }
  if (!reader.playlist.playbacks.empty()) {
    const motion::ClipPlayback& last = reader.playlist.playbacks.back();
    timebase.extend_end_time(std::max(compute_end_time(last), last.start + last.fade_duration));
  }
  return std::move(reader.playlist);
}

}  // namespace kadr::load
