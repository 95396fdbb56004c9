#pragma once

#include "encode/animation_encoder.h"
#include "io/atomic_file_writer.h"
#include "scene/scene.h"

namespace kadr::output {

/// Mixes the scene's audio clips to exactly the duration of `frames`. The result reads the samples that this function
/// appends to `sample_file`, which must be empty. Throws if a clip is corrupt.
encode::AudioMix build_audio_mix(const scene::Scene& scene, FrameRange frames, io::AtomicFileWriter& sample_file);

}  // namespace kadr::output
