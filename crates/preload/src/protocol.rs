//! What the library and `quadwave exec` say to each other.
//!
//! Each *GPU file* in the program (an open render node, a sync file, an exported buffer or sync
//! object) is one end of a `SOCK_SEQPACKET` socket pair, whose other end `quadwave exec` holds. So
//! `dup`, `fork`, `poll`, passing the file to another process and closing it need no hook.
//!
//! To make a call, the library creates another socket pair, the *channel*, and sends one end over
//! the GPU file with a [`Request`]. It then obeys each [`Command`] from the channel until
//! [`Command::Return`]. If it cannot obey, as when a pointer is bad, it closes the channel and
//! fails the call. To open the node, it connects to [`NODE`] and uses that socket as the channel.

/// The path of the render node. Under the library's folder, it is a listening socket.
pub const NODE: &str = "/dev/dri/renderD128";
/// The node's major device number, which is DRM's.
pub const NODE_MAJOR: u64 = 226;
/// The node's minor device number.
pub const NODE_MINOR: u64 = 128;

/// How the abstract socket name of every GPU file begins.
pub const FILE_NAME_PREFIX: &str = "quadwave-gpu-";
/// How the name of an open render node begins.
pub const NODE_NAME_PREFIX: &str = "quadwave-gpu-node-";

/// The most bytes that one [`Command::Read`] or [`Command::Write`] may move.
pub const MAX_TRANSFER: usize = 32 << 10;

/// A request or a command as it is sent: three 64-bit words, of which the first gives the kind.
pub type Message = [[u8; 8]; 3];

fn message(words: [u64; 3]) -> Message {
    words.map(u64::to_ne_bytes)
}

/// A call that the program made on a GPU file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are the system calls' arguments")]
pub enum Request {
    /// `ioctl`.
    Ioctl { number: u32, argument: u64 },
    /// `mmap`. The answer installs the file to map instead, and returns the offset in it.
    Map { offset: u64, length: u64 },
    /// `lseek` to the end, which is how a program learns the size of an exported buffer.
    Size,
}

impl Request {
    /// The bytes to send.
    pub fn encode(self) -> Message {
        message(match self {
            Self::Ioctl { number, argument } => [1, number.into(), argument],
            Self::Map { offset, length } => [2, offset, length],
            Self::Size => [3, 0, 0],
        })
    }

    /// The reverse of [`encode`](Self::encode).
    pub fn decode(message: Message) -> Option<Self> {
        match message.map(u64::from_ne_bytes) {
            [1, number, argument] => Some(Self::Ioctl { number: number as u32, argument }),
            [2, offset, length] => Some(Self::Map { offset, length }),
            [3, ..] => Some(Self::Size),
            _ => None,
        }
    }
}

/// What `quadwave exec` needs from the calling process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants' comments explain the fields")]
pub enum Command {
    /// Send these bytes of the process's memory as one message.
    Read { address: u64, length: u64 },
    /// Receive the next message into these bytes.
    Write { address: u64, length: u64 },
    /// Send one byte, with this descriptor attached.
    SendFile { descriptor: i32 },
    /// Keep the attached descriptor, close-on-exec, and send its number as 4 bytes.
    InstallFile,
    /// End the call. A negative value is an `errno`, negated.
    Return { value: i64 },
}

impl Command {
    /// The bytes to send.
    pub fn encode(self) -> Message {
        message(match self {
            Self::Read { address, length } => [1, address, length],
            Self::Write { address, length } => [2, address, length],
            Self::SendFile { descriptor } => [3, descriptor as u64, 0],
            Self::InstallFile => [4, 0, 0],
            Self::Return { value } => [5, value as u64, 0],
        })
    }

    /// The reverse of [`encode`](Self::encode).
    pub fn decode(message: Message) -> Option<Self> {
        match message.map(u64::from_ne_bytes) {
            [1, address, length] => Some(Self::Read { address, length }),
            [2, address, length] => Some(Self::Write { address, length }),
            [3, descriptor, _] => Some(Self::SendFile { descriptor: descriptor as i32 }),
            [4, ..] => Some(Self::InstallFile),
            [5, value, _] => Some(Self::Return { value: value as i64 }),
            _ => None,
        }
    }
}
