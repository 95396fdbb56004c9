
#include <format>
#include <map>

#include "core/text.h"
#include "core/unicode.h"
#include "io/path_matching.h"
#include "load/cels.h"
#include "load/values.h"

namespace kadr::load {
namespace {

struct FileNamePattern {
  std::string prefix;
  std::size_t min_digit_count = 0;  ///< Shorter numbers are zero-padded.
  std::string suffix;

  std::string format_name(std::uint64_t number) const {
    return std::format("{}{:0{}}{}", prefix, number, min_digit_count, suffix);
  }
};

FileNamePattern read_file_name_pattern(const JsonField& field) {
  const std::string name = field.get_path().filename().string();
  const std::size_t last_index = name.rfind('#');
  if (last_index == std::string::npos) {
    throw field.make_error(std::format(R"("sequence" ({}) has no # in its file name)", format_value(field)),
                           R"(replace each digit with #, as in "run_####.png")");
  }
  const std::size_t first_index = name.find_last_not_of('#', last_index) + 1;
  return {name.substr(0, first_index), last_index + 1 - first_index, name.substr(last_index + 1)};
}

/// Groups file names by number. Case and padding are ignored, so that a mismatch is reported rather than skipped.
std::map<std::uint64_t, std::vector<std::string>> scan_numbered_files(const std::filesystem::path& directory,
                                                                      const FileNamePattern& pattern,
                                                                      std::error_code& error) {
  const auto normalize_name = [](std::string_view name) { return convert_to_lowercase(normalize_nfc(name)); };
  const std::string prefix = normalize_name(pattern.prefix);
  const std::string suffix = normalize_name(pattern.suffix);
  std::map<std::uint64_t, std::vector<std::string>> names_by_number;
  for (const auto& entry : std::filesystem::directory_iterator(directory / ".", error)) {
    const std::string name = normalize_name(entry.path().filename().native());
    if (name.size() <= prefix.size() + suffix.size() || !name.starts_with(prefix) || !name.ends_with(suffix)) continue;
    const std::string digits = name.substr(prefix.size(), name.size() - prefix.size() - suffix.size());
    if (const auto number = parse_number<std::uint64_t>(digits)) {
      names_by_number[*number].push_back(entry.path().filename());
    }
  }
  return names_by_number;
}

/// Returns the files that match the pattern in `field`, such as "run_####.png", by ascending number. Unicode
/// normalization is ignored, as in other paths. Throws if no file matches or the numbers have a gap.
std::vector<CelFile> find_sequence_files(const JsonField& field, AssetLoader& assets) {
  const FileNamePattern pattern = read_file_name_pattern(field);
  const std::filesystem::path directory = field.get_path().parent_path();
  const auto track_missing_number = [&](std::uint64_t number) {
    assets.track_missing_file(directory / pattern.format_name(number));
  };
  std::error_code scan_error;
  const auto names_by_number = scan_numbered_files(directory, pattern, scan_error);
  if (names_by_number.empty()) {
    for (const int number : {0, 1}) track_missing_number(number);
    throw field.make_error(
        scan_error ? std::format("cannot read the directory of {}: {}", format_value(field), scan_error.message())
                   : "no file matches " + format_value(field),
        "check the directory and the file name; each # matches one digit");
  }

  std::vector<CelFile> files;
  std::uint64_t expected_number = names_by_number.begin()->first;
  if (expected_number > 0) track_missing_number(expected_number - 1);
  for (const auto& [number, names] : names_by_number) {
    const std::string expected_name = pattern.format_name(expected_number);
    std::vector<std::string> matches = names;
    std::erase_if(matches,
                  [&](const std::string& name) { return normalize_nfc(name) != normalize_nfc(expected_name); });
    if (matches.empty()) {
      track_missing_number(expected_number);
      if (number != expected_number) {
        throw field.make_error(
            std::format("{} is missing, but {} exists", quote_text(expected_name), quote_text(names.front())),
            R"(restore it, or list the files in "cels")");
      }
      throw field.make_error(std::format("expected {}, found {}", quote_text(expected_name), quote_text(names.front())),
                             "match the case of the file names, and use one # per digit of the shortest number");
    }
    // Of several matches, `match_normalization` selects the exact one or reports the ambiguity.
    files.emplace_back(
        matches.size() == 1 ? directory / matches[0] : io::match_normalization(directory / expected_name), field);
    ++expected_number;
  }
  track_missing_number(expected_number);
  return files;
}

}  // namespace

bool is_cel_sequence(const JsonField& cels) {
  const auto pattern = cels.is_object() ? cels.find_member("sequence") : std::nullopt;
  return pattern && pattern->is_string() && (cels.get_members().size() == 1 || pattern->get_string().contains('#'));
}

NamedSprite read_sequence_cels(const JsonField& cels, const MergedObject& layer, LoadContext& context) {
  cels.require_known_keys({"sequence", "fps"});
  const std::vector<CelFile> files = find_sequence_files(cels["sequence"], context.assets);
  check_limit(cels, files.size(), limits::kMaxCelCount, "cels");
  context.count_generated_items(cels, files.size());
  const auto textures = load_cel_textures(files, layer, context);

  const double cel_seconds = get_default_cel_seconds(context.timebase);
  SpriteBuilder builder;
  CelTag& tag = builder.names.default_tag.emplace();
  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::string name = files[i].path.stem().string();
    tag.steps.emplace_back(i, cel_seconds);
    context.assets.track_setting(name);
    builder.add_cel(builder.make_unique_name(name), cels, {textures[i]}, textures[i]->get_size());
  }
  builder.names.tags.emplace("play", tag);
  return std::move(builder).build_sprite();
}

}  // namespace kadr::load
