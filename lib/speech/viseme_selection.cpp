#include "speech/viseme_selection.h"

#include <algorithm>
#include <array>
#include <limits>
#include <ranges>

namespace kadr::speech {
namespace {

/// The cost per tick of each viseme from A to H, as a digit from 0 to 9. '-' forbids the viseme.
using VisemeCosts = std::string_view;

struct PhoneClass {
  std::string_view phones;
  VisemeCosts costs;
  VisemeCosts offglide_costs = {};  ///< For the end of a diphthong; empty for other phones.
};

// clang-format off
constexpr PhoneClass kPhoneClasses[] = {
    //                            ABCDEFGH    ABCDEFGH
    {" P B M ",                  "0-------"},
    {" F V ",                    "------0-"},
    {" W ",                      "-----0--"},
    {" UW ",                     "-9--70--"},
    {" UH ",                     "-99-10--"},
    {" OW ",                     "--9-03--", "--9-20--"},
    {" AO ",                     "--7409--"},
    {" OY ",                     "--6-09--", "-11-3---"},
    {" ER ",                     "-27-05--"},
    {" AA ",                     "--407---"},
    {" AY ",                     "--40----", "-112----"},
    {" AW ",                     "--40----", "--3311--"},
    {" AE ",                     "-901----"},
    {" EH ",                     "-806----"},
    {" EY ",                     "-408----", "-11-----"},
    {" AH ",                     "-20769-8"},
    {" IH ",                     "-01-88-8"},
    {" IY ",                     "-06-----"},
    {" R ",                      "-16-01--"},
    {" L ",                      "-44955-0"},
    {" HH ",                     "-10111-5"},
    {" S Z TH DH ",              "-09-93--"},
    {" SH ZH CH JH ",            "-0--71--"},
    {" T D N K G NG Y ",         "-02922-7"},
};
// clang-format on

constexpr PhoneClass kUnknownPhoneClass{"", "-01-22--"};
constexpr VisemeCosts kShortGapCosts = "-01211-3";
constexpr VisemeCosts kPauseCosts = "--------";

constexpr int kTransitionCost = 9;
constexpr int kMinRestTicks = 16;       // A gap of at least this length gets `Viseme::rest`.
constexpr int kMinDiphthongTicks = 12;  // A shorter diphthong gets one viseme.
constexpr int kMinClosureTicks = 6;     // The lips close before the release, and a shorter closure is not perceived.
constexpr int kMinVisemeTicks = 4;      // A shorter viseme flickers.
constexpr int kLeadTicks = 1;           // Articulation precedes the audio.

/// A phone, half of a diphthong, or a gap. It gets one viseme.
struct PhoneInterval {
  TickRange ticks;
  VisemeCosts costs;

  bool is_closure() const { return costs[0] == '0'; }
};

const PhoneClass& find_phone_class(const std::string& phone) {
  const std::string delimited_name = ' ' + phone + ' ';
  for (const PhoneClass& phone_class : kPhoneClasses) {
    if (phone_class.phones.contains(delimited_name)) return phone_class;
  }
  return kUnknownPhoneClass;
}

/// Returns contiguous intervals that cover the recording, including the gaps between `phones`.
std::vector<PhoneInterval> build_intervals(const PhoneTrack& phones, int tick_count) {
  std::vector<PhoneInterval> intervals;
  int previous_end = 0;
  for (const auto& [name, ticks] : phones) {
    if (ticks.begin > previous_end) {
      const bool is_pause = previous_end == 0 || ticks.begin - previous_end >= kMinRestTicks;
      intervals.push_back({{previous_end, ticks.begin}, is_pause ? kPauseCosts : kShortGapCosts});
    }
    const PhoneClass& phone_class = find_phone_class(name);
    const bool has_offglide = !phone_class.offglide_costs.empty() && ticks.get_tick_count() >= kMinDiphthongTicks;
    const int offglide_begin = has_offglide ? ticks.begin + ticks.get_tick_count() * 3 / 5 : ticks.end;
    intervals.push_back({{ticks.begin, offglide_begin}, phone_class.costs});
    if (has_offglide) intervals.push_back({{offglide_begin, ticks.end}, phone_class.offglide_costs});
    previous_end = ticks.end;
  }
  if (previous_end < tick_count) intervals.push_back({{previous_end, tick_count}, kPauseCosts});
  return intervals;
}

/// Starts short closures earlier, leaving the preceding interval at least `kMinVisemeTicks`.
void extend_closures(std::vector<PhoneInterval>& intervals) {
  for (std::size_t i = 1; i < intervals.size(); ++i) {
    if (!intervals[i].is_closure()) continue;
    const int extension_ticks = std::min(kMinClosureTicks - intervals[i].ticks.get_tick_count(),
                                         intervals[i - 1].ticks.get_tick_count() - kMinVisemeTicks);
    if (extension_ticks > 0) intervals[i].ticks.begin = intervals[i - 1].ticks.end -= extension_ticks;
  }
}

constexpr long long kForbiddenCost = std::numeric_limits<int>::max();

long long compute_cost(const PhoneInterval& interval, std::size_t viseme) {
  if (static_cast<Viseme>(viseme) == Viseme::rest) return interval.costs == kPauseCosts ? 0 : kForbiddenCost;
  const char digit = interval.costs[viseme];
  return digit == '-' ? kForbiddenCost : (digit - '0') * interval.ticks.get_tick_count();
}

/// Viterbi search for the sequence with the minimum sum of viseme and transition costs.
std::vector<Viseme> find_min_cost_visemes(const std::vector<PhoneInterval>& intervals) {
  std::array<long long, kVisemeCount> path_costs{};
  const auto find_best_viseme = [&] {
    return static_cast<std::uint8_t>(std::ranges::min_element(path_costs) - path_costs.begin());
  };
  std::vector<std::array<std::uint8_t, kVisemeCount>> backpointers(intervals.size());
  for (std::size_t i = 0; i < intervals.size(); ++i) {
    const std::uint8_t best_viseme = find_best_viseme();
    const long long cost_with_transition = path_costs[best_viseme] + kTransitionCost;
    for (std::size_t viseme = 0; viseme < kVisemeCount; ++viseme) {
      backpointers[i][viseme] = path_costs[viseme] <= cost_with_transition ? viseme : best_viseme;
      path_costs[viseme] = std::min(path_costs[viseme], cost_with_transition) + compute_cost(intervals[i], viseme);
    }
  }
  std::vector<Viseme> visemes(intervals.size());
  std::uint8_t viseme = find_best_viseme();
  for (std::size_t i = intervals.size(); i-- > 0; viseme = backpointers[i][viseme])
    visemes[i] = static_cast<Viseme>(viseme);
  return visemes;
}

}  // namespace

CueSheet select_visemes(const PhoneTrack& phones, int tick_count) {
  std::vector<PhoneInterval> intervals = build_intervals(phones, tick_count);
  extend_closures(intervals);
  CueSheet sheet;
  for (const auto& [interval, viseme] : std::views::zip(intervals, find_min_cost_visemes(intervals))) {
    const double start_tick = std::max(interval.ticks.begin - kLeadTicks, 0);
    sheet.add_cue({start_tick / kTicksPerSecond, viseme});
  }
  sheet.set_duration(static_cast<double>(tick_count) / kTicksPerSecond);
  return sheet;
}

}  // namespace kadr::speech
