//! CUDA graphs.
//!
//! They are built node by node. Capturing a stream would be shorter, but while that lasts CUDA refuses some calls of
//! other threads, and those in turn spoil the capture.

use super::{
    Device, Stream,
    code::Ptx,
    error::{Result, check, fetch},
    launch::{Grid, launch},
    memory::Side,
    placement,
    stream::word_of,
    sys::{self, CUgraphNode, CUresult},
};
use crate::{
    driver::{self, Launch, Starting, Step, Work, own},
    region::{Piece, pieces},
};
use attrrt_abi::nvptx::{Geometry, LARGEST_BLOCK};
use std::{ffi::c_void, mem, ptr};

/// The most nodes that one copy or fill may become. One with more rows is quicker in a stream than to build.
const MOST_NODES: usize = 64;

/// A step without work gets a node only if it joins more than this many, since an empty node takes time to run.
const MOST_JOINED: usize = 8;

pub struct Graph {
    device: &'static Device,
    nodes: Vec<Node>,
    instance: Option<Instance>,
    /// Whether any kernel [follows pointers](placement::follows_pointers).
    follows_pointers: bool,
}

#[derive(PartialEq)]
struct Node {
    operation: Operation,
    after: Vec<usize>,
    /// Whether it is a kernel that may [overlap](attrrt_abi::nvptx::overlap) the one kernel that it follows.
    overlaps: bool,
}

#[derive(PartialEq)]
enum Operation {
    Nothing,
    Kernel(Kernel),
    Copy(Piece),
    Set { to: usize, word: Vec<u8>, count: usize },
}

#[derive(PartialEq)]
struct Kernel {
    function: sys::CUfunction,
    grid: Grid,
    block: Vec<u8>,
    geometry: Geometry,
}

/// The driver's objects. The graph is kept because its nodes are the names by which the executable one is changed.
struct Instance {
    device: &'static Device,
    graph: sys::CUgraph,
    executable: sys::CUgraphExec,
    handles: Vec<CUgraphNode>,
}

// SAFETY: the driver's graphs may be used from any thread, by one at a time.
unsafe impl Send for Graph {}

impl Device {
    pub(super) fn can_hold(&self, work: &Work) -> Result<bool> {
        Ok(match *work {
            Work::Nothing => true,
            Work::Launch(Launch { kernel, .. }) => kernel.block_size <= LARGEST_BLOCK,
            Work::Copy { from: region, .. } | Work::Fill { to: region, .. } if region.size() == 0 => true,
            // The driver stages ordinary host memory on the calling thread. Without concurrent access to shared memory,
            // it demands to be told where that is.
            Work::Copy { to, from } => {
                let sides = [self.side(to.address)?, self.side(from.address)?];
                sides.contains(&Side::Gpu)
                    && !sides.contains(&Side::Ordinary)
                    && self.hardware.concurrent_shared_memory
                    && pieces(to, from).nth(MOST_NODES).is_none()
            }
            Work::Fill { to, pattern } => {
                self.side(to.address)? == Side::Gpu
                    && to.runs().nth(MOST_NODES).is_none()
                    && to.runs().all(|(address, _)| word_of(address, pattern).is_some())
            }
        })
    }
}

impl Graph {
    pub(super) fn new(device: &'static Device) -> Graph {
        Graph { device, nodes: Vec::new(), instance: None, follows_pointers: false }
    }

    /// What one step becomes, in order.
    fn operations(&mut self, stream: &Stream, work: Work) -> crate::error::Result<Vec<Operation>> {
        let mut operations = Vec::new();
        match work {
            Work::Nothing => {}
            Work::Launch(Launch { kernel, code, block, shape }) => {
                let mut record = |function, follows_pointers: bool, grid, geometry| {
                    self.follows_pointers |= follows_pointers;
                    // An entry declares at least one byte.
                    let block = if block.is_empty() { vec![0] } else { block.to_vec() };
                    operations.push(Operation::Kernel(Kernel { function, grid, block, geometry }));
                };
                launch(stream, own::<Ptx>(code)?, kernel, block, shape, &|| Ok(()), Some(&mut record))?;
            }
            Work::Copy { to, from } => operations.extend(pieces(to, from).map(Operation::Copy)),
            Work::Fill { to, pattern } => operations.extend(to.runs().filter_map(|(to, bytes)| {
                word_of(to, pattern).map(|word| Operation::Set { to, word: word.into(), count: bytes / word.len() })
            })),
        }
        Ok(operations)
    }

