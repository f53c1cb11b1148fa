//! Failures, and the list that keeps a queue's asynchronous ones.

use crate::{cpu, cuda, foreign::Owned, sync::Lock};
use generated::ErrorCode;
use std::{
    collections::VecDeque,
    io::Write,
    sync::atomic::{AtomicBool, Ordering},
};

pub type Result<T> = std::result::Result<T, Error>;

/// What becomes a `sycl::exception`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Error {
        Error { code, message: message.into() }
    }

    pub fn invalid(message: impl Into<String>) -> Error {
        Error::new(ErrorCode::Invalid, message)
    }
}

impl From<cuda::Error> for Error {
    fn from(error: cuda::Error) -> Error {
        let code = match error.kind {
            cuda::ErrorKind::OutOfMemory => ErrorCode::MemoryAllocation,
            cuda::ErrorKind::InvalidLaunch => ErrorCode::NdRange,
            cuda::ErrorKind::Build => ErrorCode::Build,
            cuda::ErrorKind::Fault => ErrorCode::Kernel,
            cuda::ErrorKind::Unavailable | cuda::ErrorKind::Other => ErrorCode::Runtime,
        };
        Error::new(code, error.message)
    }
}

impl From<cpu::Fault> for Error {
    fn from(fault: cpu::Fault) -> Error {
        let code = match fault {
            cpu::Fault::NoCode => ErrorCode::KernelNotSupported,
            cpu::Fault::TooLarge => ErrorCode::NdRange,
            cpu::Fault::OutOfMemory => ErrorCode::MemoryAllocation,
            cpu::Fault::Trap | cpu::Fault::Assert(_) => ErrorCode::Kernel,
        };
        Error::new(code, fault.to_string())
    }
}

/// Tells the user of a failure that no call is left to return.
pub fn warn(message: &str) {
    let _ = writeln!(std::io::stderr(), "attrrt: {message}");
}

/// The failure of a command that was already submitted.
pub enum Failure {
    Device(Error),
    /// The exception that a host task threw.
    Thrown(Owned),
}

impl<T: Into<Error>> From<T> for Failure {
    fn from(error: T) -> Failure {
        Failure::Device(error.into())
    }
}

/// The failures that the user has not yet been told of, oldest first.
#[derive(Default)]
pub struct Errors {
    /// The caller's handler.
    pub owner: Owned,
    /// Whether a handler takes the devices' failures. If not, a wait returns them, so that none goes unseen.
    handled: bool,
    ever_failed: AtomicBool,
    failures: Lock<VecDeque<Failure>>,
}

impl Errors {
    pub fn new(owner: Owned, handled: bool) -> Errors {
        Errors { owner, handled, ever_failed: AtomicBool::new(false), failures: Lock::default() }
    }

    pub fn add(&self, failure: Failure) {
        let mut failures = self.failures.lock();
        // After a fault, a GPU fails every later command in the same words.
        if !matches!((&failure, failures.back()), (Failure::Device(new), Some(Failure::Device(old))) if new == old) {
            failures.push_back(failure);
        }
        self.ever_failed.store(true, Ordering::Release);
    }

    pub fn is_empty(&self) -> bool {
        !self.ever_failed.load(Ordering::Acquire) || self.failures.lock().is_empty()
    }

    pub fn take(&self) -> Option<Failure> {
        self.failures.lock().pop_front()
    }

    /// What a wait returns.
    pub fn after_wait(&self) -> Result<()> {
        if self.handled || !self.ever_failed.load(Ordering::Acquire) {
            return Ok(());
        }
        let mut failures = self.failures.lock();
        let first = failures.iter().position(|failure| matches!(failure, Failure::Device(_)));
        match first.and_then(|index| failures.remove(index)) {
            Some(Failure::Device(error)) => Err(error),
            _ => Ok(()),
        }
    }
}

impl Drop for Errors {
    fn drop(&mut self) {
        while let Some(failure) = self.take() {
            match failure {
                Failure::Device(error) => warn(&format!("nothing asked for this error: {}", error.message)),
                Failure::Thrown(_) => warn("a host task threw an exception that nothing asked for"),
            }
        }
    }
}
