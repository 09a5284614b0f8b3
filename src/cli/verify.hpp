#pragma once

#include <myelin/verify/op_list.hpp>

#include "cli/command.hpp"

namespace myelin::cli {

struct VerifyOptions {
  std::vector<std::string> names;
  std::optional<std::string> seed;
  std::optional<std::string> cases;
  std::optional<std::string> replay;
  std::optional<std::string> junit;
};

/// `myelin verify` on any list of ops. A failure's replay file goes to the current folder.
int verify_ops(const Common& common, const VerifyOptions& options, const verify::OpList& ops);

}  // namespace myelin::cli
