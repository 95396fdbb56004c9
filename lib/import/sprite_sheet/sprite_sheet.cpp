#include "import/sprite_sheet/sprite_sheet.h"

#include <algorithm>
#include <format>
#include <map>
#include <numeric>
#include <ranges>

#include "core/limits.h"
#include "core/text.h"
#include "import/sprite_sheet/aseprite_tags.h"
#include "import/sprite_sheet/atlas_region.h"
#include "io/files.h"
#include "io/path_matching.h"

namespace kadr::sprite_sheet {
namespace {

constexpr const char* kSheetFormatFix = "export JSON, hash or array, from Aseprite or TexturePacker";

std::vector<FrameName> parse_frame_names(std::span<const SheetCel> cels) {
  return {std::from_range, std::views::transform(cels, [](const SheetCel& cel) { return parse_frame_name(cel.name); })};
}

/// One JSON file of a sheet, and the range of cels that it defines.
struct SheetPack {
  io::JsonField root;
  std::size_t first_cel_index = 0;
  std::size_t cel_count = 0;
  bool is_aseprite = false;
  bool has_sorted_keys = false;
  bool is_unordered = false;  ///< The frames are a hash, whose key order is not the playback order.
};

/// Returns 0 for an infinite loop. Aseprite writes "repeat" as a string, and omits it in that case.
int read_repeat_count(const io::JsonField& tag) {
  const auto repeat = tag.find_member("repeat");
  if (!repeat) return 0;
  if (repeat->is_number()) return repeat->get_int(0, UINT16_MAX);
  if (const auto count = parse_number<std::uint16_t>(repeat->get_string())) return *count;
  throw repeat->make_error("repeat " + quote_text(repeat->get_string()) + " is not a valid count",
                           "write an integer from 0 to 65535");
}

std::optional<io::JsonField> find_meta_member(const io::JsonField& root, std::string_view name) {
  const auto meta = root.find_member("meta");
  return meta ? meta->find_member(name) : std::nullopt;
}

/// Returns the last frame of the source file that a slice key or a cel's user data refers to, or 0.
int find_last_source_frame(const io::JsonField& root) {
  int last_frame = 0;
  for (const auto& [list_key, items_key] : {std::pair{"slices", "keys"}, {"layers", "cels"}}) {
    for (const io::JsonField& owner : io::get_optional_items(find_meta_member(root, list_key))) {
      for (const io::JsonField& item : io::get_optional_items(owner.find_member(items_key)))
        last_frame = std::max(last_frame, item["frame"].get_int(0, limits::kMaxFrameCount));
    }
  }
  return last_frame;
}

class SheetReader {
 public:
  explicit SheetReader(const SheetFileReader& files) : files_(files) {}

  SpriteSheet read_sheet(const io::JsonField& path_field) && {
    const io::JsonField root = read_document(path_field);
    std::vector<SheetPack> packs{{root}};
    for (const io::JsonField& pack_path : io::get_optional_items(find_meta_member(root, "related_multi_packs")))
      packs.push_back({read_document(pack_path)});
    for (SheetPack& pack : packs) {
      pack.first_cel_index = sheet_.cels.size();
      read_pages(pack);
      pack.cel_count = sheet_.cels.size() - pack.first_cel_index;
    }
    if (sheet_.cels.empty()) throw root.make_error("the sheet has no frames", "export at least one frame");
    for (std::size_t i = 0; i < sheet_.cels.size(); ++i) cel_indices_by_name_.emplace(sheet_.cels[i].name, i);
    sheet_.playback_order = compute_numeric_order(parse_frame_names(sheet_.cels), packs.front().is_unordered);
    for (const SheetPack& pack : packs) read_animations(pack);
    return std::move(sheet_);
  }

 private:
  /// Parses the file that `path_field` names, and replaces generic JSON errors with their cause in a sheet.
  io::JsonField read_document(const io::JsonField& path_field) const {
    try {
      return files_.read_json(path_field);
    } catch (const Error& error) {
      Diagnostic diagnostic = error.get_diagnostic();
      if (diagnostic.location.starts_with("/frames/") && std::ranges::count(diagnostic.location, '/') == 2 &&
          diagnostic.message.starts_with("duplicate key")) {
        diagnostic.message += ": several frames of this hash have the same name";
        diagnostic.fix = "export with {frame} in the file name format (--filename-format), or as a JSON array";
        throw Error(std::move(diagnostic));
      }
      const auto format = find_unsupported_sheet_format(path_field.get_path());
      if (!format || !files_.check_exists(path_field.get_path())) throw;
      throw path_field.make_error(
          std::format("{} is {}, not a JSON sprite sheet", quote_text(path_field.get_string()), *format),
          kSheetFormatFix);
    }
  }

