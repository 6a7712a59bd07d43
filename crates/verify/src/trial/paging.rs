//! Gives an input memory wherever its IR reaches for some, so that far offsets, large indices and
//! loaded pointers can be compared.

use std::ops::Range;

use quadwave_memory::Access;
use quadwave_report::Error;

use super::harness::Harness;
use crate::input::test_input::TestInput;

/// The alignment of added memory, which covers any load that a compiler may widen.
const PAGE: u64 = 256;

/// Ranges with less between them become one.
const JOINED_GAP: u64 = 4096;

/// The most ranges, and the most bytes, that are added at once.
const MAX_RANGES: usize = 72;
const MAX_BYTES: u64 = 1 << 16;

/// Where memory may be added: below the code, and between the resources and the reference's own objects.
const FREE: [Range<u64>; 2] = [0..1 << 19, 1 << 31..0x7000_0000_0000];

/// The ranges to add so that the IR's accesses on `input` are valid. Empty if they cannot be.
pub(crate) fn missing_ranges(
    harness: &Harness,
    input: &TestInput,
) -> Result<Vec<Range<u64>>, Error> {
    let placed = harness.place(input)?;
    let memory =
        placed.resources.layout.snapshot(Access::ReadWrite, Access::ReadWrite).instantiate();
    let mut accesses =
        harness.file.reference.unmapped_accesses(harness.function, &placed.launch, &memory);
    accesses.sort_by_key(|access| access.start);
    let mut ranges = Vec::<Range<u64>>::new();
    for access in accesses {
        let (start, end) = (access.start / PAGE * PAGE, access.end.next_multiple_of(PAGE));
        match ranges.last_mut() {
            Some(last) if start < last.end + JOINED_GAP => last.end = last.end.max(end),
            _ => ranges.push(start..end),
        }
    }
    // The code may merge accesses to neighbouring bytes, and one access cannot span two regions.
    let is_free = |range: &Range<u64>| {
        FREE.iter().any(|free| free.start <= range.start && range.end <= free.end)
            && memory.regions().iter().all(|region| {
                range.end < region.address() || region.address() + region.size() < range.start
            })
    };
    let bytes: u64 = ranges.iter().map(|range| range.end - range.start).sum();
    let fits = ranges.len() <= MAX_RANGES && bytes <= MAX_BYTES && ranges.iter().all(is_free);
    Ok(if fits { ranges } else { Vec::new() })
}
