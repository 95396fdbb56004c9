#include "output/encoded_frame_cache.h"

#include <gmock/gmock.h>

#include "core/parallel.h"
#include "output/png_frame_source.h"
#include "render/schedule.h"
#include "support/scene_directory.h"

namespace kadr::output {
namespace {

/// Frames 0 to 59 of a sprite whose property `key` repeats every 10 frames.
scene::Scene load_cyclic_scene(const SceneDirectory& directory, const std::string& key, const std::string& from,
                               const std::string& to) {
  return directory.load_layers(R"({"sprite": "dot.png", ")" + key +
                                   R"(": {"repeat": 10, "keys": [{"frame": 0, "value": )" + from +
                                   R"(}, {"frame": 10, "value": )" + to + "}]}}",
                               R"("last_frame": 59, )");
}

/// The frames that miss the cache. Each mock file is 100 bytes with the value `frame % 10`.
std::vector<int> collect_cache_misses(const scene::Scene& scene, std::size_t budget_bytes) {
  EncodedFrameCache cache(scene, budget_bytes);
  std::vector<int> missed_frames;
  for (int frame = 0; frame < scene.get_frame_count(); ++frame) {
    const Bytes expected(100, frame % 10);
    const ByteSpan file = cache.get_or_encode_file(frame, scene::build_draw_list(scene, frame), [&] {
      missed_frames.push_back(frame);
      return ByteSpan(expected);
    });
    EXPECT_THAT(Bytes(file.begin(), file.end()), testing::ElementsAreArray(expected)) << frame;
  }
  return missed_frames;
}

TEST(EncodedFrameCache, EncodesACycleOnlyTwice) {
  const SceneDirectory directory;
  for (const scene::Scene& scene : {load_cyclic_scene(directory, "position", "[0, 0]", "[33, 7]"),
                                    load_cyclic_scene(directory, "opacity", "0.1", "1")}) {
    const std::vector<int> missed_frames = collect_cache_misses(scene, EncodedFrameCache::kDefaultBudgetBytes);
    EXPECT_EQ(missed_frames.size(), 20);
    EXPECT_EQ(missed_frames.back(), 19);
  }
}

TEST(EncodedFrameCache, StaysWithinItsBudget) {
  const SceneDirectory directory;
  // Three files fit, so the other seven are also encoded in each of the last four cycles.
  EXPECT_EQ(collect_cache_misses(load_cyclic_scene(directory, "angle", "0", "90"), 399).size(), 20 + 4 * 7);
}

TEST(EncodedFrameCache, DistinguishesDrawsWithEqualHashes) {
  const SceneDirectory directory;
  const scene::Scene scene = directory.load_layers(R"({"sprite": "dot.png"})");
  const raster::DrawList normal_draws = scene::build_draw_list(scene, 0);
  raster::DrawList screen_draws = normal_draws;
  screen_draws.back().composite.blend = BlendMode::screen;

  EncodedFrameCache cache(scene);
  for (const int frame : {0, 100}) cache.get_or_encode_file(frame, normal_draws, [] { return view_as_bytes("plain"); });
  EXPECT_EQ(view_as_text(cache.get_or_encode_file(200, normal_draws, [] { return view_as_bytes("again"); })), "plain");
  EXPECT_EQ(view_as_text(cache.get_or_encode_file(300, screen_draws, [] { return view_as_bytes("screened"); })),
            "screened");
}

TEST(PngFrameSource, CachedFilesEqualIndependentlyEncodedFiles) {
  const SceneDirectory directory;
  const scene::Scene scene = load_cyclic_scene(directory, "position", "[0, 0]", "[33, 7]");
  const render::Renderer renderer(scene);
  const PngFrameSource source(renderer, Compression::fast);
  std::vector<std::string> files(scene.get_frame_count());
  run_with_thread_count(3, [&] {
    render::for_each_frame<PngFrameSource::Context>(
        {0, 59}, [&](int frame, auto& context) { files[frame] = view_as_text(source.encode_png(frame, context)); });
  });
  PngFrameSource::Context context;
  for (int frame = 0; frame < 60; ++frame)
    EXPECT_TRUE(files[frame] == view_as_text(PngFrameSource(renderer, Compression::fast).encode_png(frame, context)))
        << frame;
}

}  // namespace
}  // namespace kadr::output
