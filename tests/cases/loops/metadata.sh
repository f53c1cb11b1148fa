# Each loop gets the effects of its own attributes, and no other loop does.
cat >main.cpp <<'END'
#include <sycl/sycl.hpp>
#define TWO(first, second) first for (int i = 0; i < n; ++i) a[i] += 1; second for (int i = 0; i < n; ++i) a[i] *= 3;
#define KERNEL(name) q.single_task<class name>
struct span { int *from, *to; int *begin() const { return from; } int *end() const { return to; } };

template <int N> constexpr void scale(int *a, int n) {
  [[clang::loop_unroll(N + 1)]] for (int i = 0; i < n; ++i) a[i] *= N + 2;
}
constexpr int scaled() { int a[1] = {1}; scale<1>(a, 1); return a[0]; }
static_assert(scaled() == 3);

void launch(sycl::queue &q, int *a, int *b, int n) {
  KERNEL(forms)([=] {
    [[clang::loop_unroll]] for (int i = 0; i < n; ++i) a[i] += 1;
    [[clang::loop_unroll(1)]] for (int &x : span{a, b}) x *= 3;
    int i = 0;
    [[clang::loop_unroll(3)]] while (i < n) a[i++] ^= 5;
    [[clang::loop_unroll(1LL << 40)]] do a[--i] -= 7; while (i > 0);
  });
  KERNEL(nest)([=] {
    [[clang::loop_unroll(2)]] for (int i = 0; i < n; ++i) for (int j = 0; j < n; ++j) [[clang::loop_unroll(5)]] for (int k = 0; k < n; ++k) a[i] += b[j + k];
  });
  KERNEL(macro)([=] { TWO(, [[clang::loop_unroll(6)]]) TWO([[clang::loop_unroll(7)]], ) });
  KERNEL(instances)([=] {
    scale<0>(a, n), scale<3>(a, n);
    auto generic = [=](auto x) { [[clang::loop_unroll(sizeof x)]] for (int i = 0; i < n; ++i) a[i] += x; };
    generic(short(1)), generic(1L);
  });
  KERNEL(once)([=] {
    for (int i = 0; i < n; ++i) {
      [[clang::loop_unroll(2)]] do a[i] += 1; while (false);
      [[clang::loop_unroll(3)]] while (b[i]) { b[i] = 0; break; }
    }
  });
  KERNEL(pragmas)([=] {
#pragma unroll 4
    [[intel::max_concurrency(3)]] for (int i = 0; i < n; ++i) a[i] += 1;
#pragma nounroll
    [[clang::loop_unroll(2)]] for (int i = 0; i < n; ++i) a[i] *= 3;
#pragma clang loop vectorize_width(4)
    [[]] [[intel::initiation_interval(2)]] for (int i = 0; i < n; ++i) a[i] -= 5;
    [[intel::disable_loop_pipelining]] for (int i = 0; i < n; ++i) a[i] ^= 7;
  });
  KERNEL(promise)([=] {
    [[intel::ivdep]] for (int i = 0; i < n; ++i) a[b[i]] += 1;
    [[intel::ivdep(a), intel::ivdep()]] [[intel::ivdep(4)]] for (int i = 0; i < n; ++i) a[b[i]] *= 3;
  });
  KERNEL(limited)([=] {
    constexpr int near = 4;
    const span both{a, b};
    [[intel::ivdep(near)]] for (int i = 0; i < n; ++i) a[b[i]] += 1;
    [[intel::ivdep(0), intel::ivdep(1)]] for (int i = 0; i < n; ++i) a[b[i]] *= 3;
    [[intel::ivdep(a)]] [[intel::ivdep(b, 8)]] for (int i = 0; i < n; ++i) a[b[i]] -= 5;
    [[intel::ivdep(2 * near, both.from)]] for (int i = 0; i < n; ++i) a[b[i]] ^= 7;
  });
}
END
cat >expected <<'END'
forms: (unroll.enable) (unroll.disable) (unroll.count 3) (unroll.count 1024)
nest: (unroll.count 2) () (unroll.count 5)
macro: () (unroll.count 6) (unroll.count 7) ()
instances: (unroll.disable) (unroll.count 4) (unroll.count 2) (unroll.count 8)
once: ()
pragmas: (unroll.count 4 max_concurrency.count 3) (unroll.count 2) (vectorize.width 4 vectorize.scalable.enable false vectorize.enable true ii.count 2) (intel.pipelining.enable 0)
promise: (parallel_accesses) (parallel_accesses)
limited: () () () ()
END

# Prints each kernel's name, and the properties of each of its loops in parentheses.
hints() {
  awk '/^define/ { sub(/P19id_.*/, ""); sub(/.*E[0-9]+/, ""); names[++kernels] = $0 }
    /!llvm.loop !/ { loops[kernels] = loops[kernels] " " $NF }
    /^![0-9]+ = / { id = $1; sub(/^[^{]*[{]/, ""); sub(/[}]$/, ""); nodes[id] = $0 }
    END {
      for (k = 1; k <= kernels; ++k) {
        line = names[k] ":"
        for (l = 1; l <= split(loops[k], ids, " "); ++l) {
          all = ""
          for (p = 2; p <= split(nodes[ids[l]], list, ", "); ++p) {
            text = nodes[list[p]]
            if (text !~ /^!"llvm.loop/ || text ~ /mustprogress|followup/) continue
            gsub(/!"llvm.loop.|"|, i[0-9]+|, ![0-9]+/, "", text)
            all = all (all ? " " : "") text
          }
          line = line " (" all ")"
        }
        print line
      }
    }'
}
attrcc -Wall -Werror --emit=llvm main.cpp -o - | hints | diff expected -
attrcc -E main.cpp -o main.ii
attrcc -g --emit=llvm main.ii -o - | hints | diff expected -
echo ok
