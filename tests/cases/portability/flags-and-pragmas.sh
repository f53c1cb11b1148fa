# -Wnon-portable-sycl is off until a flag or a pragma asks for it, and pragmas act on attrcc's other warnings too.
cat > launch.hpp <<'END'
template <class Name, class... Args> void sycl_kernel_launch(const char *, Args...) {}
#define KERNEL(name, function) [[clang::sycl_kernel_entry_point(name)]] void function() {}
END
printf '#include "launch.hpp"\nKERNEL(int, f)\n' > plain.cpp
says() { attrcc -fsyntax-only "$@" 2>&1 | grep -E '(warning|error):' | sed -E 's/:[0-9]+: (warning|error):.*/ \1/' | xargs; }
test -z "$(says plain.cpp -Wall -Wextra -Werror)"
test "$(says plain.cpp -Wnon-portable-sycl)" = "plain.cpp:2 warning"
test "$(says plain.cpp -Werror=non-portable-sycl)" = "plain.cpp:2 error"
test -z "$(says plain.cpp -Wnon-portable-sycl -Wno-non-portable-sycl)"
if attrcc -c plain.cpp -Wnon-portable-sycl -Werror 2> /dev/null; then exit 1; fi

cat > pragmas.cpp <<'END'
#include "launch.hpp"
KERNEL(int, f)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wnon-portable-sycl"
KERNEL(long, g)
#pragma GCC diagnostic warning "-Wnon-portable-sycl"
KERNEL(char, h)
#pragma clang diagnostic pop
KERNEL(bool, i)
#define QUIETLY(...) _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wnon-portable-sycl\"") __VA_ARGS__ _Pragma("clang diagnostic pop")
QUIETLY(KERNEL(short, j))
#pragma clang diagnostic ignored "-Wreference-argument"
[[clang::sycl_kernel_entry_point(struct K)]] void k(int &) {}
END
test "$(says pragmas.cpp -Werror)" = "pragmas.cpp:7 warning"
test "$(says pragmas.cpp -Werror=non-portable-sycl)" = "pragmas.cpp:2 error pragmas.cpp:7 warning pragmas.cpp:9 error"
printf '#pragma clang diagnostic error "-Wnon-portable-sycl"\n#include "plain.cpp"\n' > error.cpp
test "$(says error.cpp)" = "./plain.cpp:2 error"

cat > older.cpp <<'END'
template <class Name> void sycl_enqueue_kernel_launch(const char *) {}
[[clang::sycl_kernel_entry_point(struct K)]] void k() {}
END
test "$(says older.cpp -Wnon-portable-sycl)" = "older.cpp:1 warning"
echo ok