    fn translate(&mut self, stream: &Stream, steps: &[Step]) -> crate::error::Result<Vec<Node>> {
        // For each step, the nodes that are over when it is.
        let (mut nodes, mut ends) = (Vec::<Node>::with_capacity(steps.len()), Vec::<Vec<usize>>::new());
        for Step { work, after } in steps {
            let mut after: Vec<_> = after.iter().flat_map(|earlier| &ends[*earlier]).copied().collect();
            after.sort_unstable();
            after.dedup();
            let mut operations = self.operations(stream, *work)?;
            if operations.is_empty() && after.len() > MOST_JOINED {
                operations.push(Operation::Nothing);
            }
            for operation in operations {
                nodes.push(Node { operation, after: mem::replace(&mut after, vec![nodes.len()]), overlaps: false });
            }
            ends.push(after);
        }
        let mut followers = vec![0; nodes.len()];
        nodes.iter().flat_map(|node| &node.after).for_each(|earlier| followers[*earlier] += 1);
        for position in 0..nodes.len() {
            let Node { operation: Operation::Kernel(Kernel { grid, .. }), after, .. } = &nodes[position] else {
                continue;
            };
            let is_in_chain =
                |only: usize| followers[only] == 1 && matches!(nodes[only].operation, Operation::Kernel(_));
            nodes[position].overlaps = grid.overlaps && matches!(after[..], [only] if is_in_chain(only));
        }
        Ok(nodes)
    }
}

impl driver::Graph for Graph {
    fn load(&mut self, stream: &dyn driver::Stream, steps: &[Step]) -> crate::error::Result<()> {
        let _current = self.device.enter()?;
        self.follows_pointers = false;
        let nodes = self.translate(own(stream)?, steps)?;
        let patched = self.instance.take().filter(|instance| instance.patch(&self.nodes, &nodes));
        self.instance = Some(patched.map_or_else(|| Instance::new(self.device, &nodes), Ok)?);
        self.nodes = nodes;
        Ok(())
    }

    unsafe fn launch(&self, stream: &dyn driver::Stream, starting: Starting) -> crate::error::Result<()> {
        let (stream, _current) = (own::<Stream>(stream)?, self.device.enter()?);
        if self.follows_pointers {
            placement::release_all(stream)?;
        }
        starting()?;
        let executable = self.instance.as_ref().map_or(ptr::null_mut(), |instance| instance.executable);
        let _launching = self.device.activity.launch(stream);
        Ok(stream.enqueue(|stream| unsafe { sys::cuGraphLaunch(executable, stream) })?)
    }
}

impl Kernel {
    /// Calls a function of the driver, which copies what it is given.
    fn describe(&self, call: impl FnOnce(&sys::CUDA_KERNEL_NODE_PARAMS) -> CUresult) -> CUresult {
        let Kernel { function, grid: Grid { blocks, threads, local_bytes, .. }, block, geometry } = self;
        let mut parameters: [*const c_void; 2] = [block.as_ptr().cast(), ptr::from_ref(geometry).cast()];
        call(&sys::CUDA_KERNEL_NODE_PARAMS {
            func: *function,
            gridDimX: blocks[0],
            gridDimY: blocks[1],
            gridDimZ: blocks[2],
            blockDimX: threads[0],
            blockDimY: threads[1],
            blockDimZ: threads[2],
            sharedMemBytes: *local_bytes,
            kernelParams: parameters.as_mut_ptr().cast(),
            extra: ptr::null_mut(),
            kern: ptr::null_mut(),
            ctx: ptr::null_mut(),
        })
    }
}

