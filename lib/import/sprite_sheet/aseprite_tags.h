#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "import/sprite_sheet/frame_name.h"
#include "io/json.h"

namespace kadr::sprite_sheet {

/// The frames of an export that an entry of `frameTags` refers to.
struct ResolvedTag {
  io::JsonField field;
  std::string name;  ///< The tag's name, or "source/tag" for one of several source files or layers.
  std::size_t first_index = 0;
  std::size_t frame_count = 0;
  std::optional<Diagnostic> error;  ///< Set if `frame_count` is 0.
};

struct AsepriteExport {
  std::span<const FrameName> frames;
  std::string version;
  bool has_sorted_keys = false;  ///< A JSON formatter has discarded the order of the source files.
  int last_source_frame = 0;     ///< A lower bound, from metadata other than the tags.
};

/// Maps `tags` to exported frames. `from` and `to` count the frames of the source file, whichever frames the
/// export contains, whereas the number in a frame name counts from 0 in each exported file, layer or tag.
std::vector<ResolvedTag> resolve_aseprite_tags(const io::JsonField& tags, const AsepriteExport& sheet);

}  // namespace kadr::sprite_sheet
