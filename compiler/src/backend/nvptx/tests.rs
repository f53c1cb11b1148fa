//! What the back end makes of small kernels. The programs in `tests/run/gpu` check the results on a GPU.

use super::*;
use attrrt_abi::{
    Extent,
    nvptx::{TARGET, overlap::LATE_WAIT},
};
use generated::{AtomicOperation, MathFunction, MathFunctionShape};
use std::path::PathBuf;

const DECLARATIONS: &str = r#"
    declare i64 @__attrcc_global_id(i32)
    declare i64 @__attrcc_local_id(i32)
    declare ptr @__attrcc_local_memory()
    declare ptr @__attrcc_local_variable(i64, i64)
    declare void @__attrcc_barrier()
    declare i32 @__attrcc_shuffle(i32, i32)
    declare i32 @__attrcc_ballot(i1)
    declare void @__attrcc_fence(i32, i32)
    declare i64 @__attrcc_atomic_update(ptr, i64, i32, i32, i32, i32)
    declare i32 @printf(ptr, ...)"#;

/// A kernel whose arguments are the pointers `%a` and `%b` and the size `%n`. `%ai` and `%bi` are its own `float`s.
fn program(declarations: &str, body: &str) -> Program {
    let text = format!(
        "{DECLARATIONS}\n{declarations}
        define void @k(ptr noalias readonly %block) {{
        entry:
            %pb = getelementptr i8, ptr %block, i64 8
            %pn = getelementptr i8, ptr %block, i64 16
            %a = load ptr, ptr %block
            %b = load ptr, ptr %pb
            %n = load i64, ptr %pn
            %i = call i64 @__attrcc_global_id(i32 0)
            %ai = getelementptr inbounds float, ptr %a, i64 %i
            %bi = getelementptr inbounds float, ptr %b, i64 %i
            {}
            ret void
        }}",
        body.replace("; ", "\n")
    );
    let uses_groups = body.contains("local_");
    let entry = attrrt_abi::Kernel { block_size: 24, block_align: 8, uses_groups, ..Default::default() };
    let kernels = vec![Kernel { function: "k".into(), entry, ..Kernel::default() }];
    Program { bitcode: text.into_bytes(), tag: "t".into(), kernels, ..Program::default() }
}

/// A kernel's code, and the text of its tuned and general entries.
fn entries(program: &Program) -> (Code, String, String) {
    let Output { ptx, mut codes } = compile(program, &Options::default()).unwrap();
    let code = codes.remove(0);
    let text = |Extent { offset, size }| ptx[offset as usize..][..size as usize].to_owned();
    let (tuned, general) = (text(code.tuned.entry.text), text(code.general.text));
    assert!([&tuned, &general].iter().all(|text| text.starts_with(".visible .entry k") && text.ends_with("}\n")));
    (code, tuned, general)
}

fn build(body: &str) -> (Code, String, String) {
    entries(&program("", body))
}

const COPY: &str = "%x = load float, ptr %ai; store float %x, ptr %bi";

#[test]
fn an_entry_waits_for_earlier_launches_at_its_first_conflict() {
    let before_wait = |body: &str| {
        let (code, tuned, general) = build(body);
        assert!(!general.contains(LATE_WAIT) && tuned.contains(LATE_WAIT) == code.early_reads.is_some());
        let start = tuned.split_once(LATE_WAIT).map(|(start, _)| start);
        assert!(start.is_none_or(|start| start.contains("ld.global") && !start.contains("st.")), "{tuned}");
        (code.early_reads, code.writes)
    };
    assert_eq!(before_wait(COPY), (Some(vec![0]), Some(vec![8])));
    // One that updates an array in place has nothing to do meanwhile.
    assert_eq!(before_wait("%x = load i8, ptr %ai; %y = add i8 %x, 1; store i8 %y, ptr %ai"), (None, Some(vec![0])));
    assert_eq!(before_wait("%x = load i8, ptr %ai"), (None, Some(vec![])));
    for untraced in ["%p = load ptr, ptr %ai; store i8 0, ptr %p", "call i32 (ptr, ...) @printf(ptr %a)"] {
        assert_eq!(before_wait(&format!("{COPY}; {untraced}")), (None, None));
    }
}