fn describe_copy(&Piece { to, from, bytes, rows }: &Piece) -> sys::CUDA_MEMCPY3D {
    // A single row needs no pitch, and may be longer than CUDA allows one to be.
    let [to_pitch, from_pitch] = [to.1, from.1].map(|pitch| if rows == 1 { 0 } else { pitch });
    sys::CUDA_MEMCPY3D {
        srcXInBytes: 0,
        srcY: 0,
        srcZ: 0,
        srcLOD: 0,
        srcMemoryType: sys::CUmemorytype::CU_MEMORYTYPE_UNIFIED,
        srcHost: ptr::null(),
        srcDevice: from.0 as u64,
        srcArray: ptr::null_mut(),
        reserved0: ptr::null_mut(),
        srcPitch: from_pitch,
        srcHeight: rows,
        dstXInBytes: 0,
        dstY: 0,
        dstZ: 0,
        dstLOD: 0,
        dstMemoryType: sys::CUmemorytype::CU_MEMORYTYPE_UNIFIED,
        dstHost: ptr::null_mut(),
        dstDevice: to.0 as u64,
        dstArray: ptr::null_mut(),
        reserved1: ptr::null_mut(),
        dstPitch: to_pitch,
        dstHeight: rows,
        WidthInBytes: bytes,
        Height: rows,
        Depth: 1,
    }
}

impl Instance {
    /// The device is current.
    fn new(device: &'static Device, nodes: &[Node]) -> Result<Instance> {
        let graph = fetch(ptr::null_mut(), |graph| unsafe { sys::cuGraphCreate(graph, 0) })?;
        let mut instance = Instance { device, graph, executable: ptr::null_mut(), handles: Vec::new() };
        nodes.iter().try_for_each(|node| instance.add(node))?;
        check(unsafe { sys::cuGraphInstantiateWithFlags(&mut instance.executable, graph, 0) })?;
        Ok(instance)
    }

    fn add(&mut self, Node { operation, after, overlaps }: &Node) -> Result<()> {
        let (graph, context) = (self.graph, self.device.native_context()?.cast());
        let earlier: Vec<_> = after.iter().map(|earlier| self.handles[*earlier]).collect();
        let count = if *overlaps { 0 } else { earlier.len() };
        let first = if count == 0 { ptr::null() } else { earlier.as_ptr() };
        let node = fetch(ptr::null_mut(), |node| match operation {
            Operation::Nothing => unsafe { sys::cuGraphAddEmptyNode(node, graph, first, count) },
            Operation::Kernel(kernel) => {
                kernel.describe(|kernel| unsafe { sys::cuGraphAddKernelNode_v2(node, graph, first, count, kernel) })
            }
            Operation::Copy(piece) => unsafe {
                sys::cuGraphAddMemcpyNode(node, graph, first, count, &describe_copy(piece), context)
            },
            Operation::Set { to, word, count: width } => {
                let value = word.iter().rfold(0, |value, byte| value << 8 | u32::from(*byte));
                let (dst, size) = (*to as u64, word.len() as u32);
                let set =
                    sys::CUDA_MEMSET_NODE_PARAMS { dst, pitch: 0, value, elementSize: size, width: *width, height: 1 };
                unsafe { sys::cuGraphAddMemsetNode(node, graph, first, count, &set, context) }
            }
        })?;
        self.handles.push(node);
        if !*overlaps {
            return Ok(());
        }
        // Drivers before CUDA 12.3 have only ordinary edges, after which the kernel's own wait ends at once.
        check(unsafe { sys::cuGraphAddDependencies_v2(graph, &earlier[0], &node, &sys::PROGRAMMATIC_EDGE, 1) })
            .or_else(|_| check(unsafe { sys::cuGraphAddDependencies(graph, &earlier[0], &node, 1) }))
    }

    /// Changes the kernels that differ, if nothing else does, and returns whether that worked. Runs that are already in
    /// a stream keep the old ones.
    fn patch(&self, old: &[Node], new: &[Node]) -> bool {
        let patch = |((old, new), handle): ((&Node, &Node), &CUgraphNode)| match (&old.operation, &new.operation) {
            _ if old == new => true,
            (Operation::Kernel(_), Operation::Kernel(kernel))
                if (&old.after, old.overlaps) == (&new.after, new.overlaps) =>
            {
                let set =
                    |kernel: &_| unsafe { sys::cuGraphExecKernelNodeSetParams_v2(self.executable, *handle, kernel) };
                check(kernel.describe(set)).is_ok()
            }
            _ => false,
        };
        old.len() == new.len() && old.iter().zip(new).zip(&self.handles).all(patch)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if let Ok(_current) = self.device.enter() {
            if !self.executable.is_null() {
                unsafe { sys::cuGraphExecDestroy(self.executable) };
            }
            unsafe { sys::cuGraphDestroy(self.graph) };
        }
    }
}
