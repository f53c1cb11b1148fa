// What looks like illegal device code, and is not.
// modes: 2020
// prints: 120 3 7 2 9 5 1 4
#include <sycl/sycl.hpp>
#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <tuple>
#include <variant>
constexpr int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
struct Shape { virtual int corners() const { return 0; } };
struct Triangle final : Shape { int corners() const override { return 3; } };
struct Root { int value = 4; };
struct Left : virtual Root {};
struct Diamond : Left {};
int host_counter;
void host_only() { throw ++host_counter; }
int main() {
  sycl::queue q;
  int *v = sycl::malloc_shared<int>(8, q);
  v[0] = 1;
  q.single_task([=] {
     int one = v[0];
     constexpr int folded = factorial(5);
     v[0] = folded;
     v[1] = Triangle().corners();
     new (&v[2]) int(7);
     v[3] = std::array<int, 2>{1, 2}.at(one);
     v[4] = std::visit([](auto n) { return int(n); }, std::variant<int, float>(std::optional<int>(9).value()));
     v[5] = std::get<0>(std::make_tuple(std::max(5, one), 2.5L == 0));
     const char *words[] = {"other", "word"};
     v[6] = std::strlen(words[one]) == 4 && std::memcmp(words[one], "word", 3 + one) == 0;
     v[7] = static_cast<const Left &>(Diamond()).value;
   }).wait();
  for (int i = 0; i < 8; ++i) std::printf("%d%c", v[i], i == 7 ? '\n' : ' ');
}
