// Scalar references, seeded inputs and comparison. Link myelin::oracle, which needs nothing else.
#pragma once

#include <myelin/oracle/compare.hpp>
#include <myelin/oracle/floats.hpp>
#include <myelin/oracle/inputs.hpp>
#include <myelin/oracle/philox.hpp>
#include <myelin/oracle/primitives.hpp>
#include <myelin/oracle/routing.hpp>
#include <myelin/oracle/sat.hpp>
#include <myelin/oracle/similarity.hpp>
#include <myelin/oracle/spiking.hpp>
#include <myelin/oracle/ternary.hpp>
#include <myelin/oracle/transformer.hpp>
