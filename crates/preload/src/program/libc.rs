//! The few parts of the C library that are needed, for 64-bit little-endian Linux, behind safe
//! functions. glibc and musl agree on all of these layouts and numbers.

#![allow(unsafe_code)]

use core::ffi::{CStr, c_char, c_int, c_long, c_void};
use core::ptr::{null, null_mut};

/// An error number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Errno(pub c_int);

impl Errno {
    const INTR: Self = Self(4);
    const AGAIN: Self = Self(11);
    pub(super) const NODEV: Self = Self(19);
    pub(super) const MFILE: Self = Self(24);
    pub(super) const SPIPE: Self = Self(29);
    const PIPE: Self = Self(32);
    pub(super) const NAMETOOLONG: Self = Self(36);
    pub(super) const NOSYS: Self = Self(38);
    const CONNRESET: Self = Self(104);

    pub(super) fn last() -> Self {
        // SAFETY: the pointer is to this thread's `errno`.
        Self(unsafe { *__errno_location() })
    }

    pub(super) fn set(self) {
        // SAFETY: as in `last`.
        unsafe { *__errno_location() = self.0 }
    }
}

pub(super) const AT_FDCWD: c_int = -100;
pub(super) const AT_SYMLINK_NOFOLLOW: c_int = 0x100;
pub(super) const AT_EMPTY_PATH: c_int = 0x1000;
pub(super) const O_CLOEXEC: c_int = 0x8_0000;
pub(super) const O_PATH: c_int = 0x20_0000;
pub(super) const PATH_MAX: usize = 4096;
pub(super) const SEEK_END: c_int = 2;
pub(super) const S_IFMT: u32 = 0o170_000;
pub(super) const S_IFSOCK: u32 = 0o140_000;
pub(super) const S_IFCHR: u32 = 0o020_000;
const AF_UNIX: u16 = 1;
const SOCK_SEQPACKET: c_int = 5;
const SOL_SOCKET: c_int = 1;
const SCM_RIGHTS: c_int = 1;
const MSG_NOSIGNAL: c_int = 0x4000;
const MSG_CMSG_CLOEXEC: c_int = 0x4000_0000;
const F_SETFD: c_int = 2;
const RTLD_NEXT: *mut c_void = usize::MAX as *mut c_void;
const SYS_NEWFSTATAT: c_long = if cfg!(target_arch = "x86_64") { 262 } else { 79 };

/// The start of `struct stat`.
#[repr(C)]
pub(super) struct Stat {
    device_and_inode: [u64; 2],
    #[cfg(target_arch = "x86_64")]
    links: u64,
    pub mode: u32,
    other_words: [u32; 3],
    pub device_number: u64,
}

/// The start of `struct statx`.
#[repr(C)]
pub(super) struct Statx {
    before_mode: [u32; 7],
    pub mode: u16,
    before_device: [u16; 49],
    pub device_major: u32,
    pub device_minor: u32,
}

#[repr(C)]
struct SocketAddress {
    family: u16,
    path: [u8; 108],
}

#[repr(C)]
struct IoVector {
    address: usize,
    length: usize,
}

/// A `cmsghdr` with room for one descriptor.
#[repr(C)]
#[derive(Default)]
struct Rights {
    length: usize,
    level: c_int,
    kind: c_int,
    descriptor: c_int,
}

/// `CMSG_LEN(sizeof(int))`.
const RIGHTS_LENGTH: usize = 20;

#[repr(C)]
struct MessageHeader<'a> {
    name: [usize; 2],
    vector: &'a IoVector,
    vectors: usize,
    rights: &'a mut Rights,
    rights_length: usize,
    flags: c_int,
}

