#pragma once

#include <cstdint>

#include "formats/source.hpp"

namespace myelin::formats {

/// The CRC-32 of zlib and PNG. `before` is that of the bytes that came before these.
std::uint32_t crc32(ByteView bytes, std::uint32_t before = 0);

}  // namespace myelin::formats
