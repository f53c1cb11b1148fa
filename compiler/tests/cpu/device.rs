//! Compiles and loads kernels that are written in C.
#![allow(unsafe_code)] // Loads and runs the code under test.

use attrcc::backend::{self, Options, Program, cpu::Remark};
use attrrt::cpu::Fault;
use attrrt_abi::{Kernel, Limits, Shape, cpu::Level};
use generated::Builtin;
use std::{
    ffi::{CString, c_void},
    fmt::Write,
    fs,
    process::Command,
};

/// The size of every kernel's argument block, which is an array of pointers.
const BLOCK_WORDS: usize = 4;

/// A kernel of the source, by the name of its function.
pub fn kernel(function: &str, uses_groups: bool, limits: Limits) -> backend::Kernel {
    let (block_size, block_align) = (BLOCK_WORDS as u32 * 8, 8);
    let entry = Kernel { uses_groups, limits, block_size, block_align, ..Kernel::default() };
    backend::Kernel { function: function.to_owned(), entry, ..Default::default() }
}

/// The values of `-march` for each vector width that this machine has.
pub fn processors() -> Vec<&'static str> {
    let all = [(Level::Baseline, "x86-64"), (Level::Avx2, "x86-64-v3"), (Level::Avx512, "x86-64-v4")];
    all.into_iter().filter(|&(level, _)| level <= Level::of_this_machine()).map(|(_, name)| name).collect()
}

fn clang(args: &[&str], folder: &tempfile::TempDir) {
    let output = Command::new(env!("ATTRCC_CLANG")).args(args).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// Stands in for the front end.
pub fn program(source: &str, kernels: Vec<backend::Kernel>) -> Program {
    let mut text = "#include <assert.h>\n#include <math.h>\n#include <stdint.h>\n#include <stddef.h>\n\
                    #define KERNEL(name) void name(void *const *restrict args)\n"
        .to_owned();
    for builtin in Builtin::ALL {
        let (name, returns, params) = (builtin.name(), builtin.returns(), builtin.params());
        writeln!(text, "{returns} __attrcc_{name}({params});\n#define {name} __attrcc_{name}").unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("kernels.c"), text + source).unwrap();
    let flags = "-x c -std=gnu23 -O1 -g -fPIC -fconvergent-functions -fno-math-errno -w -c -emit-llvm kernels.c";
    clang(&flags.split(' ').collect::<Vec<_>>(), &folder);
    Program {
        bitcode: fs::read(folder.path().join("kernels.bc")).unwrap(),
        tag: "test".into(),
        kernels,
        ..Program::default()
    }
}

pub struct Library {
    functions: *const *const c_void,
    pub kernels: Vec<Kernel>,
    pub codes: Vec<attrrt_abi::cpu::Code>,
    pub remarks: Vec<Remark>,
}

impl Library {
    pub fn build(program: &Program, processor: Option<&str>, debug: bool) -> Library {
        let options = Options { cpu: processor.map(str::to_owned), debug, ..Options::default() };
        let output = backend::cpu::compile(program, &options).unwrap_or_else(|error| panic!("{error:?}"));
        let folder = tempfile::tempdir().unwrap();
        let list = output.functions.join(",");
        fs::write(folder.path().join("table.s"), format!(".data\n.globl table\ntable: .quad {list}\n")).unwrap();
        let mut link = "-shared -Wl,-z,defs,-z,noexecstack -o kernels.so table.s".to_owned();
        for (index, object) in output.objects.iter().enumerate() {
            fs::write(folder.path().join(format!("{index}.o")), object).unwrap();
            write!(link, " {index}.o").unwrap();
        }
        clang(&link.split(' ').collect::<Vec<_>>(), &folder);
        let path = CString::new(folder.path().join("kernels.so").to_str().unwrap()).unwrap();
        // SAFETY: the library has no initialisers, and is never unloaded.
        let functions = unsafe { libc::dlsym(libc::dlopen(path.as_ptr(), libc::RTLD_NOW), c"table".as_ptr()) };
        assert!(!functions.is_null());
        let kernels = program.kernels.iter().map(|kernel| kernel.entry.clone()).collect();
        Library { functions: functions.cast(), kernels, codes: output.codes, remarks: output.remarks }
    }

    /// Runs each version of a kernel in turn, on copies of `arrays`, and gives what each left in them.
    pub fn run<T: Clone>(&self, kernel: usize, shape: &Shape, arrays: &[Vec<T>]) -> Vec<Result<Vec<Vec<T>>, Fault>> {
        let versions = self.codes[kernel].versions.len();
        let run = |skipped| {
            let (mut code, mut arrays) = (self.codes[kernel].clone(), arrays.to_vec());
            code.versions.drain(..skipped);
            let addresses = arrays.iter_mut().map(|array| array.as_mut_ptr().expose_provenance());
            let mut block: Vec<u8> = addresses.flat_map(usize::to_ne_bytes).collect();
            block.resize(BLOCK_WORDS * 8, 0);
            // SAFETY: the table is this kernel's, and each test gives its kernel the arrays that it uses.
            unsafe { attrrt::cpu::launch(self.functions, &self.kernels[kernel], Some(&code), &block, shape) }
                .map(|()| arrays)
        };
        (0..versions).map(run).collect()
    }
}