#[link(name = "c")]
unsafe extern "C" {
    safe fn __errno_location() -> *mut c_int;
    safe fn abort() -> !;
    safe fn socket(family: c_int, kind: c_int, protocol: c_int) -> c_int;
    safe fn socketpair(family: c_int, kind: c_int, protocol: c_int, ends: &mut [c_int; 2])
    -> c_int;
    fn close(descriptor: c_int) -> c_int;
    fn connect(socket: c_int, address: &SocketAddress, length: u32) -> c_int;
    fn fcntl(descriptor: c_int, command: c_int, ...) -> c_int;
    fn getsockname(socket: c_int, address: &mut SocketAddress, length: &mut u32) -> c_int;
    fn recvmsg(socket: c_int, header: &mut MessageHeader, flags: c_int) -> isize;
    pub(super) fn strdup(text: *const c_char) -> *mut c_char;
    fn syscall(number: c_long, ...) -> c_long;
    fn sendmsg(socket: c_int, header: &MessageHeader, flags: c_int) -> isize;
}

#[link(name = "dl")]
unsafe extern "C" {
    fn dladdr(address: *const c_void, information: &mut [*const c_char; 4]) -> c_int;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
}

#[cfg(shared_library)]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    abort()
}

/// The definition of `name` that this library hides, or null.
pub(super) fn next_symbol(name: &CStr) -> *mut c_void {
    // SAFETY: the name is a C string.
    unsafe { dlsym(RTLD_NEXT, name.as_ptr()) }
}

/// The path from which this library was loaded.
pub(super) fn library_path() -> &'static [u8] {
    let mut information = [null(); 4];
    // SAFETY: `Dl_info` is four pointers. The first names the file for as long as it is loaded.
    unsafe {
        let is_found = dladdr(library_path as *const c_void, &mut information) != 0;
        if is_found { CStr::from_ptr(information[0]).to_bytes() } else { &[] }
    }
}

/// The system call behind every form of `stat`.
///
/// # Safety
/// `status` must have room for a whole `struct stat`.
pub(super) unsafe fn stat_at(
    folder: c_int,
    path: *const c_char,
    status: *mut Stat,
    flags: c_int,
) -> c_int {
    // SAFETY: the caller vouches for `status`, and the kernel checks both pointers.
    unsafe {
        syscall(SYS_NEWFSTATAT, c_long::from(folder), path, status, c_long::from(flags)) as c_int
    }
}

/// The device number of a descriptor that is a character device.
pub(super) fn character_device(descriptor: c_int) -> Option<u64> {
    let mut room = [0_u64; 32];
    let status = room.as_mut_ptr().cast::<Stat>();
    // SAFETY: `room` is larger than `struct stat`, which holds only integers.
    let status = unsafe {
        (stat_at(descriptor, c"".as_ptr(), status, AT_EMPTY_PATH) == 0).then(|| &*status)?
    };
    (status.mode & S_IFMT == S_IFCHR).then_some(status.device_number)
}

/// Whether `descriptor` is a socket whose abstract name begins with `prefix`. Leaves `errno` alone.
pub(super) fn has_socket_name(descriptor: c_int, prefix: &str) -> bool {
    let (mut address, errno) = (SocketAddress { family: 0, path: [0; 108] }, Errno::last());
    // SAFETY: the length is the address's size.
    unsafe { getsockname(descriptor, &mut address, &mut (size_of::<SocketAddress>() as u32)) };
    errno.set();
    address.family == AF_UNIX
        && address.path[0] == 0
        && address.path[1..].starts_with(prefix.as_bytes())
}

/// A descriptor that is closed when dropped.
pub(super) struct OwnedFile(c_int);

impl Drop for OwnedFile {
    fn drop(&mut self) {
        let errno = Errno::last();
        // SAFETY: nothing else owns the descriptor.
        unsafe { close(self.0) };
        errno.set();
    }
}

impl OwnedFile {
    pub(super) fn descriptor(&self) -> c_int {
        self.0
    }

    /// Gives the descriptor to the program.
    pub(super) fn release(self) -> c_int {
        core::mem::ManuallyDrop::new(self).0
    }

    pub(super) fn keep_across_exec(&self) {
        // SAFETY: this command takes one integer.
        unsafe { fcntl(self.0, F_SETFD, 0) };
    }

    pub(super) fn socket_pair() -> Result<[Self; 2], Errno> {
        let mut ends = [0; 2];
        retry(|| socketpair(AF_UNIX.into(), SOCK_SEQPACKET | O_CLOEXEC, 0, &mut ends) as isize)?;
        Ok(ends.map(Self))
    }

