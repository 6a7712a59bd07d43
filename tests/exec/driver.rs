//! The smallest driver: it opens the node through libc, maps one buffer, and submits gfx1100 packets.

#![allow(unsafe_code, reason = "the preloaded library hooks libc, so the test must call libc")]

use std::ffi::{c_int, c_ulong};
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;

use bytemuck::Pod;
use quadwave_amdgpu::uapi::*;

unsafe extern "C" {
    fn ioctl(file: c_int, number: c_ulong, ...) -> c_int;
    fn mmap(
        address: usize,
        length: usize,
        protection: c_int,
        flags: c_int,
        file: c_int,
        offset: u64,
    ) -> isize;
    safe fn poll(files: &mut PollFile, count: c_ulong, milliseconds: c_int) -> c_int;
}

#[repr(C)]
struct PollFile {
    descriptor: c_int,
    wanted: i16,
    found: i16,
}

/// The GPU address and the size in bytes of the one buffer.
pub(crate) const BASE: u32 = 0x1000_0000;
pub(crate) const SIZE: u64 = 0x4000;
/// Byte offsets in the buffer. Data comes first.
const CODE: u32 = 0x1000;
const PACKETS: u32 = 0x2000;

pub(crate) fn address_of<T>(value: &T) -> u64 {
    std::ptr::from_ref(value).expose_provenance() as u64
}

/// An ioctl whose argument of `size` bytes lies at `address`.
pub(crate) fn call_at(file: &File, command: u16, size: usize, address: u64) -> io::Result<()> {
    let number = IOCTL_HAS_INPUT | IOCTL_HAS_OUTPUT | (size as u32) << 16 | u32::from(command);
    // SAFETY: the tests pass the address of their own argument, or one that is not mapped.
    match unsafe { ioctl(file.as_raw_fd(), number.into(), address) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Makes an ioctl, and returns the start of its argument afterwards.
pub(crate) fn call<T: Pod>(file: &File, command: u16, mut argument: impl Pod) -> io::Result<T> {
    call_at(file, command, size_of_val(&argument), (&raw mut argument).expose_provenance() as u64)?;
    Ok(bytemuck::pod_read_unaligned(&bytemuck::bytes_of(&argument)[..size_of::<T>()]))
}

pub(crate) fn adopt(descriptor: i32) -> File {
    // SAFETY: an ioctl has just created the descriptor.
    unsafe { File::from_raw_fd(descriptor) }
}

pub(crate) fn map(file: &File, offset: u64) -> io::Result<&'static [AtomicU32]> {
    // SAFETY: a new shared, writable mapping of that size is made, and never unmapped.
    unsafe {
        match mmap(0, SIZE as usize, 3, 1, file.as_raw_fd(), offset) {
            -1 => Err(io::Error::last_os_error()),
            start => Ok(std::slice::from_raw_parts(start as *const AtomicU32, SIZE as usize / 4)),
        }
    }
}

pub(crate) fn is_readable(file: &File, milliseconds: i32) -> bool {
    poll(&mut PollFile { descriptor: file.as_raw_fd(), wanted: 1, found: 0 }, 1, milliseconds) == 1
}

pub(crate) fn open_node() -> File {
    File::options().read(true).write(true).open("/dev/dri/renderD128").unwrap()
}

pub(crate) fn packet(opcode: u32, body: &[u32]) -> Vec<u32> {
    [&[3 << 30 | (body.len() as u32 - 1) << 16 | opcode << 8], body].concat()
}

/// WRITE_DATA of one word.
pub(crate) fn write_data(address: u32, value: u32) -> Vec<u32> {
    packet(0x37, &[5 << 8, address, 0, value])
}

/// WAIT_REG_MEM for a word to equal `value`.
pub(crate) fn wait_for_word(address: u32, value: u32) -> Vec<u32> {
    packet(0x3c, &[1 << 4 | 3, address, 0, value, u32::MAX, 4])
}

pub(crate) struct Driver {
    pub node: File,
    pub handle: u32,
    pub words: &'static [AtomicU32],
    context: u32,
}

impl Driver {
    pub(crate) fn open() -> Self {
        let node = open_node();
        let request = GemCreate { size: SIZE, domains: DOMAIN_GTT, ..GemCreate::default() };
        let handle: u32 = call(&node, command::GEM_CREATE, request).unwrap();
        let (operation, flags, address) = (VA_MAP, PAGE_WRITEABLE, BASE.into());
        let mapping = GemVa { handle, operation, flags, address, size: SIZE, ..GemVa::default() };
        call::<()>(&node, command::GEM_VA, mapping).unwrap();
        let words = map(&node, call(&node, command::GEM_MMAP, u64::from(handle)).unwrap()).unwrap();
        let context =
            call(&node, command::CTX, Ctx { operation: CTX_ALLOC, ..Ctx::default() }).unwrap();
        Self { node, handle, words, context }
    }

    fn store(&self, offset: u32, words: &[u32]) {
        self.words[offset as usize / 4..]
            .iter()
            .zip(words)
            .for_each(|(cell, &word)| cell.store(word, SeqCst));
    }

    /// The packets for `groups` waves of 32 lanes. `s[0:1]` holds `address`, and `s2` the group.
    pub(crate) fn dispatch(&self, assembly: &str, address: u32, groups: u32) -> Vec<u32> {
        let file = tempfile::Builder::new().suffix(".s").tempfile_in(".").unwrap();
        std::fs::write(&file, format!("{assembly}\ns_endpgm\ns_code_end\n")).unwrap();
        let code = quadwave::assemble(&file, &Default::default()).unwrap();
        self.store(
            CODE,
            &Vec::from_iter(code.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word))),
        );
        let set = |register: u32, values: &[u32]| {
            packet(0x76, &[&[(register - 0xb000) / 4], values].concat())
        };
        [
            // COMPUTE_NUM_THREAD_X, COMPUTE_PGM_LO, COMPUTE_PGM_RSRC1 and COMPUTE_USER_DATA_0.
            set(0xb81c, &[32, 1, 1]),
            set(0xb830, &[(BASE + CODE) >> 8, 0]),
            set(0xb848, &[1, 1 << 7 | 2 << 1]),
            set(0xb900, &[address, 0]),
            // DISPATCH_DIRECT, with CS_W32_EN, FORCE_START_AT_000 and COMPUTE_SHADER_EN.
            packet(0x15, &[groups, 1, 1, 1 << 15 | 1 << 2 | 1]),
        ]
        .concat()
    }

    /// Submits to the graphics ring. The previous submission must have finished.
    pub(crate) fn submit(&self, packets: &[u32]) -> io::Result<FenceName> {
        self.store(PACKETS, packets);
        let ib = IbChunk {
            address: (BASE + PACKETS).into(),
            bytes: size_of_val(packets) as u32,
            ..IbChunk::default()
        };
        let chunk =
            Chunk { id: CHUNK_IB, words: size_of_val(&ib) as u32 / 4, data: address_of(&ib) };
        let (context, pointer) = (self.context, address_of(&chunk));
        let request = Cs { context, chunk_count: 1, chunks: address_of(&pointer), ..Cs::default() };
        Ok(FenceName {
            context,
            queue: ib.queue,
            sequence: call(&self.node, command::CS, request)?,
        })
    }

    pub(crate) fn run(&self, packets: &[u32]) -> io::Result<()> {
        let FenceName { context, queue, sequence } = self.submit(packets)?;
        call(&self.node, command::WAIT_CS, WaitCs { sequence, deadline: i64::MAX, queue, context })
    }
}
