//! Packets that write memory.

use quadwave_isa::GFX1100;
use quadwave_pm4::{Severity, timestamp};

use crate::queue::{DATA, Queue, TARGET, UNMAPPED};
use crate::stream::*;

#[test]
fn words_are_written_and_copied() {
    let mut queue = Queue::new(&GFX1100);
    queue.run(
        &Stream::new()
            .write(DATA, &[1, 2])
            .packet(WRITE_DATA, &[5 << 8 | 1 << 16, DATA + 8, 0, 9, 3])
            .packet(COPY_DATA, &[1 | 5 << 8 | 1 << 16, DATA, 0, DATA + 16, 0])
            .packet(COPY_DATA, &[5 | 5 << 8, 7, 8, DATA + 24, 0]),
    );
    assert_eq!(queue.read(DATA), [1, 2, 3, 0, 1, 2, 7, 0]);
}

#[test]
fn release_mem_writes_nothing_a_word_two_words_or_the_time() {
    let mut queue = Queue::new(&GFX1100);
    let release = |stream: Stream, kind: u32| {
        stream.packet(RELEASE_MEM, &[0x528, kind << 29, DATA + 8 * kind, 0, 5, 6, 0])
    };
    let before = timestamp();
    queue.run(&(0..4).fold(Stream::new(), release));
    let [words @ .., low, high] = queue.read::<8>(DATA);
    assert_eq!(words, [0, 0, 5, 0, 5, 6]);
    assert!((before..=timestamp()).contains(&(u64::from(high) << 32 | u64::from(low))));
}

#[test]
fn dma_fills_words_and_copies_bytes() {
    const SIZE: u32 = 0x2_0008;
    let mut queue = Queue::new(&GFX1100);
    queue.run(
        &Stream::new()
            .packet(DMA_DATA, &[2 << 29, 0x0403_0201, 0, DATA, 0, SIZE])
            .packet(DMA_DATA, &[3 << 29 | 3 << 20, DATA + 1, 0, TARGET + 2, 0, SIZE - 5]),
    );
    assert_eq!(queue.read(DATA + SIZE - 4), [0x0403_0201, 0]);
    assert_eq!(queue.read(TARGET), [0x0302_0000, 0x0302_0104]);
    assert_eq!(queue.read(TARGET + SIZE - 8), [0x0302_0104, 0x04, 0]);
}

#[test]
fn prefetches_and_empty_transfers_touch_nothing() {
    Queue::new(&GFX1100).run(
        &Stream::new()
            .packet(DMA_DATA, &[2 << 20, UNMAPPED, 0, UNMAPPED, 0, 64])
            .packet(DMA_DATA, &[1 << 31, 0, 0, 0, 0, 0]),
    );
}

#[test]
fn atomics_have_both_widths() {
    let mut queue = Queue::new(&GFX1100);
    queue.write(DATA, &[0, 1, 0, 1]);
    let subtract_one = |stream: Stream, operation, address| {
        stream.packet(ATOMIC_MEM, &[operation, address, 0, 1, 0, 0, 0, 0])
    };
    queue.run(&subtract_one(subtract_one(Stream::new(), 16, DATA), 112, DATA + 8));
    assert_eq!(queue.read(DATA), [!0, 1, !0, 0]);
}

#[test]
fn an_unmapped_address_is_a_fault_of_its_packet() {
    let error = Queue::new(&GFX1100).fail(&Stream::new().packet(NOP, &[0]).write(UNMAPPED, &[1]));
    assert_eq!((error.severity(), error.launch()), (Severity::Fault, None));
    let expected = "WRITE_DATA at 0x100008: a 4-byte write at 0x70000000 is outside mapped memory";
    assert!(error.to_string().starts_with(expected), "{error}");
}
