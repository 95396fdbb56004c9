#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>

#include "inspect/key_matrix.h"
#include "inspect/report.h"
#include "raster/compositor.h"
#include "scene/evaluation_observer.h"
#include "support/image_matchers.h"
#include "support/points.h"
#include "support/scene_directory.h"

namespace kadr::scene {
namespace {

using testing::ElementsAre;

/// A 16x16 composition with a camera, a background, a static sprite, a matte and a sprite that leaves the canvas.
std::shared_ptr<const Composition> load_inset(std::string_view background = "#204060") {
  return std::make_shared<const Scene>(SceneDirectory().load_json(std::format(
      R"({{"size": [16, 16], "background": "{}", "last_frame": 10, "camera": {{"position": [6, 8]}}, "layers": [
        {{"name": "static", "sprite": "dot.png", "tint": "#ff8000"}},
        {{"sprite": "dot.png", "position": [2, 2], "tint": "#0000ff", "blend": "multiply"}},
        {{"sprite": "dot.png", "position": [-2, 1], "tint": "#00ff00", "clip": "static"}},
        {{"sprite": "dot.png", "position": {{"from": [-6, 14], "to": [14, 14]}}}}]}})",
      background)));
}

/// An instance of `source` whose local time is `time + offset`.
Layer make_instance(std::shared_ptr<const Composition> source, Time offset, const motion::LayerPose& pose = {}) {
  const motion::Track<Time> local_time({{-49, offset - 49}, {98, offset + 98}});
  return {.name = "instance", .rest_pose = pose, .content = Precomposition{std::move(source), local_time}};
}

Scene make_scene(PixelSize size, std::vector<Layer> layers, const Color& background = kTransparent) {
  Scene scene;
  scene.size = size;
  scene.background.color = background;
  scene.layers = std::move(layers);
  for (std::uint32_t i = 0; i < scene.layers.size(); ++i) scene.root_group.layer_indices.push_back(i);
  return scene;
}

image::RgbaImage render_image(const Composition& composition, Time time) {
  return raster::rasterize_image(build_draw_list(composition, time), composition.size);
}

/// A copy of `instance` whose content is a sprite of its source rendered at `local_time`.
Layer convert_to_sprite(Layer instance, Time local_time) {
  const auto texture = std::make_shared<const raster::Texture>(
      render_image(*std::get<Precomposition>(instance.content).source, local_time));
  instance.content = std::make_shared<const SpriteLayer>(SpriteLayer{{CelList({Cel{texture}})}});
  return instance;
}

TEST(Evaluation, InterpolatesLayersBonesAndCameraAtSubframeTimes) {
  const Scene scene = SceneDirectory().load_layers(
      R"({"sprite": "dot.png", "position": {"from": [0, 0], "to": [40, 8]}, "opacity": {"from": 1, "to": 0}},
         {"skeleton": {"bones": [{"name": "arm", "length": 10, "angle": {"from": 0, "to": 80}}]}, "camera": false})",
      R"("last_frame": 4, "camera": {"zoom": {"from": 1, "to": 3}},)");
  for (const Time time : {-0.5, 0.25, 1.5, 3.875, 4.5}) {
    const double fraction = std::clamp(time / 4, 0.0, 1.0);
    const double radians = 80 * fraction * std::numbers::pi / 180;
    const std::vector<inspect::InspectedLayer> layers = inspect::inspect_frame(scene, time);
    const Vec2 center{32, 32};
    EXPECT_THAT(layers[0].draws[0].vertices[0],
                IsNearPoint(center + (Vec2{40, 8} * fraction - center) * (1 + 2 * fraction)));
    EXPECT_DOUBLE_EQ(layers[0].draws[0].color.a, 1 - fraction);
    EXPECT_THAT(layers[1].bones[0].tip, IsNearPoint({10 * std::cos(radians), -10 * std::sin(radians)}));
  }
}

