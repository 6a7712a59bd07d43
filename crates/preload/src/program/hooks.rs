//! The C library's functions that this library replaces.
//!
//! Each hook has the contract of the function that it is named after, and its `unsafe` rests on
//! that contract: pointers are the caller's own, and are passed on or used as that function would.
//! `open` and `ioctl` are variadic, but on the supported architectures an integer argument arrives
//! in the same register either way.

#![allow(unsafe_code)]

use core::ffi::{CStr, c_char, c_int, c_uint, c_ulong, c_void};
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::Relaxed;

use super::call;
use super::libc::{self, Errno, Failure, OwnedFile, Stat, Statx};
use super::paths::{self, PathBuffer};
use crate::protocol::{FILE_NAME_PREFIX, NODE_MAJOR, NODE_MINOR, NODE_NAME_PREFIX, Request};

type Path = *const c_char;
type Pointer = *mut c_void;

/// Exports a hook under each of several names. In its body, `next` is the function that it hides.
macro_rules! hooks {
    ($([$($name:ident),+] $parameters:tt -> $result:ty = |$next:pat_param| $body:expr;)+) => {
        $($(hooks!(@one $name $parameters $result, $next, $body);)+)+
    };
    (@one $name:ident ($($parameter:ident: $type:ty),+) $result:ty, $next:pat_param, $body:expr) => {
        #[cfg_attr(shared_library, unsafe(no_mangle))]
        unsafe extern "C" fn $name($($parameter: $type),+) -> $result {
            type Hidden = unsafe extern "C" fn($($type),+) -> $result;
            static HIDDEN: AtomicPtr<c_void> = AtomicPtr::new(core::ptr::null_mut());
            unsafe fn hidden($($parameter: $type),+) -> $result {
                let address = resolve(&HIDDEN, concat!(stringify!($name), "\0"));
                // SAFETY: the symbol is the C function with this signature, or null.
                match unsafe { core::mem::transmute::<Pointer, Option<Hidden>>(address) } {
                    Some(function) => unsafe { function($($parameter),+) },
                    None => Failure::with(Errno::NOSYS),
                }
            }
            let $next = hidden;
            // SAFETY: see the module's comment.
            unsafe { $body }
        }
    };
}

