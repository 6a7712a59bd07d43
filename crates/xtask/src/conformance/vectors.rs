//! Runs the instruction vectors and captures.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use quadwave_device::Lds;
use quadwave_isa::{Chip, Operand, Target, WaveSize, parse_register, slot};
use quadwave_memory::{Access, AddressSpace};
use quadwave_wave::{
    Code, ExecContext, JitPolicy, LaneMask, Program, Settings, SimdLevel, Stop, Wave,
};
use serde::Deserialize;
use serde_json::Value;

use super::harness::tally;
use crate::outside::shared_entries;

#[derive(Deserialize)]
struct Vector {
    name: String,
    group: String,
    target: String,
    lanes: usize,
    code: String,
    #[serde(default)]
    init: Start,
    expect: BTreeMap<String, Value>,
    #[serde(default)]
    mask: BTreeMap<String, Value>,
    #[serde(default)]
    float_checks: Vec<FloatCheck>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Start {
    sgprs: BTreeMap<String, Value>,
    vgprs: BTreeMap<String, Vec<Value>>,
    memory: Vec<Region>,
    scratch_bytes_per_lane: u32,
    denorm_mode_32: u32,
}

#[derive(Deserialize)]
struct Region {
    addr: Value,
    size: u64,
    #[serde(default)]
    bytes: String,
}

#[derive(Deserialize)]
struct FloatCheck {
    reg: String,
    #[serde(default)]
    lane: Option<usize>,
    r#as: String,
    value: Option<f64>,
    abs_tol: Option<f64>,
}

pub(super) fn run() -> Result<()> {
    let mut outcomes = Vec::new();
    for file in shared_entries("instruction-vectors", |path| {
        path.extension().is_some_and(|extension| extension == "jsonl")
    })? {
        for line in std::fs::read_to_string(file)?.lines() {
            let vector: Vector = serde_json::from_str(line)?;
            let plain = Settings { fast_paths: false, ..Settings::default() };
            let levels = SimdLevel::available()
                .into_iter()
                .map(|simd| Settings { simd, ..Settings::default() });
            let compiled = Settings { jit: JitPolicy::AtOnce, ..Settings::default() };
            let outcome =
                levels.chain([plain, compiled]).try_for_each(|settings| vector.check(settings));
            outcomes.push(outcome.context(vector.name));
        }
    }
    tally("vectors and captures pass at every SIMD level, and compiled", outcomes)
}

fn number(value: &Value) -> Option<u64> {
    value
        .as_u64()
        .or_else(|| u64::from_str_radix(value.as_str()?.trim_start_matches("0x"), 16).ok())
}

impl Vector {
    fn execute(&self, settings: Settings) -> Result<Vec<Wave>> {
        let (bytes, start) = (hex::decode(&self.code)?, &self.init);
        let target = Target::new(Chip::named(&self.target)?, WaveSize::W32);
        let whole = 0..bytes.len() as u32;
        let program = Program::new(
            Code { bytes: &bytes, ranges: &[whole], entry: 0, address: 1 << 40 },
            target,
            settings,
        )?;
        let mut memory = AddressSpace::new(0);
        for region in &start.memory {
            let address = number(&region.addr).context("an address")?;
            memory.map_zeroed_at("memory", address, region.size, Access::ReadWrite)?;
            memory
                .fill(address, &hex::decode(&region.bytes)?)
                .or_else(|error| if region.bytes.is_empty() { Ok(()) } else { Err(error) })?;
        }
        let launch = |first: usize| {
            let mut wave = Wave::new(&program, 0);
            (0..slot::EXEC).for_each(|slot| wave.set_sgpr(slot, 0));
            (0..=255).for_each(|vgpr| wave.vgpr_mut(vgpr).fill(0));
            for (name, value) in &start.sgprs {
                wave.set_sgpr(name[1..].parse()?, number(value).context("a word")? as u32);
            }
            for (name, lanes) in &start.vgprs {
                let words =
                    wave.vgpr_mut(name[1..].parse()?).iter_mut().zip(lanes.iter().skip(first));
                for (word, value) in words {
                    *word = number(value).context("a word")? as u32;
                }
            }
            wave.launch(LaneMask::first((self.lanes - first).min(32)));
            wave.set_scc(false);
            wave.set_mode(
                0xc0 | start.denorm_mode_32 << 4 | if self.target == "gfx1100" { 0x300 } else { 0 },
            );
            wave.set_scratch_size(start.scratch_bytes_per_lane);
            wave.set_fuel(1 << 20);
            wave.grant_turn();
            Ok(wave)
        };
        let mut waves = (0..self.lanes).step_by(32).map(launch).collect::<Result<Vec<_>>>()?;
        let context = &mut ExecContext { memory: &memory, lds: &mut Lds::new(Lds::MAX_SIZE) };
        loop {
            let stops: Vec<_> = waves.iter_mut().map(|wave| wave.run(&program, context)).collect();
            match &stops[0] {
                Stop::Ended => return Ok(waves),
                Stop::Barrier(_) => {}
                stop => bail!("{stop:?}"),
            }
        }
    }

