#include "load/layers.h"

#include <algorithm>
#include <format>
#include <map>
#include <utility>

#include "core/limits.h"
#include "load/load_caches.h"
#include "load/mesh.h"
#include "load/values.h"

namespace kadr::load {
namespace {

enum class LayerKind : std::uint8_t { group, skeleton, sprite };

constexpr std::array<std::string_view, 5> kCommonLayerKeys{"$schema", "name", "include", "clip", "camera"};
constexpr std::array<std::string_view, 8> kSpriteLayerKeys{"sprite",    "cels",   "cel",  "mask",
                                                           "color_key", "filter", "mesh", "morph"};

std::vector<std::string_view> get_all_layer_keys() {
  return concatenate_keys({"layers"}, kSpriteLayerKeys, kSkeletonLayerKeys, kCommonLayerKeys, kLayerTrackKeys);
}

/// Throws if `fields` has a key that is invalid for its kind.
LayerKind classify_layer(const MergedObject& fields) {
  static const auto kGroupKeys = concatenate_keys({"layers"}, kCommonLayerKeys, kLayerTrackKeys);
  static const auto kSkeletonKeys = concatenate_keys({}, kSkeletonLayerKeys, kCommonLayerKeys, kLayerTrackKeys);
  static const auto kSpriteKeys = concatenate_keys({}, kSpriteLayerKeys, kCommonLayerKeys, kLayerTrackKeys);

  const auto content = fields.find_exclusive_member({"layers", "skeleton", "sprite"});
  if (!content && !fields.find_member("cels")) {
    fields.require_known_keys(get_all_layer_keys());
    throw fields.get_top_object().make_error("the layer has no content",
                                             R"(add "sprite", "cels", "skeleton" or "layers")");
  }
  if (content && content->get_key() == "layers") {
    fields.require_known_keys(kGroupKeys);
    return LayerKind::group;
  }
  const bool is_skeleton = content && content->get_key() == "skeleton";
  fields.require_known_keys(is_skeleton ? kSkeletonKeys : kSpriteKeys);
  return is_skeleton ? LayerKind::skeleton : LayerKind::sprite;
}

std::shared_ptr<const scene::SpriteLayer> read_sprite_layer(const MergedObject& fields,
                                                            const LayerTrackReader& track_reader, LayerNames& names,
                                                            motion::LayerPose& rest_pose) {
  LoadContext& context = track_reader.context;
  NamedSprite named_sprite = read_named_sprite(fields, context);
  names.cels = std::move(named_sprite.names);
  scene::SpriteLayer layer{std::move(named_sprite.sprite)};
  if (const auto field = fields.find_member("mesh")) {
    automesh::TriangleMesh mesh = read_mesh(*field, named_sprite.bounds, context);
    if (const auto weights = field->find_member("weights")) {
      throw weights->make_error(R"("weights" requires a skeleton)", R"(move the layer into a skeleton's "parts")");
    }
    attach_mesh(*field, mesh, context, layer.sprite);
    layer.vertices = std::move(mesh.vertices);
  }
  if (const auto field = fields.find_member("morph")) {
    layer.morph = read_morph(*field, layer.vertices, context);
    track_reader.declare_channels(*field, layer.morph, names, rest_pose);
  }
  const auto create_layer = [&] { return std::make_shared<const scene::SpriteLayer>(std::move(layer)); };
  if (fields.find_member("mesh")) return create_layer();
  // Layers with equal sprites share one object, which then stays in the CPU cache.
  return context.caches.sprite_layers.get_or_create({layer.sprite.cels.get_identity(), layer.sprite.filter},
                                                    create_layer);
}

class LayerNameResolver {
 public:
  explicit LayerNameResolver(const std::vector<scene::Layer>& layers) : layers_(layers) {
    for (std::uint32_t i = 0; i < layers.size(); ++i) {
      for (const int scope : {layers[i].parent_index, kGlobalScope}) indices_[{scope, layers[i].name}].push_back(i);
    }
  }

  /// Searches the siblings of `layer`, then those of each ancestor, and then all layers.
  std::uint32_t resolve_name(const JsonField& name, const scene::Layer& layer) const {
    for (int scope = layer.parent_index;; scope = scope == motion::kNone ? kGlobalScope : layers_[scope].parent_index) {
      if (const auto entry = indices_.find({scope, name.get_string()}); entry != indices_.end()) {
        if (entry->second.size() == 1) return entry->second[0];
        throw name.make_error(std::format("{} layers are named {}", entry->second.size(), format_value(name)),
                              "give the intended layer a unique name");
      }
      if (scope == kGlobalScope) return NameTable::from_named_items("layer", layers_).resolve_value(name);
    }
  }

 private:
  static constexpr int kGlobalScope = -2;