#[test]
fn an_exact_division_or_root_stays_under_its_guard() {
    let is_guarded = |operation: &str, instruction: &str, more: &str| {
        let body = format!(
            "%x = load float, ptr %ai; %c = fcmp ogt float %x, 0.0; %s = {operation}; %t = fadd float %s, 3.0; \
             %y = select i1 %c, float %t, float %x; {more}; store float %y, ptr %bi"
        );
        let (.., general) = entries(&program("declare float @llvm.sqrt.f32(float)", &body));
        let (before, _) = general.split_once(instruction).unwrap();
        before.rsplit_once("ld.global").unwrap().1.contains("bra")
    };
    assert!(is_guarded("fdiv float 3.0, %x", "div.rn", ""));
    assert!(is_guarded("call float @llvm.sqrt.f32(float %x)", "sqrt.rn", ""));
    assert!(is_guarded(
        "fdiv float 3.0, %x",
        "div.rn",
        "%z = select i1 %c, float %s, float 1.0; store float %z, ptr %a"
    ));
    assert!(!is_guarded("fdiv float 3.0, %x", "div.rn", "store float %s, ptr %a"));
    assert!(!is_guarded("fdiv afn float 3.0, %x", "div.approx", ""));
}

#[test]
fn a_loop_overlaps_its_guarded_loads() {
    let (.., general) = build(
        "%wanted = icmp ult i64 %i, 99; br label %pass; \
         pass:; %k = phi i64 [%i, %entry], [%next, %join]; %sum = phi float [0.0, %entry], [%total, %join]; \
         br i1 %wanted, label %get, label %join; \
         get:; %p = getelementptr inbounds float, ptr %a, i64 %k; %x = load float, ptr %p; br label %join; \
         join:; %y = phi float [%x, %get], [1.0, %pass]; %total = fadd float %sum, %y; \
         %odd = or i64 %n, 1; %step = and i64 %odd, 4095; %next = add nuw i64 %k, %step; \
         %more = icmp ult i64 %next, 99999; br i1 %more, label %pass, label %end; \
         end:; store float %total, ptr %bi",
    );
    assert_eq!(general.matches("ld.global").count(), 4 + 1, "{general}");
}

#[test]
fn a_work_item_with_a_row_of_its_own_is_noticed() {
    // The distance and length of each row with `%n` at 100, where `%x` is what pass `%k` adds.
    let rows = |pass: &str| {
        let (code, ..) = build(&format!(
            "%start = mul i64 %i, %n; br label %pass; \
             pass:; %k = phi i64 [0, %entry], [%next, %pass]; %sum = phi float [0.0, %entry], [%total, %pass]; \
             {pass}; %total = fadd float %sum, %x; \
             %next = add nuw i64 %k, 1; %more = icmp ult i64 %next, %n; br i1 %more, label %pass, label %end; \
             end:; store float %total, ptr %bi"
        ));
        let block = [0, 0, 100].map(u64::to_ne_bytes).concat();
        code.rows.iter().map(|row| [&row.distance, &row.length].map(|it| it.value(&block).unwrap())).collect::<Vec<_>>()
    };
    let read = |name: &str, array: &str, index: &str| {
        format!(
            "%{name}.i = {index}; %{name}.p = getelementptr float, ptr {array}, i64 %{name}.i; %{name} = load float, ptr %{name}.p"
        )
    };
    let own = "add i64 %start, %k";
    let both = |array, index| format!("{}; {}; %x = fmul float %y, %z", read("y", "%a", own), read("z", array, index));
    assert_eq!(rows(&read("x", "%a", own)), [[400, 400]]);
    assert_eq!(rows(&both("%b", own)), [[400, 400]; 2]);
    assert_eq!(rows(&both("%a", "add i64 %y.i, 1")), [[400, 400]]);
    assert_eq!(rows(&both("%b", "add i64 %k, 0")), [[400, 400]]);
    assert!(rows(&read("x", "%a", "add i64 %i, %k")).is_empty());
    assert!(rows(&format!("%above = mul i64 %k, %n; {}", read("x", "%a", "add i64 %above, %i"))).is_empty());
    assert!(rows(&format!("{}; fence acquire", read("x", "%a", own))).is_empty());
    let divisions: String = (0..9).map(|at| format!("%d{} = fdiv float %sum, %d{at}; ", at + 1)).collect();
    assert!(rows(&format!("{}; {divisions}%x = fneg float %d9", read("d0", "%a", own))).is_empty());
}

