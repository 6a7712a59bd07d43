//! Accepts the programs' calls, and gives each a thread, since a call may wait for a long time.

use std::io;
use std::os::fd::OwnedFd;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;

use quadwave_amdgpu::{Gpu, GpuFile};
use quadwave_preload::protocol::{Message, Request};
use rustix::buffer::spare_capacity;
use rustix::event::{EventfdFlags, epoll};
use rustix::io::Errno;
use rustix::net::{RecvFlags, SocketFlags};

use super::channel::{Channel, Received, receive};
use super::files::Files;

/// Keys of events that are no inode's number.
const LISTENER: u64 = u64::MAX;
const STOP: u64 = u64::MAX - 1;

pub(super) struct Server {
    pub gpu: Gpu,
    files: Files,
    listener: OwnedFd,
    stop: OwnedFd,
}

struct Call {
    channel: OwnedFd,
    /// `None` opens the node.
    request: Option<(GpuFile, Request)>,
}

impl Server {
    pub(super) fn new(gpu: Gpu, listener: OwnedFd) -> io::Result<Arc<Self>> {
        let (files, stop) = (Files::new()?, rustix::event::eventfd(0, EventfdFlags::CLOEXEC)?);
        for (source, key) in [(&listener, LISTENER), (&stop, STOP)] {
            epoll::add(
                &files.events,
                source,
                epoll::EventData::new_u64(key),
                epoll::EventFlags::IN,
            )?;
        }
        Ok(Arc::new(Self { gpu, files, listener, stop }))
    }

    /// Makes [`run`](Self::run) return.
    pub(super) fn stop(&self) {
        rustix::io::write(&self.stop, &1_u64.to_ne_bytes()).expect("a new event counter has room");
    }

    pub(super) fn run(self: &Arc<Self>) -> io::Result<()> {
        let workers = Workers::new(Arc::clone(self));
        let mut events = Vec::with_capacity(64);
        loop {
            rustix::io::retry_on_intr(|| {
                epoll::wait(&self.files.events, spare_capacity(&mut events), None)
            })?;
            for event in events.drain(..) {
                let call = match event.data.u64() {
                    STOP => return Ok(()),
                    LISTENER => self.accept()?,
                    key => self.receive(key),
                };
                call.map_or(Ok(()), |call| workers.answer(call))?;
            }
        }
    }

    fn accept(&self) -> io::Result<Option<Call>> {
        match rustix::net::accept_with(&self.listener, SocketFlags::CLOEXEC) {
            Ok(channel) => Ok(Some(Call { channel, request: None })),
            Err(Errno::AGAIN | Errno::INTR | Errno::CONNABORTED) => Ok(None),
            Err(errno) => Err(errno.into()),
        }
    }

    /// Ignores whatever a program writes to a GPU file by itself.
    fn receive(&self, key: u64) -> Option<Call> {
        let (entry, mut message) = (self.files.get(key)?, Message::default());
        match receive(&entry.socket, message.as_flattened_mut(), RecvFlags::DONTWAIT) {
            Ok(Received { length: 1.., attached }) => {
                let request = (entry.file.clone(), Request::decode(message)?);
                return Some(Call { channel: attached?, request: Some(request) });
            }
            Err(Errno::AGAIN) => {}
            Ok(_) | Err(_) => self.files.close(key),
        }
        None
    }
}

/// A pool that grows whenever all of its threads are busy. They are never joined, because a process
/// that is stopped in the middle of a call would hold its thread for ever.
struct Workers {
    server: Arc<Server>,
    sender: Sender<Call>,
    receiver: Arc<Mutex<Receiver<Call>>>,
    idle: Arc<AtomicUsize>,
}

impl Workers {
    fn new(server: Arc<Server>) -> Self {
        let (sender, receiver) = mpsc::channel();
        Self { server, sender, receiver: Arc::new(Mutex::new(receiver)), idle: Arc::default() }
    }

    fn answer(&self, call: Call) -> io::Result<()> {
        if self.idle.try_update(SeqCst, SeqCst, |idle| idle.checked_sub(1)).is_err() {
            let (server, receiver, idle) =
                (self.server.clone(), self.receiver.clone(), self.idle.clone());
            let next = move || receiver.lock().ok()?.recv().ok();
            thread::Builder::new().name("ioctl".into()).stack_size(512 << 10).spawn(move || {
                while let Some(Call { channel, request }) = next() {
                    let channel =
                        Channel { socket: channel, gpu: &server.gpu, files: &server.files };
                    match request {
                        Some((file, request)) => channel.answer(&file, request),
                        None => channel.open(),
                    }
                    idle.fetch_add(1, SeqCst);
                }
            })?;
        }
        self.sender.send(call).expect("the pool holds the receiver");
        Ok(())
    }
}
