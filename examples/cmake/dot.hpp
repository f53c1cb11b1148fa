#pragma once
#include <vector>

double dot(const std::vector<double> &a, const std::vector<double> &b);
