; What a checked file's host code calls. `attrrt.h` describes the runtime's functions.

; The start and the size of two runs of addresses that the checker watches.
@nothing = internal constant [4 x i64] zeroinitializer
@__attrcc_watched = weak hidden global ptr @nothing
; The place of the thread's latest call from the program into a system header.
@__attrcc_caller = weak hidden thread_local global ptr null

@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 99, ptr @start_checker, ptr null }]

declare ptr @attrrt_checker_start() nounwind
declare void @attrrt_checker_place(ptr) nounwind
declare void @attrrt_checker_access(ptr, i64, i32, ptr) nounwind cold

define internal void @start_checker() nounwind {
  %watched = call ptr @attrrt_checker_start()
  store ptr %watched, ptr @__attrcc_watched
  ret void
}

; Code from a system header has no place of its own, and passes null.
define internal ptr @place_or_caller(ptr %place) nounwind {
  %is_null = icmp eq ptr %place, null
  %caller = load ptr, ptr @__attrcc_caller
  %chosen = select i1 %is_null, ptr %caller, ptr %place
  ret ptr %chosen
}

define internal i1 @is_within(ptr %address, ptr %run) alwaysinline nounwind {
  %start = load i64, ptr %run
  %size_at = getelementptr i64, ptr %run, i64 1
  %size = load i64, ptr %size_at
  %number = ptrtoint ptr %address to i64
  %offset = sub i64 %number, %start
  %result = icmp ult i64 %offset, %size
  ret i1 %result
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
  %watched = load ptr, ptr @__attrcc_watched
  %second = getelementptr i64, ptr %watched, i64 2
  %is_in_first = call i1 @is_within(ptr %address, ptr %watched)
  %is_in_second = call i1 @is_within(ptr %address, ptr %second)
  %is_watched = or i1 %is_in_first, %is_in_second
  br i1 %is_watched, label %tell, label %done
tell:
  %chosen = call ptr @place_or_caller(ptr %place)
  call void @attrrt_checker_access(ptr %address, i64 %bytes, i32 %how, ptr %chosen)
  br label %done
done:
  ret void
}
