#pragma once

#include <span>

#include "automesh/silhouette_mesh.h"
#include "load/load_context.h"

namespace kadr::load {

/// Reads "vertices" and "triangles", or a "grid" that covers `bounds`.
automesh::TriangleMesh read_mesh(const JsonField& field, const Bounds& bounds, LoadContext& context);

/// Sets the mesh of every cel of `sprite`. Throws at `error_field` if that exceeds the limit of generated vertices.
void attach_mesh(const JsonField& error_field, const automesh::TriangleMesh& mesh, LoadContext& context,
                 scene::Sprite& sprite);

/// Reads the targets of a "morph" for a mesh with `vertices`. `LayerTrackReader` reads its channels.
motion::Morph read_morph(const JsonField& field, std::span<const Vec2> vertices, LoadContext& context);

}  // namespace kadr::load
