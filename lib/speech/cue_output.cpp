#include "speech/cue_output.h"

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>
#include <ranges>

#include "core/text.h"
#include "io/files.h"
#include "io/text_checksum.h"

namespace kadr::speech {
namespace {

using OrderedJson = nlohmann::ordered_json;

/// Decimals 3 to 6 of the end time. The checksum follows them.
constexpr std::string_view kChecksumPadding = "0000";

/// All of a TSV file up to the second decimal of its end time.
std::string format_tsv_body(const CueSheet& sheet) {
  std::string text;
  for (const Cue& cue : sheet.cues) text += std::format("{:.2f}\t{}\n", cue.start, get_viseme_letter(cue.viseme));
  return text + std::format("{:.2f}", sheet.duration);
}

/// The rest of the last line, without its line break. Its size does not depend on `body`.
std::string format_tsv_suffix(std::string_view body) {
  const std::string text = io::join_with_checksum(body, {});
  const unsigned long checksum = std::stoul(text.substr(text.size() - 8), nullptr, 16);
  return std::format("{}{:010}\tX", kChecksumPadding, checksum);
}

OrderedJson make_cue_document(const CueSheet& sheet, OrderedJson sound_file) {
  OrderedJson cues = OrderedJson::array();
  for (const auto& [index, cue] : std::views::enumerate(sheet.cues)) {
    const std::string letter{get_viseme_letter(cue.viseme)};
    cues.push_back({{"start", cue.start}, {"end", sheet.get_cue_end(index)}, {"value", letter}});
  }
  return {{"metadata", {{"soundFile", std::move(sound_file)}, {"duration", sheet.duration}}},
          {"mouthCues", std::move(cues)}};
}

/// The text of `file` without the differences that version control may introduce.
std::string read_normalized_text(const std::filesystem::path& file) {
  return replace_all(std::string(trim_whitespace(io::read_text_file(file))), "\r\n", "\n");
}

}  // namespace

std::string format_cues_tsv(const CueSheet& sheet) {
  const std::string body = format_tsv_body(sheet);
  return std::format("{}{}\n", body, format_tsv_suffix(body));
}

std::string format_cues_json(const CueSheet& sheet, const std::filesystem::path& audio_path) {
  constexpr std::string_view kPlaceholder = "CHECKSUM";
  OrderedJson document = make_cue_document(sheet, audio_path.filename().string());
  document["metadata"]["checksum"] = kPlaceholder;
  const std::string text = document.dump(2, ' ', false, OrderedJson::error_handler_t::replace) + '\n';
  const std::size_t offset = text.rfind(kPlaceholder);
  return io::join_with_checksum(text.substr(0, offset), text.substr(offset + kPlaceholder.size()));
}

bool is_unedited_cue_file(const std::filesystem::path& file) {
  const std::string text = read_normalized_text(file);
  if (text.starts_with('{')) return text.contains("\"mouthCues\": [") && io::has_valid_checksum(file);
  const std::size_t body_size = text.size() - std::min(text.size(), format_tsv_suffix({}).size());
  return text.ends_with(format_tsv_suffix(text.substr(0, body_size)));
}

bool is_equivalent_cue_file(const std::filesystem::path& file, const CueSheet& sheet) {
  const std::string text = read_normalized_text(file);
  if (!text.starts_with('{')) return text == format_tsv_body(sheet) + "\tX";
  const OrderedJson document = OrderedJson::parse(text, nullptr, false);
  const OrderedJson::json_pointer sound_file("/metadata/soundFile");
  return document.contains(sound_file) && document == make_cue_document(sheet, document[sound_file]);
}

}  // namespace kadr::speech
