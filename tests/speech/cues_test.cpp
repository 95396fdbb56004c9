#include <gmock/gmock.h>

#include "core/text.h"
#include "speech/cue_files.h"
#include "speech/cue_output.h"
#include "speech/viseme_selection.h"
#include "speech/viseme_tracks.h"
#include "support/property.h"
#include "support/temporary_directory.h"

namespace kadr::speech {
namespace {

using enum Viseme;
using testing::HasSubstr;

CueSheet parse_cues(std::string_view text) {
  return read_cues(TemporaryDirectory().write_file("cues", text), FrameRate{10});
}

TEST(CueFiles, EveryFormatAndSyntaxVariantGivesTheSameCues) {
  const CueSheet expected{{{0, rest}, {0.2, closed}, {0.3, open}, {0.5, rounded}}, 0.8};
  for (const char* text :
       {"0.00\tX\n0.20\tA\n0.30\tC\n0.50\tE\n0.80\tX\n",
        "\uFEFF0 x\r\n\r\n.2  a \r\n0.3\tC\r\n0.4\tC\r\n0.5\tE\r\n0.8\tX",
        "\"0\"\t\"X\"\n0.2\t\"A\"\n0.3\tC\n0.5\tE\n0.8\tX\n", "MohoSwitch1\n1 X\n3 A\n4 C\n6 E\n9 X\n",
        "0,00\tX\t\n0,20\tA\t\n0,30\tC\t\n\t\t\n0,50\tE\t\n0,80\tX\t\n",
        "Take 2;;\nstart;shape;\n0;X;\n0,2;A;\n0,3;C;\n0,5;E;\n0,80000012346;X;\n",
        "0e0\tX\n2e-1\tA\n3e-1\tC\n5e-1\tE\n8.0000012346E-01\tX\n",
        "time,shape\n0,X\n0.2, A\n\"0,3\",C\n# held\n0.5,E,\n0.8,X\n,,\n",
        "MohoSwitch1\t\n1\tX\t\n3\tA\t\n4\tC\t\n6\tE\t\n9\tX\t\n",
        "MohoSwitch1\n1 rest\n3 etc\n3 MBP\n4 E\n5 E\n6 O\n9 rest\n",
        R"({"mouthCues": [{"start": 0.2, "end": 0.3, "value": "A"}, {"start": 0.3, "end": 0.5, "value": "C"},
                             {"start": 0.5, "end": 0.8, "value": "E"}]})"}) {
    EXPECT_EQ(parse_cues(text), expected) << text;
  }
  EXPECT_EQ(parse_cues(format_cues_tsv(expected)), expected);
  EXPECT_EQ(parse_cues(format_cues_json(expected, "line.wav")), expected);
}

TEST(CueFiles, LastVisemeWithoutEndMarkerHasADuration) {
  EXPECT_EQ(parse_cues("0\tA\n1\tD\n"), (CueSheet{{{0, closed}, {1, wide}}, 1.1}));
  EXPECT_EQ(parse_cues("MohoSwitch1\n1 MBP\n11 AI\n"), (CueSheet{{{0, closed}, {1, wide}}, 1.1}));
}

TEST(CueOutput, ChecksumDetectsEditsAndIgnoresLineEndingsAndBom) {
  const CueSheet sheet{{{0, rest}, {0.25, wide}}, 0.8};
  const TemporaryDirectory directory;
  const auto is_unedited = [&](std::string_view text) {
    return is_unedited_cue_file(directory.write_file("cues", text));
  };
  for (const std::string& text :
       {format_cues_tsv(sheet), format_cues_json(sheet, "CHECKSUM kadr:0123456789abcdef.wav")}) {
    EXPECT_TRUE(is_unedited(text)) << text;
    EXPECT_TRUE(is_unedited("\uFEFF" + replace_all(text, "\n", "\r\n"))) << text;
    EXPECT_FALSE(is_unedited(replace_all(text, "D", "C"))) << text;
    EXPECT_FALSE(is_unedited(replace_all(text, "0.25", "0.26"))) << text;
    EXPECT_FALSE(is_unedited(replace_all(text, "0.8", "0.9"))) << text;
  }
  EXPECT_FALSE(is_unedited(format_cues_tsv(sheet) + "1\tX\n"));
  EXPECT_FALSE(is_unedited("0\tX\n"));
}

