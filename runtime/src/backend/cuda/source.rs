//! One object file's GPU code as it is stored: its PTX, and any machine code for particular GPUs.

use super::{
    Device,
    error::{Error, ErrorKind, Result},
    placement,
    specialize::specialize,
    version::Version,
};
use crate::trace::{Kind, Record};
use attrrt_abi::{
    Build, Extent, Kernel,
    nvptx::{Code, Entry, binary_name, overlap},
};
use std::{
    borrow::Cow,
    env,
    sync::{OnceLock, PoisonError, RwLock},
};

pub struct Source {
    /// `None` once the object's library is being closed.
    bytes: RwLock<Option<Bytes>>,
    shared_text: Extent,
    /// Whether that text [has accesses without a state space](placement::has_untraced).
    is_shared_untraced: OnceLock<bool>,
    /// Each kernel's tuned entry and then its general one, by [`Code::index`].
    pub entries: Vec<Entry>,
    /// The first name of each kernel, by the same index.
    names: Vec<String>,
    /// Whether each has [rows](Code::rows).
    have_rows: Vec<bool>,
}

pub struct Bytes {
    pub ptx: &'static [u8],
    /// Each cubin with its [name](binary_name).
    pub binaries: Vec<(&'static str, &'static [u8])>,
}

/// What a launch must know of an entry's code.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    /// Whether it was given the waits of [`overlap`], without which no launch may start early.
    pub has_waits: bool,
    /// Whether any launch may overlap the one before it.
    pub overlaps: bool,
    /// Whether it [follows pointers](placement::follows_pointers).
    pub follows_pointers: bool,
}

/// The position of an entry in [`Source::entries`].
pub fn position(code: &Code, tuned: bool) -> usize {
    2 * code.index as usize + usize::from(!tuned)
}

/// What the user knows an entry as.
pub fn entry_name(tuned: bool) -> &'static str {
    if tuned { "tuned entry" } else { "general entry" }
}

impl Source {
    pub fn new(bytes: Bytes, codes: &[Code], kernels: &[(&Kernel, &Build)]) -> Source {
        let mut entries = vec![Entry::default(); codes.iter().map(|code| position(code, false) + 1).max().unwrap_or(0)];
        let mut names = vec![String::new(); entries.len() / 2];
        let mut have_rows = vec![false; names.len()];
        for (code, (kernel, _)) in codes.iter().zip(kernels).rev() {
            names[code.index as usize].clone_from(&kernel.ids.name);
            have_rows[code.index as usize] = !code.rows.is_empty();
            entries[position(code, true)] = code.tuned.entry.clone();
            entries[position(code, false)] = code.general.clone();
        }
        let shared_text = Extent { offset: 0, size: codes.first().map_or(0, |code| code.shared_text) };
        Source {
            bytes: RwLock::new(Some(bytes)),
            shared_text,
            is_shared_untraced: OnceLock::new(),
            entries,
            names,
            have_rows,
        }
    }

    pub fn has_rows(&self, entry: usize) -> bool {
        self.have_rows[entry / 2]
    }

    /// What a trace says of some work on one version of an entry.
    pub fn record(&self, name: String, entry: usize, version: &Version) -> Record {
        let record = Record::new(Kind::Compile, name).with("kernel", &*self.names[entry / 2]);
        record.with("code", entry_name(entry.is_multiple_of(2))).with("specialized", version.rank() > 0)
    }

    /// Waits for those who are reading the object's bytes, and keeps all others from them.
    pub fn close(&self) {
        *self.bytes.write().unwrap_or_else(PoisonError::into_inner) = None;
    }

    pub fn read<T>(&self, reader: impl FnOnce(&Bytes) -> T) -> Result<T> {
        let bytes = self.bytes.read().unwrap_or_else(PoisonError::into_inner);
        bytes.as_ref().map(reader).ok_or_else(|| Error::new(ErrorKind::Other, "its library was closed"))
    }

    fn follows_pointers(&self, bytes: &Bytes, entry: &str) -> bool {
        let look = || placement::has_untraced(&bytes.text(self.shared_text));
        placement::follows_pointers(entry, || *self.is_shared_untraced.get_or_init(look))
    }

    /// A module with one version of one entry.
    pub fn ptx(&self, entry: usize, version: &Version, device: &Device) -> Result<(String, Traits)> {
        self.read(|bytes| {
            let (shared, text) = (bytes.text(self.shared_text), bytes.text(self.entries[entry].text));
            let follows_pointers = self.follows_pointers(bytes, &text);
            let (ptx, traits) = for_gpu(&shared, &specialize(&text, version), device);
            (ptx, Traits { follows_pointers, ..traits })
        })
    }

    /// The traits of an entry in the machine code for a GPU such as 90 for `sm_90`.
    pub fn binary_traits(&self, entry: usize, sm: u32) -> Result<Traits> {
        let Entry { text, overlaps, .. } = self.entries[entry];
        let follows_pointers = self.read(|bytes| self.follows_pointers(bytes, &bytes.text(text)))?;
        let has_waits = sm >= overlap::FIRST_SM;
        Ok(Traits { has_waits, overlaps: overlaps && has_waits, follows_pointers })
    }
}

impl Bytes {
    fn text(&self, Extent { offset, size }: Extent) -> Cow<'_, str> {
        let part = self.ptx.get(offset as usize..).and_then(|rest| rest.get(..size as usize));
        String::from_utf8_lossy(part.unwrap_or_default())
    }

    /// The machine code that runs on a GPU, and the GPU that it was made for. That has the same major version, and a
    /// minor one that is no greater. The variable is the one with which CUDA's own programs ignore their machine code.
    pub fn binary_for(&self, sm: u32) -> Option<(u32, &'static [u8])> {
        let find =
            |made_for| Some((made_for, self.binaries.iter().find(|(name, _)| *name == binary_name(made_for))?.1));
        let found = (sm / 10 * 10..=sm).rev().find_map(find);
        found.filter(|_| env::var_os("CUDA_FORCE_PTX_JIT").is_none_or(|value| value != "1"))
    }
}

/// A module of one entry, which is made to [`overlap`] if the GPU can do that.
pub fn for_gpu(shared_text: &str, entry: &str, device: &Device) -> (String, Traits) {
    let Some(start) = overlap::shared_text(shared_text).filter(|_| device.sm() >= overlap::FIRST_SM) else {
        return ([shared_text, entry].concat(), Traits::default());
    };
    let overlaps = overlap::can_wait_first(entry, shared_text);
    (start + &overlap::entry(entry, overlaps), Traits { has_waits: true, overlaps, ..Traits::default() })
}

#[cfg(test)]
mod tests {
    use super::Bytes;

    #[test]
    fn machine_code_runs_on_later_gpus_of_its_own_generation() {
        let bytes = Bytes {
            ptx: b"",
            binaries: ["nvptx.sm_80", "nvptx.sm_86", "nvptx.sm_103"].map(|name| (name, &[][..])).into(),
        };
        let chosen = [75, 80, 86, 89, 90, 100, 103].map(|sm| bytes.binary_for(sm).map(|(made_for, _)| made_for));
        assert_eq!(chosen, [None, Some(80), Some(86), Some(86), None, None, Some(103)]);
    }
}
