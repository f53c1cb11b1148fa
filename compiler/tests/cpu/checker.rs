//! `-fsanitize=sycl` reports a random kernel that lacks a barrier or has an index shifted exactly if the reference does.

use crate::{
    differential, generate,
    reference::{self, Fault},
    source,
    support::{Project, run},
    syntax::*,
};
use attrrt_abi::Limits;
use fastrand::Rng;
use generated::Builtin;
use std::ops::Range;

const KERNELS_PER_SEED: usize = 12;
const SUB_GROUP: u32 = 32;

/// The arguments are the kernel, the point of the fault, the three local and the three global sizes, and the input.
const MAIN: &str = "
int main(int, char **words) {
  const auto number = [&](int at) { return size_t(std::atoll(words[at])); };
  const sycl::range<3> local(number(5), number(4), number(3)), global(number(8), number(7), number(6));
  sycl::queue q;
  const auto array = [&](size_t count) { return new (sycl::malloc_shared<u32>(count, q)) u32[count](); };
  u32 *in = array(INPUT_WORDS), *out = array(global.size() * OUTPUT_WORDS), *counters = array(COUNTERS);
  for (int i = 0; i < INPUT_WORDS; ++i) in[i] = number(9 + i);
  q.submit([&, fault = int(number(2))](sycl::handler &h) {
    const sycl::local_accessor<u32> tile(local.size(), h);
    LAUNCHES
  });
}";

#[test]
fn faults_in_random_kernels_are_found() {
    check(0..1);
}

#[test]
#[ignore = "takes minutes; run it after changing the checker"]
fn faults_in_many_more_random_kernels_are_found() {
    check(1..21);
}

/// A work-item that returns before a barrier is itself a fault.
fn remove_returns(statements: &mut Vec<Statement>) {
    statements.retain(|statement| !matches!(statement, Statement::Return));
    for statement in statements {
        match statement {
            Statement::If(_, then, otherwise) => [then, otherwise].into_iter().for_each(remove_returns),
            Statement::Loop(_, _, body) => remove_returns(body),
            _ => {}
        }
    }
}

/// The points for a fault, in the order of the kernel's text.
fn points<'a>(statements: &'a [Statement]) -> Vec<Fault<'a>> {
    let of = |statement: &'a Statement| match statement {
        Statement::If(_, then, otherwise) => [points(then), points(otherwise)].concat(),
        Statement::Loop(_, _, body) => points(body),
        Statement::Exchange(..) => (0..4).map(|point| (statement, point)).collect(),
        Statement::Output(..) | Statement::Count(..) => vec![(statement, 0)],
        _ => Vec::new(),
    };
    statements.iter().flat_map(of).collect()
}

fn program(kernels: &[Kernel]) -> String {
    let names = Builtin::ALL.iter().map(|it| it.name()).filter(|name| !["barrier", "local_memory"].contains(name));
    let mut text = format!("#include <sycl/sycl.hpp>\n{}", source::PRELUDE);
    text.extend(names.map(|name| format!("#define {name} __attrcc_{name}\n")));
    text += "#undef SHIFT
             #define SHIFT (fault == __COUNTER__ - first)
             #define barrier() if (!SHIFT) __attrcc_barrier()
             #define local_memory() args[3]
             #define KERNEL(name) template <int first = __COUNTER__ + 1> void name(u32 *const *args, int fault)\n";
    let mut launches = String::new();
    for (index, kernel) in kernels.iter().enumerate() {
        text += &source::kernel(&format!("k{index}"), kernel);
        let (space, tile) =
            if kernel.uses_groups { ("sycl::nd_range(global, local)", ", &tile[0]") } else { ("global", "") };
        launches += &format!(
            "if (number(1) == {index}) h.parallel_for({space}, [=](auto) [[sycl::reqd_sub_group_size({SUB_GROUP})]] {{
                 u32 *const args[] = {{in, out, counters{tile}}};
                 k{index}(args, fault);
             }});\n"
        );
    }
    let sizes =
        [("INPUT_WORDS", INPUT_WORDS), ("OUTPUT_WORDS", (OUTPUT_WORDS * REGIONS) as usize), ("COUNTERS", COUNTERS)];
    text.extend(sizes.map(|(name, size)| format!("#define {name} {size}\n")));
    text + &MAIN.replace("LAUNCHES", &launches)
}

fn check(seeds: Range<u64>) {
    // The faults that matter and those that do not, for barriers and for indices.
    let mut counts = [[0; 2]; 2];
    for seed in seeds {
        let mut random = Rng::with_seed(seed);
        // Most are kernels with a barrier.
        let has_barrier = |kernel: &Kernel| points(&kernel.body).iter().any(|&(_, point)| point > 0);
        let all = std::iter::repeat_with(|| generate::kernel(&mut random)).zip(0..);
        let mut kernels: Vec<Kernel> = all
            .filter(|(kernel, at)| at % 8 == 0 || has_barrier(kernel))
            .map(|it| it.0)
            .take(KERNELS_PER_SEED)
            .collect();
        kernels.iter_mut().for_each(|kernel| remove_returns(&mut kernel.body));
        let project = Project::new(&[("a.cpp", &program(&kernels))]);
        project.sh("attrcc -fsanitize=sycl -w a.cpp -o a").ok();

        for (index, kernel) in kernels.iter().enumerate() {
            let shape =
                attrrt_abi::Shape { offset: [0; 3], ..differential::shape(&mut random, kernel, &Limits::default()) };
            let input: Vec<u32> =
                (0..INPUT_WORDS).map(|at| random.u32(..) >> if at < 8 { 26 } else { random.u32(..32) }).collect();
            let output = vec![0; (shape.global.iter().product::<u64>() * u64::from(OUTPUT_WORDS * REGIONS)) as usize];
            let faults = points(&kernel.body);
            for point in 0..=faults.len() {
                let (fault, mut arrays) =
                    (faults.get(point).copied(), [input.clone(), output.clone(), vec![0; COUNTERS]]);
                let matters = reference::run(kernel, &shape, SUB_GROUP, &mut arrays, fault);
                let sizes = shape.local.unwrap_or([1; 3]).map(u64::from).into_iter().chain(shape.global);
                let numbers =
                    [index as u64, point as u64].into_iter().chain(sizes).chain(input.iter().map(|&it| it.into()));
                let ran = run(project.command(project.path("a")).args(numbers.map(|number| number.to_string())));
                let is_right =
                    ran.status == Some(matters.into()) && ran.stderr.contains("[-fsanitize=sycl]") == matters;
                assert!(is_right, "seed {seed}, point {point}, {shape:?}: {ran:?}\n{}", source::kernel("k", kernel));
                fault.inspect(|(_, point)| counts[usize::from(point % 2 == 0)][usize::from(!matters)] += 1);
            }
        }
    }
    println!("reported, and rightly not reported: {:?} barriers, {:?} indices", counts[0], counts[1]);
    assert!(counts.as_flattened().iter().all(|&count| count >= 5), "{counts:?}");
}