  /// Returns the first that exists of: the recorded path, its file name in the JSON's directory, and, for a
  /// single page that was renamed with its JSON, the JSON's base name.
  std::filesystem::path find_page_image(const io::JsonField& meta, bool is_only_page) const {
    std::vector<std::filesystem::path> candidates;
    std::filesystem::path extension = ".png";
    if (meta.find_member("image") || !is_only_page) {
      const std::filesystem::path recorded_path = meta["image"].get_path();
      candidates = {recorded_path, meta.get_file().parent_path() / recorded_path.filename()};
      if (recorded_path.has_extension()) extension = recorded_path.extension();
    }
    if (is_only_page) candidates.push_back(std::filesystem::path(meta.get_file()).replace_extension(extension));
    for (const std::filesystem::path& candidate : candidates) {
      if (auto path = io::match_normalization(candidate); files_.check_exists(path)) return path;
    }
    return candidates.front();
  }

  void read_pages(SheetPack& pack) {
    const io::JsonField root = pack.root;
    if (const auto textures = root.find_member("textures")) {
      const std::vector<io::JsonField> pages = textures->get_items();
      for (const io::JsonField& page : pages) read_page(page, page["frames"], pages.size() == 1, pack);
    } else if (const auto frames = root.find_member("frames")) {
      read_page(root["meta"], *frames, true, pack);
    } else {
      throw root.make_error(R"(the file is not a sprite sheet: "frames" is missing)", kSheetFormatFix);
    }
  }

  void read_page(const io::JsonField& meta, const io::JsonField& frames, bool is_only_page, SheetPack& pack) {
    const std::filesystem::path path = find_page_image(meta, is_only_page);
    const PixelSize size = files_.read_image_size(path, meta.find_member("image").value_or(meta));
    sheet_.pages.push_back({path});
    if (const auto size_field = meta.find_member("size"); size_field && read_sheet_size(*size_field) != size) {
      throw size_field->make_error(std::format(R"(image {} is {}x{}, which differs from "size")",
                                               quote_text(path.filename().string()), size.width, size.height),
                                   "export the image and its JSON together");
    }
    const std::vector<io::JsonField> fields = frames.is_array() ? frames.get_items() : frames.get_members();
    if (fields.empty()) return;
    std::vector<SheetCel> cels;
    for (const io::JsonField& frame : fields)
      cels.emplace_back(read_atlas_region(frame, sheet_.pages.size() - 1, size)).name =
          frames.is_array() ? frame.get_string_or("filename", "") : frame.get_key();

    const std::vector<FrameName> names = parse_frame_names(cels);
    const auto app = meta.find_member("app");
    pack.is_aseprite = (app && app->is_string() && convert_to_lowercase(app->get_string()).contains("aseprite")) ||
                       std::ranges::all_of(names, &FrameName::has_aseprite_format);
    // Exporters write "frame" first, and Aseprite writes "duration" last, unless a formatter has reordered the keys.
    const std::string first_key = fields.front().get_members().front().get_key();
    pack.has_sorted_keys = frames.is_object() && first_key == "duration";
    // Numbers that count from 1, as in "Layer 2", may belong to files or layers, whose order Aseprite preserves.
    pack.is_unordered = frames.is_object() &&
                        (first_key != "frame" ||
                         (pack.is_aseprite && std::ranges::contains(names, std::optional(0), &FrameName::number)));
    const bool should_restore_order = pack.is_aseprite || (frames.is_object() && meta.find_member("frameTags"));
    const std::vector<std::size_t> numeric_order = compute_numeric_order(names, pack.is_unordered);
    for (std::size_t i = 0; i < cels.size(); ++i) {
      const std::size_t index = should_restore_order ? numeric_order[i] : i;
      if (pack.is_aseprite) remove_inner_padding(fields[index], cels[index]);
      sheet_.cels.push_back(std::move(cels[index]));
    }
  }

  void read_animations(const SheetPack& pack) {
    if (const auto tags = find_meta_member(pack.root, "frameTags")) {
      for (const ResolvedTag& tag : resolve_tags(*tags, pack)) {
        sheet_.animations.push_back(tag.error ? SheetAnimation{.name = tag.name, .error = tag.error}
                                              : read_tag(tag, pack.first_cel_index));
      }
    }
    for (const io::JsonField& animation : io::get_optional_members(pack.root.find_member("animations")))
      sheet_.animations.push_back(read_animation_list(animation));
  }

