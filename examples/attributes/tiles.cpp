// Sums a matrix tile by tile. Its attributes reach the kernel in SYCL 1.2.1 and SYCL 2020 by different rules:
//
//   attrcc -sycl-std=2017 --explain-kernels tiles.cpp
//   attrcc -sycl-std=2020 --explain-kernels tiles.cpp
#include <sycl/sycl.hpp>

#include <cstdio>
#include <numeric>
#include <vector>

constexpr std::size_t tile = 8, side = 256;

// The first attribute reaches a calling kernel in SYCL 1.2.1 only; the second never does.
[[intel::kernel_args_restrict, intel::loop_fuse(2)]] int sum_tile(const sycl::local_accessor<int, 2> &cells) {
  int sum = 0;
  for (std::size_t row = 0; row < tile; ++row)
    for (std::size_t column = 0; column < tile; ++column) sum += cells[row][column];
  return sum;
}

int main() {
  sycl::queue queue;
  std::vector<int> ones(side * side, 1), sums(side * side / (tile * tile));
  {
    sycl::buffer<int, 2> matrix(ones.data(), {side, side});
    sycl::buffer<int> results(sums);
    queue.submit([&](sycl::handler &handler) {
      sycl::accessor in(matrix, handler, sycl::read_only);
      sycl::accessor out(results, handler, sycl::write_only, sycl::no_init);
      sycl::local_accessor<int, 2> cells({tile, tile}, handler);
      handler.parallel_for<class SumTiles>(
          sycl::nd_range<2>({side, side}, {tile, tile}),
          [=](sycl::nd_item<2> item) [[sycl::reqd_work_group_size(tile, tile)]] {
            cells[item.get_local_id()] = in[item.get_global_id()];
            sycl::group_barrier(item.get_group());
            if (item.get_group().leader()) out[item.get_group_linear_id()] = sum_tile(cells);
          });
    });
  }
  int total = std::accumulate(sums.begin(), sums.end(), 0);
  std::printf("%s summed %zu tiles to %d\n", queue.get_device().get_info<sycl::info::device::name>().c_str(),
              sums.size(), total);
  return total != side * side;
}
