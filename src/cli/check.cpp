#include "cli/command.hpp"

namespace myelin::cli {

Command check_command(const verify::OpList& /*ops*/) { return {"check", "Not written yet"}; }

}  // namespace myelin::cli
