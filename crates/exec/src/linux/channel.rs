//! Our side of one call, as `preload`'s protocol describes it.

use std::io::{IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use quadwave_amdgpu::{Caller, Gpu, GpuFile};
use quadwave_preload::protocol::{Command, MAX_TRANSFER, Request};
use rustix::cmsg_space;
use rustix::io::{Errno, Result, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};

use super::files::Files;

/// One message from a program.
pub(super) struct Received {
    /// How many bytes it had. Zero means that the program has closed the socket.
    pub length: usize,
    pub attached: Option<OwnedFd>,
}

pub(super) fn receive(socket: impl AsFd, bytes: &mut [u8], flags: RecvFlags) -> Result<Received> {
    let mut room = [MaybeUninit::uninit(); cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut room);
    let flags = flags | RecvFlags::CMSG_CLOEXEC;
    let message = retry_on_intr(|| {
        rustix::net::recvmsg(&socket, &mut [IoSliceMut::new(bytes)], &mut control, flags)
    })?;
    let attached = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    Ok(Received { length: message.bytes, attached })
}

/// The connection to a thread that waits in a call.
pub(super) struct Channel<'a> {
    pub socket: OwnedFd,
    pub gpu: &'a Gpu,
    pub files: &'a Files,
}

impl Channel<'_> {
    /// Answers `open`.
    pub(super) fn open(mut self) {
        let result = self.install(self.gpu.open());
        self.finish(result.map(|_| 0));
    }

    /// Answers a call on `file`.
    pub(super) fn answer(mut self, file: &GpuFile, request: Request) {
        let gpu = self.gpu;
        let result = match request {
            Request::Ioctl { number, argument } => {
                gpu.ioctl(file, number, argument, &mut self).map(|()| 0)
            }
            Request::Map { offset, length } => gpu
                .map(file, offset, length)
                .and_then(|(memory, offset)| self.pass(memory).map(|_| offset)),
            Request::Size => file.size().ok_or(Errno::SPIPE),
        };
        self.finish(result);
    }

    fn finish(self, result: Result<u64>) {
        let value =
            result.map_or_else(|errno| -i64::from(errno.raw_os_error()), |value| value as i64);
        // A caller that has left needs no answer.
        let _ = self.command(Command::Return { value }, None);
    }

    /// The library closes the channel when it cannot obey, and dying does too. The two cannot be
    /// told apart, and either way nobody hears the error.
    fn send(&self, bytes: &[u8], attached: Option<BorrowedFd>) -> Result<()> {
        let mut room = [MaybeUninit::uninit(); cmsg_space!(ScmRights(1))];
        let mut control = SendAncillaryBuffer::new(&mut room);
        if attached.is_some() {
            control.push(SendAncillaryMessage::ScmRights(attached.as_slice()));
        }
        let bytes = [IoSlice::new(bytes)];
        let sent = retry_on_intr(|| {
            rustix::net::sendmsg(&self.socket, &bytes, &mut control, SendFlags::NOSIGNAL)
        });
        sent.map(drop).map_err(|_| Errno::NODEV)
    }

    fn command(&self, command: Command, attached: Option<BorrowedFd>) -> Result<()> {
        self.send(command.encode().as_flattened(), attached)
    }

    fn reply(&self, bytes: &mut [u8]) -> Result<Option<OwnedFd>> {
        let reply = receive(&self.socket, bytes, RecvFlags::empty()).ok();
        Ok(reply.filter(|reply| reply.length == bytes.len()).ok_or(Errno::NODEV)?.attached)
    }

    /// Gives the program a copy of a descriptor, and returns its number there.
    fn pass(&self, descriptor: BorrowedFd) -> Result<i32> {
        let mut number = [0; 4];
        self.command(Command::InstallFile, Some(descriptor))?;
        self.reply(&mut number)?;
        Ok(i32::from_ne_bytes(number))
    }
}

impl Caller for Channel<'_> {
    fn read(&mut self, mut address: u64, bytes: &mut [u8]) -> Result<()> {
        for part in bytes.chunks_mut(MAX_TRANSFER) {
            self.command(Command::Read { address, length: part.len() as u64 }, None)?;
            self.reply(part)?;
            address = address.wrapping_add(part.len() as u64);
        }
        Ok(())
    }

    fn write(&mut self, mut address: u64, bytes: &[u8]) -> Result<()> {
        for part in bytes.chunks(MAX_TRANSFER) {
            self.command(Command::Write { address, length: part.len() as u64 }, None)?;
            self.send(part, None)?;
            address = address.wrapping_add(part.len() as u64);
        }
        Ok(())
    }

    fn file(&mut self, descriptor: i32) -> Result<GpuFile> {
        self.command(Command::SendFile { descriptor }, None)?;
        self.files.identify(self.reply(&mut [0])?.ok_or(Errno::MFILE)?)
    }

    fn install(&mut self, file: GpuFile) -> Result<i32> {
        self.pass(self.files.create(self.gpu, file)?.as_fd())
    }

    /// A waiting library sends nothing, so anything but silence is the end of the channel.
    fn has_left(&mut self) -> bool {
        !matches!(receive(&self.socket, &mut [0], RecvFlags::DONTWAIT), Err(Errno::AGAIN))
    }
}
