//! What can go wrong when memory is mapped or accessed.

use std::fmt;

/// An access that memory refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    address: u64,
    size: usize,
    write: bool,
    cause: FaultCause,
}

/// Why an access was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FaultCause {
    /// Some byte lies in no region. Holds the nearest region, unless nothing is mapped.
    Unmapped(Option<Neighbour>),
    /// The region with this name cannot be written.
    ReadOnly(String),
    /// Every byte is mapped, but by several regions, and the caller needs them in one. This is a
    /// limit of the simulator, not an error in the shader.
    Discontiguous,
    /// An atomic's address is not a multiple of its size.
    Misaligned,
    /// A 64-bit flat atomic addresses scratch, which has only 32-bit atomics.
    WideScratchAtomic,
    /// The address, an offset into one lane's scratch, lies beyond this many bytes.
    BeyondScratch(u32),
}

/// The region nearest to an unmapped address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Neighbour {
    /// The region's name.
    pub name: String,
    /// The distance in bytes from the region's start to the access.
    pub offset: i64,
    /// The region's length in bytes.
    pub size: u64,
}

impl Fault {
    /// A refused access of `size` bytes.
    #[cold]
    pub fn new(address: u64, size: usize, write: bool, cause: FaultCause) -> Self {
        Self(Box::new(Details { address, size, write, cause }))
    }

    /// The address of the access's first byte.
    pub fn address(&self) -> u64 {
        self.0.address
    }

    /// Why the access was refused.
    pub fn cause(&self) -> &FaultCause {
        &self.0.cause
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { address, size, write, cause } = &*self.0;
        let access = if *write { "write" } else { "read" };
        write!(f, "a {size}-byte {access} at {address:#x} ")?;
        match cause {
            FaultCause::Unmapped(None) => write!(f, "is outside mapped memory"),
            FaultCause::Unmapped(Some(Neighbour { name, offset, size })) => write!(
                f,
                "is outside mapped memory: it is at offset {offset} of the nearest region, \
                 `{name}`, which has {size} bytes"
            ),
            FaultCause::ReadOnly(name) => write!(f, "is in `{name}`, which is read-only"),
            FaultCause::Discontiguous => write!(f, "spans several separately mapped regions"),
            FaultCause::Misaligned => write!(f, "is an atomic that is not aligned to its size"),
            FaultCause::WideScratchAtomic => {
                write!(f, "of scratch is an atomic, which may have only 4 bytes there")
            }
            FaultCause::BeyondScratch(size) => {
                write!(f, "of scratch is beyond the {size} bytes that each lane has")
            }
        }
    }
}

impl std::error::Error for Fault {}

/// A region that cannot be mapped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the variants")]
pub enum MapError {
    #[error("`{name}` ({size} bytes) does not fit: all resources share 4 GiB of addresses")]
    Full { name: String, size: u64 },
    #[error("`{name}` overlaps `{other}`")]
    Overlap { name: String, other: String },
    #[error("`{name}` cannot start at {address:#x}, which is not a multiple of 4")]
    Misaligned { name: String, address: u64 },
    #[error("`{name}` cannot start at {address:#x}, which differs from its offset modulo 8")]
    MisalignedView { name: String, address: u64 },
    #[error("`{name}` ({size} bytes at {address:#x}) passes the end of the 48-bit address space")]
    PastLastAddress { name: String, address: u64, size: u64 },
    #[error("the contents of `{name}` do not lie inside its storage")]
    OutsideStorage { name: String },
}
