; What a checked file's host code calls. `attrrt.h` describes the runtime's functions.

; The start and the size of the addresses that all USM lies in.
@__attrcc_usm = weak hidden global [2 x i64] zeroinitializer
; The place of the thread's latest call from the program into a system header.
@__attrcc_caller = weak hidden thread_local global ptr null

@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 99, ptr @start_checker, ptr null }]

declare void @attrrt_checker_start(ptr) nounwind
declare void @attrrt_checker_place(ptr) nounwind
declare void @attrrt_checker_access(ptr, i64, i32, ptr) nounwind cold

define internal void @start_checker() nounwind {
  call void @attrrt_checker_start(ptr @__attrcc_usm)
  ret void
}

; Code from a system header has no place of its own, and passes null.
define internal ptr @place_or_caller(ptr %place) nounwind {
  %is_null = icmp eq ptr %place, null
  %caller = load ptr, ptr @__attrcc_caller
  %chosen = select i1 %is_null, ptr %caller, ptr %place
  ret ptr %chosen
}

define linkonce_odr hidden void @__attrcc_before_header(ptr %place) nounwind {
  store ptr %place, ptr @__attrcc_caller
  ret void
}

define linkonce_odr hidden void @__attrcc_before_runtime(ptr %place) nounwind {
  %chosen = call ptr @place_or_caller(ptr %place)
  call void @attrrt_checker_place(ptr %chosen)
  ret void
}

define linkonce_odr hidden void @__attrcc_before_access(ptr %address, i64 %bytes, i32 %how, ptr %place) nounwind {
  %start = load i64, ptr @__attrcc_usm
  %size = load i64, ptr getelementptr (i64, ptr @__attrcc_usm, i64 1)
  %number = ptrtoint ptr %address to i64
  %offset = sub i64 %number, %start
  %is_usm = icmp ult i64 %offset, %size
  br i1 %is_usm, label %tell, label %done
tell:
  %chosen = call ptr @place_or_caller(ptr %place)
  call void @attrrt_checker_access(ptr %address, i64 %bytes, i32 %how, ptr %chosen)
  br label %done
done:
  ret void
}
