#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "import/sprite_sheet/sprite_sheet.h"
#include "load/rig/named_rig.h"

namespace kadr::load {

/// A map whose values are created on first use. References to them stay valid.
template <typename Key, typename Value>
class MemoTable {
 public:
  const Value& get_or_create(const Key& key, const auto& create) {
    const auto entry = values_.find(key);
    return entry != values_.end() ? entry->second : values_.emplace(key, create()).first->second;
  }

 private:
  std::map<Key, Value> values_;
};

/// The results that the layers of one scene share. Nothing is evicted, so the address of one value can be the key of
/// another.
struct LoadCaches {
  using NodeId = const void*;     ///< From `JsonField::get_node_id`.
  using CelListId = const void*;  ///< From `scene::CelList::get_identity`.

  MemoTable<Fingerprint, NamedSprite> single_image_sprites;
  MemoTable<std::string, NamedSprite> cel_sprites_by_value;
  MemoTable<std::array<NodeId, 4>, const NamedSprite*> cel_sprites_by_node;
  MemoTable<std::string, sprite_sheet::SpriteSheet> sprite_sheets;
  MemoTable<std::pair<CelListId, Fingerprint>, scene::CelList> meshed_cels;
  MemoTable<std::pair<CelListId, const NameTable*>, scene::CelList> reordered_skin_cels;
  MemoTable<std::pair<CelListId, raster::Filter>, std::shared_ptr<const scene::SpriteLayer>> sprite_layers;

  std::map<Fingerprint, SharedTexture> cel_file_textures;
  std::size_t resident_cel_bytes = 0;  ///< Of `cel_file_textures`.

  MemoTable<const CelTag*, CelTrack> tag_tracks;
  /// By names, whether a `scene::CelPlayback` is allowed, and the serialized track.
  MemoTable<std::tuple<const CelNames*, bool, std::string>, CelTrack> cel_tracks;
  /// Indices into `LoadContext::speech_lines` and `audio_clips`, by start time in seconds and canonical path.
  MemoTable<std::pair<double, std::string>, std::pair<std::size_t, std::size_t>> speech_line_indices;

  MemoTable<NodeId, NamedRig> native_rigs;
  /// By root node, "no_physics", "premultiplied" and "atlas".
  MemoTable<std::tuple<NodeId, bool, std::optional<bool>, std::optional<std::filesystem::path>>, NamedRig> spine_rigs;
  std::set<const scene::Rig*> rigs_with_checked_default_skin;
  MemoTable<std::pair<const scene::Rig*, std::vector<std::uint32_t>>, std::shared_ptr<const motion::ResolvedSkin>>
      resolved_skins;
};

}  // namespace kadr::load
