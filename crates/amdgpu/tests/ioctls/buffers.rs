//! Queries, buffers and addresses.

use quadwave_amdgpu::uapi::*;
use quadwave_amdgpu::{Caller, Errno, Incident};

use crate::rig::{AWAIT, HOME, PAGE, Rig, STORE, Work};

const OTHER: u64 = 0xffff_8000_0010_0000;

#[test]
fn the_structures_have_the_kernels_sizes() {
    assert_eq!(
        [size_of::<DevInfo>(), size_of::<GemMetadata>(), size_of::<Version>()],
        [440, 288, 64]
    );
    assert_eq!([size_of::<IbChunk>(), size_of::<Info>(), size_of::<SyncMerge>()], [32, 32, 48]);
}

#[test]
fn answers_fit_the_room_that_the_caller_gives() {
    let rig = Rig::new();
    let mut process = rig.open();
    assert_eq!(process.info(INFO_DEV_INFO), Ok(0x744c_u32));
    assert_eq!(process.info(INFO_TIMESTAMP), Ok(77_u64));
    assert_eq!(process.info::<u32>(0x7777), Err(Errno::INVAL));
    let name = Text { length: 3, address: process.put(b"......") };
    let version: Version =
        process.call(command::VERSION, Version { name, ..Version::default() }).unwrap();
    assert_eq!((version.name.length, &process.get::<[u8; 6]>(name.address)), (6, b"amd..."));
    assert_eq!(process.call::<()>(command::USERQ, [0_u64; 3]), Err(Errno::OPNOTSUPP));
    assert!(matches!(rig.incidents()[..], [Incident::Unsupported(name)] if name.contains("USERQ")));
}

#[test]
fn closing_a_buffer_unmaps_and_frees_it() {
    let rig = Rig::new();
    let mut process = rig.open();
    assert_eq!(process.create(0), Err(Errno::INVAL));
    assert_eq!(process.create(u64::MAX), Err(Errno::NOMEM));
    let handle = process.create_at(OTHER, 3 * PAGE);
    assert_eq!(process.info(INFO_VRAM_USAGE), Ok(4 * PAGE));
    process.call::<()>(command::GEM_CLOSE, [handle, 0]).unwrap();
    assert_eq!(process.info(INFO_VRAM_USAGE), Ok(PAGE));
    process.run(&[[STORE, OTHER, 1]]);
    assert!(process.is_lost(1));
}

#[test]
fn a_buffer_of_gds_can_be_mapped_as_radv_does() {
    const DOMAIN_GDS: u64 = 0x8;
    let rig = Rig::new();
    let mut process = rig.open();
    let request = GemCreate { size: 256, domains: DOMAIN_GDS, ..GemCreate::default() };
    let handle = process.call(command::GEM_CREATE, request).unwrap();
    assert_eq!(process.change(VA_MAP, handle, OTHER, PAGE), Ok(()));
}

#[test]
fn bad_mappings_are_refused() {
    let rig = Rig::new();
    let mut process = rig.open();
    for (address, size) in
        [(HOME, PAGE), (OTHER, 2 * PAGE), (OTHER + 4, PAGE), (0, PAGE), (1 << 47, PAGE), (OTHER, 0)]
    {
        assert_eq!(process.change(VA_MAP, 1, address, size), Err(Errno::INVAL), "{address:#x}");
    }
    assert_eq!(process.change(VA_MAP, 9, OTHER, PAGE), Err(Errno::NOENT));
    assert_eq!(process.change(VA_UNMAP, 1, OTHER, PAGE), Err(Errno::NOENT));
    let read_only =
        GemVa { handle: 1, operation: VA_MAP, address: OTHER, size: PAGE, ..GemVa::default() };
    process.call::<()>(command::GEM_VA, read_only).unwrap();
    process.run(&[[AWAIT, OTHER, 0], [STORE, HOME + 8, 1], [STORE, OTHER, 1]]);
    assert_eq!((process.load(1, 0), process.load(1, 8), process.is_lost(1)), (0, 1, true));
}

#[test]
fn sparse_ranges_are_bound_and_cut() {
    let rig = Rig::new();
    let mut process = rig.open();
    let handle = process.create(3 * PAGE).unwrap();
    process.change(VA_MAP, 0, OTHER, 8 * PAGE).unwrap();
    process.change(VA_REPLACE, handle, OTHER + PAGE, 3 * PAGE).unwrap();
    process.change(VA_REPLACE, 0, OTHER + 2 * PAGE, PAGE).unwrap();
    process.run(&Vec::from_iter((0..5).map(|page| [STORE, OTHER + page * PAGE, 10 + page])));
    assert_eq!([0, 1, 2].map(|page| process.load(handle, page * PAGE)), [11, 0, 13]);
    assert!(!process.is_lost(1));
    process.change(VA_CLEAR, 0, OTHER, 8 * PAGE).unwrap();
    process.change(VA_MAP, handle, OTHER, 3 * PAGE).unwrap();
}

