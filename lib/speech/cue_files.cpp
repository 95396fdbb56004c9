#include "speech/cue_files.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

#include "core/limits.h"
#include "core/text.h"
#include "io/files.h"
#include "io/json.h"

namespace kadr::speech {
namespace {

constexpr const char* kVisemeLetterFix = "use a letter from A to H, or X";
constexpr const char* kCueOrderFix = "sort the cues by start time";
constexpr const char* kTsvRowFix = R"(write seconds, a tab and a letter on each line, as in "0.25\tB")";

/// One line of a TSV or Moho file.
struct CueRow {
  std::size_t line_number = 0;
  std::string_view time;
  std::string_view name;
};

/// Removes the quotes, padding and empty columns that a spreadsheet adds around a cell or a row.
std::string_view trim_cell(std::string_view text) {
  // A leading comma stays, since ",5" is a time.
  text.remove_prefix(std::min(text.find_first_not_of(" \t;\""), text.size()));
  return text.substr(0, text.find_last_not_of(" \t;,\"") + 1);
}

/// A comma separates the columns only if nothing else does, since it may be a decimal comma.
CueRow split_cue_row(std::size_t line_number, std::string_view line) {
  const std::size_t offset = line.find_first_of(" \t;");
  const std::string_view time = line.substr(0, offset == std::string_view::npos ? line.rfind(',') : offset);
  return {line_number, trim_cell(time), trim_cell(line.substr(std::min(time.size() + 1, line.size())))};
}

bool is_moho_signature(const CueRow& row) { return convert_to_lowercase(row.time).starts_with("mohoswitch"); }

/// Detects a title or the column names. A row with either a time or a viseme is a cue, even an invalid one.
bool is_header_row(const CueRow& row) {
  const std::string_view last_cell = row.name.empty() ? row.time : row.name.substr(row.name.find_last_of("\t;,") + 1);
  return row.time.find_first_of("0123456789.,-+") != 0 && !parse_viseme_letter(last_cell) && !is_moho_signature(row);
}

class CueTable {
 public:
  /// `text` must outlive the table.
  CueTable(std::filesystem::path file, std::string_view text) : file_(std::move(file)) {
    for (const auto [index, line] : std::views::enumerate(split_lines(text))) {
      const std::string_view cells = trim_cell(line);
      if (!cells.empty() && !cells.starts_with("# ")) rows_.push_back(split_cue_row(index + 1, cells));
    }
    const auto first_row = std::ranges::find_if_not(rows_, is_header_row);
    if (first_row == rows_.end()) throw Error({file_, {}, "the file contains no cues", kTsvRowFix});
    rows_.erase(rows_.begin(), first_row);
  }

  bool is_moho() const { return is_moho_signature(rows_.front()); }

  CueSheet parse_tsv() const {
    CueSheet sheet;
    double start = 0;
    for (const CueRow& row : rows_) {
      auto seconds = parse_number<double>(replace_all(std::string(row.time), ",", "."));
      if (!seconds) throw make_error(row, quote_text(row.time) + " is not a time", kTsvRowFix);
      // The decimals of the last time below a microsecond are a checksum.
      const double rounded_seconds = std::round(*seconds * 100) / 100;
      if (&row == &rows_.back() && std::abs(*seconds - rounded_seconds) < 1e-6) seconds = rounded_seconds;
      start = validate_start(row, *seconds, start);
      sheet.add_cue({start, require_viseme(row, parse_viseme_letter(row.name), kVisemeLetterFix)});
    }
    // Rhubarb's last line is a rest cue that serves as the end marker. Any other last viseme needs a duration.
    constexpr double kLastCueSeconds = 0.1;
    const bool has_end_marker = sheet.cues.back().viseme == Viseme::rest || sheet.cues.back().start < start;
    sheet.set_duration(has_end_marker ? start : start + kLastCueSeconds);
    return sheet;
  }