  std::vector<ResolvedTag> resolve_tags(const io::JsonField& tags, const SheetPack& pack) const {
    if (pack.is_aseprite) {
      const auto version = pack.root["meta"].find_member("version");
      return resolve_aseprite_tags(
          tags, {parse_frame_names(std::span(sheet_.cels).subspan(pack.first_cel_index, pack.cel_count)),
                 version && version->is_string() ? version->get_string() : "", pack.has_sorted_keys,
                 find_last_source_frame(pack.root)});
    }
    std::vector<ResolvedTag> resolved_tags;
    const int last_index = static_cast<int>(pack.cel_count) - 1;
    for (const io::JsonField& tag : tags.get_items()) {
      const int from = tag["from"].get_int(0, last_index);
      resolved_tags.emplace_back(tag, tag["name"].get_string(), from, tag["to"].get_int(from, last_index) - from + 1);
    }
    return resolved_tags;
  }

  SheetAnimation read_tag(const ResolvedTag& resolved_tag, std::size_t first_cel_index) {
    const io::JsonField tag = resolved_tag.field;
    std::vector<std::size_t> pass_cels(resolved_tag.frame_count);
    std::ranges::iota(pass_cels, first_cel_index + resolved_tag.first_index);

    struct Direction {
      bool is_reversed = false;
      bool is_ping_pong = false;
    } direction;
    if (const auto field = tag.find_member("direction")) {
      direction = field->get_enum<Direction>({{"forward", {false, false}},
                                              {"reverse", {true, false}},
                                              {"pingpong", {false, true}},
                                              {"pingpong_reverse", {true, true}}});
    }
    if (direction.is_reversed) std::ranges::reverse(pass_cels);

    const int repeat_count = read_repeat_count(tag);
    const int pass_count = repeat_count > 0 ? repeat_count : 1 + static_cast<int>(direction.is_ping_pong);
    tagged_frame_count_ += pass_cels.size() * pass_count;
    if (tagged_frame_count_ > limits::kMaxFrameCount) {
      throw tag.make_error(
          std::format("the total frame count of the tags exceeds {}", format_thousands(limits::kMaxFrameCount)),
          "use fewer tags or repeats");
    }
    SheetAnimation animation{resolved_tag.name, pass_cels, repeat_count == 0};
    for (int i = 1; i < pass_count; ++i) {
      // Ping-pong playback does not repeat the cel at which it reverses.
      if (direction.is_ping_pong) std::ranges::reverse(pass_cels);
      animation.cel_indices.append_range(std::span(pass_cels).subspan(direction.is_ping_pong ? 1 : 0));
    }
    if (animation.is_looping && direction.is_ping_pong && pass_cels.size() > 1) animation.cel_indices.pop_back();
    return animation;
  }

  SheetAnimation read_animation_list(const io::JsonField& list) const {
    SheetAnimation animation{list.get_key()};
    for (const io::JsonField& item : list.get_items()) {
      const std::string& name = item.get_string();
      if (cel_indices_by_name_.count(name) > 1)
        throw item.make_error("several frames are named " + quote_text(name), "rename one");
      const auto cel = cel_indices_by_name_.find(name);
      if (cel == cel_indices_by_name_.end()) {
        const std::vector names(std::from_range, std::views::transform(sheet_.cels, &SheetCel::name));
        throw item.make_error("no frame is named " + quote_text(name), suggest_name(name, names));
      }
      animation.cel_indices.push_back(cel->second);
    }
    if (animation.cel_indices.empty())
      throw list.make_error("the animation has no frames", "add a frame name, or remove it");
    return animation;
  }

  const SheetFileReader& files_;
  SpriteSheet sheet_;
  /// An array may contain duplicate names. Those frames remain accessible by index and in playback order.
  std::multimap<std::string_view, std::size_t> cel_indices_by_name_;
  std::size_t tagged_frame_count_ = 0;
};

}  // namespace

SpriteSheet read_sprite_sheet(const io::JsonField& path_field, const SheetFileReader& files) {
  return SheetReader(files).read_sheet(path_field);
}

std::optional<std::string_view> find_unsupported_sheet_format(const std::filesystem::path& path) {
  const std::string extension =
      io::get_lowercase_extension(io::get_lowercase_extension(path) == ".txt" ? path.stem() : path);
  if (extension == ".atlas" || extension == ".pack") return "a libGDX or Spine texture atlas";
  if (extension == ".xml") return "an XML texture atlas";
  if (extension == ".plist") return "a Cocos2d texture atlas";
  if (extension == ".ase" || extension == ".aseprite") return "an Aseprite source file";
  if (extension == ".tps") return "a TexturePacker project";
  return std::nullopt;
}

}  // namespace kadr::sprite_sheet
