// The whole library. Link myelin::myelin.
#pragma once

#include <myelin/context.hpp>
#include <myelin/error.hpp>
#include <myelin/primitives.hpp>
#include <myelin/recorder.hpp>
#include <myelin/routing.hpp>
#include <myelin/sat.hpp>
#include <myelin/similarity.hpp>
#include <myelin/spiking.hpp>
#include <myelin/ternary.hpp>
#include <myelin/transformer.hpp>
#include <myelin/webgpu.hpp>
