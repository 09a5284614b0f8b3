// The sizes at which the transformer kernels change their ways. Cases draw their shapes from these.
#pragma once

namespace myelin::bits {

/// The terms of a product that a block holds in shared memory at once.
inline constexpr unsigned kPanelDepth = 16;
/// A warp's columns in a tiled product are a multiple of this.
inline constexpr unsigned kPanelColumns = 64;

/// A product of up to so many rows is bound by reading b. A block takes some of them at once, and
/// gives each of its warps a chunk of the terms.
inline constexpr unsigned kMostThinRows = 64;
inline constexpr unsigned kThinBlockRows = 8;
inline constexpr unsigned kThinBlockWarps = 16;

/// The columns of a row that rms_norm keeps in the registers of a warp, in its two kernels, and of
/// a block.
inline constexpr unsigned kNormNarrowColumns = 256;
inline constexpr unsigned kNormWarpColumns = 1024;
inline constexpr unsigned kNormBlockColumns = 4096;

/// Attention of up to so many tokens a sequence spreads each one's keys over the device.
inline constexpr unsigned kMostDecodedTokens = 8;

}  // namespace myelin::bits
