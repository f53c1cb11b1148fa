//! Where the headers, the runtime and libdevice are.

use std::{
    env,
    path::{Path, PathBuf},
};

pub const RUNTIME_LIBRARY: &str = "libattrrt.so";
pub const PRELUDE: &str = "attrcc/prelude.hpp";
const LIBDEVICE: &str = "nvvm/libdevice/libdevice.10.bc";

/// The files that come with attrcc.
pub struct Installation {
    pub include: Vec<PathBuf>,
    /// The folder of the runtime library.
    pub lib: PathBuf,
    /// Where `make` puts NVIDIA's files if the machine has none.
    cuda: PathBuf,
}

impl Installation {
    /// Looks beside the program: it is in `PREFIX/bin`, or in Cargo's output folder beside the runtime.
    pub fn find() -> Result<Self, String> {
        let program = env::current_exe().map_err(|error| format!("cannot find attrcc's own path: {error}"))?;
        let folder = program.parent().unwrap_or(Path::new("/"));
        let installed = folder.with_file_name("lib").join("attrcc");
        if installed.join(RUNTIME_LIBRARY).exists() {
            return Ok(Self { include: vec![installed.join("include")], cuda: installed.join("cuda"), lib: installed });
        }
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap_or(Path::new("/"));
        let include = vec![checkout.join("runtime/include"), checkout.join("generated/include")];
        if !include[0].exists() {
            return Err(format!(
                "attrcc's headers are in neither '{}' nor '{}'",
                installed.display(),
                include[0].display()
            ));
        }
        // `cargo test` alone leaves the runtime among the dependencies.
        let lib = [folder.to_owned(), folder.join("deps")].into_iter().find(|lib| lib.join(RUNTIME_LIBRARY).exists());
        Ok(Self { include, lib: lib.unwrap_or(folder.to_owned()), cuda: checkout.join("build/cuda") })
    }

    pub fn prelude(&self) -> PathBuf {
        self.include[0].join(PRELUDE)
    }

    /// The folders that may hold a CUDA toolkit, the most specific first.
    pub fn cuda_candidates(&self, given: Option<&Path>) -> Vec<PathBuf> {
        if let Some(given) = given {
            return vec![given.to_owned()];
        }
        let named = ["CUDA_PATH", "CUDA_HOME"].into_iter().filter_map(env::var_os).map(PathBuf::from);
        named
            .chain([self.cuda.clone()])
            .chain(["/usr/local/cuda", "/usr/lib/cuda", "/opt/cuda"].map(PathBuf::from))
            .collect()
    }

    pub fn libdevice(&self, given: Option<&Path>) -> Option<PathBuf> {
        self.cuda_candidates(given).into_iter().map(|folder| folder.join(LIBDEVICE)).find(|path| path.exists())
    }
}