  const std::vector<scene::Layer>& layers_;
  std::map<std::pair<int, std::string_view>, std::vector<std::uint32_t>> indices_;  ///< By parent index and name.
};

struct MatteChainValidator {
  const std::map<std::uint32_t, JsonField>& matte_names;
  const std::vector<scene::Layer>& layers;
  std::vector<std::optional<std::size_t>> chain_lengths;  ///< Memoized, by layer index.

  /// Returns the length of the longest matte chain from a layer or its descendants. Throws if `preceding_length` plus
  /// that length exceeds the limit, which every cycle does.
  std::size_t measure_chain(std::uint32_t layer_index, std::size_t preceding_length) {
    if (chain_lengths[layer_index]) return *chain_lengths[layer_index];
    std::size_t length = 0;
    if (const auto* matte = std::get_if<scene::Matte>(&layers[layer_index].clip)) {
      if (preceding_length < limits::kMaxMatteChainLength) length = measure_chain(matte->index, preceding_length + 1);
      if (preceding_length + ++length > limits::kMaxMatteChainLength) {
        throw make_matte_chain_error(matte_names.at(layer_index));
      }
    }
    if (const scene::Group* group = layers[layer_index].get_group()) {
      for (const std::uint32_t i : group->layer_indices) length = std::max(length, measure_chain(i, preceding_length));
    }
    return chain_lengths[layer_index].emplace(length);
  }
};

/// Sets `Layer::clip` to a matte for each of `matte_names`, which holds the "clip" strings by layer index.
void resolve_mattes(const std::map<std::uint32_t, JsonField>& matte_names, std::vector<scene::Layer>& layers) {
  if (matte_names.empty()) return;
  const LayerNameResolver resolver(layers);
  for (const auto& [i, name] : matte_names) layers[i].clip = scene::Matte{resolver.resolve_name(name, layers[i])};
  MatteChainValidator validator{matte_names, layers, std::vector<std::optional<std::size_t>>(layers.size())};
  for (const auto& [layer_index, name] : matte_names) validator.measure_chain(layer_index, 0);
}

struct LayerReader {
  LoadContext& context;
  std::vector<scene::Layer>& layers;
  std::map<std::uint32_t, JsonField> matte_names;  ///< By layer index.
  PendingSkeletonLayers skeletons;

  scene::Group read_group(const JsonField& list, int parent_index) {
    scene::Group group;
    for (const JsonField& field : list.get_items()) {
      // A group's index precedes its children's. Appending them reallocates the vector, so `layer` is built outside it.
      const auto layer_index = static_cast<std::uint32_t>(layers.size());
      layers.emplace_back();
      scene::Layer layer{.name = std::format("layer {}", group.layer_indices.size()), .parent_index = parent_index};
      read_layer(resolve_includes(field, context.assets), layer_index, layer);
      group.has_animated_z |= std::ranges::contains(layer.timelines.continuous, motion::LayerProperty::z,
                                                    [](const auto& timeline) { return timeline.property; });
      group.layer_indices.push_back(layer_index);
      layers[layer_index] = std::move(layer);
    }
    if (!group.has_animated_z) {
      std::ranges::stable_sort(group.layer_indices, {}, [&](std::uint32_t i) { return layers[i].rest_pose.z; });
    }
    return group;
  }

  void read_layer(const MergedObject& fields, std::uint32_t layer_index, scene::Layer& layer) {
    const LayerKind kind = classify_layer(fields);
    if (const auto name = fields.find_member("name")) layer.name = name->get_string();
    if (const auto camera = fields.find_member("camera")) layer.is_screen_space = !camera->get_bool();
    if (const auto clip = fields.find_member("clip"); clip && clip->is_string()) {
      matte_names.emplace(layer_index, *clip);
    } else if (clip) {
      layer.clip = read_clip_polygon_track(*clip, context.timebase);
    }

    const LayerTrackReader track_reader{context, context.timebase, layer.timelines, 0, &layer.cel_playback};
    LayerNames names;
    switch (kind) {
      case LayerKind::group: layer.content = read_group(fields["layers"], static_cast<int>(layer_index)); break;
      case LayerKind::skeleton: skeletons.emplace(layer_index, read_skeleton_layer(fields, context)); break;
      case LayerKind::sprite: layer.content = read_sprite_layer(fields, track_reader, names, layer.rest_pose); break;
    }
    track_reader.read_base_tracks(fields, names);
    layer.timelines.fold_constants_into({&layer.rest_pose, 1});
  }
};

}  // namespace

bool has_only_layer_keys(const JsonField& object) {
  const std::vector<std::string_view> keys = get_all_layer_keys();
  return std::ranges::all_of(object.get_members(),
                             [&](const JsonField& member) { return std::ranges::contains(keys, member.get_key()); });
}

PendingSkeletonLayers read_layers(const JsonField& list, LoadContext& context, scene::Scene& scene) {
  LayerReader reader{context, scene.layers};
  scene.root_group = reader.read_group(list, motion::kNone);
  resolve_mattes(reader.matte_names, scene.layers);
  return std::move(reader.skeletons);
}

}  // namespace kadr::load
