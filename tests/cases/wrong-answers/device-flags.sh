# A flag for device code changes that code, or says that it does not.
cat >main.cpp <<'H'
#include <attrcc/generated/builtins.hpp>
template <class N> void sycl_kernel_launch(const char *, float *) {}
[[clang::sycl_kernel_entry_point(class K)]] void entry(float *v) {
  v[0] = v[1] / v[2], v[3] = __builtin_sqrtf(v[4]), v[5] = __attrcc_rsqrt_f32(v[6]);
}
H
has() {
  attrcc -Werror --emit=ptx main.cpp $1 >ptx
  shift
  for word; do grep -qF -- "$word" ptx || { echo "no $word in:"; cat ptx; exit 1; }; done
}
has "" div.rn.f32 sqrt.rn.f32 rsqrt.approx.f32
has -fgpu-flush-denormals-to-zero div.rn.ftz.f32 sqrt.rn.ftz.f32 rsqrt.approx.ftz.f32
has "-Xarch_device -fcuda-flush-denormals-to-zero -fno-offload-fp32-prec-div" div.full.ftz.f32 sqrt.rn.ftz.f32
has -fno-offload-fp32-prec-sqrt div.rn.f32 $'\tsqrt.approx.f32'
has -ffast-math div.approx.ftz.f32 $'\tsqrt.approx.ftz.f32'
has "-foffload-fp32-prec-div -foffload-fp32-prec-sqrt -ffast-math -fno-gpu-flush-denormals-to-zero" div.rn.f32 sqrt.rn.f32
has "-Xcuda-ptxas --maxrregcount=40" ".maxnreg 40"
has "-Xcuda-ptxas -v -Xcuda-ptxas --maxrregcount -Xcuda-ptxas 48" ".maxnreg 48"
for flags in -fsycl-pstl-offload=gpu --cuda-gpu-arch=sm_50 -fsycl-targets=nvidia_gpu_sm_60 "-Xcuda-ptxas --fmad=false" -ftrapv; do
  attrcc -c main.cpp $flags 2>&1 | grep -qF '[-Wignored-flag]'
done
echo ok
