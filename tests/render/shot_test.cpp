#include <gmock/gmock.h>

#include <atomic>
#include <format>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/parallel.h"
#include "image/read_image.h"
#include "output/png_frame_source.h"
#include "raster/compositor.h"
#include "render/schedule.h"
#include "support/image_matchers.h"
#include "support/property.h"
#include "support/scene_directory.h"

namespace kadr::render {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;

class ShotTest : public testing::Test {
 protected:
  ShotTest() {
    directory.write_file("0.png", image::RgbaImage({64, 64}, {200, 0, 0, 255}));
    directory.write_file("1.png", image::RgbaImage({64, 64}, {0, 200, 0, 255}));
    directory.write_file("2.png", image::RgbaImage({64, 64}, {0, 0, 200, 128}));
    image::RgbaImage one_pixel({64, 64});
    one_pixel.get_pixel(3, 3) = {9, 9, 9, 255};
    directory.write_file("sparse.png", one_pixel);
  }

  /// `layers` below a small sprite that moves in every frame.
  scene::Scene load_scene(const std::string& layers, int frame_count) const {
    return directory.load_layers(layers + R"(, {"sprite": "dot.png", "position": {"from": [1, 2], "to": [55, 9]}})",
                                 std::format(R"("last_frame": {}, )", frame_count - 1));
  }

  /// A background that cycles through `cel_count` images, switching at `first_frames`.
  static std::string make_background(const std::vector<int>& first_frames, std::size_t cel_count) {
    std::string keys;
    for (std::size_t i = 0; i < first_frames.size(); ++i)
      keys += std::format(R"({}{{"frame": {}, "value": {}}})", i == 0 ? "" : ",", first_frames[i], i % cel_count);
    return R"({"cels": ["0.png", "1.png", "2.png"], "cel": [)" + keys + "]}";
  }

  static std::vector<int> make_multiples(int step, int count) {
    std::vector<int> values(count);
    for (int i = 0; i < count; ++i) values[i] = i * step;
    return values;
  }

  static std::vector<int> find_first_frames(const scene::Scene& scene) {
    ShotDetector detector(scene);
    std::vector<int> first_frames;
    for (int frame = 0; frame < scene.get_frame_count(); frame = detector.find_shot_range(frame).last + 1)
      first_frames.push_back(frame);
    return first_frames;
  }

