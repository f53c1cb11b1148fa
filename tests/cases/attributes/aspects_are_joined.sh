# A kernel uses the union of the aspects that its callees use. That is explained and recorded, but not listed as written.
cat >main.cpp <<'END'
#include <sycl/sycl.hpp>
float third(float x) { return x / 3.0; }
float rounded(float x) { return sycl::half(x); }
float both(float x) { return third(x) + rounded(x); }
void launch(sycl::queue &q, float *v) {
  q.single_task<class joined>([=] { *v = both(*v) + third(v[1]); });
  q.single_task<class plain>([=] { *v = sycl::sqrt(*v); });
  q.single_task<class own>([=] { *v *= 0.1; });
}
END
attrcc --explain-kernels main.cpp | grep -v 'has no attributes' | sed 's/, launched.*//' >explained
diff - explained <<'END'
kernel 'joined'
  uses aspect fp64
    at main.cpp:2:31
    in a lambda -> 'both' -> 'third'
  uses aspect fp16
    at main.cpp:3:33
    in a lambda -> 'both' -> 'rounded'
kernel 'plain'
kernel 'own'
  uses aspect fp64
    at main.cpp:8:37
    in a lambda
END
test "$(attrcc --emit=kernels-json main.cpp -o - | grep -c '"attributes": \[\]')" = 3

attrcc --emit=llvm main.cpp -o main.ll
recorded() {
  node=$(sed -n "s/^define.*@_Z.*[0-9]$1P19id_.*!sycl_used_aspects \(![0-9]*\).*/\1/p" main.ll)
  sed -n "s/^$node = //p" main.ll | grep -o i32 | wc -l
}
test "$(recorded joined) $(recorded plain) $(recorded own)" = '2 0 1'
echo ok
