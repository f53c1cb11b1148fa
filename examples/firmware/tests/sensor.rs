use std::process::Command;

fn run(kernel: &str) -> (String, bool) {
    let output = Command::new(env!("CARGO_BIN_EXE_firmware-example")).args(["sensor.fw", kernel]).output().unwrap();
    (String::from_utf8(output.stdout).unwrap(), output.status.success())
}

#[test]
fn without_a_scheduler_a_routine_sets_the_stack() {
    assert_eq!(run("none"), (include_str!("none.txt").into(), true));
}

#[test]
fn with_one_an_urgent_task_may_not_wait() {
    assert_eq!(run("preemptive"), (include_str!("preemptive.txt").into(), false));
}
