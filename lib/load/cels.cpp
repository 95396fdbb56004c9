#include "load/cels.h"

#include <algorithm>
#include <format>
#include <utility>

#include "core/limits.h"
#include "core/text.h"
#include "load/load_caches.h"
#include "load/masked_image.h"

#include <algorithm>
#include <format>
#include <utility>

#include "core/limits.h"
#include "core/text.h"
#include "load/cels.h"
#include "load/load_caches.h"
#include "load/masked_image.h"

namespace kadr::load {
namespace {

MaskedImage read_sprite_image(const MergedObject& fields, AssetLoader& assets) {
  return {assets.load_image_field(fields["sprite"]), fields, assets};
}

/// Reads "cels" as a list or a map of image files.
NamedSprite read_file_cels(const JsonField& cels, const MergedObject& layer, LoadContext& context) {
  const std::vector<JsonField> entries = cels.is_array() ? cels.get_items() : cels.get_members();
  if (entries.empty()) throw cels.make_error(R"("cels" is empty)", "list at least one image");
  check_limit(cels, entries.size(), limits::kMaxCelCount, "cels");
  std::vector<CelFile> files;
  for (const JsonField& entry : entries) {
    if (entry.is_object()) entry.require_known_keys({"image", "mask", "color_key"});
    const JsonField path = entry.is_object() ? entry["image"] : entry;
    files.push_back({context.assets.resolve_file(path), path, entry.is_object() ? std::optional(entry) : std::nullopt});
  }
  const std::vector<SharedTexture> textures = load_cel_textures(files, layer, context);
  SpriteBuilder builder;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const std::string name = cels.is_array() ? files[i].path.stem().string() : entries[i].get_key();
    if (cels.is_array()) context.assets.track_setting(name);
    builder.add_cel(builder.make_unique_name(name), entries[i], {textures[i]}, textures[i]->get_size());
  }
  return std::move(builder).build_sprite();
}

struct CelGrid {
  int column_count = 0;
  int row_count = 0;
  PixelSize cell_size;
  int margin = 0;
  int spacing = 0;

