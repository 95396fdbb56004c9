#pragma once

#include <cstddef>

/// Input that exceeds a limit is rejected. docs/guarantees.md documents the values.
namespace kadr::limits {

inline constexpr int kMaxImageDimension = 16'384;
inline constexpr int kMaxJpegScanCount = 100;
inline constexpr int kMaxFrameCount = 10'000'000;
inline constexpr std::size_t kMaxTextFileBytes = std::size_t{64} << 20;
inline constexpr std::ptrdiff_t kMaxJsonValueCount = 5'000'000;
inline constexpr std::size_t kMaxJsonDepth = 200;
inline constexpr std::size_t kMaxLayerCount = 200'000;
inline constexpr std::size_t kMaxBoneCount = 20'000;
inline constexpr std::size_t kMaxMeshVertexCount = 200'000;
inline constexpr std::size_t kMaxIncludeDepth = 32;
/// JSON values in a scene's layers, with each included file counted every time that it is included.
inline constexpr std::size_t kMaxIncludedValueCount = 20'000'000;
inline constexpr std::size_t kMaxGroupDepth = 100;
/// Vertices and cels generated for a scene's grids and morph handles.
inline constexpr std::size_t kMaxGeneratedItemCount = 3'000'000;
/// Bones and parts, summed over all skeleton layers.
inline constexpr std::size_t kMaxPosedItemCount = 5'000'000;
inline constexpr std::size_t kMaxCelCount = 100'000;
inline constexpr std::size_t kMaxPlayEntryCount = 10'000;
inline constexpr std::size_t kMaxMorphChannelCount = 256;
/// Layers in a chain where each uses the next as its matte.
inline constexpr std::size_t kMaxMatteChainLength = 8;
/// Pivot changes in one layer, excluding repetitions of a periodic cycle.
inline constexpr std::size_t kMaxPivotChangeCount = 200'000;
inline constexpr int kMaxSpeechSeconds = 12 * 3600;
inline constexpr int kMinSampleRate = 1000;
inline constexpr int kMaxSampleRate = 1'000'000;

/// The maximum absolute value of a number in an input file.
inline constexpr double kMaxNumberMagnitude = 1e9;

}  // namespace kadr::limits
