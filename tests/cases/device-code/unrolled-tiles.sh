# A nest of loops that pragmas would unroll into tens of thousands of instructions stays short on the CPU, and is right.
cat >main.cpp <<'END'
#include <sycl/sycl.hpp>
constexpr int size = 16, items = 40;

inline int product(const int *in, int item) {
  int tile[size][size] = {}, sum = 0;
  for (int part = 0; part < 4; ++part)
#pragma unroll
    for (int row = 0; row < size; ++row)
#pragma unroll
      for (int column = 0; column < size; ++column)
#pragma unroll
        for (int k = 0; k < 4; ++k) tile[row][column] += in[item * row + k + part] * in[item * column + k];
  for (int step = 0; step < 9; ++step) sum += tile[(item + step) % size][step];
  return sum;
}

int main() {
  sycl::queue q(sycl::cpu_selector_v);
  int *in = sycl::malloc_shared<int>(size * items, q), *out = sycl::malloc_shared<int>(items, q);
  for (int i = 0; i < size * items; ++i) in[i] = i * 7 % 31;
  q.parallel_for(items, [=](std::size_t i) { out[i] = product(in, i); }).wait();
  for (int i = 0; i < items; ++i)
    if (out[i] != product(in, i)) return 1;
}
END
attrcc -O1 -fsycl-targets=spir64_x86_64 main.cpp -o program
./program
longest=$(nm -S -t d --size-sort program | awk '/id_[0-9a-f]+.*cpu_/ { size = $2 + 0 } END { print size }')
test "$longest" -lt 8000 || { echo "$longest bytes of code"; exit 1; }
echo ok
