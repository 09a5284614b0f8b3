#include "formats/error.hpp"

#include "formats/text.hpp"

namespace myelin::formats {

FormatError::FormatError(const std::string& problem) : std::runtime_error(printable(problem)) {}

FormatError::FormatError(std::string_view file, std::string_view problem)
    : FormatError(std::string(file).append(": ").append(problem)) {}

FormatError::FormatError(std::string_view file, std::string_view field, std::size_t offset,
                         std::string_view problem)
    : FormatError(file, std::string(field) + " at byte " + std::to_string(offset) + ": " +
                            std::string(problem)) {}

}  // namespace myelin::formats
