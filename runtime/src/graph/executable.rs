//! Executable graphs: finalizing, running and updating.

use super::{
    Content, Graph, Kind, Node, State, Vertex,
    heap::Allocation,
    note_origins,
    program::{Flat, Piece, Program, leaves},
};
use crate::{
    buffer::plan::Need,
    device::Device,
    error::{Error, Result},
    foreign::Owned,
    queue::Queue,
    schedule::{batch::Holder, event::Event, job},
    submission::{Description, Group},
    sync::Lock,
    trace::{self, Record},
};
use std::{collections::BTreeSet, mem, sync::Arc};

/// Dropping it does not wait for its runs.
pub struct Executable {
    graph_id: u64,
    device: &'static Device,
    context: usize,
    _owner: Arc<Owned>,
    is_updatable: bool,
    is_timed: bool,
    /// One for each of the graph's nodes.
    outlines: Vec<Outline>,
    /// The graph's own memory, if any node allocates or frees.
    memory: Option<Vec<Arc<Allocation>>>,
    /// The latest run, which the next follows.
    latest: Arc<Lock<Option<Arc<Event>>>>,
    commands: Lock<Commands>,
}

/// What an update must leave as it is.
#[derive(Clone, Default)]
struct Outline {
    kind: Option<Kind>,
    predecessors: Vec<usize>,
    /// The position of the node's piece, or of a sub-graph's last.
    piece: usize,
}

struct Commands {
    flat: Flat,
    /// It is made anew at the first run after an update. Earlier runs have all that they need of the old one.
    program: Option<Arc<Program>>,
    holders: Vec<Arc<Holder>>,
}

/// The positions of the nodes in an order in which they can run, as close as may be to the one they were added in.
fn sorted(vertices: &[Vertex]) -> Result<Vec<usize>> {
    let mut missing: Vec<_> = vertices.iter().map(|vertex| vertex.predecessors.len()).collect();
    let mut ready: BTreeSet<_> = (0..vertices.len()).filter(|position| missing[*position] == 0).collect();
    let mut order = Vec::with_capacity(vertices.len());
    while let Some(position) = ready.pop_first() {
        order.push(position);
        for &later in &vertices[position].successors {
            missing[later] -= 1;
            ready.extend((missing[later] == 0).then_some(later));
        }
    }
    if order.len() == vertices.len() { Ok(order) } else { Err(Error::invalid("the graph has a cycle")) }
}

/// The two commands without action that stand before and after a graph's, for a command group that has some needs.
fn brackets(command: &Description) -> [Description; 2] {
    let needs = || command.needs.iter().map(|need| Need { discards: false, ..need.clone() }).collect();
    [Vec::new(), command.kept.clone()].map(|kept| Description { needs: needs(), kept, ..Description::default() })
}

impl Flat {
    /// Adds a sub-graph between two empty commands.
    fn splice(&mut self, inner: &Flat, command: &Description, after: Vec<usize>) {
        let ([opening, closing], start) = (brackets(command).map(Arc::new), self.pieces.len());
        let moved = |positions: &[usize]| match positions {
            [] => vec![start],
            _ => positions.iter().map(|position| start + 1 + position).collect(),
        };
        self.pieces.push(Piece { command: opening, after });
        self.pieces
            .extend(inner.pieces.iter().map(|it| Piece { command: it.command.clone(), after: moved(&it.after) }));
        self.pieces.push(Piece { command: closing, after: moved(&leaves(&inner.pieces)) });
        note_origins(&mut self.origins, &inner.origins);
    }
}

impl State {
    fn flatten(&self, device: &'static Device) -> Result<(Flat, Vec<Outline>)> {
        let (mut flat, mut outlines) = (Flat::default(), vec![Outline::default(); self.vertices.len()]);
        note_origins(&mut flat.origins, self.origins.iter().filter(|origin| origin.variables.is_used()));
        for position in sorted(&self.vertices)? {
            let Vertex { node, predecessors, .. } = &self.vertices[position];
            let (content, after) = (node.content(), predecessors.iter().map(|at| outlines[*at].piece).collect());
            let command = content.current(device)?;
            match &content.subgraph {
                Some(inner) => flat.splice(inner, &command, after),
                None => flat.pieces.push(Piece { command, after }),
            }
            let mut predecessors = predecessors.clone();
            predecessors.sort_unstable();
            outlines[position] = Outline { kind: Some(node.kind), predecessors, piece: flat.pieces.len() - 1 };
        }
        Ok((flat, outlines))
    }
}

impl Graph {
    pub fn finalize(&self, is_updatable: bool, is_timed: bool) -> Result<Arc<Executable>> {
        let Graph { id: graph_id, device, context, .. } = *self;
        device.backend().check_owned()?;
        let mut state = self.state.lock();
        let ((flat, outlines), heap) = (state.flatten(device)?, &mut state.heap);
        let memory = heap.is_used.then(|| heap.lend(device)).transpose()?;
        let latest = if heap.is_used { heap.latest.clone() } else { Arc::default() };
        let (_owner, commands) = (self.owner.clone(), Lock::new(Commands { flat, program: None, holders: Vec::new() }));
        let made = Executable {
            graph_id,
            device,
            context,
            _owner,
            is_updatable,
            is_timed,
            outlines,
            memory,
            latest,
            commands,
        };
        let made = Arc::new(made);
        if heap.is_used {
            heap.user = Arc::downgrade(&made);
        }
        drop(state);
        made.program().prepare(device).map(|()| made)
    }
}