#[test]
fn queued_work_keeps_old_mappings_and_gains_new_ones() {
    let rig = Rig::new();
    let mut process = rig.open();
    let old = process.create_at(OTHER, PAGE);
    let first = process.start(&[[AWAIT, HOME, 1], [STORE, OTHER, 5], [STORE, OTHER + PAGE, 6]]);
    process.change(VA_UNMAP, old, OTHER, PAGE).unwrap();
    let (reused, added) = (process.create_at(OTHER, PAGE), process.create_at(OTHER + PAGE, PAGE));
    let second = process.start(&[[STORE, OTHER, 7]]);
    process.store(1, 0, &[1]);
    process.finish(first);
    process.finish(second);
    assert_eq!([old, added, reused].map(|handle| process.load(handle, 0)), [5, 6, 7]);
}

#[test]
fn processes_share_only_what_they_export() {
    let rig = Rig::new();
    let (mut owner, mut guest) = (rig.open(), rig.open());
    let handle = owner.create(PAGE).unwrap();
    let offset = owner.call(command::GEM_MMAP, u64::from(handle)).unwrap();
    assert!(rig.gpu.map(&guest.files[0], offset, PAGE).is_err());

    let metadata = Metadata { tiling: 27, ..Metadata::default() };
    owner
        .call::<()>(
            command::GEM_METADATA,
            GemMetadata { handle, operation: METADATA_SET, metadata },
        )
        .unwrap();
    let exported: PrimeHandle = owner.call(command::PRIME_HANDLE_TO_FD, [handle, 0, 0]).unwrap();
    let descriptor = guest.install(owner.file(exported.descriptor).unwrap()).unwrap();
    let mut import =
        || guest.call(command::PRIME_FD_TO_HANDLE, PrimeHandle { descriptor, ..exported });
    let imported: u32 = import().unwrap();
    assert_eq!(import(), Ok(imported));
    let request =
        GemMetadata { handle: imported, operation: METADATA_GET, ..GemMetadata::default() };
    assert_eq!(
        guest.call::<GemMetadata>(command::GEM_METADATA, request).unwrap().metadata,
        metadata
    );

    guest.change(VA_MAP, imported, OTHER, PAGE).unwrap();
    guest.run(&[[STORE, OTHER, 3], [STORE, HOME, 4]]);
    assert_eq!([owner.load(handle, 0), owner.load(1, 0)], [3, 0]);
}

#[test]
fn imported_memory_is_read_at_each_submission_and_written_back() {
    const IMPORTED: u64 = 2 << 32;
    let rig = Rig::new();
    let mut process = rig.open();
    process.memory.resize(2 * PAGE as usize, 0xaa);
    let request = GemUserptr { address: PAGE, size: PAGE, flags: 0, handle: 0 };
    let mut import = |request| process.call::<GemUserptr>(command::GEM_USERPTR, request);
    assert_eq!(import(GemUserptr { address: PAGE + 8, ..request }), Err(Errno::INVAL));
    assert_eq!(import(GemUserptr { size: 8 * PAGE, ..request }), Err(Errno::FAULT));
    let handle = import(request).unwrap().handle;
    assert_eq!(process.call::<u64>(command::GEM_MMAP, u64::from(handle)), Err(Errno::PERM));
    process.change(VA_MAP, handle, IMPORTED, PAGE).unwrap();

    let entries = process.put(&[handle, 0]);
    let list = BoList { count: 1, entry_size: 8, entries, ..BoList::default() };
    let chunks = &[process.chunk(CHUNK_BO_HANDLES, &[list])];
    for value in [5_u64, 6] {
        process.memory[PAGE as usize..][..8].copy_from_slice(&value.to_le_bytes());
        let packets = &[[AWAIT, IMPORTED, value], [STORE, IMPORTED + 16, 10 * value]];
        process.submit(Work { packets, chunks, ..Work::default() }).unwrap();
        assert_eq!(process.get::<[u64; 3]>(PAGE), [value, 0xaaaa_aaaa_aaaa_aaaa, 10 * value]);
    }
    assert_eq!(rig.incidents(), []);
}
