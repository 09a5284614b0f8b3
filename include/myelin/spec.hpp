// Exact definitions and error bounds. Link myelin::spec.
#pragma once

#include <myelin/spec/primitives.hpp>
#include <myelin/spec/routing.hpp>
#include <myelin/spec/sat.hpp>
#include <myelin/spec/similarity.hpp>
#include <myelin/spec/spiking.hpp>
#include <myelin/spec/ternary.hpp>
#include <myelin/spec/transformer.hpp>
#include <myelin/spec/violation.hpp>