    pub(super) fn connect(path: &[u8]) -> Result<Self, Errno> {
        let mut address = SocketAddress { family: AF_UNIX, path: [0; 108] };
        address.path.get_mut(..path.len()).ok_or(Errno::NAMETOOLONG)?.copy_from_slice(path);
        let created = retry(|| socket(AF_UNIX.into(), SOCK_SEQPACKET | O_CLOEXEC, 0) as isize)?;
        let file = Self(created as c_int);
        // SAFETY: the length is the address's size.
        retry(|| unsafe { connect(file.0, &address, size_of_val(&address) as u32) } as isize)?;
        Ok(file)
    }
}

/// Repeats an interrupted call. A peer that has gone is reported as a missing device.
fn retry(mut call: impl FnMut() -> isize) -> Result<usize, Errno> {
    loop {
        match usize::try_from(call()).map_err(|_| Errno::last()) {
            Err(Errno::INTR | Errno::AGAIN) => {}
            Err(Errno::PIPE | Errno::CONNRESET) => return Err(Errno::NODEV),
            result => return result,
        }
    }
}

/// Bytes of this process, named by their address. Only the kernel dereferences it, so a bad address
/// gives `EFAULT`, as it would in a real ioctl.
#[derive(Clone, Copy)]
pub(super) struct Bytes {
    pub address: u64,
    pub length: u64,
}

impl Bytes {
    pub(super) fn of(bytes: &[u8]) -> Self {
        Self { address: bytes.as_ptr().expose_provenance() as u64, length: bytes.len() as u64 }
    }

    fn vector(self) -> IoVector {
        IoVector { address: self.address as usize, length: self.length as usize }
    }
}

/// Sends one message, with a descriptor if one is given.
pub(super) fn send(socket: c_int, bytes: Bytes, attached: Option<c_int>) -> Result<(), Errno> {
    let descriptor = attached.unwrap_or(-1);
    let header = MessageHeader {
        name: [0; 2],
        vector: &bytes.vector(),
        vectors: 1,
        rights: &mut Rights {
            length: RIGHTS_LENGTH,
            level: SOL_SOCKET,
            kind: SCM_RIGHTS,
            descriptor,
        },
        rights_length: attached.map_or(0, |_| size_of::<Rights>()),
        flags: 0,
    };
    // SAFETY: the kernel only reads, and checks the address.
    retry(|| unsafe { sendmsg(socket, &header, MSG_NOSIGNAL) }).map(drop)
}

/// Receives one message that fills `buffer`, and the descriptor that came with it.
pub(super) fn receive(socket: c_int, buffer: &mut [u8]) -> Result<Option<OwnedFile>, Errno> {
    let (address, length) = (buffer.as_mut_ptr().expose_provenance() as u64, buffer.len() as u64);
    receive_into_program(socket, Bytes { address, length })
}

/// As [`receive`], into memory that the program named as the output of its call.
pub(super) fn receive_into_program(
    socket: c_int,
    bytes: Bytes,
) -> Result<Option<OwnedFile>, Errno> {
    let mut header = MessageHeader {
        name: [0; 2],
        vector: &bytes.vector(),
        vectors: 1,
        rights: &mut Rights::default(),
        rights_length: RIGHTS_LENGTH,
        flags: 0,
    };
    // SAFETY: the bytes are a buffer of ours, or an output that the program promised to the kernel.
    let received = retry(|| unsafe { recvmsg(socket, &mut header, MSG_CMSG_CLOEXEC) })?;
    let has_file = header.rights.length == RIGHTS_LENGTH && header.rights.kind == SCM_RIGHTS;
    let file = has_file.then(|| OwnedFile(header.rights.descriptor));
    if received as u64 == bytes.length { Ok(file) } else { Err(Errno::NODEV) }
}

/// What a C function returns when it fails.
pub(super) trait Failure: Sized {
    const VALUE: Self;

    fn with(errno: Errno) -> Self {
        errno.set();
        Self::VALUE
    }
}

impl Failure for c_int {
    const VALUE: Self = -1;
}

impl Failure for isize {
    const VALUE: Self = -1;
}

impl<T> Failure for *mut T {
    const VALUE: Self = null_mut();
}
