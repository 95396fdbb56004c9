#include <format>

#include "speech/recognition/speech_model.h"
#include "support/scene_directory.h"
#include "support/test_audio.h"

namespace kadr::load {
namespace {

using testing::HasSubstr;

/// The face mesh has four vertices: two brows, an upper lip, and a lower lip 1 pixel below it in the base shape.
class SpeechTracks : public testing::Test {
 protected:
  enum VertexIndex { kBrow = 0, kUpperLip = 2, kLowerLip = 3 };

  static std::string make_face_layer(const std::string& channels) {
    return R"({"name": "face", "sprite": "dot.png",
      "mesh": {"vertices": [[0, 0], [8, 0], [4, 2], [4, 3]], "triangles": [[0, 1, 2], [1, 2, 3]]},
      "morph": {"targets": {"A": [[0, 0], [8, 0], [4, 2], [4, 2]], "D": [[0, 0], [8, 0], [4, 1], [4, 13]],
                            "grin": [[0, -6], [8, -6], [4, 0], [4, 7]]},
                "channels": [)" +
           channels + "]}}";
  }

  static double get_vertex_y(const scene::Scene& scene, int frame, VertexIndex vertex_index) {
    return inspect_draw(scene, frame).vertices.at(vertex_index).y;
  }

  /// The width of a cel identifies it: A is 1, D is 2, X is 3.
  std::string make_cel_layer(const std::string& track) const {
    for (const int width : {1, 2, 3})
      directory_.write_file(std::to_string(width) + ".png", image::RgbaImage({width, 1}, {0, 0, 0, 255}));
    return R"({"name": "mouth", "cels": {"A": "1.png", "D": "2.png", "X": "3.png"}, "cel": )" + track + "}";
  }

  static std::string get_cel_letters(const scene::Scene& scene) {
    std::string letters;
    for (int frame = 0; frame <= scene.last_frame; ++frame) {
      Bounds bounds;
      for (const Vec2 corner : inspect_draw(scene, frame).vertices) bounds.expand_to_include(corner);
      letters += "?ADX"[std::lround(bounds.max.x - bounds.min.x)];
    }
    return letters;
  }

  /// Loads `layers` with a speech model path that does not exist.
  scene::Scene load_without_model(const std::string& layers, int fps) const {
    return directory_.load_json(std::format(R"({{"size": [8, 8], "fps": {}, "layers": [{}]}})", fps, layers),
                                {.speech_model_directory = directory_ / "missing"});
  }

  scene::Scene load_face(const std::string& channels, int fps) const {
    return load_without_model(make_face_layer(channels), fps);
  }

  SceneDirectory directory_;
};

TEST_F(SpeechTracks, ClosureOverridesExpressionOnlyOnMouthVertices) {
  directory_.write_file("line.tsv", "0.2\tD\n0.51\tA\n0.54\tD\n1\tX\n");  // The closure lies between two frames.
  const scene::Scene scene = load_face(R"({"target": {"speech": "line.tsv"}}, {"target": "grin", "weight": 0.5})", 12);
  ASSERT_EQ(scene.last_frame, 12);
  for (int frame = 0; frame <= 12; ++frame) {
    EXPECT_NEAR(get_vertex_y(scene, frame, kBrow), -6 * 0.5 / 1.5, 1e-4) << frame;
    EXPECT_EQ(get_vertex_y(scene, frame, kLowerLip) == get_vertex_y(scene, frame, kUpperLip), frame == 6) << frame;
  }
  EXPECT_NEAR(get_vertex_y(scene, 4, kLowerLip), (13 + 0.5 * 7) / 1.5, 1e-4);
}

TEST_F(SpeechTracks, WeightsThatSumToOneAreUnscaledAndLipsClose) {
  directory_.write_file("line.tsv", "0.2\tD\n0.5\tA\n0.6\tD\n1\tX\n");
  const scene::Scene scene =
      load_face(R"({"target": {"speech": "line.tsv"}, "weight": 0.6}, {"target": "grin", "weight": 0.4})", 10);
  for (int frame = 0; frame <= 10; ++frame) EXPECT_NEAR(get_vertex_y(scene, frame, kBrow), -6 * 0.4, 1e-4) << frame;
  EXPECT_EQ(get_vertex_y(scene, 5, kLowerLip), get_vertex_y(scene, 5, kUpperLip));
}

TEST_F(SpeechTracks, ExpressionWeightIsConstantWithoutARestTarget) {
  directory_.write_file("line.tsv", "0.2\tD\n0.5\tX\n1\tX\n");
  std::string layer = make_face_layer(R"({"target": {"speech": "line.tsv"}}, {"target": "grin", "weight": 0.5})");
  const scene::Scene scene = directory_.load_layers(layer.replace(layer.find(R"("A")"), 3, R"("unused")"));
  for (int frame = 0; frame <= scene.last_frame; ++frame) EXPECT_NEAR(get_vertex_y(scene, frame, kBrow), -2, 1e-4);
  EXPECT_NEAR(get_vertex_y(scene, scene.last_frame, kLowerLip), (3 + 0.5 * 7) / 1.5, 1e-4);
}

TEST_F(SpeechTracks, VisemeTransitionsAreInterpolated) {
  directory_.write_file("line.tsv", "0\tA\n0.5\tD\n1\tX\n");
  const scene::Scene scene = load_face(R"({"target": {"speech": "line.tsv"}})", 100);
  EXPECT_EQ(get_vertex_y(scene, 50, kLowerLip), 2);
  EXPECT_NEAR(get_vertex_y(scene, 60, kLowerLip), 13, 1e-4);
  for (int frame = 50; frame < 60; ++frame) {
    const double step = get_vertex_y(scene, frame + 1, kLowerLip) - get_vertex_y(scene, frame, kLowerLip);
    EXPECT_TRUE(step > 0 && step < 11 / 3.0) << frame << ' ' << step;
  }
}

TEST_F(SpeechTracks, LoudnessDrivesMorphWeightWithoutSpeechModel) {
  const auto audio_path = directory_.write_file(
      "line.wav", TestAudio().append_silence(0.5).append_tone(0.5, 0.1).append_silence(0.5).encode_wav());
  const scene::Scene scene =
      load_face(R"({"target": "D", "weight": {"speech": {"audio": "line.wav", "start": "1s"}, "strength": 0.5}})", 10);
  ASSERT_EQ(scene.last_frame, 25);
  for (const int frame : {0, 14, 21, 25}) EXPECT_EQ(get_vertex_y(scene, frame, kLowerLip), 3) << frame;
  EXPECT_NEAR(get_vertex_y(scene, 17, kLowerLip), 3 + 0.5 * 10, 0.05);
  ASSERT_EQ(scene.audio.size(), 1U);
  EXPECT_EQ(scene.audio[0].file, audio_path);
  EXPECT_EQ(scene.audio[0].start_seconds, 1);
}

TEST_F(SpeechTracks, LinesPlayInSequenceWithRestInGapsAndFallbackVisemes) {
  directory_.write_file("one.tsv", "0\tA\n0.1\tC\n0.3\tX\n");
  directory_.write_file("two.dat", "MohoSwitch1\n1 AI\n2 MBP\n3 rest\n");
  const std::string layer = make_cel_layer(R"({"speech": [{"cues": "one.tsv", "start": 2}, "two.dat",
                                                          {"cues": "two.dat", "fps": 5, "start": 9}]})");
  EXPECT_EQ(get_cel_letters(load_without_model(layer, 10)), "XXADDDAXXDDAAX");
}

TEST_F(SpeechTracks, ShapesKeyMapsVisemesToCels) {
  directory_.write_file("line.tsv", "0\tA\n0.1\tD\n0.2\tX\n");
  const std::string layer = make_cel_layer(R"({"speech": "line.tsv", "shapes": {"A": "D", "D": 2}})");
  EXPECT_EQ(get_cel_letters(load_without_model(layer, 10)), "DXD");
}

TEST_F(SpeechTracks, SharedLineWithCuesNeedsNoModelAndAddsOneAudioTrack) {
  directory_.write_file("line.wav", TestAudio().append_tone(0.5, 0.1).append_silence(0.5).encode_wav());
  directory_.write_file("line.tsv", "0\tD\n0.5\tX\n");
  const std::string speech = R"({"speech": {"audio": "line.wav", "cues": "line.tsv"}})";
  const std::string face_layer = make_face_layer(R"({"target": "D", "weight": )" + speech + "}");
  const scene::Scene scene = load_without_model(make_cel_layer(speech) + "," + face_layer, 4);
  EXPECT_EQ(get_cel_letters(scene), "DDXXX");
  EXPECT_EQ(scene.audio.size(), 1U);
  ASSERT_EQ(scene.speech.size(), 1U);
  EXPECT_EQ(scene.speech[0].cues.size(), 1U);
}

TEST_F(SpeechTracks, RecognitionResultIsCached) {
  synthesize_speech(directory_, "line.wav", "a happy day");
  directory_.write_file("line.txt", "a happy day");
  const auto file = directory_.write_file(
      "scene.json", R"({"size": [8, 8], "layers": [)" +
                        make_cel_layer(R"({"speech": {"audio": "line.wav", "transcript": "line.txt"}})") + "]}");
  const LoadOptions options{.speech_model_directory = directory_ / "model"};
  create_directory_symlink(speech::SpeechModel({}).get_directory(), *options.speech_model_directory);
  assets::AssetCache cache;
  const std::string first_letters = get_cel_letters(load_scenes(file, options, cache).front());
  EXPECT_THAT(first_letters, testing::MatchesRegex("X*D+A+.*D+X+"));

  remove(*options.speech_model_directory);
  EXPECT_EQ(get_cel_letters(load_scenes(file, options, cache).front()), first_letters);
}

TEST_F(SpeechTracks, CuesThatMismatchTheAudioDurationAreRejected) {
  directory_.write_file(
      "line.wav",
      TestAudio().append_tone(1, 0.1).append_silence(0.5).append_tone(1, 0.1).append_silence(2.5).encode_wav());
  const auto capture_cues_error = [&](std::string_view cues) {
    directory_.write_file("cues", cues);
    return directory_.capture_layers_error(make_cel_layer(R"({"speech": {"audio": "line.wav", "cues": "cues"}})"));
  };
  EXPECT_THAT(capture_cues_error("0\tD\n1.2\tX\n"), testing::ContainsRegex("1.20 s.*5.00 s"));
  for (const char* cues : {"0\tA\n0.5\tD\n", "MohoSwitch1\n1 AI\n5 rest\n", "MohoSwitch1\n1 AI\n200 rest\n"})
    EXPECT_THAT(capture_cues_error(cues), HasSubstr("lasts 5.00 s")) << cues;
  EXPECT_THAT(capture_cues_error(R"({"mouthCues": [{"start": 0, "end": 7, "value": "D"}]})"),
              testing::ContainsRegex("7.00 s.*5.00 s"));
  for (const char* cues : {"0\tD\n2.4\tX\n", "0\tD\n5.1\tX\n", "0\tD\n1\tX\n5\tX\n", "0\tD\n2.5\tX\n9\tX\n",
                           "0\tA\n2.3\tD\n", "MohoSwitch1\n1 AI\n5 rest\n200 rest\n"}) {
    EXPECT_EQ(capture_cues_error(cues), "no error") << cues;
  }
}

TEST_F(SpeechTracks, PartialTranscriptMismatchIsNotedAndTotalMismatchIsRejected) {
  synthesize_speech(directory_, "line.wav",
                    R"(The baker sold apples <break time="700ms"/> nothing else is on the list today)");
  const std::string layer = make_cel_layer(R"({"speech": {"audio": "line.wav", "transcript": "line.txt"}})");
  directory_.write_file("line.txt", "The baker sold apples. Bump, pump, mumble, bob.");
  EXPECT_THAT(directory_.load_layers(layer).notes, testing::ElementsAre(HasSubstr("line.txt")));
  directory_.write_file("line.txt", "Bring me my umbrella from the room before you move away.");
  EXPECT_THAT(directory_.capture_layers_error(layer), HasSubstr("line.txt: the transcript does not match"));
}

TEST_F(SpeechTracks, ChangedCuesChangeTheFingerprint) {
  const auto compute_fingerprint = [&](std::string_view cues) {
    directory_.write_file("line.tsv", cues);
    return directory_.load_layers(make_cel_layer(R"({"speech": "line.tsv"})")).fingerprint;
  };
  EXPECT_EQ(compute_fingerprint("0\tA\n1\tX\n"), compute_fingerprint("0.00\tA\r\n1.00\tX\r\n"));
  EXPECT_NE(compute_fingerprint("0\tA\n1\tX\n"), compute_fingerprint("0\tD\n1\tX\n"));
}

TEST_F(SpeechTracks, ErrorsNameTheCause) {
  directory_.write_file("line.tsv", "0\tA\n1\tX\n");
  const auto capture_error = [&](const char* track) { return directory_.capture_layers_error(make_cel_layer(track)); };
  EXPECT_THAT(capture_error(R"({"speech": []})"), HasSubstr("\"speech\" is empty"));
  EXPECT_THAT(capture_error(R"({"speech": {"start": 3}})"), HasSubstr("neither \"audio\" nor \"cues\""));
  EXPECT_THAT(capture_error(R"({"speech": {"cue": "line.tsv"}})"), HasSubstr("\"cues\""));
  directory_.write_file("line.xml", "<rhubarbResult/>");
  EXPECT_THAT(capture_error(R"({"speech": "line.xml"})"), HasSubstr("XML cues"));
  directory_.write_file("line.wav", TestAudio().append_silence(0.1).encode_wav());
  EXPECT_THAT(capture_error(R"({"speech": {"cues": "line.wav"}})"), HasSubstr("not a cue file"));
  EXPECT_THAT(capture_error(R"({"speech": "missing.wav"})"), HasSubstr("/layers/0/cel/speech"));
  EXPECT_THAT(capture_error(R"({"speech": ["line.tsv", {"cues": "line.tsv", "start": 0}]})"),
              HasSubstr("have the same \"start\""));
  EXPECT_THAT(directory_.capture_layers_error(R"({"cels": {"shut": "dot.png"}, "cel": {"speech": "line.tsv"}})"),
              HasSubstr("named after a viseme"));
}

}  // namespace
}  // namespace kadr::load
