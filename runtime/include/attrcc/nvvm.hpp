// The common built-ins that Clang has for NVIDIA GPUs, under its names. Only the pass for GPUs includes this.
// Each is the one PTX instruction that its name spells.
#pragma once
#pragma clang system_header

#define __ATTRCC_NVVM __attribute__((always_inline)) static inline

// A function that returns the instruction's result. `kind` is `volatile` where the result can change or depends on
// other threads. The remaining arguments are the inputs, and what is clobbered.
#define __ATTRCC_VALUE(type, name, params, kind, text, output, ...)                                                    \
  __ATTRCC_NVVM type __nvvm_##name params {                                                                            \
    type __r;                                                                                                          \
    __asm__ kind(text : output(__r) : __VA_ARGS__);                                                                    \
    return __r;                                                                                                        \
  }

// Special registers.
#define __ATTRCC_REGISTER(name, ptx, kind) __ATTRCC_VALUE(int, read_ptx_sreg_##name, (), kind, "mov.u32 %0, %%" ptx ";", "=r", )
#define __ATTRCC_AXES(name)                                                                                            \
  __ATTRCC_REGISTER(name##_x, #name ".x", ) __ATTRCC_REGISTER(name##_y, #name ".y", ) __ATTRCC_REGISTER(name##_z, #name ".z", )
__ATTRCC_AXES(tid) __ATTRCC_AXES(ntid) __ATTRCC_AXES(ctaid) __ATTRCC_AXES(nctaid)
__ATTRCC_REGISTER(laneid, "laneid", ) __ATTRCC_REGISTER(nwarpid, "nwarpid", ) __ATTRCC_REGISTER(nsmid, "nsmid", )
__ATTRCC_REGISTER(lanemask_eq, "lanemask_eq", ) __ATTRCC_REGISTER(lanemask_le, "lanemask_le", )
__ATTRCC_REGISTER(lanemask_lt, "lanemask_lt", ) __ATTRCC_REGISTER(lanemask_ge, "lanemask_ge", )
__ATTRCC_REGISTER(lanemask_gt, "lanemask_gt", )
__ATTRCC_REGISTER(warpid, "warpid", volatile) __ATTRCC_REGISTER(smid, "smid", volatile)
__ATTRCC_REGISTER(clock, "clock", volatile)
__ATTRCC_VALUE(long long, read_ptx_sreg_clock64, (), volatile, "mov.u64 %0, %%clock64;", "=l", )
__ATTRCC_VALUE(long long, read_ptx_sreg_globaltimer, (), volatile, "mov.u64 %0, %%globaltimer;", "=l", )
__ATTRCC_NVVM int __nvvm_read_ptx_sreg_warpsize() { return 32; }

// Barriers and fences.
__ATTRCC_NVVM void __syncthreads() { __asm__ volatile("bar.sync 0;" ::: "memory"); }
__ATTRCC_NVVM void __nvvm_bar_sync(int __id) { __asm__ volatile("bar.sync %0;" ::"r"(__id) : "memory"); }
__ATTRCC_NVVM void __nvvm_barrier_sync(unsigned __id) { __asm__ volatile("barrier.sync %0;" ::"r"(__id) : "memory"); }
__ATTRCC_NVVM void __nvvm_barrier_sync_cnt(unsigned __id, unsigned __n) {
  __asm__ volatile("barrier.sync %0, %1;" ::"r"(__id), "r"(__n) : "memory");
}
__ATTRCC_NVVM void __nvvm_bar_warp_sync(unsigned __m) { __asm__ volatile("bar.warp.sync %0;" ::"r"(__m) : "memory"); }
__ATTRCC_NVVM void __nvvm_membar_cta() { __asm__ volatile("membar.cta;" ::: "memory"); }
__ATTRCC_NVVM void __nvvm_membar_gl() { __asm__ volatile("membar.gl;" ::: "memory"); }
__ATTRCC_NVVM void __nvvm_membar_sys() { __asm__ volatile("membar.sys;" ::: "memory"); }
__ATTRCC_NVVM void __nvvm_nanosleep(unsigned __ns) { __asm__ volatile("nanosleep.u32 %0;" ::"r"(__ns)); }
__ATTRCC_VALUE(int, bar0_popc, (int __p), volatile,
               "{ .reg .pred p; setp.ne.u32 p, %1, 0; bar.red.popc.u32 %0, 0, p; }", "=r", "r"(__p) : "memory")
#define __ATTRCC_BARRIER(op)                                                                                           \
  __ATTRCC_VALUE(int, bar0_##op, (int __p), volatile,                                                                  \
                 "{ .reg .pred p; setp.ne.u32 p, %1, 0; bar.red." #op ".pred p, 0, p; selp.u32 %0, 1, 0, p; }", "=r",  \
                 "r"(__p) : "memory")
__ATTRCC_BARRIER(and) __ATTRCC_BARRIER(or)

// Warps.
#define __ATTRCC_SHUFFLE(mode, suffix, type, output, input)                                                            \
  __ATTRCC_VALUE(type, shfl_sync_##mode##_##suffix, (unsigned __m, type __x, int __b, int __c), volatile,              \
                 "shfl.sync." #mode ".b32 %0, %1, %2, %3, %4;", output, input(__x), "r"(__b), "r"(__c), "r"(__m))
#define __ATTRCC_SHUFFLES(mode) __ATTRCC_SHUFFLE(mode, i32, int, "=r", "r") __ATTRCC_SHUFFLE(mode, f32, float, "=f", "f")
__ATTRCC_SHUFFLES(up) __ATTRCC_SHUFFLES(down) __ATTRCC_SHUFFLES(bfly) __ATTRCC_SHUFFLES(idx)
#define __ATTRCC_VOTE(mode)                                                                                            \
  __ATTRCC_VALUE(int, vote_##mode##_sync, (unsigned __m, bool __p), volatile,                                          \
                 "{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync." #mode ".pred p, p, %2; selp.u32 %0, 1, 0, p; }",   \
                 "=r", "r"(+__p), "r"(__m))
__ATTRCC_VOTE(all) __ATTRCC_VOTE(any) __ATTRCC_VOTE(uni)
__ATTRCC_VALUE(unsigned, vote_ballot_sync, (unsigned __m, bool __p), volatile,
               "{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }", "=r", "r"(+__p), "r"(__m))
__ATTRCC_VALUE(unsigned, activemask, (), volatile, "activemask.b32 %0;", "=r", )
__ATTRCC_VALUE(unsigned, match_any_sync_i32, (unsigned __m, unsigned __x), volatile, "match.any.sync.b32 %0, %1, %2;",
               "=r", "r"(__x), "r"(__m))
__ATTRCC_VALUE(unsigned, match_any_sync_i64, (unsigned __m, long long __x), volatile, "match.any.sync.b64 %0, %1, %2;",
               "=r", "l"(__x), "r"(__m))
#if __SYCL_CUDA_ARCH__ >= 800
#define __ATTRCC_REDUCE(name, type, ptx)                                                                               \
  __ATTRCC_VALUE(type, redux_sync_##name, (type __x, int __m), volatile, "redux.sync." ptx " %0, %1, %2;", "=r",       \
                 "r"(__x), "r"(__m))
__ATTRCC_REDUCE(add, int, "add.s32") __ATTRCC_REDUCE(min, int, "min.s32") __ATTRCC_REDUCE(max, int, "max.s32")
__ATTRCC_REDUCE(umin, unsigned, "min.u32") __ATTRCC_REDUCE(umax, unsigned, "max.u32")
__ATTRCC_REDUCE(and, int, "and.b32") __ATTRCC_REDUCE(or, int, "or.b32") __ATTRCC_REDUCE(xor, int, "xor.b32")
#undef __ATTRCC_REDUCE
#endif

// Memory. A load is `volatile` so that it is never made before a test of its pointer.
#define __ATTRCC_LOAD(suffix, type, ptx, output)                                                                       \
  __ATTRCC_VALUE(type, ldg_##suffix, (const type *__p), volatile, "ld.global.nc." ptx " %0, [%1];", output, "l"(__p))
__ATTRCC_LOAD(s, short, "b16", "=h") __ATTRCC_LOAD(us, unsigned short, "b16", "=h")
__ATTRCC_LOAD(i, int, "b32", "=r") __ATTRCC_LOAD(ui, unsigned, "b32", "=r")
__ATTRCC_LOAD(l, long, "b64", "=l") __ATTRCC_LOAD(ul, unsigned long, "b64", "=l")
__ATTRCC_LOAD(ll, long long, "b64", "=l") __ATTRCC_LOAD(ull, unsigned long long, "b64", "=l")
__ATTRCC_LOAD(f, float, "f32", "=f") __ATTRCC_LOAD(d, double, "f64", "=d")
#define __ATTRCC_ATOMIC(name, type, ptx, output, input)                                                                \
  __ATTRCC_VALUE(type, atom_##name, (volatile type * __p, type __x), volatile, "atom." ptx " %0, [%1], %2;", output,   \
                 "l"(__p), input(__x) : "memory")
#define __ATTRCC_ATOMICS(name, ptx)                                                                                    \
  __ATTRCC_ATOMIC(name##_gen_i, int, ptx "32", "=r", "r") __ATTRCC_ATOMIC(name##_gen_l, long, ptx "64", "=l", "l")     \
  __ATTRCC_ATOMIC(name##_gen_ll, long long, ptx "64", "=l", "l")
__ATTRCC_ATOMICS(add, "add.u") __ATTRCC_ATOMICS(xchg, "exch.b") __ATTRCC_ATOMICS(min, "min.s")
__ATTRCC_ATOMICS(max, "max.s") __ATTRCC_ATOMICS(and, "and.b") __ATTRCC_ATOMICS(or, "or.b") __ATTRCC_ATOMICS(xor, "xor.b")
__ATTRCC_ATOMIC(min_gen_ui, unsigned, "min.u32", "=r", "r") __ATTRCC_ATOMIC(max_gen_ui, unsigned, "max.u32", "=r", "r")
__ATTRCC_ATOMIC(inc_gen_ui, unsigned, "inc.u32", "=r", "r") __ATTRCC_ATOMIC(dec_gen_ui, unsigned, "dec.u32", "=r", "r")
__ATTRCC_ATOMIC(add_gen_f, float, "add.f32", "=f", "f") __ATTRCC_ATOMIC(add_gen_d, double, "add.f64", "=d", "d")
#define __ATTRCC_SWAP(suffix, type, bits, output, input)                                                               \
  __ATTRCC_VALUE(type, atom_cas_gen_##suffix, (volatile type * __p, type __a, type __b), volatile,                     \
                 "atom.cas.b" #bits " %0, [%1], %2, %3;", output, "l"(__p), input(__a), input(__b) : "memory")
__ATTRCC_SWAP(i, int, 32, "=r", "r") __ATTRCC_SWAP(l, long, 64, "=l", "l") __ATTRCC_SWAP(ll, long long, 64, "=l", "l")

// Arithmetic.
#define __ATTRCC_1(name, ptx, type, output, input)                                                                     \
  __ATTRCC_VALUE(type, name, (type __a), , ptx " %0, %1;", output, input(__a))
#define __ATTRCC_2(name, ptx, type, output, input)                                                                     \
  __ATTRCC_VALUE(type, name, (type __a, type __b), , ptx " %0, %1, %2;", output, input(__a), input(__b))
#define __ATTRCC_3(name, ptx, type, output, input)                                                                     \
  __ATTRCC_VALUE(type, name, (type __a, type __b, type __c), , ptx " %0, %1, %2, %3;", output, input(__a), input(__b), \
                 input(__c))
#define __ATTRCC_FLOAT(arity, name, ptx)                                                                               \
  arity(name##_f, ptx ".f32", float, "=f", "f") arity(name##_ftz_f, ptx ".ftz.f32", float, "=f", "f")
#define __ATTRCC_ROUNDING(arity, name, ptx)                                                                            \
  __ATTRCC_FLOAT(arity, name, ptx) arity(name##_d, ptx ".f64", double, "=d", "d")
#define __ATTRCC_ROUNDED(arity, op)                                                                                    \
  __ATTRCC_ROUNDING(arity, op##_rn, #op ".rn") __ATTRCC_ROUNDING(arity, op##_rz, #op ".rz")                            \
  __ATTRCC_ROUNDING(arity, op##_rm, #op ".rm") __ATTRCC_ROUNDING(arity, op##_rp, #op ".rp")
__ATTRCC_ROUNDED(__ATTRCC_2, add) __ATTRCC_ROUNDED(__ATTRCC_2, mul) __ATTRCC_ROUNDED(__ATTRCC_2, div)
__ATTRCC_ROUNDED(__ATTRCC_3, fma) __ATTRCC_ROUNDED(__ATTRCC_1, rcp) __ATTRCC_ROUNDED(__ATTRCC_1, sqrt)
__ATTRCC_FLOAT(__ATTRCC_1, ex2_approx, "ex2.approx") __ATTRCC_FLOAT(__ATTRCC_1, lg2_approx, "lg2.approx")
__ATTRCC_FLOAT(__ATTRCC_1, sin_approx, "sin.approx") __ATTRCC_FLOAT(__ATTRCC_1, cos_approx, "cos.approx")
__ATTRCC_FLOAT(__ATTRCC_1, sqrt_approx, "sqrt.approx") __ATTRCC_FLOAT(__ATTRCC_2, div_approx, "div.approx")
__ATTRCC_ROUNDING(__ATTRCC_1, rsqrt_approx, "rsqrt.approx")
__ATTRCC_1(rcp_approx_ftz_f, "rcp.approx.ftz.f32", float, "=f", "f")
__ATTRCC_ROUNDING(__ATTRCC_2, fmin, "min") __ATTRCC_ROUNDING(__ATTRCC_2, fmax, "max")
__ATTRCC_1(saturate_f, "cvt.sat.f32.f32", float, "=f", "f")
__ATTRCC_2(mulhi_i, "mul.hi.s32", int, "=r", "r") __ATTRCC_2(mulhi_ui, "mul.hi.u32", unsigned, "=r", "r")
__ATTRCC_2(mulhi_ll, "mul.hi.s64", long long, "=l", "l") __ATTRCC_2(mulhi_ull, "mul.hi.u64", unsigned long long, "=l", "l")
__ATTRCC_2(mul24_i, "mul24.lo.s32", int, "=r", "r") __ATTRCC_2(mul24_ui, "mul24.lo.u32", unsigned, "=r", "r")
__ATTRCC_3(sad_i, "sad.s32", int, "=r", "r") __ATTRCC_3(sad_ui, "sad.u32", unsigned, "=r", "r")
__ATTRCC_3(prmt, "prmt.b32", unsigned, "=r", "r")

#undef __ATTRCC_NVVM
#undef __ATTRCC_VALUE
#undef __ATTRCC_REGISTER
#undef __ATTRCC_AXES
#undef __ATTRCC_BARRIER
#undef __ATTRCC_SHUFFLE
#undef __ATTRCC_SHUFFLES
#undef __ATTRCC_VOTE
#undef __ATTRCC_LOAD
#undef __ATTRCC_ATOMIC
#undef __ATTRCC_ATOMICS
#undef __ATTRCC_SWAP
#undef __ATTRCC_1
#undef __ATTRCC_2
#undef __ATTRCC_3
#undef __ATTRCC_FLOAT
#undef __ATTRCC_ROUNDING
#undef __ATTRCC_ROUNDED
