#pragma once

#include <myelin/verify/op_list.hpp>

namespace example {

myelin::verify::Op row_sum_op();

}  // namespace example
