# CMake's scan for C++20 modules finds the SYCL headers, and takes DPC++'s flags. The command is the one that CMake runs.
printf 'export module numbers;\nexport int answer() { return 42; }\n' >numbers.cppm
printf '#include <sycl/sycl.hpp>\n#ifdef SYCL_LANGUAGE_VERSION\nimport numbers;\n#endif\n' >main.cpp
scan() {
  clang-scan-deps-22.1 -format=p1689 -- "$1" -std=c++20 "${@:3}" -x c++ "$2" -c -o out.o -MT out.ddi -MD -MF out.d
}
scan "$(command -v attrcc)" main.cpp -fsycl -fsycl-targets=nvidia_gpu_sm_80 >main.json
grep -A3 '"requires"' main.json | grep -q '"logical-name": "numbers"'
grep -q 'sycl/sycl.hpp' out.d
scan attrcc numbers.cppm -fsycl | grep -q '"provides"'
# Another compiler's command is none of attrcc's business.
scan clang++-22 numbers.cppm | grep -q '"provides"'
echo ok
