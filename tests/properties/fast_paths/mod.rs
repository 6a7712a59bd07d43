//! Every fast path gives what the plain definitions give, interpreted and compiled.

mod arithmetic;
mod memory;
mod sanitizer;

use fastrand::Rng;
use proptest::prelude::*;
use quadwave_device::Lds;
use quadwave_isa::{Chip, Target, WaveSize, assemble, slot};
use quadwave_memory::AddressSpace;
use quadwave_wave::{Code, JitPolicy, LaneMask, Located, Observer, Path, Program};
use quadwave_wave::{ExecContext, Settings, SimdLevel, Stop, Wave};

/// The programs name no VGPR from this one on.
const VGPRS: u8 = 16;

fn target() -> impl Strategy<Value = Target> {
    (prop::sample::select(Chip::ALL), any::<bool>()).prop_map(|(chip, is_wide)| {
        let is_wide = is_wide || !chip.has_wave32;
        Target::new(chip, if is_wide { WaveSize::W64 } else { WaveSize::W32 })
    })
}

fn bytes(line: &str, target: Target) -> Option<Vec<u8>> {
    assemble(line, target, &|_| None)
        .ok()
        .filter(|code| code.fixup.is_none())
        .map(|code| code.bytes)
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// Ordinary numbers, and with `is_wild` also those at which a fast path must decline.
fn word(random: &mut Rng, is_wild: bool) -> u32 {
    const EDGES: [f32; 13] = [
        0.0,
        0.5,
        1.0,
        1.5,
        // Just above the largest f16, and then its smallest normal and its smallest denormal.
        65536.0,
        1.0 / 16_384.0,
        1.0 / 16_777_216.0,
        1e-20,
        1e-39,
        f32::MIN_POSITIVE,
        2147483648.0,
        f32::INFINITY,
        f32::NAN,
    ];
    match random.u8(..if is_wild { 5 } else { 1 }) {
        0 => (random.i32(-64..64) as f32 / pick(random, &[1.0, 3.0, 4.0])).to_bits(),
        1 => random.u32(..),
        2 => random.i32(-3..70) as u32,
        _ => (pick(random, &EDGES).to_bits() ^ random.u32(..2) << 31)
            .wrapping_add_signed(pick(random, &[0, 0, 1, -1])),
    }
}

fn exec(random: &mut Rng, target: Target) -> LaneMask {
    let choices = [u64::MAX, u64::MAX, random.u64(..), random.u64(..) << 32, 1 << random.u8(..32)];
    LaneMask::new(pick(random, &choices)) & LaneMask::first(target.wave_size.lanes())
}

/// Code, and how a wave starts it.
struct Case<'a> {
    target: Target,
    lines: Vec<String>,
    memory: AddressSpace,
    launch: &'a dyn Fn(&mut Wave),
}

#[derive(Clone, Copy, Debug)]
enum Way {
    Plain,
    Kernels(SimdLevel),
    Compiled,
    Marking,
    Leaping,
}

/// An observer that skips every instruction up to the next branch.
struct BlockSkipper<'a>(&'a Program);

impl Observer for BlockSkipper<'_> {
    fn skip_block(&mut self, at: &Located, _wave: &Wave) -> usize {
        let rest = &self.0.instructions()[at.index..];
        rest.iter()
            .position(|next| next.instruction.branch_target(next.offset).is_some())
            .unwrap_or(0)
    }
}

impl Case<'_> {
    /// Why the wave stopped, and everything that it leaves, each part with its name.
    fn run(&self, way: Way) -> (Stop, Vec<(String, Vec<u32>)>) {
        let assembled =
            |line: &String| bytes(line, self.target).unwrap_or_else(|| panic!("{line}"));
        let code: Vec<_> = self.lines.iter().flat_map(assembled).collect();
        let interpreted = Settings { jit: JitPolicy::Never, ..Settings::default() };
        let settings = match way {
            Way::Plain => Settings { fast_paths: false, ..interpreted },
            Way::Kernels(simd) => Settings { simd, ..interpreted },
            _ => Settings { jit: JitPolicy::AtOnce, ..interpreted },
        };
        let whole = 0..code.len() as u32;
        let code = Code { bytes: &code, ranges: &[whole], entry: 0, address: 0 };
        let program = Program::new(code, self.target, settings).unwrap();
        let (mut wave, memory, mut lds) =
            (Wave::new(&program, 1), self.memory.clone(), Lds::new(1024));
        (self.launch)(&mut wave);
        let context = &mut ExecContext { memory: &memory, lds: &mut lds };
        let stop = match way {
            Way::Marking => {
                wave.run_recording_path(&program, context, &mut Path::new(4096)).unwrap()
            }
            Way::Leaping => wave.run_observed(&program, context, &mut BlockSkipper(&program)),
            _ => wave.run(&program, context),
        };
        #[cfg(target_arch = "x86_64")]
        assert_eq!(
            program.is_compiled(),
            matches!(way, Way::Compiled) && SimdLevel::best().level().as_avx2().is_some(),
            "{:?}",
            self.lines
        );
        let counts = vec![wave.position() as u32, wave.executed() as u32, wave.scc().into()];
        let mut parts = vec![("position, count and SCC".to_owned(), counts)];
        parts.extend(
            (0..slot::COUNT as u8).map(|slot| (format!("slot {slot}"), vec![wave.sgpr(slot)])),
        );
        parts.extend((0..VGPRS).map(|vgpr| (format!("v{vgpr}"), wave.vgpr(vgpr).to_vec())));
        parts.push(("LDS".to_owned(), lds.words().to_vec()));
        let words = |bytes: Vec<u8>| {
            bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
        };
        parts.extend(
            memory
                .regions()
                .iter()
                .map(|region| (region.name().to_owned(), words(region.to_bytes()))),
        );
        (stop, parts)
    }

    /// Returns why the wave stopped.
    fn compare(&self) -> Result<Stop, TestCaseError> {
        let (plain, listing) = (self.run(Way::Plain), self.lines.join("\n"));
        let kernels = SimdLevel::available().into_iter().map(Way::Kernels);
        for way in kernels.chain([Way::Compiled, Way::Marking, Way::Leaping]) {
            let (stop, parts) = self.run(way);
            prop_assert_eq!(&stop, &plain.0, "{:?}\n{}", way, listing);
            let difference = parts.iter().zip(&plain.1).find(|(fast, plain)| fast != plain);
            prop_assert!(difference.is_none(), "{:?}: {:x?}\n{}", way, difference, listing);
        }
        Ok(plain.0)
    }
}
