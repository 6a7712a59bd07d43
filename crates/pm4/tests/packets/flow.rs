//! Indirect buffers, waits and predication, and streams that are wrong.

use quadwave_isa::GFX1100;
use quadwave_pm4::{Processor, Progress, Ring, Severity};

use crate::queue::{DATA, PACKETS, Queue};
use crate::stream::*;

const SECOND: u32 = PACKETS + 0x1000;
const THIRD: u32 = PACKETS + 0x2000;

fn mark(number: u32) -> Stream {
    Stream::new().write(DATA + 4 * number, &[1])
}

#[test]
fn a_call_returns_and_a_chain_does_not() {
    let mut queue = Queue::new(&GFX1100);
    let second = mark(0).packet(INDIRECT_BUFFER, &[THIRD, 0, CHAIN | 5]).write(DATA + 4, &[1]);
    queue.write(SECOND, &second.0);
    queue.write(THIRD, &mark(2).0);
    let call = |stream: Stream| stream.packet(INDIRECT_BUFFER, &[SECOND, 0, second.0.len() as u32]);
    // The second call follows the same chain again, which is no loop.
    queue.run(&call(call(Stream::new())).write(DATA + 12, &[1]));
    assert_eq!(queue.read(DATA), [1, 0, 1, 1]);
}

#[test]
fn padding_is_skipped() {
    let mut queue = Queue::new(&GFX1100);
    queue.run(&Stream(vec![0xffff_1000, 0x8000_0000]).packet(NOP, &[0, 0]).write(DATA, &[1]));
    assert_eq!(queue.read(DATA), [1]);
}

#[test]
fn cond_exec_skips_on_zero() {
    let mut queue = Queue::new(&GFX1100);
    let guarded =
        |stream: Stream, address| stream.packet(COND_EXEC, &[DATA, 0, 0, 5]).write(address, &[1]);
    queue.run(&guarded(guarded(Stream::new(), DATA + 4).write(DATA, &[2]), DATA + 8));
    assert_eq!(queue.read(DATA), [2, 0, 1]);
}

#[test]
fn a_wait_blocks_until_memory_changes() {
    let mut queue = Queue::new(&GFX1100);
    queue.write(DATA, &[0x102]);
    let wait = Stream::new().packet(WAIT_REG_MEM, &[1 << 4 | 5, DATA, 0, 3, 0xff, 4]);
    queue.submit(&wait.write(DATA + 4, &[1]));
    for _ in 0..2 {
        let Ok(Progress::Blocked(wait)) = queue.resume() else { panic!() };
        assert_eq!(
            wait.to_string(),
            "WAIT_REG_MEM at 0x100000 waits for the value at 0x200000 to be at least 0x3; it is 0x2"
        );
    }
    assert_eq!(queue.read(DATA + 4), [0]);
    queue.write(DATA, &[3]);
    assert_eq!(queue.resume(), Ok(Progress::Finished));
    assert_eq!(queue.read(DATA + 4), [1]);
}

#[test]
fn a_looping_compare_and_swap_takes_a_lock() {
    let mut queue = Queue::new(&GFX1100);
    queue.write(DATA, &[7]);
    queue.submit(&Stream::new().packet(ATOMIC_MEM, &[72 | 1 << 8, DATA, 0, 1, 0, 0, 0, 10]));
    assert!(matches!(queue.resume(), Ok(Progress::Blocked(_))));
    queue.write(DATA, &[0]);
    assert_eq!(queue.resume(), Ok(Progress::Finished));
    assert_eq!(queue.read(DATA), [1]);
}

#[test]
fn predication_skips_only_predicated_packets() {
    const CONDITION: u32 = DATA + 0x100;
    const WRITTEN: u32 = 1 << 31;
    let query =
        |samples: u32| [[0, WRITTEN, 0, WRITTEN], [5, WRITTEN, 5 + samples, WRITTEN]].repeat(2);
    let cases = [
        (4, vec![0, 1], false),
        (4, vec![2, 0], true),
        (3, vec![0, 1], true),
        (3, vec![0, 0], false),
        (1, query(0).concat(), false),
        (1, query(1).concat(), true),
    ];
    for (operation, words, visible) in cases {
        for draws_if_visible in [false, true] {
            let mut queue = Queue::new(&GFX1100);
            queue.write(CONDITION, &words);
            let control = operation << 16 | u32::from(draws_if_visible) << 8;
            queue.run(
                &Stream::new()
                    .packet(SET_PREDICATION, &[control, CONDITION, 0])
                    .predicated(mark(0))
                    .write(DATA + 4, &[1])
                    .packet(SET_PREDICATION, &[0, 0, 0])
                    .predicated(mark(2)),
            );
            assert_eq!(queue.read(DATA), [(visible == draws_if_visible).into(), 1, 1], "{words:?}");
        }
    }
}

#[test]
fn a_long_stream_pauses() {
    let mut queue = Queue::new(&GFX1100);
    queue.submit(&Stream(vec![0xffff_1000; 10_000]));
    let Queue { processor, memory, executor, .. } = &mut queue;
    assert_eq!(processor.advance(memory, executor), Ok(Progress::Paused));
}

#[test]
fn each_wrong_stream_has_its_message() {
    use Severity::{Fault, Unsupported};
    let packet = |opcode, body: &[u32]| Stream::new().packet(opcode, body);
    let cases = [
        (
            Stream(vec![0]),
            Fault,
            "the packet at 0x100000: 0x00000000 is not the header of a type-3 packet",
        ),
        (
            packet(0xfe, &[0]),
            Unsupported,
            "the packet at 0x100000: not supported: the unknown opcode 0xfe",
        ),
        (
            Stream(vec![0xc003_3700, 0]),
            Fault,
            "WRITE_DATA at 0x100000: its body has 4 words, but its buffer ends after 1",
        ),
        (
            packet(DISPATCH_DIRECT, &[1]),
            Fault,
            "DISPATCH_DIRECT at 0x100000: its body has 1 words, and must have 4",
        ),
        (
            packet(0x76, &[0x3ff, 0, 0]),
            Fault,
            "SET_SH_REG at 0x100000: offset 0x400 lies beyond the SH registers",
        ),
        (
            packet(INDIRECT_BUFFER, &[PACKETS, 0, 4]),
            Fault,
            "INDIRECT_BUFFER at 0x100000: a called indirect buffer cannot call another",
        ),
        (
            packet(INDIRECT_BUFFER, &[PACKETS, 0, CHAIN | 4]),
            Unsupported,
            "INDIRECT_BUFFER at 0x100000: not supported: a chain of indirect buffers that returns to 0x100000, and may never end",
        ),
        (
            packet(0x4e, &[1, 1, 1, 2]),
            Unsupported,
            "DISPATCH_MESH_DIRECT at 0x100000: not supported: mesh and task shaders",
        ),
        (
            packet(EVENT_WRITE, &[0x13a]),
            Unsupported,
            "EVENT_WRITE at 0x100000: not supported: PIXEL_PIPE_STAT_RESET",
        ),
    ];
    for (stream, severity, message) in cases {
        let mut queue = Queue::new(&GFX1100);
        let error = queue.fail(&stream);
        assert_eq!((error.severity(), &*error.to_string()), (severity, message));
        assert_eq!(queue.resume(), Ok(Progress::Finished), "an error ends the submission");
    }
}

#[test]
fn a_compute_queue_cannot_draw() {
    let mut queue = Queue::new(&GFX1100);
    queue.processor = Processor::new(&GFX1100, Ring::Compute).unwrap();
    assert_eq!(queue.fail(&Stream::new().draw_triangle()).severity(), Severity::Fault);
}