hooks! {
    [open, open64] (path: Path, flags: c_int, mode: c_uint) -> c_int =
        |next| open_path(path, flags, |path| next(path, flags, mode));
    [__open_2, __open64_2] (path: Path, flags: c_int) -> c_int =
        |next| open_path(path, flags, |path| next(path, flags));
    [openat, openat64] (folder: c_int, path: Path, flags: c_int, mode: c_uint) -> c_int =
        |next| open_path(path, flags, |path| next(folder, path, flags, mode));
    [__openat_2, __openat64_2] (folder: c_int, path: Path, flags: c_int) -> c_int =
        |next| open_path(path, flags, |path| next(folder, path, flags));

    [fopen, fopen64] (path: Path, mode: Path) -> Pointer = |next| redirect(path, |path| next(path, mode));
    [opendir] (path: Path) -> Pointer = |next| redirect(path, |path| next(path));
    [scandir, scandir64] (path: Path, list: Pointer, filter: Pointer, order: Pointer) -> c_int =
        |next| redirect(path, |path| next(path, list, filter, order));
    [access] (path: Path, mode: c_int) -> c_int = |next| redirect(path, |path| next(path, mode));
    [faccessat] (folder: c_int, path: Path, mode: c_int, flags: c_int) -> c_int =
        |next| redirect(path, |path| next(folder, path, mode, flags));
    [getxattr, lgetxattr] (path: Path, name: Path, value: Pointer, size: usize) -> isize =
        |next| redirect(path, |path| next(path, name, value, size));
    [readlink] (path: Path, target: Pointer, size: usize) -> isize =
        |next| redirect(path, |path| next(path, target, size));
    [__readlink_chk] (path: Path, target: Pointer, size: usize, room: usize) -> isize =
        |next| redirect(path, |path| next(path, target, size, room));
    [readlinkat] (folder: c_int, path: Path, target: Pointer, size: usize) -> isize =
        |next| redirect(path, |path| next(folder, path, target, size));
    [realpath] (path: Path, resolved: *mut c_char) -> *mut c_char =
        |next| with_room(resolved, |room| resolve_path(path, |path| next(path, room)));
    [__realpath_chk] (path: Path, resolved: *mut c_char, room: usize) -> *mut c_char =
        |next| resolve_path(path, |path| next(path, resolved, room));

    [stat, stat64, lstat, lstat64] (path: Path, status: *mut Stat) -> c_int =
        |next| stat_file(libc::AT_FDCWD, path, status, |path| next(path, status));
    [fstat, fstat64] (file: c_int, status: *mut Stat) -> c_int =
        |next| stat_file(file, c"".as_ptr(), status, |_| next(file, status));
    [fstatat, fstatat64] (folder: c_int, path: Path, status: *mut Stat, flags: c_int) -> c_int =
        |next| stat_file(folder, path, status, |path| next(folder, path, status, flags));
    [statx] (folder: c_int, path: Path, flags: c_int, mask: c_uint, status: *mut Statx) -> c_int =
        |next| stat_file(folder, path, status, |path| next(folder, path, flags, mask, status));

    // Programs built for glibc before 2.33 call these. Later versions hide them from `dlsym`.
    [__xstat, __xstat64] (version: c_int, path: Path, status: *mut Stat) -> c_int =
        |_| old_stat(version, libc::AT_FDCWD, path, status, 0);
    [__lxstat, __lxstat64] (version: c_int, path: Path, status: *mut Stat) -> c_int =
        |_| old_stat(version, libc::AT_FDCWD, path, status, libc::AT_SYMLINK_NOFOLLOW);
    [__fxstat, __fxstat64] (version: c_int, file: c_int, status: *mut Stat) -> c_int =
        |_| old_stat(version, file, c"".as_ptr(), status, libc::AT_EMPTY_PATH);
    [__fxstatat, __fxstatat64]
        (version: c_int, folder: c_int, path: Path, status: *mut Stat, flags: c_int) -> c_int =
        |_| old_stat(version, folder, path, status, flags);

    [ioctl] (file: c_int, number: c_ulong, argument: u64) -> c_int =
        |next| control(file, number as u32, argument).unwrap_or_else(|| next(file, number, argument));
    [mmap, mmap64]
        (address: Pointer, length: u64, protection: c_int, flags: c_int, file: c_int, offset: u64) -> isize =
        |next| map(file, offset, length, |file, offset| next(address, length, protection, flags, file, offset));
    [lseek, lseek64] (file: c_int, offset: i64, origin: c_int) -> isize =
        |next| seek(file, offset, origin, next(file, offset, origin));
}

/// The hidden function called `name`, which ends with a zero. Threads that race store one value.
fn resolve(cache: &AtomicPtr<c_void>, name: &str) -> Pointer {
    if cache.load(Relaxed).is_null() {
        let name = CStr::from_bytes_until_nul(name.as_bytes()).unwrap_or_default();
        cache.store(libc::next_symbol(name), Relaxed);
    }
    cache.load(Relaxed)
}

unsafe fn bytes_of<'a>(path: Path) -> &'a [u8] {
    if path.is_null() { &[] } else { unsafe { CStr::from_ptr(path) }.to_bytes() }
}

/// Calls `next` with the path of the stand-in, or with `path` itself if it has none.
unsafe fn redirect<T: Failure>(path: Path, next: impl FnOnce(Path) -> T) -> T {
    let bytes = unsafe { bytes_of(path) };
    if !paths::is_replaced(bytes) {
        return next(path);
    }
    let mut buffer: PathBuffer = [0; _];
    paths::stand_in(bytes, &mut buffer).map_or_else(T::with, |path| next(path.as_ptr().cast()))
}

unsafe fn open_path(path: Path, flags: c_int, next: impl FnOnce(Path) -> c_int) -> c_int {
    if flags & libc::O_PATH != 0 || !paths::is_node(unsafe { bytes_of(path) }) {
        return unsafe { redirect(path, next) };
    }
    call::open_node().map_or_else(Failure::with, |node| {
        if flags & libc::O_CLOEXEC == 0 {
            node.keep_across_exec();
        }
        node.release()
    })
}

/// Allocates `realpath`'s result if the caller gave no room. Before glibc 2.36, `dlsym` finds an old
/// version of the function that cannot.
unsafe fn with_room(
    room: *mut c_char,
    next: impl FnOnce(*mut c_char) -> *mut c_char,
) -> *mut c_char {
    if !room.is_null() {
        return next(room);
    }
    let mut room = [0; libc::PATH_MAX];
    let resolved = next(room.as_mut_ptr());
    if resolved.is_null() { resolved } else { unsafe { libc::strdup(resolved) } }
}

