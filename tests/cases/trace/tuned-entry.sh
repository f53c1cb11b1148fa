# A trace and a summary say why each launch missed its tuned entry, under a stand-in for the driver.
mkdir driver
c++ -std=c++17 -shared -fPIC "$HERE/pretend-clock.part.cpp" -Wl,-soname,libcuda.so.1 -o driver/libcuda.so.1
ln -s libcuda.so.1 driver/libnvidia-ptxjitcompiler.so.1
attrcc -w -fsycl-targets=nvptx64-nvidia-cuda "$HERE/misses.part.cpp" -o main
export LD_LIBRARY_PATH=$PWD/driver ONEAPI_DEVICE_SELECTOR='cuda:*' CUDA_CACHE_DISABLE=1
ATTRCC_TRACE=trace.json timeout 60 ./main
ATTRCC_TRACE=summary timeout 60 ./main 2>summary.txt
python3 -B "$HERE/misses.py" trace.json summary.txt
echo ok