  CueSheet parse_moho(FrameRate fps) const {
    const auto rows = std::span(rows_).subspan(1);
    const bool is_blair_set =
        uses_blair_names(std::vector(std::from_range, std::views::transform(rows, &CueRow::name)));
    CueSheet sheet;
    double start = 0;
    double end = 0;
    for (const CueRow& row : rows) {
      const auto frame = parse_number<int>(row.time);
      if (!frame || *frame < 0) {
        throw make_error(row, quote_text(row.time) + " is not a frame number",
                         "write a frame and a name, as in \"12 MBP\"");
      }
      const int index = std::max(*frame - 1, 0);  // Frames count from 1; frame 0 is Moho's set-up pose.
      start = validate_start(row, fps.convert_to_seconds(index), start);
      const Viseme viseme =
          require_viseme(row, parse_viseme_name(row.name, is_blair_set),
                         "use either AI, E, O, U, etc, L, WQ, MBP, FV and rest, or the letters A to H and X");
      sheet.add_cue({start, viseme});
      end = viseme == Viseme::rest ? start : fps.convert_to_seconds(index + 1.0);
    }
    sheet.set_duration(end);
    return sheet;
  }

 private:
  Error make_error(const CueRow& row, std::string message, std::string fix) const {
    return Error({file_, std::format("line {}", row.line_number), std::move(message), std::move(fix)});
  }

  double validate_start(const CueRow& row, double start, double previous_start) const {
    if (!(start >= 0 && start <= limits::kMaxSpeechSeconds)) {
      throw make_error(row, quote_text(row.time) + " is out of range",
                       std::format("use a time from 0 to {} seconds", format_thousands(limits::kMaxSpeechSeconds)));
    }
    if (start < previous_start)
      throw make_error(row, "start " + quote_text(row.time) + " precedes the previous cue", kCueOrderFix);
    return start;
  }

  Viseme require_viseme(const CueRow& row, std::optional<Viseme> viseme, const char* fix) const {
    if (viseme) return *viseme;
    throw make_error(row, row.name.empty() ? "the viseme is missing" : "unknown viseme " + quote_text(row.name), fix);
  }

  std::filesystem::path file_;
  std::vector<CueRow> rows_;
};

CueSheet parse_json_cues(io::JsonField root) {
  CueSheet sheet;
  double end = 0;
  for (const io::JsonField cue : root["mouthCues"].get_items()) {
    const double start = cue["start"].get_number(0, limits::kMaxSpeechSeconds);
    if (start < end) {
      throw cue["start"].make_error(std::format("start {:g} precedes the previous cue's end, {:g}", start, end),
                                    kCueOrderFix);
    }
    const std::string& letter = cue["value"].get_string();
    const auto viseme = parse_viseme_letter(letter);
    if (!viseme) throw cue["value"].make_error("unknown viseme " + quote_text(letter), kVisemeLetterFix);
    if (start > end) sheet.add_cue({end, Viseme::rest});
    sheet.add_cue({start, *viseme});
    end = cue["end"].get_number(start, limits::kMaxSpeechSeconds);
  }
  sheet.set_duration(end);
  return sheet;
}

}  // namespace

CueSheet read_cues(const std::filesystem::path& file, FrameRate fps) {
  const std::string text = io::read_text_file(file);
  const std::string_view content = trim_whitespace(text);
  const auto make_error = [&](const char* message, const char* fix) { return Error({file, {}, message, fix}); };
  if (content.empty()) throw make_error("the cue file is empty", "write it with: kadr lipsync AUDIO -o CUES.tsv");
  if (content.contains('\0')) {
    throw make_error("the file is binary, not a cue file", R"(specify a recording as "audio")");
  }
  if (content.starts_with('<')) throw make_error("XML cues are not supported", "export them as TSV or JSON");
  if (content.starts_with("lipsync version")) {
    throw make_error("the file is a Papagayo project, not a cue file", "export the voice as Moho switch data (.dat)");
  }
  if (content.find_first_of("{[/") == 0) return parse_json_cues(io::JsonDocument(text, file).get_root());
  const std::string table_text = replace_all(text, "\u00a0", " ");
  const CueTable table(file, table_text);
  return table.is_moho() ? table.parse_moho(fps) : table.parse_tsv();
}

}  // namespace kadr::speech
