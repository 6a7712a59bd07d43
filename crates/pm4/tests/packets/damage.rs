//! Damaged packet streams end, block or fail with a place. They never panic or run on.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use quadwave_memory::AddressSpace;
use quadwave_pipeline::Totals;
use quadwave_pm4::{Error, Launch, Launcher, Progress, Request};

use crate::queue::{CHIPS, DATA, PACKETS, Queue, ReportingExecutor, TARGET};
use crate::scene::{BASE_VERTEX, INITIATOR, compute, graphics};
use crate::stream::*;

/// Far more calls of `advance` than any of these streams needs, unless it asks for many draws.
const MAX_CALLS: usize = 500;

/// Decodes every launch, and runs those that are quick.
struct SmallLaunches<'a>(&'a mut ReportingExecutor);

impl Launcher for SmallLaunches<'_> {
    fn launch(&mut self, launch: &Launch, memory: &AddressSpace) -> Result<Totals, Error> {
        let extents = match launch.request {
            Request::Draw(draw) => [draw.vertices, draw.instances, 1],
            Request::Dispatch(ends) => ends,
        };
        if extents.into_iter().map(u128::from).product::<u128>() <= 32 {
            return self.0.launch(launch, memory);
        }
        let job = launch.job().map_err(|cause| Error::new(None, launch.packet, cause));
        job.map(|_| Totals::default())
    }
}

/// A stream with packets of every family.
fn sound_stream(queue: &Queue) -> Stream {
    const CALLED: u32 = PACKETS + 0x8000;
    const OPERANDS: u32 = DATA + 0x1000;

    let called = compute(queue)
        .packet(DISPATCH_DIRECT, &[2, 1, 1, INITIATOR])
        .packet(DISPATCH_INDIRECT, &[4, INITIATOR]);
    queue.write(CALLED, &called.0);
    let vertex = (BASE_VERTEX - 0xb000) / 4;
    let mut stream = graphics(queue)
        .write(OPERANDS, &[3, 1, 1, 1, 0, 0x1_0000, 2, 0])
        .packet(SET_BASE, &[1, OPERANDS, 0])
        .packet(INDIRECT_BUFFER, &[CALLED, 0, called.0.len() as u32])
        .packet(WAIT_REG_MEM, &[1 << 4 | 3, OPERANDS, 0, 3, !0, 4])
        .packet(COND_EXEC, &[OPERANDS, 0, 0, 7])
        .packet(DMA_DATA, &[0, DATA, 0, TARGET, 0, 64])
        .packet(COPY_DATA, &[1 | 5 << 8, OPERANDS, 0, DATA, 0])
        .packet(ATOMIC_MEM, &[16, DATA, 0, 1, 0, 0, 0, 0])
        .packet(LOAD_SH_REG_INDEX, &[OPERANDS, 0, 0xd, 1])
        .packet(SET_SH_REG_PAIRS, &[0xd, 0])
        .packet(SET_CONTEXT_REG_PAIRS_PACKED, &[2, 0x108 << 16 | 0x105, 0, 0])
        .packet(SET_PREDICATION, &[4 << 16 | 1 << 8, OPERANDS, 0])
        .predicated(Stream::new().draw_triangle())
        .packet(DRAW_INDEX_2, &[3, OPERANDS + 20, 0, 3, 0])
        .packet(EVENT_WRITE, &[0x139, DATA, 0])
        .packet(RELEASE_MEM, &[0x528, 1 << 29, DATA, 0, 1, 0, 0])
        .packet(INDEX_BASE, &[OPERANDS + 20, 0])
        .packet(INDEX_BUFFER_SIZE, &[4])
        .packet(DRAW_INDEX_INDIRECT_MULTI, &[0, vertex, 0, 0, 2, 0, 0, 0, 0]);
    stream.0.extend(called.0);
    stream
}