  SceneDirectory directory;
};

TEST_F(ShotTest, DetectsEveryBackgroundSwitch) {
  for (const std::vector<int>& first_frames : {std::vector{0, 100}, {0, 700, 760}, make_multiples(24, 100)}) {
    const scene::Scene scene = load_scene(make_background(first_frames, 2), first_frames.back() + 300);
    EXPECT_THAT(find_first_frames(scene), ElementsAreArray(first_frames));
  }
}

TEST_F(ShotTest, DetectsCutsInAMillionFrames) {
  const scene::Scene scene = load_scene(make_background(make_multiples(2'500, 400), 3), 1'000'000);
  const FrameRange shot = ShotDetector(scene).find_shot_range(777'777);
  EXPECT_EQ(shot.first, 777'500);
  EXPECT_EQ(shot.last, 779'999);
}

TEST_F(ShotTest, DetectsAPanThatOccludesAStaticShot) {
  const std::string layers = R"({"sprite": "0.png"}, {"sprite": "1.png", "scale": 3,
      "position": {"from": [-9, -9], "to": [-99, -9]},
      "visible": [{"frame": 0, "value": false}, {"frame": 70, "value": true}]})";
  EXPECT_THAT(find_first_frames(load_scene(layers, 200)), ElementsAre(0, 70));
}

TEST_F(ShotTest, FindsNoCutWithoutALargeStaticChange) {
  for (const std::string& layers : std::vector<std::string>{
           R"({"sprite": "0.png"})",
           R"({"sprite": "0.png", "scale": 3, "position": {"from": [-9, -9], "to": [-99, -9]}})",
           R"({"sprite": "0.png"}, {"sprite": "1.png", "position": {"from": [-64, 0], "to": [64, 0]}})",
           R"({"sprite": "sparse.png", "visible": [{"frame": 0, "value": false}, {"frame": 70, "value": true}]})",
           make_background(make_multiples(1, 200), 3), make_background(make_multiples(2, 100), 2)}) {
    EXPECT_THAT(find_first_frames(load_scene(layers, 200)), ElementsAre(0)) << layers;
  }
}

TEST_F(ShotTest, RandomCutsEqualAFullRedrawInAnyFrameOrder) {
  EXPECT_TRUE(rc::check([&] {
    const auto generate_list = [](int max_value) {
      return *rc::gen::resize(6, rc::gen::container<std::vector<int>>(
                                     rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, max_value + 1))));
    };
    std::vector<int> first_frames{0};
    for (const int extra_length : generate_list(40)) first_frames.push_back(first_frames.back() + 1 + extra_length);
    const scene::Scene scene = load_scene(make_background(first_frames, 3), first_frames.back() + 20);
    const Renderer renderer(scene);
    const output::PngFrameSource png_source(renderer, output::Compression::fast);
    output::PngFrameSource::Context context;
    int previous_frame = 0;
    image::RgbaImage pixels = renderer.render_frame(previous_frame, context.render);

    for (const int frame : generate_list(scene.get_frame_count() - 1)) {
      const image::RgbaImage expected = raster::rasterize_image(scene::build_draw_list(scene, frame), scene.size);
      renderer.render_region(frame, renderer.compute_damage(previous_frame, frame, context.render), context.render,
                             pixels);
      RC_ASSERT(describe_image_difference(pixels, expected) == "");
      RC_ASSERT(describe_image_difference(renderer.render_frame(frame, context.render), expected) == "");
      RC_ASSERT(describe_image_difference(image::decode_image(png_source.encode_png(frame, context), "a.png"),
                                          expected) == "");
      previous_frame = frame;
    }
  }));
}

TEST_F(ShotTest, PngBytesAreIndependentOfRangeAndThreadCount) {
  const scene::Scene scene = load_scene(make_background({0, 30, 34, 60, 90}, 3), 120);
  const auto encode_frames = [&](FrameRange frames, int thread_count) {
    const Renderer renderer(scene);
    const output::PngFrameSource png_source(renderer, output::Compression::fast);
    std::vector<std::string> files(scene.get_frame_count());
    run_with_thread_count(thread_count, [&] {
      for_each_frame<output::PngFrameSource::Context>(frames, [&](int frame, auto& context) {
        files[frame] = view_as_text(png_source.encode_png(frame, context));
      });
    });
    return files;
  };
  const std::vector<std::string> files = encode_frames({0, 119}, 4);
  for (int frame = 0; frame < 120; frame += 3)
    EXPECT_TRUE(encode_frames({frame, frame}, 1)[frame] == files[frame]) << frame;
}

struct CountedValue {
  explicit CountedValue(std::atomic<int>* construction_count) {
    if (construction_count == nullptr) throw std::invalid_argument("construction_count is null");
    parallel_for(100, [&](std::size_t) { ++task_count; });
    ++*construction_count;
  }

  std::atomic<int> task_count = 0;
};

TEST(ShotCache, ConcurrentCallersShareOneCompleteValueOrItsException) {
  std::atomic<int> construction_count = 0;
  ShotCache<CountedValue> cache;
  run_with_thread_count(4, [&] {
    parallel_for(50, [&](std::size_t) {
      EXPECT_EQ(cache.get_or_create_value({0, 9}, &construction_count)->task_count, 100);
      EXPECT_THROW(cache.get_or_create_value({10, 19}, nullptr), std::invalid_argument);
    });
  });
  EXPECT_EQ(construction_count, 1);
}

TEST(ShotCache, RetainsOnlyReferencedValuesAndTheTwoNewest) {
  std::atomic<int> construction_count = 0;
  ShotCache<CountedValue> cache;
  const auto first_value = cache.get_or_create_value({0, 0}, &construction_count);
  std::vector<std::weak_ptr<const CountedValue>> values;
  for (int frame = 1; frame <= 20; ++frame)
    values.push_back(cache.get_or_create_value({frame, frame}, &construction_count));

  for (std::size_t i = 0; i < values.size(); ++i) EXPECT_EQ(values[i].expired(), i < 18) << i;
  EXPECT_EQ(cache.get_or_create_value({0, 0}, &construction_count), first_value);
}

}  // namespace
}  // namespace kadr::render