#[test]
fn a_streaming_thread_loads_sixteen_bytes() {
    for (ty, items) in [("float", Some(4)), ("double", Some(2)), ("<2 x double>", None)] {
        let (code, ..) = build(&format!("%x = load {ty}, ptr %ai; store {ty} %x, ptr %bi"));
        assert_eq!(code.tuned.bundle.map(|bundle| bundle.items), items, "{ty}");
    }
}

#[test]
fn a_bundle_loads_before_it_stores_and_assumes_nothing_of_aliases() {
    let (code, tuned, general) = build(COPY);
    let items = code.tuned.bundle.unwrap().items as usize;
    assert!(tuned.split("st.global").any(|before| before.matches("ld.global").count() == items), "{tuned}");
    assert!(code.tuned.written.is_empty() && code.tuned.narrow.is_empty() && code.tuned.aligned.is_empty());
    assert_eq!(general.matches("ld.global").count(), 1);
    assert!(tuned.lines().all(|line| !line.contains("ld.param") || line.contains("[k_param_")), "{tuned}");
    assert!(!tuned.contains(".local") && !general.contains(".local"));
}

#[test]
fn a_bundle_stores_one_items_struct_after_anothers() {
    let (code, tuned, _) = build(
        "%x = load float, ptr %ai; %p = getelementptr inbounds [5 x float], ptr %b, i64 %i; store float %x, ptr %p; \
         %y = fadd float %x, 1.0; %q = getelementptr inbounds i8, ptr %p, i64 12; store float %y, ptr %q",
    );
    let stores = tuned.lines().filter(|line| line.contains("st.global"));
    let offset = |line: &str| line.split(['+', ']']).nth(1).unwrap().parse().unwrap_or(0);
    let members: Vec<u32> = stores.map(|line| offset(line) % 20).collect();
    assert_eq!(members, [0, 12].repeat(code.tuned.bundle.unwrap().items as usize + 1), "{tuned}");
}

#[test]
fn a_struct_that_is_stored_in_many_pieces_limits_the_bundle() {
    for (members, items) in [(2, Some(4)), (3, Some(2)), (4, Some(4)), (5, None), (7, None)] {
        let store = |m| format!("; %q{m} = getelementptr float, ptr %p, i64 {m}; store float %x, ptr %q{m}");
        let stores: String = (0..members).map(store).collect();
        let (code, ..) =
            build(&format!("%x = load float, ptr %ai; %p = getelementptr [{members} x float], ptr %b, i64 %i{stores}"));
        assert_eq!(code.tuned.bundle.map(|bundle| bundle.items), items, "{members}");
    }
}

#[test]
fn items_may_part_only_on_their_index_and_before_writing() {
    let guarded = |before: &str, condition: &str| {
        let body = format!(
            "{before}; %c = {condition}; br i1 %c, label %then, label %end; then:; {COPY}; br label %end; end:"
        );
        build(&body).0.tuned
    };
    let on_index = guarded("", "icmp ult i64 %i, %n");
    assert!(on_index.bundle.is_some() && on_index.narrow == [16]);
    assert!(guarded("store float 0.0, ptr %bi", "icmp ult i64 %n, 7").bundle.is_some());
    assert!(guarded("store float 0.0, ptr %bi", "icmp ult i64 %i, %n").bundle.is_none());
    assert!(guarded("%v = load i32, ptr %ai", "icmp ne i32 %v, 0").bundle.is_none());
}

