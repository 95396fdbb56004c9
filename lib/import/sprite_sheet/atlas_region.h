#pragma once

#include "import/sprite_sheet/sprite_sheet.h"

namespace kadr::sprite_sheet {

/// Reads an object with the keys "w" and "h".
PixelSize read_sheet_size(const io::JsonField& field);

/// Reads one entry of "frames", except for its name. Throws if the region exceeds `page_size`.
SheetCel read_atlas_region(const io::JsonField& frame, std::size_t page_index, PixelSize page_size);

/// Aseprite includes `--inner-padding` in `frame` but not in `spriteSourceSize`.
void remove_inner_padding(const io::JsonField& frame, SheetCel& cel);

}  // namespace kadr::sprite_sheet