    fn check(&self, settings: Settings) -> Result<()> {
        ensure!(!self.expect.is_empty() || !self.float_checks.is_empty(), "it expects nothing");
        let waves = self.execute(settings)?;
        let read = |name: &str, lane: usize, next: u8| {
            let wave = &waves[lane / 32];
            Ok(match parse_register(name, wave.target().chip())? {
                Operand::Vector(vgprs) => wave.vgpr(vgprs.first + next)[lane % 32],
                Operand::Scalar(slots) => wave.sgpr(slots.first + next),
                _ if name == "scc" => wave.scc().into(),
                _ => bail!("cannot read {name}"),
            })
        };
        let per_lane = |value: &Value| value.as_array().cloned().unwrap_or(vec![value.clone()]);
        for (name, expected) in &self.expect {
            let masks = self.mask.get(name).map(per_lane).unwrap_or_default();
            for (lane, expected) in per_lane(expected).iter().enumerate() {
                // The format writes null for a lane that is not checked.
                if expected.is_null() {
                    continue;
                }
                let expected = number(expected).context("an expected word")? as u32;
                let (actual, mask): (Result<u32>, _) =
                    (read(name, lane, 0), masks.get(lane).and_then(number));
                let actual = actual?;
                let is_equal = (actual ^ expected) & mask.map_or(u32::MAX, |mask| mask as u32) == 0;
                ensure!(
                    is_equal || self.is_within_slack(actual, expected),
                    "{name} in lane {lane} is {actual:#x}, not {expected:#x}"
                );
            }
        }
        for check in &self.float_checks {
            let lane = check.lane.unwrap_or(0);
            let (low, half) = (read(&check.reg, lane, 0)?, |bits: u32| {
                half::f16::from_bits(bits as u16).to_f64()
            });
            let actual = match &check.r#as[..] {
                "f32" => f32::from_bits(low).into(),
                "f16_lo" => half(low),
                "f16_hi" => half(low >> 16),
                "f64" => {
                    f64::from_bits(u64::from(read(&check.reg, lane, 1)?) << 32 | u64::from(low))
                }
                other => bail!("cannot read a float as {other}"),
            };
            let holds = check.value.map_or(actual.is_nan(), |wanted| {
                actual == wanted || (actual - wanted).abs() <= check.abs_tol.unwrap_or(0.0)
            });
            ensure!(holds, "{} in lane {lane} is {actual}, not {:?}", check.reg, check.value);
        }
        Ok(())
    }

    /// The captures' README allows host mathematics this many ULP on results that are normal.
    fn is_within_slack(&self, actual: u32, expected: u32) -> bool {
        let slack = if self.name.contains("sin") || self.name.contains("cos") { 7 } else { 1 };
        self.group == "transcendental"
            && f32::from_bits(expected).is_normal()
            && actual.abs_diff(expected) <= slack
    }
}
