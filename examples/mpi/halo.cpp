// Diffusion on a ring that is divided among MPI ranks, which exchange their edge cells after each step:
//
//   OMPI_CXX=attrcc mpicxx -O2 halo.cpp -o halo && mpirun -n 2 ./halo
#include <sycl/sycl.hpp>

#include <mpi.h>

constexpr int cells = 1000, steps = 50;

double start(int cell) { return cell % 17; }
double blend(double left, double middle, double right) { return (left + 2 * middle + right) / 4; }

// The whole ring on the host, for comparison.
std::vector<double> expected(int size) {
  std::vector<double> now(size), next(size);
  for (int i = 0; i < size; ++i) now[i] = start(i);
  for (int step = 0; step < steps; ++step, now.swap(next))
    for (int i = 0; i < size; ++i) next[i] = blend(now[(i + size - 1) % size], now[i], now[(i + 1) % size]);
  return now;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int left = (rank + ranks - 1) % ranks, right = (rank + 1) % ranks;

  // Cells 0 and cells + 1 are the halo: copies of the neighbours' edges.
  sycl::queue queue{sycl::property::queue::in_order()};
  double *now = sycl::malloc_device<double>(cells + 2, queue), *next = sycl::malloc_device<double>(cells + 2, queue);
  queue.parallel_for(cells, [=](int i) { now[i + 1] = start(rank * cells + i); });

  // The edges go through the host, so any MPI library will do.
  auto shift = [&](int edge, int to, int halo, int from) {
    double value;
    queue.copy(now + edge, &value, 1).wait();
    MPI_Sendrecv_replace(&value, 1, MPI_DOUBLE, to, 0, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    queue.copy(&value, now + halo, 1).wait();
  };
  for (int step = 0; step < steps; ++step, std::swap(now, next)) {
    shift(cells, right, 0, left);
    shift(1, left, cells + 1, right);
    queue.parallel_for(cells, [=](int i) { next[i + 1] = blend(now[i], now[i + 1], now[i + 2]); });
  }

  std::vector<double> mine(cells), all = expected(cells * ranks);
  queue.copy(now + 1, mine.data(), cells).wait();
  int wrong = 0;
  for (int i = 0; i < cells; ++i) wrong += !(std::abs(mine[i] - all[rank * cells + i]) < 1e-12);
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) std::printf("%d ranks, %d wrong cells\n", ranks, wrong);

  sycl::free(now, queue);
  sycl::free(next, queue);
  MPI_Finalize();
  return wrong != 0;
}
