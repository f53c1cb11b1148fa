#include "dot.hpp"

#include <cstdio>

int main() { std::printf("%g\n", dot({1, 2, 3}, {4, 5, 6})); }
