#pragma once

#include <memory>
#include <vector>

#include "load/layer_tracks.h"

namespace kadr::load {

/// The names by which clips and layers refer to the elements of a skeleton.
struct RigNames {
  NameTable bones{"bone"};
  NameTable parts{"part"};
  NameTable constraints{"IK constraint"};
  NameTable clips{"clip"};
  NameTable skins{"skin"};
  std::vector<LayerNames> names_by_slot;
  bool is_imported = false;  ///< The slots of an imported skeleton have attachments, but no transform tracks.

  static RigNames from_imported_skeleton(const motion::Skeleton& skeleton);
};

struct NamedRig {
  std::shared_ptr<const scene::Rig> rig;
  RigNames names;
};

/// Reads a skeleton in kadr's format, inline or from a separate file.
NamedRig read_rig(const JsonField& field, LoadContext& context);

/// Reads a layer's "play" into playbacks and overlays, and extends `timebase` to their end times.
motion::Playlist read_playlist(const JsonField& field, const NamedRig& rig, Timebase& timebase);

}  // namespace kadr::load