  PixelRect get_cell_rect(int index) const {
    return PixelRect::from_position_and_size(margin + index % column_count * (cell_size.width + spacing),
                                             margin + index / column_count * (cell_size.height + spacing), cell_size);
  }
};

CelGrid read_cel_grid(const JsonField& cels, PixelSize image_size) {
  const auto read_gap = [&](std::string_view key) {
    const auto field = cels.find_member(key);
    return field ? field->get_int(0, limits::kMaxImageDimension) : 0;
  };
  CelGrid grid{.margin = read_gap("margin"), .spacing = read_gap("spacing")};
  // With spacing added after the last cell, these are multiples of the cell pitch.
  const int width = image_size.width - 2 * grid.margin + grid.spacing;
  const int height = image_size.height - 2 * grid.margin + grid.spacing;

  reject_conflicting_keys(cels.find_member("grid"), cels.find_member("cell"));
  const JsonField field = cels.find_member("grid") ? cels["grid"] : cels["cell"];
  const PixelSize size = read_size(field);
  if (field.get_key() == "grid") {
    grid.column_count = width % size.width == 0 ? size.width : 0;
    grid.row_count = height % size.height == 0 ? size.height : 0;
    grid.cell_size = {width / size.width - grid.spacing, height / size.height - grid.spacing};
  } else {
    grid.column_count = width / (size.width + grid.spacing);
    grid.row_count = height / (size.height + grid.spacing);
    grid.cell_size = size;
  }
  if (std::min({grid.column_count, grid.row_count, grid.cell_size.width, grid.cell_size.height}) >= 1) return grid;
  throw field.make_error(
      std::format(R"("{}" ([{}, {}]) does not divide the {} sprite into cells)", field.get_key(), size.width,
                  size.height, format_size(image_size)),
      R"("grid" is [columns, rows], and "cell" is [width, height]; also check "margin" and "spacing")");
}

NamedSprite read_grid_cels(const JsonField& cels, const MergedObject& layer, LoadContext& context) {
  cels.require_known_keys({"grid", "cell", "margin", "spacing", "count", "names"});
  MaskedImage image = read_sprite_image(layer, context.assets);
  const CelGrid grid = read_cel_grid(cels, image.get_size());
  const int cell_count = grid.column_count * grid.row_count;
  const int cel_count = cels.find_member("count") ? cels["count"].get_int(1, cell_count) : cell_count;
  check_limit(cels, cel_count, limits::kMaxCelCount, "cels");
  context.count_generated_items(cels, cel_count);

  const std::vector<JsonField> names = get_optional_items(cels.find_member("names"));
  if (std::ssize(names) > cel_count) {
    throw cels["names"].make_error(
        std::format(R"("names" has {} items, but the grid has {})", names.size(), format_count(cel_count, "cel")),
        "remove the extra names");
  }
  SpriteBuilder builder;
  for (int i = 0; i < cel_count; ++i) {
    const bool has_name = i < std::ssize(names);
    builder.add_cel(has_name ? names[i].get_string() : std::to_string(i), has_name ? names[i] : cels,
                    {image.extract_texture(grid.get_cell_rect(i), context.assets.get_cache())}, grid.cell_size);
  }
  return std::move(builder).build_sprite();
}

bool is_cel_grid(const JsonField& cels) {
  return cels.is_object() && (has_array_member(cels, "grid") || has_array_member(cels, "cell"));
}

const NamedSprite& read_single_image(const MergedObject& fields, LoadContext& context) {
  MaskedImage image = read_sprite_image(fields, context.assets);
  return context.caches.single_image_sprites.get_or_create(image.get_cache_key(), [&] {
    const auto texture = image.extract_texture(PixelRect::from_size(image.get_size()), context.assets.get_cache());
    SpriteBuilder builder;
    builder.add_cel("0", fields.get_top_object(), {texture}, image.get_size());
    return std::move(builder).build_sprite();
  });
}

/// Returns a key that is equal for layers whose "cels" (without "fps"), "mask", "color_key" and (for a grid) "sprite"
/// are equal.
std::string make_cels_key(const JsonField& cels, const MergedObject& layer, AssetLoader& assets) {
  std::string key;
  const auto append_field = [&](const std::optional<JsonField>& field) {
    key += field ? assets.serialize_field(*field) : "-";
  };
  // Every layer's paths are resolved, even on a cache hit, to exclude the path strings from the fingerprint.
  if (is_cel_grid(cels)) {
    assets.resolve_file(layer["sprite"]);
    append_field(layer["sprite"]);
    append_field(cels);
  } else if (is_cel_sheet(cels) || is_cel_sequence(cels)) {
    if (is_cel_sheet(cels))
      assets.resolve_file(cels["sheet"]);
    else
      key += cels["sequence"].get_path().native() + '\0';
    for (const JsonField& member : cels.get_members()) {
      if (member.get_key() != "fps") key += member.get_key() + assets.serialize_field(member);
    }
  } else {
    // Reading a list costs no more than comparing it, and its textures are shared anyway.
    key += std::format("{} ", cels.get_node_id());
  }
  const std::optional<JsonField> mask = layer.find_member("mask");
  if (mask) assets.resolve_file(get_mask_path_field(*mask));
  append_field(mask);
  append_field(layer.find_member("color_key"));
  return key;
}

/// Returns `sprite` with the same cels, and with every tag at the rate in `fps`.
NamedSprite apply_cel_fps(NamedSprite sprite, const JsonField& fps, LoadContext& context) {
  const double cel_seconds = read_frame_rate(fps).convert_to_seconds(1);
  const auto names = std::make_shared<CelNames>(*sprite.names);
  if (names->untimed_tag) names->default_tag = std::exchange(names->untimed_tag, std::nullopt);
  const auto set_durations = [&](CelTag& tag) {
    for (CelTag::Step& step : tag.steps) step.duration_seconds = cel_seconds;
  };
  context.count_generated_items(fps, names->cels->get_count());
  for (auto& [name, tag] : names->tags) set_durations(tag);
  if (names->default_tag) set_durations(*names->default_tag);
  sprite.names = names;
  return sprite;
}

const NamedSprite& read_cels(const JsonField& cels, const MergedObject& layer, LoadContext& context) {
  const auto get_node_id = [&](std::string_view key) {
    const std::optional<JsonField> field = layer.find_member(key);
    return field ? field->get_node_id() : nullptr;
  };
  // Layers that include one file have identical nodes. Matching those first avoids serializing "names" for each layer.
  const std::array node_ids{cels.get_node_id(), get_node_id("sprite"), get_node_id("mask"), get_node_id("color_key")};
  return *context.caches.cel_sprites_by_node.get_or_create(node_ids, [&] {
    auto& sprites = context.caches.cel_sprites_by_value;
    const std::string key = make_cels_key(cels, layer, context.assets);
    const NamedSprite& sprite = sprites.get_or_create(key, [&] {
      if (is_cel_grid(cels)) return read_grid_cels(cels, layer, context);
      if (is_cel_sheet(cels)) return read_sheet_cels(cels, layer, context);
      if (is_cel_sequence(cels)) return read_sequence_cels(cels, layer, context);
      return read_file_cels(cels, layer, context);
    });
    const auto fps = is_cel_sheet(cels) || is_cel_sequence(cels) ? cels.find_member("fps") : std::nullopt;
    if (!fps) return &sprite;
    return &sprites.get_or_create(key + context.assets.serialize_field(*fps),
                                  [&] { return apply_cel_fps(sprite, *fps, context); });
  });
}

}  // namespace

const std::shared_ptr<const CelNames>& get_empty_cel_names() {
  static const auto kEmptyNames = std::make_shared<const CelNames>();
  return kEmptyNames;
}

void SpriteBuilder::add_cel(const std::string& name, const JsonField& error_field, scene::Cel cel,
                            PixelSize untrimmed_size, Vec2 top_left) {
  bounds.expand_to_include(top_left);
  bounds.expand_to_include(top_left + Vec2{1.0 * untrimmed_size.width, 1.0 * untrimmed_size.height});
  names.cels->add_name(name, error_field);
  cels.push_back(std::move(cel));
}

std::string SpriteBuilder::make_unique_name(std::string name) const {
  while (names.cels->find_index(name)) name += std::format(" ({})", cels.size());
  return name;
}

NamedSprite SpriteBuilder::build_sprite() && {
  return {{scene::CelList(std::move(cels))}, std::make_shared<const CelNames>(std::move(names)), bounds};
}

NamedSprite read_named_sprite(const MergedObject& fields, LoadContext& context) {
  const auto cels = fields.find_member("cels");
  const bool has_cels =
      cels && (is_cel_grid(*cels) || fields.find_exclusive_member({"sprite", "cels"})->get_key() == "cels");
  NamedSprite named_sprite = has_cels ? read_cels(*cels, fields, context) : read_single_image(fields, context);
  named_sprite.sprite.filter = read_filter(fields.find_member("filter"));
  return named_sprite;
}

}  // namespace kadr::load