#[test]
fn a_read_after_a_write_is_read_only_unless_there_is_a_fence() {
    let (code, tuned, general) =
        build(&format!("%b1 = getelementptr float, ptr %bi, i64 %n; store float 0.0, ptr %b1; {COPY}"));
    assert_eq!((code.tuned.written, code.tuned.read), (vec![8], vec![0]));
    assert!(tuned.contains("ld.global.nc") && !general.contains("ld.global.nc"));
    let (code, tuned, _) = build(&format!("store float 0.0, ptr %bi; call void @__attrcc_fence(i32 1, i32 3); {COPY}"));
    assert!(code.tuned.bundle.is_none() && !tuned.contains("ld.global.nc"));
}

#[test]
fn a_structs_members_are_loaded_together() {
    let (code, tuned, general) = build(
        "%p = getelementptr inbounds [2 x float], ptr %a, i64 %i; %q = getelementptr inbounds i8, ptr %p, i64 4; \
         %x = load float, ptr %p; %y = load float, ptr %q; %s = fadd float %x, %y; store float %s, ptr %bi",
    );
    assert_eq!(code.tuned.aligned, [0]);
    assert!(!tuned.contains("ld.global.b32") && general.contains("ld.global.b32"), "{tuned}");
}

#[test]
fn local_memory_follows_local_variables_and_its_layout_is_folded() {
    let (code, tuned, _) = build(
        "%v = call ptr @__attrcc_local_variable(i64 60000, i64 4); %m = call ptr @__attrcc_local_memory(); \
         %l = call i64 @__attrcc_local_id(i32 0); %row = mul i64 %l, %n; %p = getelementptr float, ptr %m, i64 %row; \
         store float 1.0, ptr %p; call void @__attrcc_barrier(); %x = load float, ptr %v; store float %x, ptr %bi",
    );
    assert_eq!((code.local_bytes, code.folded), (60_032, vec![Extent { offset: 16, size: 8 }]));
    assert!(tuned.contains("[k_param_0+16]"));
    assert!(tuned.contains("st.shared") && tuned.contains("ld.shared") && tuned.contains("bar.sync"), "{tuned}");
}

