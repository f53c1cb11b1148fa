//! One device's access to another's memory.

use super::Device;
use crate::error::{Error, Result};
use generated::ErrorCode;

pub fn can_access(device: &Device, peer: &Device, atomically: bool) -> Result<bool> {
    let Some((own, other)) = device.gpu.zip(peer.gpu) else { return Ok(false) };
    Ok(if atomically { own.has_atomics_on(other) } else { own.can_access(other) }?)
}

pub fn set_access(device: &Device, peer: &Device, is_on: bool) -> Result<()> {
    let changed = match can_access(device, peer, false)? {
        true => device.cuda()?.set_access(peer.cuda()?, is_on)?,
        false if is_on => return Err(Error::new(ErrorCode::FeatureNotSupported, "the device cannot access this peer")),
        false => false,
    };
    let state = if is_on { "already" } else { "not" };
    if changed { Ok(()) } else { Err(Error::invalid(format!("access to this peer is {state} enabled"))) }
}
