#include "cli/command.hpp"

namespace myelin::cli {

Command mutate_command(const verify::OpList& /*ops*/) { return {"mutate", "Not written yet"}; }

}  // namespace myelin::cli
