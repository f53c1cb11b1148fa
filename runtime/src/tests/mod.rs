//! Tests of all the layers together, on the CPU and simulated GPUs.

mod failures;
mod machine;
mod mixer;
mod pools;
mod random_graphs;
mod reference;
mod reruns;
mod traces;
mod transfers;
