#include "sheet/sheet_index.h"

#include <format>
#include <span>

#include "core/version.h"
#include "io/json.h"
#include "io/json_serialization.h"
#include "io/overwrite_policy.h"
#include "io/text_checksum.h"

namespace kadr::sheet {
namespace {

using SheetJson = nlohmann::ordered_json;

constexpr std::string_view kAppName = "kadr";
constexpr std::string_view kJsonSuffix = "\n  }\n}\n";

/// Writes one member per line, so that version control shows readable diffs.
void append_member(std::string& members, const std::string& name, const SheetJson& value) {
  members +=
      std::format("{}\n    {}: {}", members.empty() ? "" : ",", io::serialize_json(name), io::serialize_json(value));
}

SheetJson make_size_json(PixelSize size) { return {{"w", size.width}, {"h", size.height}}; }

SheetJson make_rect_json(const PixelRect& rect) {
  return {{"x", rect.left}, {"y", rect.top}, {"w", rect.get_width()}, {"h", rect.get_height()}};
}

SheetJson make_frame_json(const SheetIndex& index, const SheetIndex::Frame& frame) {
  const PixelSize size = index.frame_size;
  return {{"frame", make_rect_json(index.regions[frame.region_index].bounds)},
          {"rotated", false},
          {"trimmed", frame.trimmed_bounds != PixelRect::from_size(size)},
          {"spriteSourceSize", make_rect_json(frame.trimmed_bounds)},
          {"sourceSize", make_size_json(size)},
          {"anchor", {{"x", index.origin.x / size.width}, {"y", index.origin.y / size.height}}},
          {"duration", frame.duration_milliseconds}};
}

std::string format_animation_members(const SheetIndex& index) {
  std::string members;
  for (const auto& [name, first_frame_index, frame_count] : index.animations) {
    SheetJson frame_names = SheetJson::array();
    for (const auto& frame : std::span(index.frames).subspan(first_frame_index, frame_count))
      frame_names.push_back(frame.name);
    append_member(members, name, frame_names);
  }
  return members;
}

std::string format_meta_members(const SheetIndex& index, std::size_t page_index, std::string_view app_version) {
  std::string members;
  append_member(members, "app", kAppName);
  append_member(members, "version", app_version);
  append_member(members, "image", index.pages[page_index].image_file.filename().string());
  append_member(members, "format", "RGBA8888");
  append_member(members, "size", make_size_json(index.pages[page_index].size));
  append_member(members, "scale", "1");
  if (page_index == 0 && index.pages.size() > 1) {
    SheetJson file_names = SheetJson::array();
    for (const auto& page : std::span(index.pages).subspan(1)) file_names.push_back(page.json_file.filename().string());
    append_member(members, "related_multi_packs", file_names);
  }
  return members;
}

/// Returns each page's text up to the last member of "meta". `kJsonSuffix` completes it.
std::vector<std::string> format_page_members(const SheetIndex& index, std::string_view app_version) {
  std::vector<std::string> texts(index.pages.size());
  for (const SheetIndex::Frame& frame : index.frames)
    append_member(texts[index.regions[frame.region_index].page_index], frame.name, make_frame_json(index, frame));
  for (std::size_t page_index = 0; page_index < texts.size(); ++page_index) {
    const std::string animations =
        page_index == 0 ? std::format("  \"animations\": {{{}\n  }},\n", format_animation_members(index)) : "";
    texts[page_index] = std::format("{{\n  \"frames\": {{{}\n  }},\n{}  \"meta\": {{{}", texts[page_index], animations,
                                    format_meta_members(index, page_index, app_version));
  }
  return texts;
}

}  // namespace

std::vector<std::string> format_sheet_json(const SheetIndex& index) {
  std::vector<std::string> texts = format_page_members(index, get_version());
  for (std::string& text : texts)
    text = io::join_with_checksum(text + ",\n    \"checksum\": \"", std::format("\"{}", kJsonSuffix));
  return texts;
}

std::vector<std::string> format_legacy_sheet_json(const SheetIndex& index) {
  std::vector<std::string> texts = format_page_members(index, "0.2.0");
  for (std::string& text : texts) text += kJsonSuffix;
  return texts;
}

std::vector<std::filesystem::path> list_sheet_json_files(const std::filesystem::path& json_file) {
  if (!io::is_regular_file_nofollow(json_file)) return {};
  try {
    const io::JsonDocument document = io::JsonDocument::read_from_file(json_file);
    const io::JsonField meta = document.get_root()["meta"];
    if (meta["app"].get_string() != kAppName) return {};
    std::vector<std::filesystem::path> files{json_file};
    if (const auto names = meta.find_member("related_multi_packs")) {
      for (const io::JsonField& name : names->get_items()) files.push_back(json_file.parent_path() / name.get_string());
    }
    return files;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace kadr::sheet
