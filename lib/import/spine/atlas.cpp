#include "import/spine/atlas.h"

#include <algorithm>
#include <array>
#include <format>
#include <span>

#include "core/limits.h"
#include "core/text.h"
#include "core/unicode.h"
#include "io/files.h"

namespace kadr::spine {
namespace {

/// A line with a name, and the "key: value" lines that follow it.
class AtlasEntry {
 public:
  AtlasEntry(const std::filesystem::path& file, std::span<const std::string_view> lines, int first_line_number)
      : file_(file), lines_(lines), first_line_number_(first_line_number) {}

  std::string_view get_name() const { return trim_whitespace(lines_[0]); }
  int get_line_number() const { return first_line_number_; }

  std::optional<std::string_view> find_value(std::string_view key) const {
    const std::optional<std::size_t> index = find_line_index(key);
    if (!index) return std::nullopt;
    return trim_whitespace(lines_[*index].substr(lines_[*index].find(':') + 1));
  }

  template <std::size_t kCount>
  std::optional<std::array<int, kCount>> read_integers(std::string_view key) const {
    std::optional<std::string_view> remaining_text = find_value(key);
    if (!remaining_text) return std::nullopt;
    std::array<int, kCount> values{};
    for (std::size_t i = 0; i < kCount; ++i) {
      const std::size_t end =
          i + 1 < kCount ? std::min(remaining_text->find(','), remaining_text->size()) : remaining_text->size();
      const std::optional<int> value = parse_number<int>(trim_whitespace(remaining_text->substr(0, end)));
      if (!value || *value < 0 || *value > limits::kMaxImageDimension) {
        throw make_value_error(key, std::format("{} integers from 0 to {}", kCount, limits::kMaxImageDimension));
      }
      values[i] = *value;
      remaining_text->remove_prefix(std::min(end + 1, remaining_text->size()));
    }
    return values;
  }

  /// The index of the value in `choices`, or 0 if `key` is missing. `expected` describes them in an error.
  std::size_t read_choice(std::string_view key, std::initializer_list<std::string_view> choices,
                          std::string_view expected) const {
    const auto* match = std::ranges::find(choices, convert_to_lowercase(find_value(key).value_or(*choices.begin())));
    if (match == choices.end()) throw make_value_error(key, expected);
    return match - choices.begin();
  }

  /// Returns an error at `line_index`, which is relative to the name's line.
  Error make_error(std::string message, std::size_t line_index = 0) const {
    return make_atlas_error(file_, first_line_number_ + static_cast<int>(line_index), std::move(message));
  }

 private:
  std::optional<std::size_t> find_line_index(std::string_view key) const {
    std::optional<std::size_t> line_index;
    for (std::size_t i = 1; i < lines_.size(); ++i) {
      if (convert_to_lowercase(trim_whitespace(lines_[i].substr(0, lines_[i].find(':')))) != key) continue;
      if (line_index) throw make_error("duplicate key " + quote_text(key), i);
      line_index = i;
    }
    return line_index;
  }

  Error make_value_error(std::string_view key, std::string_view expected) const {
    return make_error(std::format("{} must be {}, not {}", quote_text(key), expected, quote_text(*find_value(key))),
                      *find_line_index(key));
  }

