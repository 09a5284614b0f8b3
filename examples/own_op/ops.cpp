// `ops verify`, `ops run`, `ops check`, `ops mutate` and `ops bench`, for this project's ops.
#include <myelin/tool.hpp>

#include "row_sum_op.hpp"

int main(int argc, char** argv) {
  myelin::verify::OpList ops;
  ops.add(example::row_sum_op());
  return myelin::tool_main(argc, argv, ops);
}