#[test]
fn atomic_updates_keep_their_order_and_scope() {
    let update = |operation: AtomicOperation, order, scope| {
        let args = format!("i32 {}, i32 4, i32 {order}, i32 {scope}", operation as u32);
        let (_, _, general) = build(&format!("call i64 @__attrcc_atomic_update(ptr %a, i64 %n, {args})"));
        let words = general.split_whitespace().filter(|word| word.starts_with("atom.") || word.starts_with("fence."));
        words.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(update(AtomicOperation::Add, 0, 3), "atom.global.add.u32");
    assert_eq!(update(AtomicOperation::SignedMin, 0, 4), "atom.sys.min.s32");
    assert_eq!(update(AtomicOperation::FloatAdd, 1, 2), "atom.global.add.f32 fence.acq_rel.cta;");
    assert_eq!(update(AtomicOperation::BitOr, 4, 3), "fence.sc.gpu; atom.global.or.b32 fence.acq_rel.gpu;");
    assert!(AtomicOperation::ALL.iter().all(|operation| update(*operation, 0, 4).contains(".sys")));
}

#[test]
fn atomics_and_fences_of_a_groups_scope_keep_the_group_whole() {
    for (scope, keeps_groups) in [("0", false), ("1", true), ("2", true), ("3", false), ("%s", false)] {
        let update = format!("call i64 @__attrcc_atomic_update(ptr %bi, i64 1, i32 1, i32 4, i32 0, i32 {scope})");
        let (code, ..) = build(&format!("%s = trunc i64 %n to i32; {update}"));
        assert_eq!(code.keeps_groups, keeps_groups, "{scope}");
        assert!(!keeps_groups || code.tuned.bundle.is_none());
    }
    let helper = "define internal void @helper() noinline {\ncall void @__attrcc_fence(i32 3, i32 2)\nret void\n}";
    assert!(entries(&program(helper, "call void @helper()")).0.keeps_groups);
}

#[test]
fn an_exchange_in_a_warp_orders_the_accesses_that_conflict() {
    let shuffles = "%u = call i32 @__attrcc_shuffle(i32 %x, i32 0); %y = call i32 @__attrcc_shuffle(i32 %u, i32 1)";
    let vote = "%c = icmp eq i32 %x, 0; %y = call i32 @__attrcc_ballot(i1 %c)";
    for exchange in [shuffles, vote] {
        let build = |after: &str| {
            build(&format!("%m = call ptr @__attrcc_local_memory(); %x = load i32, ptr %a; {exchange}; {after}")).2
        };
        let barriers = |after| build(after).matches("bar.warp.sync").count();
        assert_eq!(barriers("store i32 %y, ptr %bi"), 1);
        assert_eq!(barriers("store i32 %y, ptr %m"), 0);
        assert_eq!(barriers("store i32 %y, ptr %m; call void @__attrcc_fence(i32 2, i32 3)"), 1);
        assert_eq!(barriers("call void @__attrcc_barrier(); store i32 %y, ptr %bi"), 0);
    }
    let (_, tuned, _) = build(
        "%m = call ptr @__attrcc_local_memory(); %x = trunc i64 %i to i32; store i32 %x, ptr %m; \
         %y = call i32 @__attrcc_shuffle(i32 %x, i32 0); %z = load i32, ptr %m; store i32 %z, ptr %bi",
    );
    assert!(tuned.split_once("bar.warp.sync").is_some_and(|(_, after)| after.contains("ld.shared")), "{tuned}");
}

#[test]
fn a_bundle_keeps_a_limit_on_registers() {
    let sums: String = (0..14).map(|n| format!("%x{} = fmul float %x{n}, %own; ", n + 1)).collect();
    let body =
        format!("%p = getelementptr float, ptr %a, i64 %k; %x0 = load float, ptr %p; {sums} store float %x14, ptr %bi");
    let mut program = program("", &format!("%own = uitofp i64 %i to float; {}", repeat("0", "%n", 1, &body)));
    assert!(entries(&program).1.contains(".maxnreg 128"));
    program.kernels[0].effects.insert(TARGET.into(), vec![("nvvm.maxnreg".into(), "40".into())]);
    let (code, tuned, general) = entries(&program);
    assert!(code.tuned.bundle.is_some() && tuned.contains(".maxnreg 40") && general.contains(".maxnreg 40"));
}

#[test]
fn a_choice_between_a_constant_and_a_private_array_has_no_address_space() {
    let body = "%own = alloca [4 x i32]; call void @llvm.memcpy(ptr %own, ptr %ai, i64 16, i1 false); \
                %p = getelementptr i32, ptr %own, i64 %n; %q = getelementptr i32, ptr @table, i64 %i; \
                %c = icmp ult i64 %n, 4; %r = select i1 %c, ptr %p, ptr %q; \
                %x = load i32, ptr %r; store i32 %x, ptr %bi";
    let (_, _, general) = entries(&program("@table = private constant [2 x i32] [i32 5, i32 7]", body));
    assert!(general.contains("cvta.global") && general.contains("\tld.b32"), "{general}");
}

#[test]
fn a_long_copy_uses_wide_accesses() {
    let (_, _, general) = build("call void @llvm.memcpy(ptr align 8 %a, ptr align 8 %b, i64 200, i1 false)");
    assert_eq!(general.matches("st.global.b64").count(), 25, "{general}");
}

/// A loop that runs `body` for `%k` from `start` below `end`.
fn repeat(start: &str, end: &str, step: impl std::fmt::Display, body: &str) -> String {
    format!(
        "br label %before; before:; br label %loop; loop:; %k = phi i64 [{start}, %before], [%next, %loop]; {body}; \
         %next = add nuw i64 %k, {step}; %more = icmp ult i64 %next, {end}; br i1 %more, label %loop, label %end; end:"
    )
}

#[test]
fn a_loop_is_unrolled_by_its_arrays_and_its_stride() {
    for (arrays, stride, passes) in [(2, "%n", 8), (3, "768", 8), (4, "768", 4), (4, "%n", 2)] {
        let add = |n| {
            format!(
                "%at{n} = mul i64 %k, {n}; %p{n} = getelementptr float, ptr %a, i64 %at{n}; \
                 %x{n} = load float, ptr %p{n}; %sum{n} = fadd float %sum{}, %x{n}; ",
                n - 1
            )
        };
        let sums: String = (1..=arrays).map(add).collect();
        let body = format!(
            "%sum0 = uitofp i64 %k to float; {sums} \
             %q = getelementptr float, ptr %b, i64 %k; store float %sum{arrays}, ptr %q"
        );
        let (_, tuned, _) = build(&repeat("%i", "1000000", stride, &body));
        // One more pass serves the remainder.
        assert_eq!(tuned.matches("st.global").count(), passes + 1, "{arrays} arrays by {stride}: {tuned}");
    }
}

#[test]
fn a_long_light_loop_of_constant_length_has_many_loads_in_flight() {
    let body = "%p = getelementptr i32, ptr %a, i64 %k; %x = load i32, ptr %p; store i32 %x, ptr %bi";
    let (_, _, general) = build(&repeat("0", "1024000", 1000, body));
    assert_eq!(general.matches("ld.global").count(), 32, "{general}");
}

#[test]
fn a_strided_loop_has_several_loads_in_flight() {
    let body = "%p = getelementptr float, ptr %a, i64 %k; %x = load float, ptr %p; \
                %q = getelementptr float, ptr %b, i64 %k; store float %x, ptr %q";
    let (_, tuned, _) = build(&repeat("%i", "%n", 768, body));
    assert!(tuned.matches("ld.global.nc").count() >= 8, "{tuned}");
}

#[test]
fn a_bundle_accumulates_in_registers() {
    let body = "%p = getelementptr float, ptr %a, i64 %k; %x = load float, ptr %p; \
                %old = load float, ptr %bi; %new = fadd float %old, %x; store float %new, ptr %bi";
    let (code, tuned, _) = build(&repeat("0", "%n", 1, body));
    assert_eq!(tuned.matches("st.global").count(), code.tuned.bundle.unwrap().items as usize + 1, "{tuned}");
}

#[test]
fn a_private_array_is_unrolled_into_registers() {
    let work: String = (0..20).map(|n| format!("%x{} = fdiv float %y, %x{n}; ", n + 1)).collect();
    let body = format!(
        "%p = getelementptr float, ptr %array, i64 %k; %q = getelementptr float, ptr %ai, i64 %k; \
         %x0 = load float, ptr %q; {work} store float %x20, ptr %p"
    );
    let (_, tuned, _) = build(&format!(
        "%array = alloca [32 x float]; %y = load float, ptr %a; {}; \
         call void @llvm.memcpy(ptr align 4 %bi, ptr align 4 %array, i64 128, i1 false)",
        repeat("0", "32", 1, &body)
    ));
    assert!(!tuned.contains(".local"), "{tuned}");
}

#[test]
fn the_runtime_learns_of_results_and_atomics() {
    let (code, ..) = build(
        "call i64 @__attrcc_local_id(i32 0); call i64 @__attrcc_atomic_update(ptr %a, i64 1, i32 1, i32 4, i32 3, i32 3); \
         store i64 %n, ptr %b",
    );
    assert_eq!((code.contended, code.results), (vec![0], vec![8]));
    assert!(build("store i64 %n, ptr %b").0.results.is_empty());
}

#[test]
fn formats_use_only_what_the_driver_knows() {
    assert_eq!(libc::plain_format("%zu z %-8td%%zu %hhx %5.2F Fizz %lld"), "%llu z %-8lld%%zu %hx %5.2f Fizz %lld");
}

#[test]
fn attributes_reach_both_entries() {
    let mut program = program("", COPY);
    program.kernels[0].effects.insert(TARGET.into(), vec![("nvvm.reqntid".into(), "8,4,2".into())]);
    program.kernels[0].entry.limits.exact_group = Some(vec![8, 4, 2]);
    let (code, tuned, general) = entries(&program);
    assert!(tuned.contains(".reqntid 8, 4, 2") && general.contains(".reqntid 8, 4, 2"));
    assert_eq!((code.tuned.axes, code.tuned.bundle), (3, None));
}

#[test]
fn libdevice_is_needed_only_where_there_is_no_instruction() {
    let call = |name: &str| {
        let body = format!("%x = load float, ptr %ai; %y = call float @{name}(float %x); store float %y, ptr %bi");
        compile(&program(&format!("declare float @{name}(float)"), &body), &Options::default()).map(|output| output.ptx)
    };
    assert!(call("sqrtf").unwrap().contains("sqrt.rn.f32"));
    assert_eq!(call("sinf"), Err(libdevice::MISSING));
}

#[test]
fn what_llvm_would_abort_on_is_lowered_or_refused() {
    let (_, tuned, _) = build(
        "%w = load i128, ptr %a; %x = sitofp i128 %w to double; store double %x, ptr %a; %y = load float, ptr %b; \
         %z = fptoui float %y to i128; store i128 %z, ptr %b; fence syncscope(\"singlethread\") seq_cst; \
         call i32 (ptr, ...) @printf(ptr %a, i32 1, double %x)",
    );
    assert!(tuned.contains("vprintf"));
    for body in [
        "%x = load fp128, ptr %a; %y = fadd fp128 %x, %x; store fp128 %y, ptr %b",
        "call ptr @llvm.frameaddress(i32 0)",
    ] {
        assert!(matches!(compile(&program("", body), &Options::default()), Err(Error::Unsupported { kernel: 0, .. })));
    }
}

fn with_libdevice() -> Option<Options> {
    let libdevice = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../build/cuda/nvvm/libdevice/libdevice.10.bc");
    if !libdevice.exists() {
        eprintln!("skipped: `make test` fetches the libdevice that this needs");
        return None;
    }
    Some(Options { libdevice: Some(libdevice), ..Options::default() })
}

#[test]
fn only_loads_of_libdevices_tables_are_free_to_move() {
    let Some(options) = with_libdevice() else { return };
    let body = "%x = load double, ptr %a; %y = call double @__nv_sin(double %x); store double %y, ptr %b";
    let (context, program) = (Context::create(), program("declare double @__nv_sin(double)", body));
    let sm = architecture(&options);
    let machine = Machine::nvptx(&format!("sm_{sm}"), &features(&program, &options)).unwrap();
    let module = read(&context, &Batch::whole(&program), &options).unwrap();
    module.retarget(&machine);
    libdevice::link(&context, &module, &machine, sm, &options).unwrap();
    let free = |name| {
        let instructions = module.function(name).unwrap().instructions();
        instructions.iter().filter(|load| load.metadata("invariant.load").is_some()).count()
    };
    assert_eq!((free("__nv_sin") > 0, free("k")), (true, 0));
}

#[test]
fn all_maths_is_defined() {
    let Some(options) = with_libdevice() else { return };
    let (mut declarations, mut body, mut count) = (String::new(), String::new(), 0);
    let mut call = |returns: &str, name: &str, params: &[&str]| {
        count += 1;
        let args: Vec<_> = params.iter().enumerate().map(|(index, ty)| format!("{ty} %v{count}.{index}")).collect();
        for (index, ty) in params.iter().enumerate() {
            body += &format!("%v{count}.{index} = load volatile {ty}, ptr %a; ");
        }
        body += &format!(
            "%r{count} = call {returns} @{name}({}); store volatile {returns} %r{count}, ptr %b; ",
            args.join(", ")
        );
        if !name.starts_with("llvm.") {
            declarations += &format!("declare {returns} @{name}({})\n", params.join(", "));
        }
    };
    for function in MathFunction::ALL {
        match function.shape() {
            MathFunctionShape::Unary => call("float", &format!("{}f", function.name()), &["float"]),
            MathFunctionShape::Binary => call("double", function.name(), &["double"; 2]),
            MathFunctionShape::Other => {}
        }
    }
    call("i64", "lround", &["double"]);
    call("float", "nanf", &["ptr"]);
    call("float", "remquof", &["float", "float", "ptr"]);
    for ty in ["half", "<2 x double>"] {
        call(ty, "llvm.log2", &[ty]);
        call(ty, "llvm.powi", &[ty, "i32"]);
        call(&format!("{{{ty}, {ty}}}"), "llvm.modf", &[ty]);
    }
    call("{float, i32}", "llvm.frexp", &["float"]);
    call("{float, float}", "llvm.sincos", &["float"]);
    call("i32", "llvm.lrint", &["float"]);
    let ptx = compile(&program(&declarations, &body), &options).unwrap().ptx;
    assert!(!ptx.contains(".extern"), "{:?}", ptx.lines().find(|line| line.contains(".extern")));
}

#[test]
fn a_switch_is_no_table_of_jumps() {
    let case = |n| format!("c{n}:; store volatile i32 {n}, ptr %b; br label %c{}; ", n + 1);
    let (labels, cases): (String, String) = (0..8).map(|n| (format!("i64 {n}, label %c{n} "), case(n))).unzip();
    let (_, tuned, general) = build(&format!("switch i64 %i, label %c8 [{labels}]; {cases} c8:"));
    assert!(!tuned.contains("brx.idx") && !general.contains("brx.idx"), "{tuned}");
}

#[test]
fn a_barrier_in_a_cycle_with_two_entries_lets_threads_come_apart() {
    let (_, tuned, _) = build(
        "%place = call i64 @__attrcc_local_id(i32 0); %odd = trunc i64 %place to i1; br i1 %odd, label %one, label %two
        one:; store volatile i32 1, ptr %b; br label %two
        two:; call void @__attrcc_barrier(); %more = load volatile i1, ptr %a; br i1 %more, label %one, label %end
        end:",
    );
    assert!(tuned.contains("\tbarrier.sync") && !tuned.contains("\tbar.sync"), "{tuned}");
}

#[test]
fn an_aligned_struct_is_copied_sixteen_bytes_at_a_time() {
    for (alignment, wide) in [(16, 2), (8, 0)] {
        let (.., general) =
            build(&format!("call void @llvm.memcpy(ptr align 16 %a, ptr align {alignment} %b, i64 32, i1 false)"));
        assert_eq!(general.lines().filter(|line| line.contains("ld.global.v")).count(), wide, "{general}");
    }
}

#[test]
fn only_arguments_that_would_save_work_are_steady() {
    let steady = |body: &str| build(&format!("{body}; store i64 %x, ptr %bi")).0.steady;
    let size = [Extent { offset: 16, size: 8 }];
    assert_eq!(steady("%m = add i64 %n, 3; %x = udiv i64 %i, %m"), size);
    assert_eq!(steady("%x = udiv i64 %n, %i"), []);
    assert_eq!(steady("%m = load i64, ptr %ai; %s = add i64 %m, %n; %x = udiv i64 %i, %s"), []);
    let walk = "br label %pass; pass:; %k = phi i64 [0, %entry], [%x, %pass]; store volatile i64 %k, ptr %a
        %x = add i64 %k, 1; %more = icmp ult i64 %x, %n; br i1 %more, label %pass, label %end; end:";
    assert_eq!(steady(walk), size);
}

#[test]
fn the_products_of_all_four_bytes_are_one_instruction() {
    let dots = |bytes: &[u32]| {
        let mut body = "%x = load i32, ptr %ai; %y = load i32, ptr %bi; %s0 = add i32 %x, %y".to_owned();
        for (n, bits) in bytes.iter().map(|byte| 8 * byte).enumerate() {
            body += &format!(
                "; %u{n} = lshr i32 %x, {bits}; %v{n} = and i32 %u{n}, 15; %w{n} = shl i32 %y, {}\
                 ; %z{n} = ashr i32 %w{n}, 24; %p{n} = mul i32 %v{n}, %z{n}; %s{} = add i32 %s{n}, %p{n}",
                24 - bits,
                n + 1
            );
        }
        let body = body.replace("%w3 = shl i32 %y, 0; %z3 = ashr i32 %w3", "%z3 = ashr i32 %y");
        build(&format!("{body}; store i32 %s4, ptr %bi")).2.matches("dp4a.u32.s32").count()
    };
    assert_eq!([dots(&[0, 1, 2, 3]), dots(&[0, 1, 1, 3])], [1, 0]);
}
