# Each fault gets one report, of the right kind and with the right lines, and the program fails.
cp "$HERE/faults.part.cpp" main.cpp
attrcc -fsanitize=sycl -O2 main.cpp -o app
./app none 2>log
test ! -s log

expect() {
  fault=$1 status=0
  shift
  ./app "$fault" 2>log || status=$?
  lines=$(grep -n "// $fault\$" main.cpp || grep -n "\"$fault\"" main.cpp)
  for text in "$@" $(echo "$lines" | sed 's/:.*/:/; s/^/main.cpp:/'); do
    grep -qF -- "$text" log || { echo "$fault: no '$text' in"; cat log; exit 1; }
  done
  [ "$status.$(grep -c 'error: ' log)" = 1.1 ] || { echo "$fault: status $status"; cat log; exit 1; }
}
expect past_usm 'a write outside a shared allocation' 'work-item 128 writes 4 bytes' \
  'at byte 512 of a shared allocation of 512 bytes, made at main.cpp:19:' "in kernel '(lambda at main.cpp:"
expect before_usm 'a read outside' '4 bytes before a shared allocation'
expect into_other_usm 'a write outside' 'made at main.cpp:19:'
expect in_helper 'called from main.cpp:35:'
expect null 'null pointer'
expect host_pointer 'plain host pointer'
expect host_sum 'plain host pointer'
expect freed 'use after free' 'made at main.cpp:20:' 'freed at main.cpp:40:'
expect freed_pooled 'use after free' '12 bytes, made at main.cpp:'
expect past_pooled 'at byte 12 of a device allocation of 12 bytes'
expect private_array 'at byte 16 of a variable of 16 bytes'
expect past_local 'index 64 in dimension 0, whose size is 64' 'a local accessor of 256 bytes, made at main.cpp:26:'
expect past_local_pointer 'outside a local accessor' 'work-item 32 (local id 32 in work-group 0)'
expect dimension 'work-item (0, 0) writes at index 16 in dimension 1, whose size is 16' 'a buffer of 512 bytes'
expect ranged 'index 8 in dimension 0, whose size is 8'
expect device_on_host 'device memory on the host'
expect device_in_library 'device memory on the host'
expect past_usm_on_host 'the host writes 4 bytes' 'at byte 512'
expect long_copy 'a copy writes 516 bytes'
expect range_race 'data race in global memory' 'work-item 1 reads' 'work-item 0 writes'
expect byte_race 'work-item 2 reads 1 byte' 'work-item 0 writes'
expect read_then_write 'data race in local memory' 'no barrier between'
expect across_groups 'different work-groups' 'work-item 64 (local id 0 in work-group 1)' 'work-item 63 ('
expect narrow_scope 'atomically with work-group scope' 'at least the device'
expect plain_then_atomic 'data race'
expect relaxed_flag 'data race'
expect early_release 'data race'
expect narrow_fence 'data race'
expect in_reduction 'work-item 1 reads' 'work-item 0 writes'
expect hierarchical 'data race in local memory' 'a work-group variable of 4 bytes'
expect two_kernels 'data race between two commands'
expect copy_and_kernel 'data race between two commands' 'a copy writes 512 bytes'
expect no_wait 'data race between the host and a command' 'work-item 5 writes'
expect live_buffer "a buffer's memory on the host" 'at byte 28 of a buffer of 512 bytes'
expect partial_barrier "40 of the work-group's 64" 'work-item 40 (local id 40 in work-group 0) has left the kernel'
expect two_barriers 'waits here instead'
expect partial_reduce 'only part of a work-group'
expect partial_shuffle 'only part of a sub-group'
expect unwritten 'uninitialised local memory' 'work-item 64 (' 'at byte 252'
expect unwritten_counter 'uninitialised local memory'
expect unwritten_variable 'uninitialised local memory'
echo ok
