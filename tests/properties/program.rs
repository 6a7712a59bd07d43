//! Generated pixel shaders, with a model of what each lane computes that knows nothing of masks.

use std::collections::BTreeMap;

use proptest::prelude::*;
use quadwave::{Options, Report, Scenario};

/// How many variables a program has. They are in the VGPRs from v2 on; v0 holds the lane's input
/// and v1 its byte offset.
const VALUES: usize = 4;
const LANES: usize = 32;

#[derive(Clone, Debug)]
pub(crate) enum Statement {
    /// `to = a * 5 + b`.
    Mix {
        to: usize,
        a: usize,
        b: usize,
    },
    /// The difference to the lane `partner` away in the quad.
    Derivative {
        to: usize,
        of: usize,
        partner: usize,
    },
    Store(usize),
    /// Demotes the lanes in which this bit of a value is set.
    Demote {
        value: usize,
        bit: u32,
    },
    /// Mixes `to` with itself, in the lanes in which this bit of a value is set.
    Branch {
        value: usize,
        bit: u32,
        to: usize,
    },
}

/// A detour through another mode, which must change nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Detour {
    None,
    Exact,
    WholeQuad,
    WholeWave,
}

#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub statements: Vec<(Statement, Detour)>,
    pub inputs: [u32; LANES],
    pub coverage: u32,
}

/// The exported values of each live lane, and the buffer's words.
pub(crate) type Outcome = (BTreeMap<u32, [u32; VALUES]>, Vec<u32>);

pub(crate) fn program() -> impl Strategy<Value = Program> {
    let value = || 0..VALUES;
    let statement = prop_oneof![
        3 => (value(), value(), value()).prop_map(|(to, a, b)| Statement::Mix { to, a, b }),
        2 => (value(), value(), 1..3usize).prop_map(|(to, of, partner)| Statement::Derivative { to, of, partner }),
        2 => value().prop_map(Statement::Store),
        1 => (value(), 0..12u32).prop_map(|(value, bit)| Statement::Demote { value, bit }),
        2 => (value(), 0..12u32, value()).prop_map(|(value, bit, to)| Statement::Branch { value, bit, to }),
    ];
    let detour = prop::sample::select(vec![
        Detour::None,
        Detour::Exact,
        Detour::WholeQuad,
        Detour::WholeWave,
    ]);
    let coverage = (any::<u32>(), any::<u32>(), any::<bool>())
        .prop_map(|(a, b, is_sparse)| if is_sparse { a & b } else { a });
    (prop::collection::vec((statement, detour), 1..10), any::<[u32; LANES]>(), coverage)
        .prop_map(|(statements, inputs, coverage)| Program { statements, inputs, coverage })
}

impl Program {
    /// Every lane computes everything. Only the live ones store and export.
    pub(crate) fn model(&self) -> Outcome {
        let mut values =
            self.inputs.map(|input| std::array::from_fn::<_, VALUES, _>(|index| input >> index));
        let (mut live, mut buffer) = (self.coverage, vec![0; LANES * self.statements.len()]);
        for (index, (statement, _)) in self.statements.iter().enumerate() {
            let old = values;
            for (lane, own) in values.iter_mut().enumerate() {
                match *statement {
                    Statement::Mix { to, a, b } => {
                        own[to] = own[a].wrapping_mul(5).wrapping_add(own[b])
                    }
                    Statement::Derivative { to, of, partner } => {
                        own[to] = old[lane ^ partner][of].wrapping_sub(own[of])
                    }
                    Statement::Store(value) if live >> lane & 1 != 0 => {
                        buffer[LANES * index + lane] = own[value] | 1
                    }
                    Statement::Demote { value, bit } => live &= !((own[value] >> bit & 1) << lane),
                    Statement::Branch { value, bit, to } if own[value] >> bit & 1 != 0 => {
                        own[to] = own[to].wrapping_mul(6)
                    }
                    _ => {}
                }
            }
        }
        let exports = (0..).zip(values).filter(|(lane, _)| live >> lane & 1 != 0);
        (
            exports.map(|(lane, values)| (lane, values.map(|value| value & 0xff_ffff))).collect(),
            buffer,
        )
    }

