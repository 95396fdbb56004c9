#include <algorithm>
#include <format>
#include <map>

#include "core/limits.h"
#include "load/layers.h"

namespace kadr::load {
namespace {

std::size_t count_json_values(const JsonField& field) {
  std::size_t count = 1;
  for (const JsonField& child : field.get_children()) count += count_json_values(child);
  return count;
}

void check_include_depth(const JsonField& field, std::size_t depth) {
  check_limit(field, depth, limits::kMaxIncludeDepth, "nested includes");
}

/// The size of a subtree of layers after its includes are expanded.
struct SubtreeSize {
  std::size_t layer_count = 0;
  std::size_t value_count = 0;
  std::size_t group_depth = 0;
  std::size_t include_depth = 0;

  void add_subtree(const SubtreeSize& other, const JsonField& error_field) {
    check_limit(error_field, layer_count += other.layer_count, limits::kMaxLayerCount, "layers");
    check_limit(error_field, value_count += other.value_count, limits::kMaxIncludedValueCount,
                "values in layers and their includes");
    group_depth = std::max(group_depth, other.group_depth);
    include_depth = std::max(include_depth, other.include_depth);
  }
};

struct LayerTreeValidator {
  AssetLoader& assets;
  std::map<const void*, std::optional<SubtreeSize>> sizes_by_root;  ///< No value while a file is being measured.
  std::vector<JsonField> included_roots;
  std::size_t current_include_depth = 0;

  SubtreeSize measure_layer_list(const JsonField& layers) {
    SubtreeSize size;
    for (const JsonField& layer : layers.get_items()) {
      size.add_subtree({.layer_count = 1}, layers);
      size.add_subtree(measure_layer_content(layer), layers);
    }
    check_limit(layers, ++size.group_depth, limits::kMaxGroupDepth, "nested groups");
    return size;
  }

  SubtreeSize measure_layer_content(const JsonField& layer) {
    SubtreeSize size;
    for (const JsonField& member : layer.get_members()) {
      if (member.get_key() == "layers") {
        size.add_subtree(measure_layer_list(member), layer);
      } else if (member.get_key() == "include") {
        size.add_subtree(measure_included_file(member), layer);
      } else if (current_include_depth > 0 && member.get_key() != "skeleton") {  // A skeleton is read only once.
        size.add_subtree({.value_count = count_json_values(member)}, layer);
      }
    }
    return size;
  }

  SubtreeSize measure_included_file(const JsonField& field) {
    const JsonField root = assets.load_json(assets.resolve_file(field));
    const auto [entry, is_new] = sizes_by_root.try_emplace(root.get_node_id());
    std::optional<SubtreeSize>& size = entry->second;
    if (is_new) {
      check_include_depth(field, ++current_include_depth);
      size = measure_layer_content(root);
      --current_include_depth;
      check_include_depth(field, ++size->include_depth);
      included_roots.push_back(root);
    }
    if (size) return *size;
    throw field.make_error(std::format("{} includes itself, directly or through other files",
                                       escape_control_characters(root.get_file().string())),
                           R"(remove one "include" from the cycle)");
  }
};

}  // namespace

void check_layer_tree(const JsonField& layers, AssetLoader& assets) {
  LayerTreeValidator validator{assets};
  validator.measure_layer_list(layers);
  for (const JsonField& root : validator.included_roots) assets.prefetch_images(root);
}

MergedObject resolve_includes(const JsonField& layer, AssetLoader& assets) {
  MergedObject fields(layer);
  for (auto include = layer.find_member("include"); include;) {
    const JsonField root = assets.load_json(assets.resolve_file(*include));
    fields.add_fallback(root);
    include = root.find_member("include");
  }
  return fields;
}

}  // namespace kadr::load