  const std::filesystem::path& file_;
  std::span<const std::string_view> lines_;
  int first_line_number_;
};

AtlasPage read_atlas_page(const AtlasEntry& entry, const std::filesystem::path& file) {
  if (entry.find_value("bounds") || entry.find_value("xy")) {
    throw make_atlas_error(file, entry.get_line_number(),
                           std::format("expected a page, found the region {}", quote_text(entry.get_name())),
                           "name the page's image first, and leave blank lines only between pages");
  }
  const auto [width, height] = entry.read_integers<2>("size").value_or(std::array{0, 0});
  return {
      .image_file = io::resolve_path(file, entry.get_name()),
      .size = {width, height},
      .is_premultiplied = entry.find_value("pma").transform(
          [&](std::string_view) { return entry.read_choice("pma", {"false", "true"}, "true or false") == 1; }),
      .uses_nearest_filter = convert_to_lowercase(entry.find_value("filter").value_or("nearest")).ends_with("nearest"),
      .line_number = entry.get_line_number()};
}

/// Reads a position and a size, which 4.x stores under `combined_key` and 3.8 under two keys.
std::array<int, 4> read_position_and_size(const AtlasEntry& entry, std::string_view combined_key,
                                          std::string_view position_key, std::string_view size_key,
                                          std::array<int, 2> default_size) {
  if (const auto values = entry.read_integers<4>(combined_key)) return *values;
  const auto [x, y] = entry.read_integers<2>(position_key).value_or(std::array{0, 0});
  const auto [width, height] = entry.read_integers<2>(size_key).value_or(default_size);
  return {x, y, width, height};
}

AtlasRegion read_atlas_region(const AtlasEntry& entry, std::size_t page_index) {
  if (!entry.find_value("bounds") && !(entry.find_value("xy") && entry.find_value("size"))) {
    throw entry.make_error(std::format("the region {} has no bounds, or is a page with no blank line before it",
                                       quote_text(entry.get_name())));
  }
  const auto [x, y, width, height] = read_position_and_size(entry, "bounds", "xy", "size", {});
  const auto [left_margin, bottom_margin, untrimmed_width, untrimmed_height] =
      read_position_and_size(entry, "offsets", "offset", "orig", {width, height});
  if (std::min({width, height, untrimmed_width, untrimmed_height}) == 0) {
    throw entry.make_error(std::format("the region {} has no pixels", quote_text(entry.get_name())));
  }
  const int quarter_turn_count = static_cast<int>(
      entry.read_choice("rotate", {"0", "90", "180", "270", "false", "true"}, "0, 90, 180 or 270") % 4);
  return {.page_index = page_index,
          .page_rect = PixelRect::from_position_and_size(
              x, y, quarter_turn_count % 2 == 0 ? PixelSize{width, height} : PixelSize{height, width}),
          .quarter_turn_count = quarter_turn_count,
          .untrimmed_size = {untrimmed_width, untrimmed_height},
          .trimmed_rect = PixelRect::from_position_and_size(left_margin, untrimmed_height - bottom_margin - height,
                                                            {width, height}),
          .line_number = entry.get_line_number()};
}

void add_atlas_region(Atlas& atlas, const AtlasEntry& entry) {
  const AtlasRegion region = read_atlas_region(entry, atlas.pages.size() - 1);
  // The 4.x format, which has "bounds", omits "pma" only from straight pages.
  std::optional<bool>& is_premultiplied = atlas.pages.back().is_premultiplied;
  if (!is_premultiplied.has_value() && entry.find_value("bounds") && !has_pma_name(atlas.file)) {
    is_premultiplied = false;
  }
  // Regions with an "index" share a name, which refers to the first of them.
  const bool is_indexed = entry.find_value("index").value_or("-1") != "-1";
  if (!atlas.regions.emplace(entry.get_name(), region).second && !is_indexed) {
    throw entry.make_error("duplicate region name " + quote_text(entry.get_name()));
  }
}

std::vector<std::filesystem::path> list_sibling_atlases(const std::filesystem::path& rig_file) {
  std::vector<std::filesystem::path> atlases;
  std::error_code ignored_error;
  for (const auto& sibling : std::filesystem::directory_iterator(rig_file.parent_path() / ".", ignored_error)) {
    const std::string name = convert_to_lowercase(sibling.path().filename().string());
    if (name.starts_with('.') || !(name.ends_with(".atlas") || name.ends_with(".atlas.txt"))) continue;
    atlases.push_back(rig_file.parent_path() / sibling.path().filename());
  }
  std::ranges::sort(atlases);
  return atlases;
}

}  // namespace

Error make_atlas_error(const std::filesystem::path& file, int line_number, std::string message, std::string fix) {
  return Error({file, std::format("line {}", line_number), std::move(message), std::move(fix)});
}

Atlas parse_atlas(std::string_view text, const std::filesystem::path& file) {
  const std::vector<std::string_view> lines = split_lines(text);
  const auto is_property = [](std::string_view line) { return line.contains(':'); };
  Atlas atlas{.file = file};
  bool expects_page = true;
  for (auto line = lines.begin(); line != lines.end();) {
    if (trim_whitespace(*line).empty()) {
      expects_page = true;
      ++line;
      continue;
    }
    const auto end = std::find_if_not(line + 1, lines.end(), is_property);
    const AtlasEntry entry(file, {line, end}, static_cast<int>(line - lines.begin()) + 1);
    if (is_property(*line)) {
      throw entry.make_error("expected the name of a page's image, found " +
                             quote_text(entry.get_name().substr(0, 60)));
    }
    if (expects_page) {
      atlas.pages.push_back(read_atlas_page(entry, file));
    } else {
      add_atlas_region(atlas, entry);
    }
    expects_page = false;
    line = end;
  }
  if (atlas.pages.empty()) throw make_atlas_error(file, 1, "the atlas is empty");
  return atlas;
}

std::filesystem::path find_atlas(const std::filesystem::path& rig_file) {
  const std::vector<std::filesystem::path> atlases = list_sibling_atlases(rig_file);
  // Skeletons often share an atlas: hero-pro.json and hero-ess.json both use hero.atlas.
  for (std::string stem = fold_case(rig_file.stem().string()); !stem.empty();) {
    for (const std::string_view suffix : {".atlas", ".atlas.txt", "-pma.atlas", "-pma.atlas.txt"}) {
      for (const std::filesystem::path& atlas : atlases) {
        if (fold_case(atlas.filename().string()) == stem + std::string(suffix)) return atlas;
      }
    }
    const std::size_t separator_index = stem.find_last_of("-_. ");
    stem.resize(separator_index == std::string::npos ? 0 : separator_index);
  }
  if (atlases.size() == 1) return atlases.front();
  throw Error({.file = rig_file,
               .message = atlases.empty() ? "the rig's directory has no .atlas file"
                                          : "the rig's directory has several .atlas files, and none matches its name",
               .fix = R"(export the rig with "Pack" checked, or specify its atlas with --atlas or the "atlas" key)"});
}

}  // namespace kadr::spine
