#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

#include "load/cels.h"

namespace kadr::load {

/// The tracks that are valid in a layer, in a part, and in a clip's entry for a part.
inline constexpr std::array<std::string_view, 9> kLayerTrackKeys{"position", "anchor", "angle", "scale", "opacity",
                                                                 "visible",  "tint",   "blend", "z"};

/// The names that the tracks of one layer or slot may refer to.
struct LayerNames {
  std::shared_ptr<const CelNames> cels = get_empty_cel_names();
  NameTable attachments{"attachment"};
  NameTable morph_targets{"morph target"};
  NameTable morph_channels{"morph channel"};
  bool is_morph_additive = false;
};

/// Appends the tracks of one layer or slot to `timelines`.
struct LayerTrackReader {
  LoadContext& context;
  Timebase& timebase;
  motion::LayerTimelines& timelines;
  std::uint32_t owner_index = 0;                                      ///< The slot index; 0 for a layer.
  std::shared_ptr<const scene::CelPlayback>* cel_playback = nullptr;  ///< The layer's; null for a slot.

  /// Reads `kLayerTrackKeys`, "cel" and "attachment".
  void read_tracks(const MergedObject& fields, const LayerNames& names) const;

  /// `read_tracks` for the declaration of a layer or part: without "cel", the default tag plays.
  void read_base_tracks(const MergedObject& fields, const LayerNames& names) const;

  /// Reads "channels" from `morph_field`, whose targets are in `morph`, and adds them to `names` and `rest_pose`.
  void declare_channels(const JsonField& morph_field, const motion::Morph& morph, LayerNames& names,
                        motion::LayerPose& rest_pose) const;

  /// Reads a morph channel's "target" and "weight".
  void read_channel(const JsonField& field, std::uint32_t channel_index, const LayerNames& names) const;
};

/// Reads a "clip" track whose values are rectangles or polygons.
motion::Track<std::vector<Vec2>> read_clip_polygon_track(const JsonField& field, Timebase& timebase);

/// The error for a "clip" name that starts a cycle, or a chain longer than `limits::kMaxMatteChainLength`.
Error make_matte_chain_error(const JsonField& field);

}  // namespace kadr::load
