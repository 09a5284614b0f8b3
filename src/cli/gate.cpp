#include "cli/command.hpp"

namespace myelin::cli {

Command gate_command(const verify::OpList& /*ops*/) { return {"gate", "Not written yet"}; }

}  // namespace myelin::cli