TEST(CueFiles, ErrorsNameTheLineAndTheCause) {
  for (const auto& [text, message] : std::vector<std::pair<const char*, const char*>>{
           {"0\tX\n\n0.5\tQ\n", "line 3: unknown viseme \"Q\""},
           {"0\tX\n0.5\n", "line 2: the viseme is missing"},
           {"1,000.5\tX\n", "line 1: \"1,000.5\" is not a time"},
           {"O.5\tA\n1\tX\n", "line 1: \"O.5\" is not a time"},
           {"0\tA\nend of take\n1\tX\n", "line 2: \"end\" is not a time"},
           {"#N/A\tA\n1\tX\n", "line 1: \"#N/A\" is not a time"},
           {"\tA\n1\tX\n", "line 1: \"A\" is not a time"},
           {"about 0\tA\n1\tX\n", "line 1: \"about\" is not a time"},
           {"Hello there.\n", "contains no cues"},
           {"1\tX\n0.5\tA\n", "line 2: start \"0.5\" precedes"},
           {"nan\tX\n", "out of range"},
           {"1e300\tX\n", "out of range"},
           {"MohoSwitch1\n1.5 AI\n", "line 2: \"1.5\" is not a frame"},
           {"MohoSwitch1\n1 AI\n2 ZZ\n", "line 3: unknown viseme"},
           {R"({"mouthCues": [{"start": 0, "end": 1, "value": "Z"}]})", "/mouthCues/0/value"},
           {"<rhubarbResult/>", "XML"},
           {" \n", "empty"}}) {
    EXPECT_THAT(capture_error_message([&] { parse_cues(text); }), HasSubstr(message));
  }
}

/// Returns the viseme letters for phones of 100 ms each. The name "-" denotes silence.
std::string select_viseme_letters(const std::vector<std::string>& names) {
  PhoneTrack phones;
  int tick = 0;
  for (const std::string& name : names) {
    if (name != "-") phones.push_back({name, {tick, tick + 10}});
    tick += 10;
  }
  std::string letters;
  for (const Cue& cue : select_visemes(phones, tick).cues) letters += get_viseme_letter(cue.viseme);
  return letters;
}

TEST(VisemeSelection, DistinctivePhonesGetTheirVisemes) {
  EXPECT_EQ(select_viseme_letters({"-", "M", "AA", "F", "UW", "L", "EH", "S", "AO", "-"}), "XADGFHCBEX");
  EXPECT_EQ(select_viseme_letters({"-"}), "X");
}

TEST(VisemeSelection, RestIsUsedInPausesButNotInShortGaps) {
  EXPECT_EQ(select_viseme_letters({"IY", "-", "IY", "-", "-", "IY"}), "BXB");
}

TEST(VisemeKeyframes, EveryClosureHasFullWeightOnAFrameWithinHalfAFrame) {
  EXPECT_TRUE(rc::check([] {
    const FrameRate fps{*rc::gen::element(8, 12, 24, 60)};
    TimedLine<CueSheet> line{*rc::gen::inRange(0, 40) / 4.0};
    int tick = 0;
    const auto cue_generator = rc::gen::pair(rc::gen::element(closed, teeth, wide), rc::gen::inRange(1, 20));
    for (const auto& [viseme, tick_count] : *rc::gen::container<std::vector<std::pair<Viseme, int>>>(cue_generator)) {
      line.content.add_cue({tick / 100.0, viseme});
      tick += tick_count;
    }
    line.content.set_duration(tick / 100.0);
    const VisemeTargets targets{0, 1, 2, 3, 4, 5, 6, 7, 8};
    const std::vector<VisemeKeyframe> keyframes = build_viseme_keyframes({&line, 1}, fps);
    const motion::Track<int> cels = build_viseme_track(keyframes, targets);
    const VisemeChannel channel = build_viseme_channel(keyframes, targets, fps);

    for (std::size_t i = 0; i < line.content.cues.size(); ++i) {
      if (line.content.cues[i].viseme != closed) continue;
      const Time end = line.start + fps.convert_to_frames(line.content.get_cue_end(i));
      bool has_closed_frame = false;
      for (Time frame = std::ceil(line.start + fps.convert_to_frames(line.content.cues[i].start) - 0.5);
           frame <= end + 0.5; ++frame) {
        has_closed_frame = has_closed_frame ||
                           (cels.evaluate_at(frame) == 0 && channel.target.evaluate_at(frame) == 0 &&
                            channel.next_weight.evaluate_at(frame) == 0 && channel.closure.evaluate_at(frame) == 1);
      }
      RC_ASSERT(has_closed_frame);
    }
  }));
}

TEST(VisemeTargetMatching, AcceptsLettersBlairNamesAndMouthPrefixes) {
  const auto match_names = [](const std::vector<std::string>& names) { return match_viseme_names(names); };
  EXPECT_EQ(match_names({"brow_a", "a", "E", "rest"}), (VisemeTargets{1, {}, {}, {}, 2, {}, {}, {}, 3}));
  EXPECT_EQ(match_names({"MBP", "E", "O"}), (VisemeTargets{0, {}, 1, {}, 2}));
  EXPECT_EQ(match_names({"head/mouth_b", "Mouth-D"}), (VisemeTargets{{{}, 0, {}, 1}}));
}

TEST(VisemeTargetMatching, OptionalVisemesFallBackAsInRhubarb) {
  const VisemeTargets basic_targets{0, 1, 2, 3, 4, 5};
  EXPECT_EQ(find_nearest_viseme_target(basic_targets, labiodental), 1);
  EXPECT_EQ(find_nearest_viseme_target(basic_targets, lateral), 2);
  EXPECT_EQ(find_nearest_viseme_target(basic_targets, rest), 0);
}

}  // namespace
}  // namespace kadr::speech