impl Executable {
    fn program(&self) -> Arc<Program> {
        let Commands { flat, program, holders } = &mut *self.commands.lock();
        program.get_or_insert_with(|| Arc::new(Program::new(self.device, &flat.pieces, holders))).clone()
    }

    pub fn memory_bytes(&self) -> usize {
        self.memory.iter().flatten().map(|allocation| allocation.bytes).sum()
    }

    pub fn check_queue(&self, queue: &Queue) -> Result<()> {
        let problem = "a graph can run only in a queue of its own device and context";
        queue.belongs_to(self.device, self.context).then_some(()).ok_or_else(|| Error::invalid(problem))
    }

    /// Submits a run for a command group that has no action of its own. Returns its event, with one user.
    pub fn run(&self, queue: &Queue, command: &Description, after: Vec<Arc<Event>>) -> Result<Arc<Event>> {
        let _span =
            trace::span(|| Record::new(trace::Kind::Submission, "submit graph").with("nodes", self.outlines.len()));
        let (program, [opening, closing]) = (self.program(), brackets(command));
        let parts = program.pieces.iter().map(|piece| Ok((piece.command.duplicate(self.device)?, &*piece.after)));
        let (parts, is_timed) = (parts.collect::<Result<_>>()?, self.is_timed);
        Ok(Group { opening, parts, leaves: &program.leaves, closing, is_timed }.run(queue, after, &self.latest))
    }

    /// The same as a node of another graph, which later updates of this one do not reach.
    pub fn as_content(&self, command: Description) -> Result<Content> {
        if self.memory.is_some() {
            return Err(Error::invalid("a graph that allocates memory cannot be a sub-graph"));
        }
        let (mut content, flat) = (Content::new(Kind::Subgraph, command, None), self.commands.lock().flat.clone());
        let needs = flat.pieces.iter().flat_map(|piece| &piece.command.needs);
        needs.for_each(|need| need.clone().add_to(&mut content.needs));
        content.subgraph = Some(flat);
        Ok(content)
    }

    fn check_updatable(&self) -> Result<()> {
        let problem = "the graph was finalized without property::graph::updatable";
        self.is_updatable.then_some(()).ok_or_else(|| Error::invalid(problem))
    }

    /// Takes over the present commands of some of its own nodes.
    pub fn update_nodes(&self, nodes: &[&Node]) -> Result<()> {
        self.check_updatable()?;
        let mut changes = Vec::new();
        for node in nodes {
            let outline = self.outlines.get(node.position).filter(|_| node.graph_id == self.graph_id);
            let piece = outline.ok_or_else(|| Error::invalid("the node is not part of the executable graph"))?.piece;
            match node.kind {
                Kind::Malloc | Kind::Free => return Err(Error::invalid("a graph's allocations cannot be updated")),
                Kind::Kernel | Kind::HostTask => changes.push((piece, node.content().current(self.device)?)),
                _ => {}
            }
        }
        let mut commands = self.commands.lock();
        changes.iter_mut().for_each(|(piece, command)| mem::swap(&mut commands.flat.pieces[*piece].command, command));
        let _replaced = commands.program.take();
        // Dropping the old commands may run the program's code.
        drop(commands);
        Ok(())
    }

    /// Takes over the commands of a graph with the same nodes and edges.
    pub fn update(&self, source: &Graph) -> Result<()> {
        self.check_updatable()?;
        if source.device != self.device || source.context != self.context {
            return Err(Error::invalid("a graph can be updated only from one of the same device and context"));
        }
        let (mut flat, outlines) = source.state.lock().flatten(self.device)?;
        let can_change = |outline: &Outline| {
            matches!(outline.kind, Some(Kind::Empty | Kind::Barrier | Kind::Kernel | Kind::HostTask | Kind::Native))
        };
        if !outlines.iter().chain(&self.outlines).all(can_change) {
            let kinds = "kernels, host tasks, native commands, barriers and empty nodes";
            return Err(Error::invalid(format!("a whole graph can be updated only if it has nothing but {kinds}")));
        }
        let is_alike = |(new, old): (&Outline, &Outline)| new.kind == old.kind && new.predecessors == old.predecessors;
        if outlines.len() != self.outlines.len() || !outlines.iter().zip(&self.outlines).all(is_alike) {
            return Err(Error::invalid("a graph can be updated only from one with the same nodes and edges"));
        }
        let mut commands = self.commands.lock();
        // Earlier runs may be pending, and nodes of the first graph may yet be taken over again.
        note_origins(&mut flat.origins, &commands.flat.origins);
        let _replaced = (mem::replace(&mut commands.flat, flat), commands.program.take());
        drop(commands);
        Ok(())
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        let (memory, origins) = (self.memory.take(), mem::take(&mut self.commands.lock().flat.origins));
        if memory.is_some() || !origins.is_empty() {
            let latest = self.latest.lock().clone();
            job::drop_after(Vec::from_iter(latest), (memory, origins));
        }
    }
}
