// Build and run with: attrcc main.cpp -o squares && ./squares
// prints: 0 1 4 9 16 25 36 49
#include "launch.hpp"

#include <cstdio>

int main() {
  tiny::machine machine;
  int *squares = machine.allocate<int>(8);
  machine.for_each<class square>(8, [=](size_t i) { squares[i] = int(i * i); });
  for (int i = 0; i < 8; ++i) std::printf(i < 7 ? "%d " : "%d\n", squares[i]);
  tiny::check(attrrt_free(squares));
}
