#pragma once

#include "formats/source.hpp"
#include "formats/ternary/weights.hpp"

namespace myelin::formats {

/// The scale rule that a Hugging Face config.json sets. Throws FormatError if it sets none.
ScaleChoice parse_bitnet_config(Source source);

}  // namespace myelin::formats
