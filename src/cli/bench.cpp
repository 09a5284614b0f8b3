#include "cli/command.hpp"

namespace myelin::cli {

Command bench_command(const verify::OpList& /*ops*/) { return {"bench", "Not written yet"}; }

}  // namespace myelin::cli