fn word() -> impl Strategy<Value = u32> {
    prop_oneof![
        any::<u32>(),
        0..64u32,
        (0..32u32).prop_map(|bit| 1 << bit),
        select(vec![!0, !3, 0x7fff_ffff, 0x7fc0_0000, 0xffff_1000, PACKETS, DATA, CHAIN | 64]),
        (0..8u32, 0..256u32).prop_map(|(count, opcode)| 3 << 30 | count << 16 | opcode << 8),
    ]
}

#[derive(Clone, Debug)]
enum Damage {
    FlipBit(u32),
    Replace(u32),
    Insert(u32),
    Remove,
    Truncate,
}

fn damage() -> impl Strategy<Value = Damage> {
    prop_oneof![
        6 => (0..32u32).prop_map(Damage::FlipBit),
        6 => word().prop_map(Damage::Replace),
        1 => word().prop_map(Damage::Insert),
        1 => Just(Damage::Remove),
        1 => Just(Damage::Truncate),
    ]
}

fn survives(mut queue: Queue, stream: &Stream) -> Result<(), TestCaseError> {
    queue.submit(stream);
    let mut launcher = SmallLaunches(&mut queue.executor);
    for _ in 0..MAX_CALLS {
        match queue.processor.advance(&queue.memory, &mut launcher) {
            Ok(Progress::Paused) => {}
            Ok(Progress::Finished | Progress::Blocked(_)) => return Ok(()),
            Err(error) => {
                prop_assert!(error.to_string().contains(" at 0x"), "{error}");
                return Ok(());
            }
        }
    }
    let is_multi_draw = |word: &u32| word >> 30 == 3 && matches!(word >> 8 & 0xff, 0x2c | 0x38);
    let packets = stream.0.windows(6);
    let asks_for_many = packets.into_iter().any(|words| is_multi_draw(&words[0]) && words[5] > 400);
    prop_assert!(asks_for_many, "the stream did not end");
    Ok(())
}

#[test]
fn the_sound_stream_runs_to_its_end() {
    for mut queue in CHIPS.map(Queue::new) {
        queue.run(&sound_stream(&queue));
        assert_eq!(queue.reports().len(), 8);
    }
}

proptest! {
    #[test]
    fn damaged_streams(chip in select(&CHIPS[..]), edits in vec((any::<Index>(), damage()), 1..4)) {
        let queue = Queue::new(chip);
        let Stream(mut words) = sound_stream(&queue);
        for (index, edit) in edits {
            let at = index.index(words.len());
            match edit {
                Damage::FlipBit(bit) => words[at] ^= 1 << bit,
                Damage::Replace(word) => words[at] = word,
                Damage::Insert(word) => words.insert(at, word),
                Damage::Remove if words.len() > 1 => drop(words.remove(at)),
                Damage::Remove | Damage::Truncate => words.truncate(at + 1),
            }
        }
        survives(queue, &Stream(words))?;
    }

    #[test]
    fn arbitrary_packets(
        chip in select(&CHIPS[..]),
        packets in vec((0x10..0xc0u32, vec(word(), 1..10)), 1..4),
    ) {
        let queue = Queue::new(chip);
        let append = |stream: Stream, (opcode, body): &(u32, Vec<u32>)| stream.packet(*opcode, body);
        let stream = packets.iter().fold(graphics(&queue), append);
        survives(queue, &stream)?;
    }

    #[test]
    fn arbitrary_registers(
        chip in select(&CHIPS[..]),
        offset in prop_oneof![0x2c00..0x2c90u32, 0x2e00..0x2e44u32, 0xa000..0xa3c0u32, 0xc240..0xc270u32],
        value in word(),
    ) {
        let queue = Queue::new(chip);
        let mut stream = compute(&queue);
        stream.0.extend(graphics(&queue).set(4 * offset, &[value]).0);
        survives(queue, &stream.packet(DISPATCH_DIRECT, &[2, 1, 1, 1]).draw_triangle())?;
    }
}
