//! Mapping, aliasing, atomics and snapshots.

use std::io::{Read, Seek};
use std::sync::Arc;

use proptest::prelude::*;
use quadwave_memory::Access::{ReadOnly, ReadWrite};
use quadwave_memory::{
    AddressSpace, Contents, FaultCause, MapError, Pages, Snapshot, SnapshotRegion,
};

fn bytes_at<const N: usize>(memory: &AddressSpace, address: u64) -> [u8; N] {
    let mut bytes = [0xee; N];
    memory.read(address, &mut bytes).unwrap();
    bytes
}

#[test]
fn a_fault_names_the_nearest_region() {
    let mut memory = AddressSpace::new(0);
    let message = |memory: &AddressSpace, at| memory.write(at, &[0; 4]).unwrap_err().to_string();
    assert_eq!(message(&memory, 8), "a 4-byte write at 0x8 is outside mapped memory");
    for (name, address) in [("low", 0x100), ("middle", 0x200), ("", 0x290), ("high", 0x300)] {
        memory.map_at(name, address, &[0; 16], ReadOnly).unwrap();
    }
    assert_eq!(
        message(&memory, 0x200),
        "a 4-byte write at 0x200 is in `middle`, which is read-only"
    );
    for (address, expected) in [
        (0, "offset -256 of the nearest region, `low`"),
        (0x20e, "offset 14 of the nearest region, `middle`"),
        (0x288, "offset 136 of the nearest region, `middle`"),
        (0x289, "offset -119 of the nearest region, `high`"),
        (0x400, "offset 256 of the nearest region, `high`"),
    ] {
        assert!(message(&memory, address).contains(expected), "{}", message(&memory, address));
    }
}

#[test]
fn bad_mappings_are_refused() {
    let (mut memory, pages) = (AddressSpace::new(0), Pages::zeroed(64));
    memory.map_sparse("first", 64, 64).unwrap();
    let mut map = |address, range| memory.map_pages("b", address, &pages, range, ReadWrite);
    assert!(matches!(map(8, 0..64), Err(MapError::Overlap { .. })));
    assert!(matches!(map(2, 0..4), Err(MapError::Misaligned { .. })));
    assert!(matches!(map(4, 0..4), Err(MapError::MisalignedView { .. })));
    assert!(matches!(map(256, 0..68), Err(MapError::OutsideStorage { .. })));
    assert!(matches!(map(u64::MAX - 7, 0..16), Err(MapError::PastLastAddress { .. })));
}

#[test]
fn a_file_is_shared_and_outlives_its_last_view() {
    let (mut file, owner) = (tempfile::tempfile().unwrap(), Arc::new(()));
    file.set_len(8192).unwrap();
    assert!(Pages::of_file(&file, 4096, 8192, ()).is_err());
    let pages = Pages::of_file(&file, 4096, 4096, Arc::clone(&owner)).unwrap();
    let mut memory = AddressSpace::new(0);
    memory.map_pages("file", 0x1000, &pages, 0..4096, ReadWrite).unwrap();
    drop(pages);
    memory.clone().write(0x1001, b"shared").unwrap();
    let mut read = [0; 6];
    file.seek(std::io::SeekFrom::Start(4097)).unwrap();
    file.read_exact(&mut read).unwrap();
    assert_eq!(&read, b"shared");
    assert_eq!(Arc::strong_count(&owner), 2);
    memory.unmap(0, u64::MAX);
    assert_eq!(Arc::strong_count(&owner), 1);
}

#[test]
fn atomics_through_aliases_lose_no_update() {
    let (mut memory, pages) = (AddressSpace::new(0), Pages::zeroed(16));
    memory.map_pages("a", 0x100, &pages, 0..16, ReadWrite).unwrap();
    memory.map_pages("b", 0x204, &pages, 4..16, ReadWrite).unwrap();
    memory.map_zeroed_at("odd word", 0x304, 12, ReadWrite).unwrap();
    let step = u64::from(u32::MAX);
    std::thread::scope(|scope| {
        for address in [0x108, 0x208, 0x308, 0x308] {
            let memory = &memory;
            scope.spawn(move || {
                for _ in 0..20_000 {
                    memory.atomic64(address, |old| old + step).unwrap();
                }
            });
        }
    });
    for address in [0x108, 0x308] {
        assert_eq!(u64::from_le_bytes(bytes_at(&memory, address)), 40_000 * step);
    }
    assert_eq!(*memory.atomic64(0x104, |old| old).unwrap_err().cause(), FaultCause::Misaligned);
}

#[test]
fn taking_a_target_moves_its_words() {
    let mut memory = AddressSpace::new(0);
    for address in [0x1000, 0x2004] {
        memory.map_zeroed_at("target", address, 28, ReadWrite).unwrap();
        let (region, _) = memory.writable(address, 28).unwrap();
        region.fill_words(4, 5, &[1, 2]);
        let allocation = region.storage().unwrap().words().as_ptr().addr();
        assert_eq!(memory.take_words(address + 4), None);
        let words = memory.take_words(address).unwrap();
        assert_eq!(words, [0, 1, 2, 1, 2, 1, 0]);
        assert!(allocation.abs_diff(words.as_ptr().addr()) <= 8);
    }
    assert!(memory.regions().is_empty());
}

