#pragma once

#include <cstdint>
#include <map>

#include "load/rig/skeleton_layer.h"
#include "load/values.h"

namespace kadr::load {

/// Loads every file that `layers` includes, and throws if there is a cycle or the expanded tree exceeds a limit.
/// Each file is visited once, so the cost is linear even if the expansion is exponential.
void check_layer_tree(const JsonField& layers, AssetLoader& assets);

/// Merges `layer` with its chain of included files. Its tree must have passed `check_layer_tree`.
MergedObject resolve_includes(const JsonField& layer, AssetLoader& assets);

/// Whether every key of `object` is valid for at least one kind of layer.
bool has_only_layer_keys(const JsonField& object);

using PendingSkeletonLayers = std::map<std::uint32_t, PendingSkeletonLayer>;  ///< By layer index.

/// Flattens `list`, which must have passed `check_layer_tree`, into `scene.layers`. Returns the skeleton layers, whose
/// content the caller sets once the scene's duration is resolved.
PendingSkeletonLayers read_layers(const JsonField& list, LoadContext& context, scene::Scene& scene);

}  // namespace kadr::load
