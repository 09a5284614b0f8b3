#pragma once

#include <span>

#include "budget/verdict.hpp"

namespace myelin::cli {

/// As a table.
void print_rows(const budget::Manifest& manifest);

void print_judgements(std::span<const budget::Judgement> rows, double budget_percent, bool json);

}  // namespace myelin::cli