    /// The code, one instruction a line. A comment names each transition.
    pub(crate) fn code(&self, lanes: u32) -> Vec<String> {
        let mut text = "s_mov_bW LIVE, EXEC\ns_wqm_bW EXEC, EXEC ; enter\n".to_owned();
        text.extend(
            (0..VALUES).map(|index| format!("v_lshrrev_b32 v{}, {index}, v0\n", index + 2)),
        );
        let test = |value: usize, bit: u32| {
            format!("v_and_b32 v6, {}, v{}\nv_cmp_ne_u32 VCC, 0, v6\n", 1 << bit, value + 2)
        };
        let mix = |to: usize, a: usize, b: usize| {
            format!("v_mul_lo_u32 v6, v{}, 5\nv_add_nc_u32 v{}, v6, v{}\n", a + 2, to + 2, b + 2)
        };
        for (index, (statement, detour)) in self.statements.iter().enumerate() {
            text += &match *statement {
                Statement::Mix { to, a, b } => mix(to, a, b),
                Statement::Derivative { to, of, partner } => format!(
                    "v_sub_nc_u32 v{}, v{1}, v{1} row_xmask:{partner} bound_ctrl:1\n",
                    to + 2,
                    of + 2
                ),
                Statement::Store(value) => format!(
                    "v_or_b32 v6, 1, v{}\ns_mov_bW SAVED, EXEC\ns_and_bW EXEC, EXEC, LIVE ; exact\n\
                     buffer_store_b32 v6, v1, s[0:3], 0 offen offset:{}\ns_mov_bW EXEC, SAVED\n",
                    value + 2,
                    4 * LANES * index
                ),
                Statement::Demote { value, bit } => {
                    test(value, bit)
                        + "s_and_not1_bW LIVE, LIVE, VCC\ns_wqm_bW SAVED, LIVE\ns_and_bW EXEC, EXEC, SAVED\n"
                }
                Statement::Branch { value, bit, to } => {
                    test(value, bit)
                        + "s_and_saveexec_bW SAVED, VCC\n"
                        + &mix(to, to, to)
                        + "s_or_bW EXEC, EXEC, SAVED\n"
                }
            };
            text += match detour {
                Detour::None => "",
                Detour::Exact => {
                    "s_and_saveexec_bW SAVED, LIVE\nv_mov_b32 v7, v2\ns_mov_bW EXEC, SAVED ; return\n"
                }
                Detour::WholeQuad => "s_wqm_bW EXEC, EXEC\n",
                Detour::WholeWave => {
                    "s_or_saveexec_bW SAVED, -1\nv_mov_b32 v7, 0\nv_add_nc_u32 v7, v7, v7 row_mirror\ns_mov_bW EXEC, SAVED\n"
                }
            };
        }
        text += "s_and_bW EXEC, EXEC, LIVE\n";
        text.extend((2..VALUES + 2).map(|vgpr| format!("v_and_b32 v{vgpr}, 0xffffff, v{vgpr}\n")));
        text += "exp mrt0 v2, v3, v4, v5 done\ns_endpgm";
        let names = if lanes == 32 {
            ["_b32", "exec_lo", "vcc_lo", "s8", "s10"]
        } else {
            ["_b64", "exec", "vcc", "s[8:9]", "s[10:11]"]
        };
        let text = ["_bW", "EXEC", "VCC", "LIVE", "SAVED"]
            .into_iter()
            .zip(names)
            .fold(text, |text, (old, new)| text.replace(old, new));
        text.lines().map(str::to_owned).collect()
    }

    /// The code without each transition that has this comment.
    pub(crate) fn code_without(&self, transition: &str) -> Vec<String> {
        self.code(32).into_iter().filter(|line| !line.ends_with(transition)).collect()
    }

    fn scenario(&self, code: &[String], lanes: u32, seed: u64) -> Scenario {
        let text = format!(
            r#"(shader: (wave_size: {lanes}, code: "{}"),
                resources: {{"out": Buffer(size: {})}},
                sgprs: {{0: Descriptor("out")}},
                garbage_seed: {seed},
                launch: Wave(exec: {}, vgprs: {{0: Words({:?}), 1: Ramp(step: 4, count: {LANES})}}))"#,
            code.join("\n"),
            4 * LANES * self.statements.len(),
            self.coverage,
            self.inputs
        );
        Scenario::parse(&text, &Options::default()).unwrap()
    }

    pub(crate) fn run(&self, code: &[String], lanes: u32, seed: u64) -> Outcome {
        let run = self.scenario(code, lanes, seed).run().unwrap();
        let bits = |(&lane, color): (&u32, &[Option<f32>; 4])| {
            (lane, color.map(|channel| channel.unwrap().to_bits()))
        };
        let words = run
            .buffer("out")
            .unwrap()
            .as_chunks()
            .0
            .iter()
            .map(|&word| u32::from_le_bytes(word))
            .collect();
        (run.exports().get(&0).into_iter().flatten().map(bits).collect(), words)
    }

    pub(crate) fn check(&self, code: &[String], lanes: u32) -> Report {
        self.scenario(code, lanes, 0).check().unwrap()
    }
}
