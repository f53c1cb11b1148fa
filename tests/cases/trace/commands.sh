# ATTRCC_TRACE shows each command on the CPU and on OpenCL, however the program ends and wherever the file is to go.
# on OpenCL
attrcc -fsycl-targets=native_cpu,spir64 "$HERE/commands.part.cpp" -o main
export PYTHONPATH=$HERE PYTHONDONTWRITEBYTECODE=1
# Each run must print the same, and say no more than is asked for.
run() {
  [ "$(timeout 60 env "$@" 2>errors)" = "4 8 8" ] || { echo "$* went wrong"; cat errors; exit 1; }
}
quietly() { run "$@"; [ ! -s errors ] || { cat errors; exit 1; }; }
mkdir out

quietly ATTRCC_TRACE= ./main exit
quietly ATTRCC_TRACE=out/killed.json ./main killed
[ -z "$(ls -A out)" ]
quietly 'ATTRCC_TRACE=out/é "cpu".json' ./main exit
quietly ATTRCC_TRACE=out/opencl.json ONEAPI_DEVICE_SELECTOR=opencl:cpu ./main exit
quietly ATTRCC_TRACE=out/task.json ./main task
quietly ATTRCC_TRACE=out/fork.json ./main fork
quietly ATTRCC_TRACE=out/mpi.json OMPI_COMM_WORLD_RANK=2 ./main exit
mkfifo pipe
cat pipe >out/piped.json &
quietly ATTRCC_TRACE=pipe ./main exit
wait
[ -p pipe ]
python3 - <<'END'
import glob, os
from events import named, read

for path, device in [('out/é "cpu".json', "native_cpu:0"), ("out/opencl.json", "opencl:0")]:
    events = read(path)
    kernels = [e for e in events if e["cat"] == "kernel"]
    names = ["FirstAndLast", *["Twice"] * 3, "Café<'\"'>", "Lonely", "InGraph", "InGraph", "FirstAndLast"]
    unnamed = kernels.pop(-2)
    assert [e["name"] for e in kernels] == names, kernels
    assert unnamed["name"].startswith('(lambda at a "quoted" é') and "name.cpp:7:" in unnamed["name"], unnamed
    assert unnamed["args"]["source"].startswith('a "quoted" é\\name.cpp:7:'), unnamed
    assert all(e["track"].startswith(device) and e["args"]["device"] == device and "timed" not in e["args"] for e in kernels)
    assert (kernels[4]["args"]["range"], kernels[4]["args"]["local_range"]) == ([8, 128], [2, 32])
    assert [e["args"]["bytes"] for e in events if e["cat"] == "fill"] == [4096]
    for wait in ["queue", "event", "host accessor", "destroy buffer"]:
        assert any(e["cat"] == "wait" for e in named(events, wait)), wait
    inner, sleeping = named(events, "host task")
    assert sleeping["dur"] >= 20_000 and sleeping["end"] <= unnamed["ts"]
    assert named(events, "submit graph")
    copies = [(e["name"], e["args"]["bytes"], e["args"].get("note")) for e in events if e["cat"] == "copy"]
    if device == "native_cpu:0":
        assert copies == [("copy", 2048, None)], copies
        continue
    assert copies == [
        ("buffer copy to device", 4096, "for kernel Twice"),
        ("buffer copy to host", 4096, "for a host accessor"),
        ("buffer copy to host", 4096, "for writing back a buffer at its end"),
        ("copy to host", 2048, None),
    ], copies
    # The device's times are on the host's clock. The two may be a little apart.
    assert kernels[2]["end"] < named(events, "host accessor")[0]["end"] + 5000 and kernels[7]["end"] < inner["ts"] + 5000
    assert {e["args"]["kernel"] for e in named(events, "compile")} == {unnamed["name"], *names}

[child] = glob.glob("out/fork.pid*.json")
assert [e["name"] for e in read(child)] == ["InChild"]
assert not named(read("out/fork.json"), "InChild")
for name in ["fork", "task", "mpi.rank2", "piped"]:
    assert len(named(read(f"out/{name}.json"), "Twice")) == 3, name
assert len(os.listdir("out")) == 7, os.listdir("out")
END

for path in missing/trace.json out too-large.json; do
  (trap '' XFSZ && ulimit -f 1 && run ATTRCC_TRACE=$path ./main exit)
  [ ! -f $path ]
  [ "$(wc -l <errors)" = 1 ]
  grep -q "^attrrt: ATTRCC_TRACE: no trace is written to '.*$path': " errors
done

run ATTRCC_TRACE=summary ./main exit
[ ! -e summary ]
grep -Eq '^ +3 .* [0-9.]+% +native_cpu:0 +Twice$' errors
grep -Eq '^ +1 .* wait for host accessor$' errors
grep -A1 'Lonely$' errors | grep -q '1 ran the scalar code, because'
run ATTRCC_TRACE=summary ATTRCC_CPU_SCALAR=1 ./main exit
grep -A1 'Twice$' errors | grep -q '3 ran the scalar code, because ATTRCC_CPU_SCALAR'
echo ok
