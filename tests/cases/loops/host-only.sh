# A file with no device code may have loop attributes wherever Clang alone would compile it.
cat >main.cpp <<'END'
int main(int count, char **) {
  int sum = 0;
  [[clang::loop_unroll(2), intel::ivdep]] for (int i = 0; i < count + 3; ++i) sum += i;
#pragma omp simd collapse(2) reduction(+ : sum)
  for (int i = 0; i < 2; ++i)
    [[clang::loop_unroll(2)]] for (int j = 0; j < 2; ++j) sum += 1;
  if (count) goto inside;
  [[intel::ivdep]] while (sum < 12) inside: ++sum;
  return sum != 12;
}
END
attrcc -O2 -Werror -fopenmp-simd main.cpp -o program
./program
attrcc -std=c++14 -w main.cpp -o program
./program
attrcc -w -S main.cpp
grep -q '^main:' main.s
echo ok
