#include "load/rig/skeleton_layer.h"

#include <tuple>
#include <utility>
#include <vector>

#include "import/spine/json_parser.h"
#include "load/load_caches.h"
#include "load/rig/named_rig.h"
#include "load/rig/rig_file.h"
#include "load/rig/rig_reader.h"

namespace kadr::load {
namespace {

const NamedRig& import_cached_spine_rig(const JsonField& root, const MergedObject& fields, LoadContext& context) {
  const spine::RigOptions options = read_rig_options(fields, context.options, context.assets);
  const std::tuple cache_key{root.get_node_id(), options.no_physics, options.premultiplied, options.atlas};
  const NamedRig& named_rig = context.caches.spine_rigs.get_or_create(cache_key, [&] {
    spine::ImportContext import_context{context.assets, context.timebase.get_authored_fps(), context.timebase.get_fps(),
                                        options};
    const auto rig =
        std::make_shared<const scene::Rig>(spine::build_rig(spine::parse_spine_json(root), import_context));
    return NamedRig{rig, RigNames::from_imported_skeleton(rig->skeleton)};
  });
  if (!fields.find_member("skin") && context.caches.rigs_with_checked_default_skin.insert(named_rig.rig.get()).second) {
    try {
      if (const auto note = check_default_skin(*named_rig.rig, root.get_file())) context.notes.push_back(*note);
    } catch (const Error& error) {
      throw assets::add_error_location(fields.get_top_object(), error);
    }
  }
  return named_rig;
}

const NamedRig& read_cached_rig(const MergedObject& fields, LoadContext& context) {
  const JsonField field = fields["skeleton"];
  const JsonField root = field.is_string() ? load_rig_file(field, context.assets) : field;
  if (spine::is_skeleton_export(root)) return import_cached_spine_rig(root, fields, context);

  for (const char* name : {"atlas", "premultiplied", "no_physics"}) {
    if (const auto member = fields.find_member(name)) {
      throw member->make_error(quote_text(name) + R"( requires "skeleton" to be a Spine export)", "remove it");
    }
  }
  return context.caches.native_rigs.get_or_create(root.get_node_id(), [&] {
    if (field.is_string()) context.assets.prefetch_images(root);
    return read_rig(root, context);
  });
}

std::shared_ptr<const motion::ResolvedSkin> read_skin(const std::optional<JsonField>& field, const NamedRig& rig,
                                                      LoadContext& context) {
  std::vector<std::uint32_t> skin_indices;
  for (const JsonField& name : field ? get_items_or_self(*field) : std::vector<JsonField>{}) {
    if (name.get_string() == "default" && !rig.names.skins.find_index("default")) continue;
    skin_indices.push_back(rig.names.skins.resolve_value(name));
  }
  return context.caches.resolved_skins.get_or_create({rig.rig.get(), skin_indices}, [&] {
    return std::make_shared<const motion::ResolvedSkin>(motion::resolve_skins(rig.rig->skeleton, skin_indices));
  });
}

}  // namespace

scene::SkeletonLayer PendingSkeletonLayer::build_layer(Time last_frame) && {
  try {
    const std::shared_ptr<const motion::Skeleton> skeleton(rig, &rig->skeleton);
    return {rig, std::make_shared<const motion::SkeletonInstance>(skeleton, skin, std::move(playlist), last_frame)};
  } catch (const Error& error) {
    throw assets::add_error_location(field, error);
  }
}

PendingSkeletonLayer read_skeleton_layer(const MergedObject& fields, LoadContext& context) {
  const NamedRig& rig = read_cached_rig(fields, context);
  context.posed_item_count += rig.names.bones.get_count() + rig.names.parts.get_count();
  check_limit(fields.get_top_object(), context.posed_item_count, limits::kMaxPosedItemCount,
              "bones and parts in all skeleton layers");
  PendingSkeletonLayer layer{fields.get_top_object(), rig.rig, read_skin(fields.find_member("skin"), rig, context)};
  if (const auto play = fields.find_member("play")) layer.playlist = read_playlist(*play, rig, context.timebase);
  const ClipReader reader{rig.rig->skeleton, rig.names, context, context.timebase, layer.playlist.override_tracks};
  reader.read_tracks(fields);
  return layer;
}

}  // namespace kadr::load
