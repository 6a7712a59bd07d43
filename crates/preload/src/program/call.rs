//! The program's side of one call, as [`protocol`](crate::protocol) describes it.

use core::ffi::c_int;

use super::libc::{self, Bytes, Errno, OwnedFile};
use super::paths::{self, PathBuffer};
use crate::protocol::{Command, Message, NODE, Request};

/// How a call ended, if it succeeded.
pub(super) struct Answer {
    pub value: i64,
    /// The descriptor that the call installed. No call installs two.
    pub file: Option<OwnedFile>,
}

/// Opens the render node.
pub(super) fn open_node() -> Result<OwnedFile, Errno> {
    let mut buffer: PathBuffer = [0; _];
    let channel = OwnedFile::connect(paths::stand_in(NODE.as_bytes(), &mut buffer)?)?;
    obey(&channel)?.file.ok_or(Errno::NODEV)
}

/// Makes a call on the GPU file `descriptor`.
pub(super) fn forward(descriptor: c_int, request: Request) -> Result<Answer, Errno> {
    let [channel, far_end] = OwnedFile::socket_pair()?;
    let message = request.encode();
    libc::send(descriptor, Bytes::of(message.as_flattened()), Some(far_end.descriptor()))?;
    drop(far_end);
    obey(&channel)
}

fn obey(channel: &OwnedFile) -> Result<Answer, Errno> {
    let (channel, mut file) = (channel.descriptor(), None);
    loop {
        let mut message = Message::default();
        let attached = libc::receive(channel, message.as_flattened_mut())?;
        match Command::decode(message).ok_or(Errno::NODEV)? {
            Command::Read { address, length } => {
                libc::send(channel, Bytes { address, length }, None)?
            }
            Command::Write { address, length } => {
                libc::receive_into_program(channel, Bytes { address, length })?;
            }
            Command::SendFile { descriptor } => {
                libc::send(channel, Bytes::of(&[0]), Some(descriptor))?
            }
            Command::InstallFile => {
                // The kernel drops an attached descriptor when the process has no room for it.
                let number = file.insert(attached.ok_or(Errno::MFILE)?).descriptor();
                libc::send(channel, Bytes::of(&number.to_ne_bytes()), None)?;
            }
            Command::Return { value: value @ ..0 } => return Err(Errno(-value as c_int)),
            Command::Return { value } => return Ok(Answer { value, file }),
        }
    }
}
