// The readers that open_vectors chooses from.
#pragma once

#include "formats/similarity/vectors.hpp"

namespace myelin::formats {

std::unique_ptr<VectorFile> open_npy_vectors(std::unique_ptr<InputFile> file);
std::unique_ptr<VectorFile> open_index_vectors(std::unique_ptr<InputFile> file);
/// .bvecs if `of_bytes`, and else .fvecs.
std::unique_ptr<VectorFile> open_vecs(std::unique_ptr<InputFile> file, bool of_bytes);
/// "ROWS DIM", a word, and then bytes that no number in text has, unless its name says binary.
bool looks_like_binary_word2vec(std::string_view text, std::string_view extension);
std::unique_ptr<VectorFile> open_binary_word2vec(std::unique_ptr<InputFile> file);
std::unique_ptr<VectorFile> open_text_vectors(std::unique_ptr<InputFile> file,
                                              const VectorHints& hints);

}  // namespace myelin::formats