/// `realpath`, with the stand-ins' folder removed from the front of its result.
unsafe fn resolve_path(path: Path, next: impl FnOnce(Path) -> *mut c_char) -> *mut c_char {
    unsafe {
        let is_replaced = paths::is_replaced(bytes_of(path));
        let resolved = redirect(path, next);
        if is_replaced && let Some(rest) = bytes_of(resolved).strip_prefix(paths::root()) {
            let (start, length) = (paths::root().len(), rest.len());
            resolved.copy_from(resolved.add(start), length + 1);
        }
        resolved
    }
}

/// The two layouts in which the kernel describes a file.
trait Status {
    fn mode(&self) -> u32;
    fn describe_node(&mut self);
}

const NODE_MODE: u32 = libc::S_IFCHR | 0o666;

impl Status for Stat {
    fn mode(&self) -> u32 {
        self.mode
    }

    fn describe_node(&mut self) {
        (self.mode, self.device_number) = (NODE_MODE, NODE_MAJOR << 8 | NODE_MINOR);
    }
}

impl Status for Statx {
    fn mode(&self) -> u32 {
        self.mode.into()
    }

    fn describe_node(&mut self) {
        self.mode = NODE_MODE as u16;
        (self.device_major, self.device_minor) = (NODE_MAJOR as u32, NODE_MINOR as u32);
    }
}

/// Makes the node, which is a socket, look like a character device. An empty path means `file`.
unsafe fn stat_file(
    file: c_int,
    path: Path,
    status: *mut impl Status,
    next: impl FnOnce(Path) -> c_int,
) -> c_int {
    let result = unsafe { redirect(path, next) };
    if result == 0 {
        let (status, path) = unsafe { (&mut *status, bytes_of(path)) };
        let is_node = || match path {
            [] => libc::has_socket_name(file, NODE_NAME_PREFIX),
            path => paths::is_node(path),
        };
        if status.mode() & libc::S_IFMT == libc::S_IFSOCK && is_node() {
            status.describe_node();
        }
    }
    result
}

/// On 64-bit systems every version of `struct stat` is the kernel's.
unsafe fn old_stat(
    _version: c_int,
    folder: c_int,
    path: Path,
    status: *mut Stat,
    flags: c_int,
) -> c_int {
    unsafe { stat_file(folder, path, status, |path| libc::stat_at(folder, path, status, flags)) }
}

fn is_gpu_file(file: c_int) -> bool {
    libc::has_socket_name(file, FILE_NAME_PREFIX)
}

/// The result of an ioctl, unless it is none of our business.
fn control(file: c_int, number: u32, argument: u64) -> Option<c_int> {
    // The second byte names the subsystem: DRM, sync files or DMA-BUF.
    if !matches!(number.to_le_bytes()[1], b'd' | b'>' | b'b') {
        return None;
    }
    if !is_gpu_file(file) {
        // A display server can hand the program a real card's descriptor.
        let is_real_card = libc::character_device(file)? >> 8 & 0xfff == NODE_MAJOR;
        return is_real_card.then(|| Failure::with(Errno::NODEV));
    }
    let answer = call::forward(file, Request::Ioctl { number, argument });
    Some(answer.map_or_else(Failure::with, |answer| {
        answer.file.map(OwnedFile::release);
        answer.value as c_int
    }))
}

/// A socket cannot be mapped, so only a call that has already failed needs a closer look.
fn map(file: c_int, offset: u64, length: u64, next: impl Fn(c_int, u64) -> isize) -> isize {
    let address = next(file, offset);
    if address != -1 || Errno::last() != Errno::NODEV || !is_gpu_file(file) {
        return address;
    }
    call::forward(file, Request::Map { offset, length }).map_or_else(Failure::with, |answer| {
        let Some(memory) = answer.file else { return Failure::with(Errno::NODEV) };
        next(memory.descriptor(), answer.value as u64)
    })
}

/// An exported buffer seeks to its start or its end, and has no position.
fn seek(file: c_int, offset: i64, origin: c_int, result: isize) -> isize {
    if result != -1 || offset != 0 || Errno::last() != Errno::SPIPE || !is_gpu_file(file) {
        return result;
    }
    call::forward(file, Request::Size).map_or_else(Failure::with, |answer| {
        if origin == libc::SEEK_END { answer.value as isize } else { 0 }
    })
}