#[test]
fn runs_of_a_snapshot_do_not_see_each_other() {
    let region = |name: &str, address, access| SnapshotRegion {
        name: name.into(),
        address,
        size: 16,
        access,
        pieces: vec![(4, Contents::Ramp { step: 3, count: 3 }), (4, vec![9].into())],
    };
    let mut snapshot = Snapshot::new(0);
    snapshot.add(region("output", 0x200, ReadWrite)).unwrap();
    snapshot.add(region("input", 0x100, ReadOnly)).unwrap();
    assert!(snapshot.add(region("overlap", 0x10c, ReadOnly)).is_err());
    assert!(snapshot.add(SnapshotRegion { size: 12, ..region("short", 0, ReadOnly) }).is_err());

    let mut first = snapshot.instantiate();
    let copy = first.clone();
    first.write(0x204, &[1]).unwrap();
    first.fill(0x104, &[1]).unwrap();
    assert!(first.write(0x104, &[2]).is_err());
    for memory in [copy, snapshot.instantiate(), snapshot.instantiate_with(|_| ReadWrite)] {
        for address in [0x100, 0x200] {
            let mut words = [7; 4];
            memory.read_words(address, &mut words).unwrap();
            assert_eq!(words, [0, 9, 3, 6]);
        }
    }
    assert_eq!(snapshot.remove(0x10f).unwrap().name, "input");
    assert!(snapshot.find(0x100).is_none() && snapshot.find(0x210).is_none());
}

/// What the model knows of one address.
#[derive(Clone, Copy, PartialEq)]
enum Byte {
    Unmapped,
    Sparse,
    Stored { index: usize, is_writable: bool },
}

proptest! {
    #[test]
    fn a_fill_repeats_its_pattern(
        first in 0..4_usize,
        count in 0..20_usize,
        pattern in prop::collection::vec(any::<u32>(), 1..6),
    ) {
        let mut memory = AddressSpace::new(0);
        memory.map_zeroed_at("target", 0, 96, ReadWrite).unwrap();
        memory.regions()[0].prefer_huge_pages();
        memory.regions()[0].fill_words(4 * first, count, &pattern);
        let mut expected = vec![0; first];
        expected.extend(pattern.iter().cycle().take(count));
        expected.resize(24, 0);
        prop_assert_eq!(memory.take_words(0), Some(expected));
    }

    /// Compares random mappings, unmappings and accesses with a table of single bytes.
    #[test]
    fn matches_a_model_of_single_bytes(
        steps in prop::collection::vec((0..7, 0..96_usize, 1..32_usize, any::<u8>()), 0..80),
    ) {
        let (mut memory, pages) = (AddressSpace::new(0), Pages::zeroed(64));
        let (mut table, mut storage) = ([Byte::Unmapped; 128], vec![0_u8; 64]);
        for (action, start, size, seed) in steps {
            let (access, is_writable) = if seed % 4 == 0 { (ReadOnly, false) } else { (ReadWrite, true) };
            let stored = |first: usize| (first..).map(move |index| Byte::Stored { index, is_writable });
            let words = start & !3..(start + size).next_multiple_of(4);
            let (address, length) = (words.start as u64, words.len() as u64);
            let (result, entries): (_, Vec<_>) = match action {
                0 => {
                    storage.extend([0; 36]);
                    let entries = stored(storage.len() - 36).take(36).collect();
                    (memory.map_zeroed_at("private", address, length, access), entries)
                }
                1 => {
                    let offset = address % 24;
                    let entries = stored(offset as usize).take(36).collect();
                    (memory.map_pages("view", address, &pages, offset..offset + length, access), entries)
                }
                2 => (memory.map_sparse("sparse", address, length), vec![Byte::Sparse; 36]),
                3 => {
                    memory.unmap(start as u64, size as u64);
                    table[words].fill(Byte::Unmapped);
                    continue;
                }
                4 | 5 => {
                    let bytes: Vec<_> = (0..size as u8).map(|step| seed.wrapping_add(step)).collect();
                    let allowed = table[start..][..size].iter().all(|byte| {
                        matches!(byte, Byte::Sparse | Byte::Stored { is_writable: true, .. })
                    });
                    prop_assert_eq!(memory.write(start as u64, &bytes).is_ok(), allowed);
                    for (entry, value) in table[start..].iter().zip(bytes).filter(|_| allowed) {
                        if let Byte::Stored { index, .. } = *entry {
                            storage[index] = value;
                        }
                    }
                    continue;
                }
                _ => {
                    let expected = table[start..][..size].iter().map(|byte| match *byte {
                        Byte::Unmapped => None,
                        Byte::Sparse => Some(0),
                        Byte::Stored { index, .. } => Some(storage[index]),
                    });
                    let mut bytes = vec![0xee; size];
                    let read = memory.read(start as u64, &mut bytes).ok().map(|()| bytes);
                    prop_assert_eq!(read, expected.collect::<Option<Vec<_>>>());
                    continue;
                }
            };
            let is_free = table[words.clone()].iter().all(|&byte| byte == Byte::Unmapped);
            prop_assert_eq!(result.is_ok(), is_free);
            if is_free {
                table[words.clone()].copy_from_slice(&entries[..words.len()]);
            }
        }
    }
}
