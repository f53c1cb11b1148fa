// What a stream prints, and that work-items' text never mixes.
#include "shared.hpp"

#include <unistd.h>

#include <set>
#include <sstream>

// What a command group writes to standard output.
template <class Group> std::string printed(sycl::queue &q, Group group) {
  std::FILE *file = std::tmpfile();
  const int saved = dup(1);
  dup2(fileno(file), 1);
  q.submit(group).wait();
  std::fflush(stdout);
  dup2(saved, 1);
  close(saved);
  std::rewind(file);
  std::string text;
  for (int c; (c = std::fgetc(file)) != EOF;) text += char(c);
  std::fclose(file);
  return text;
}

void write_through_a_copy(sycl::stream copy, int n) { copy << " copy " << n << '\n'; }

int main() {
  sycl::queue q;
  CHECK(printed(q, [](sycl::handler &h) {
          sycl::stream out(1024, 256, h);
          h.single_task([=] {
            out << "a long text, é " << -12 << ' ' << 1.5f << ' ' << 1e-7 << ' ' << true << sycl::endl;
            out << sycl::hex << sycl::showbase << short(-1) << sycl::oct << ' ' << 8 << sycl::dec << sycl::showpos << 3;
            out << sycl::noshowpos << sycl::fixed << sycl::setprecision(2) << sycl::setw(6) << sycl::half(0.25)
                << sycl::endl;
            out << sycl::int3(1, 2, 3) << ' ' << sycl::id{4, 5} << ' ' << static_cast<int *>(nullptr);
          });
        }) == "a long text, é -12 1.5 1e-07 true\n0xffff 010+3  0.25\n1, 2, 3 {4, 5} 0x0");

  std::istringstream lines(printed(q, [](sycl::handler &h) {
    sycl::stream out(16384, 64, h);
    h.parallel_for(sycl::nd_range<1>(200, 50), [=](sycl::nd_item<1> it) {
      const int n = int(it.get_global_id(0));
      out << "item " << n;
      it.barrier();
      write_through_a_copy(out, n);
    });
  }));
  std::multiset<std::string> found, expected;
  for (std::string line; std::getline(lines, line);) found.insert(line);
  for (int n = 0; n < 200; ++n) expected.insert("item " + std::to_string(n) + " copy " + std::to_string(n));
  CHECK(found == expected);

  // All that fits is printed, even a character at a time, and the rest is dropped.
  CHECK(printed(q, [](sycl::handler &h) {
          sycl::stream out(100, 8, h);
          h.parallel_for(sycl::range<1>(5000), [=](sycl::id<1>) { out << 'x'; });
        }) == std::string(100, 'x'));
}
