# Programs that are right only by SYCL's finer rules get no report.
attrcc -fsanitize=sycl -g "$HERE/correct.part.cpp" -o app
./app 2>log || true
cat log
test ! -s log
./app
echo ok