TEST(Evaluation, ReplacesOutputWithTheSameDrawsWithOrWithoutObserver) {
  struct LayerCounter final : EvaluationObserver {
    void enter_layer(const Layer&) override { ++layer_count; }
    void leave_layer() override {}
    void observe_skeleton(const PosedSkeleton&) override {}
    void observe_draw(const raster::Draw&, const DrawOrigin&) override {}
    int layer_count = 0;
  } observer;
  const auto groups = std::make_shared<const Scene>(SceneDirectory().load_layers(R"(
    {"visible": false, "layers": [{"sprite": "dot.png"}]}, {"opacity": 0, "layers": [{"sprite": "dot.png"}]},
    {"opacity": 0.5, "layers": [{"sprite": "dot.png"}]})"));
  const Scene scene = make_scene({16, 16}, {make_instance(groups, 0), make_instance(load_inset(), 0, {.angle = 9}),
                                            make_instance(load_inset(), 0, {.visible = 0})});
  raster::DrawList draws(3);
  build_draw_list(scene, 2.5, draws, &observer);
  EXPECT_TRUE(draws == build_draw_list(scene, 2.5));
  EXPECT_EQ(observer.layer_count, 3 + 6 + 4 + 4);
}

TEST(ActiveRange, IncludesStartAndExcludesEndForStaticDrawsAndMattes) {
  Scene scene = SceneDirectory().load_layers(R"({"layers": [{"name": "matte", "sprite": "dot.png"}]},
    {"sprite": "dot.png", "position": [0, 9]}, {"sprite": "dot.png", "tint": "#ff0000", "clip": "matte"})");
  scene.layers[0].active_range = scene.layers[2].active_range = {2, 4.5};
  ASSERT_NE(scene.layers[2].static_draw, nullptr);
  for (const auto& [time, is_active] : {std::pair(1.99, false), {2 - 1e-12, true}, {4.49, true}, {4.5, false}}) {
    const image::RgbaImage frame = render_image(scene, time);
    EXPECT_EQ(frame.get_pixel(0, 0), is_active ? (Rgba{255, 0, 0, 255}) : Rgba{}) << time;
    EXPECT_EQ(frame.get_pixel(0, 9).a, is_active ? 255 : 0) << time;
    EXPECT_EQ(inspect::inspect_frame(scene, time)[0].draws.size(), is_active ? 1 : 0) << time;
  }
}

TEST(Precomposition, RendersLikeASpriteOfItsSourceAtTheLocalTime) {
  for (const char* background : {"#204060", "#00000000"}) {
    const auto inset = load_inset(background);
    std::vector<Layer> instances{
        make_instance(inset, -3),
        make_instance(inset, 6, {.position = {20, 3}, .opacity = 0.5, .tint = {1, 0.5, 0, 1}}),
        make_instance(inset, 1.25, {.position = {18, 20}, .angle = 90, .blend = BlendMode::add}),
        make_instance(inset, 0, {.position = {22, 22}}), make_instance(inset, 2, {.position = {14, 8}})};
    instances[3].clip = PolygonTrack::make_constant({{0, 0}, {30, 0}, {30, 40}, {0, 40}});
    instances[4].clip = Matte{1};
    std::vector<Layer> sprites;
    for (const Time local_time : {0.0, 9.0, 4.25, 3.0, 5.0})
      sprites.push_back(convert_to_sprite(instances[sprites.size()], local_time));
    const Color gray{0.5, 0.5, 0.5, 1};
    EXPECT_THAT(render_image(make_scene({40, 40}, instances, gray), 3),
                IsNearImage(render_image(make_scene({40, 40}, sprites, gray), 3), 1));
    EXPECT_THAT(render_image(make_scene({16, 16}, {instances[0]}, gray), 3),
                IsNearImage(render_image(make_scene({16, 16}, {sprites[0]}, gray), 3), 1));
  }
}

TEST(Precomposition, AntialiasesItsOutlineOnce) {
  const Scene scene = make_scene({20, 20}, {make_instance(load_inset(), 0, {.position = {0.5, 0}})});
  EXPECT_NEAR(render_image(scene, 0).get_pixel(0, 10).a, 128, 1);
  EXPECT_NEAR(render_image(scene, 0).get_pixel(0, 15).a, 128, 1);  // A sprite overlaps the background here.
}

TEST(Precomposition, FullFrameShotsProduceTheDrawsOfTheirSource) {
  const auto inset = load_inset();
  Scene scene = make_scene({16, 16}, {make_instance(inset, 0), make_instance(inset, -11)});
  scene.layers[0].active_range = {0, 11};
  scene.layers[1].active_range = {11, 22};
  for (int frame = 0; frame < 22; ++frame)
    EXPECT_TRUE(build_draw_list(scene, frame) == build_draw_list(*inset, frame % 11)) << frame;
}

TEST(Precomposition, NestedInstancesComposeTimeTransformAndColor) {
  const auto middle = std::make_shared<const Scene>(
      make_scene({32, 32}, {make_instance(load_inset(), 2, {.position = {1, 0}, .opacity = 0.5})}));
  const Scene scene = make_scene({64, 64}, {make_instance(middle, 0.5, {.scale = {2, 2}, .tint = {1, 0, 1, 0.5}})});
  const std::vector<inspect::InspectedLayer> layers = inspect::inspect_frame(scene, 1);
  EXPECT_THAT(layers.back().ancestors, ElementsAre(&scene.layers[0], &middle->layers[0]));
  // The local time is 3.5, and the inset's camera adds 2 to x.
  EXPECT_THAT(layers.back().draws[0].vertices[0], IsNearPoint({2 * (1 + 2 - 6 + 2 * 3.5), 2 * 14}));
  EXPECT_EQ(layers.back().draws[0].color, (Color{1, 0, 1, 0.25}));
}

TEST(Precomposition, EachInstanceHasItsOwnKeyMatrixAndLayerTree) {
  const auto arm = std::make_shared<const Scene>(SceneDirectory().load_layers(
      R"({"name": "arm", "skeleton": {"bones": [{"name": "a", "length": 1e5, "angle": {"from": 0, "to": 100}}]}})",
      R"("last_frame": 10,)"));
  Scene scene = make_scene({64, 64}, {make_instance(arm, 0), make_instance(arm, 5)});
  scene.last_frame = 2;
  const std::vector<inspect::KeyMatrix> matrices = inspect::compute_key_matrices(scene);
  ASSERT_EQ(matrices.size(), 2);
  EXPECT_DOUBLE_EQ(matrices[0].links[0].last_angle, 20);
  EXPECT_DOUBLE_EQ(matrices[1].links[0].last_angle, 70);
  std::string report;
  inspect::write_inspection_text(scene, {}, [&](std::string_view text) { report += text; });
  EXPECT_THAT(report, testing::HasSubstr("  instance: composition 64x64\n    arm: skeleton, 1 bone\n"));
  EXPECT_THAT(report, testing::HasSubstr("70    100000\n"));
}

}  // namespace
}  // namespace kadr::scene
