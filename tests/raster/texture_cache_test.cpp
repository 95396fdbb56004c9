#include "raster/texture_cache.h"

#include <gmock/gmock.h>

#include <array>
#include <atomic>
#include <memory>
#include <stdexcept>
#include <vector>

#include "core/parallel.h"
#include "raster/base_frame.h"

namespace kadr::raster {
namespace {

using testing::Each;

constexpr PixelSize kImageSize{32, 32};
constexpr int kTextureCount = 12;

Rgba get_image_color(int index) { return {static_cast<std::uint8_t>(20 * index), 7, 9, 255}; }

/// Deferred textures of one colour each, in a cache with a budget of two textures.
class TextureCacheTest : public testing::Test {
 protected:
  TextureCacheTest() {
    for (int i = 0; i < kTextureCount; ++i) {
      const auto decode = [this, i] {
        ++decode_counts[i];
        return image::RgbaImage(kImageSize, get_image_color(i));
      };
      textures.push_back(std::make_unique<const Texture>(kImageSize, decode, cache));
    }
  }

  std::vector<int> get_decode_counts() const { return {decode_counts.begin(), decode_counts.end()}; }
  DrawList make_draw_list(int index) const { return {Draw{SpriteDraw{textures[index].get()}}}; }
  void pin_each_texture() const {
    for (const auto& texture : textures) texture->pin_texels();
  }

  std::shared_ptr<TextureCache> cache = std::make_shared<TextureCache>(2 * TextureLevel::estimate_bytes(kImageSize));
  std::array<std::atomic<int>, kTextureCount> decode_counts{};
  std::vector<std::unique_ptr<const Texture>> textures;
};

TEST_F(TextureCacheTest, EvictsTheLeastRecentlyUsedTexture) {
  EXPECT_EQ(textures[0]->get_size(), kImageSize);
  EXPECT_THAT(get_decode_counts(), Each(0));

  // The capacity is 3: the budget of 2, plus 1 pinned texture.
  for (const int index : {0, 1, 2, 0, 3, 0, 2, 1}) textures[index]->pin_texels();

  EXPECT_THAT(get_decode_counts(), testing::ElementsAre(1, 2, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0));
}

TEST_F(TextureCacheTest, KeepsPinnedTexelsAndCoverage) {
  const std::shared_ptr<const Texture> pinned = textures[5]->pin_texels();
  pin_each_texture();

  EXPECT_EQ(pinned->get_texel(3, 3).r, 100);
  EXPECT_TRUE(textures[0]->is_opaque());
  EXPECT_EQ(textures[0]->get_content_bounds(), PixelRect::from_size(kImageSize));
  EXPECT_THAT(get_decode_counts(), Each(1));
}

TEST_F(TextureCacheTest, KeepsAWorkingSetLargerThanTheBudget) {
  for (int frame = 0; frame < 3; ++frame) {
    std::vector<std::shared_ptr<const Texture>> pins;
    pins.reserve(textures.size());
    for (const auto& texture : textures) pins.push_back(texture->pin_texels());
  }
  EXPECT_THAT(get_decode_counts(), Each(1));
}

TEST_F(TextureCacheTest, RetriesAfterADecoderThrows) {
  int call_count = 0;
  const auto decode = [&] {
    if (++call_count == 1) throw std::runtime_error("read error");
    return image::RgbaImage(kImageSize, get_image_color(2));
  };
  const Texture texture(kImageSize, decode, cache);

  EXPECT_THROW(texture.pin_texels(), std::runtime_error);
  pin_each_texture();
  EXPECT_EQ(texture.pin_texels()->get_texel(0, 0).r, 40);
}

TEST_F(TextureCacheTest, ConcurrentFramesAreCorrectUnderEviction) {
  const std::array samples{make_draw_list(0)};
  const BaseFrame base_frame(samples, kImageSize);
  std::atomic<int> mismatch_count = 0;

  run_with_thread_count(4, [&] {
    parallel_for(600, [&](std::size_t frame) {
      const int index = static_cast<int>(frame * 5 % kTextureCount);
      RasterContext context;
      if (base_frame.render_image(make_draw_list(index), PixelRect::from_size(kImageSize), context) !=
          image::RgbaImage(kImageSize, get_image_color(index)))
        ++mismatch_count;
    });
  });

  EXPECT_EQ(mismatch_count, 0);
  EXPECT_EQ(decode_counts[0], 1) << "the base frame pins its textures";
  EXPECT_GT(decode_counts[1], 1);
}

TEST(ResidentTexture, PinHasNoReferenceCount) {
  const Texture texture(image::RgbaImage(kImageSize, get_image_color(1)));
  const std::shared_ptr<const Texture> pinned = texture.pin_texels();
  EXPECT_EQ(pinned.get(), &texture);
  EXPECT_EQ(pinned.use_count(), 0);
}

}  // namespace
}  // namespace kadr::raster
