# Loop attributes change the code that devices run.
cat >main.cpp <<'END'
#include <sycl/sycl.hpp>
void launch(sycl::queue &q, float *a, const int *at, int n) {
  q.single_task([=] { ATTRIBUTE for (int i = 0; i < LENGTH; ++i) a[i] = a[at[i]] * a[i]; });
}
END
# Counts the multiplications in the kernel's first entry.
copies() {
  attrcc -O2 "-DATTRIBUTE=$1" "-DLENGTH=$2" --emit=ptx main.cpp -o main.ptx
  found=$(awk '/\.entry/ { ++entries } entries == 1 && /mul.*f32/ { ++count } END { print count }' main.ptx)
  test "$found" = "$3" || { echo "$1 gives $found copies of a body that runs $2 times"; exit 1; }
}
copies '' 6 6
copies '[[clang::loop_unroll(1)]]' 6 1
copies '[[clang::loop_unroll(5)]]' 1000 5
copies '[[clang::loop_unroll]]' 300 300

# Only with the promise may the CPU load a vector of elements before it has stored the earlier ones.
is_vectorised() {
  attrcc -O2 -march=skylake-avx512 -fsycl-targets=spir64_x86_64 "-DATTRIBUTE=$1" -DLENGTH=n -c main.cpp
  objdump -d main.o | grep -q mulps && echo yes || echo no
}
test "$(is_vectorised '[[intel::ivdep]]')" = yes
test "$(is_vectorised '[[intel::ivdep(at)]]')" = no
echo ok
