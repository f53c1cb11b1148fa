//! Random kernels give the same results vectorised, scalar and interpreted.

use crate::{device, generate, reference, source, syntax::*};
use attrrt_abi::{Limits, Shape, cpu::SUB_GROUP_SIZES};
use fastrand::Rng;
use std::ops::Range;

const KERNELS_PER_SEED: usize = 6;
const LAUNCHES_PER_KERNEL: usize = 4;

#[test]
fn random_kernels_agree_with_the_reference() {
    check(0..12);
}

#[test]
#[ignore = "takes minutes; run it after changing the vectoriser"]
fn many_more_random_kernels_agree_with_the_reference() {
    check(12..150);
}

fn check(seeds: Range<u64>) {
    let (processors, mut remarks) = (device::processors(), Vec::new());
    for seed in seeds {
        let mut random = Rng::with_seed(seed);
        let kernels: Vec<_> = (0..KERNELS_PER_SEED).map(|_| generate::kernel(&mut random)).collect();
        let sources: Vec<_> = (0..).zip(&kernels).map(|(index, it)| source::kernel(&format!("k{index}"), it)).collect();
        let describe = |(index, kernel): (usize, &Kernel)| {
            let exact_sub_group = random.choice(SUB_GROUP_SIZES).filter(|_| random.bool()).map(u64::from);
            let exact_group = (random.u8(..4) == 0).then(|| group(&mut random, kernel.axes).map(u64::from).to_vec());
            device::kernel(
                &format!("k{index}"),
                kernel.uses_groups,
                Limits { exact_sub_group, exact_group, ..Limits::default() },
            )
        };
        let described = kernels.iter().enumerate().map(describe).collect();
        let program = device::program(&(source::PRELUDE.to_owned() + &sources.concat()), described);
        // Every other seed is a default build, and the rest take turns through the vector widths.
        let processor = (seed % 2 == 1).then(|| processors[seed as usize / 2 % processors.len()]);
        let library = device::Library::build(&program, processor, seed % 5 == 0);

        for (index, kernel) in kernels.iter().enumerate() {
            remarks.push(library.remarks[index].vectorised);
            let entry = &library.kernels[index];
            let sub_group = library.codes[index].sub_group;
            assert_eq!(entry.limits.exact_sub_group.unwrap_or(sub_group.into()), u64::from(sub_group));
            for _ in 0..LAUNCHES_PER_KERNEL {
                let shape = shape(&mut random, kernel, &entry.limits);
                let input = (0..INPUT_WORDS)
                    .map(|at| if at < 8 { random.u32(..70) } else { random.u32(..) >> random.u32(..32) });
                let output =
                    vec![7; (shape.global.iter().product::<u64>() * u64::from(OUTPUT_WORDS * REGIONS)) as usize];
                let mut arrays = vec![input.collect(), output, vec![0; COUNTERS]];
                let results = library.run(index, &shape, &arrays);
                assert!(!reference::run(kernel, &shape, sub_group, &mut arrays, None), "seed {seed} has a race");
                for (version, result) in results.into_iter().enumerate() {
                    let case =
                        format!("seed {seed}, version {version}, {processor:?}, sub-group {sub_group}, {shape:?}");
                    assert!(result.as_ref() == Ok(&arrays), "{case}\n{}", sources[index]);
                }
            }
        }
    }
    let declined = remarks.iter().filter(|&&vectorised| !vectorised).count();
    assert!((2..remarks.len() / 4).contains(&declined), "{declined} of {} kernels were not vectorised", remarks.len());
}

fn group(random: &mut Rng, axes: usize) -> [u32; 3] {
    let width = if random.bool() { 8 << random.u32(..4) } else { random.u32(1..75) };
    let mut other = |axis| if axis < axes { random.u32(1..4) } else { 1 };
    [width, other(1), other(2)]
}

pub fn shape(random: &mut Rng, kernel: &Kernel, limits: &Limits) -> Shape {
    let size = match &limits.exact_group {
        Some(size) => [0, 1, 2].map(|axis| size[axis] as u32),
        None => group(random, kernel.axes),
    };
    let global = [0, 1, 2]
        .map(|axis| u64::from(size[axis]) * if axis < kernel.axes { random.u64(1..4 - axis as u64 / 2) } else { 1 });
    // Large offsets make 32-bit indices wrap around within a gang.
    let offset = [[0, 0, 5, (1 << 31) - 40, (1 << 32) - 40][random.usize(..5)], 0, 0];
    let local_bytes = size.iter().product::<u32>() * 4;
    Shape { global, local: kernel.uses_groups.then_some(size), offset, local_bytes: local_bytes.into() }
}
