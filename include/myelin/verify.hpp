// The op list, and the checks that walk it. Link myelin::verify.
#pragma once

#include <myelin/verify/check.hpp>
#include <myelin/verify/op_list.hpp>
