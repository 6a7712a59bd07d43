//! Lowers the statements that change the execution masks or read other lanes.

use super::lower::{Lowering, pick};
use super::tree::{Selectors, StatementKind};
use super::weights;
use crate::builder::Value;

/// The `DPP_CTRL` values of `quad_perm` that swap a quad's lanes horizontally, vertically and
/// diagonally.
const QUAD_SWAPS: [u32; 3] = [0xb1, 0x4e, 0x1b];
/// The `DPP_CTRL` values of `row_shr:1`, `row_shl:2`, `row_ror:3` and `row_half_mirror`.
const ROW_MOVES: [u32; 4] = [0x111, 0x102, 0x123, 0x141];
/// DPP8 lane selectors that swap each pair of neighbouring lanes.
const PAIR_SWAP: u32 = 0xde_54c1;

fn word(value: impl std::fmt::Display) -> String {
    format!("i32 {value}")
}

impl Lowering<'_> {
    /// Lowers a mask or cross-lane statement. `None` if it cannot be used here or in this dialect.
    pub(crate) fn lanes(&mut self, kind: StatementKind, selectors: Selectors) -> Option<()> {
        let has_whole_quads = self.depth == 0 && !self.may_lack_lanes;
        // `is_defined` says whether the value is certain to be defined in every live lane.
        let (value, is_defined) = match kind {
            StatementKind::Demote | StatementKind::Kill => return self.discard(kind, selectors),
            StatementKind::LiveMask => {
                let is_live = self.code.call("i1", "amdgcn.live.mask", &[]);
                self.set_flag(selectors, is_live);
                return Some(());
            }
            _ if self.is_in_unstructured_arm => return None,
            StatementKind::Derivative => (self.derivative(selectors), has_whole_quads),
            StatementKind::Sample => (self.sample(selectors, has_whole_quads), has_whole_quads),
            StatementKind::StrictQuad => (self.strict_quad(selectors), true),
            StatementKind::Ballot => (self.ballot(selectors)?, true),
            StatementKind::FirstLane => {
                (self.first_lane(&self.defined_word(selectors.first))?, true)
            }
            StatementKind::Reduce => (self.reduce(selectors)?, true),
            StatementKind::Shuffle => (self.shuffle(selectors)?, false),
            StatementKind::WholeWave => (self.whole_wave(selectors)?, false),
            _ => {
                self.reserve_cross_lane_op()?;
                let condition = format!("i1 {}", self.condition(selectors));
                let vote = self.code.call("i1", "amdgcn.wqm.vote", &[&condition]);
                (self.code.value(format!("zext i1 {vote} to i32")), false)
            }
        };
        if is_defined {
            self.assign(selectors, value);
        } else {
            self.assign_maybe_undefined(selectors, value);
        }
        Some(())
    }

    /// Counts one more cross-lane operation. `None` if the shader already has the most allowed, or
    /// reconvergence is unspecified here.
    fn reserve_cross_lane_op(&mut self) -> Option<()> {
        (self.cross_lane_ops < weights::MAX_CROSS_LANE_OPS && !self.is_in_unstructured_arm)
            .then(|| self.cross_lane_ops += 1)
    }

    /// The helper-lane mode argument if the statement is to use a GenISA intrinsic. In a dialect
    /// with GenISA, half of all statements do.
    fn helper_mode(&self, selectors: Selectors) -> Option<String> {
        Some(selectors.second / 8 % 6).filter(|&mode| self.dialect.has_genisa && mode < 3).map(word)
    }

    fn discard(&mut self, kind: StatementKind, selectors: Selectors) -> Option<()> {
        let is_unconditional = self.depth > 0 && selectors.second.is_multiple_of(5);
        let condition = format!(
            "i1 {}",
            if is_unconditional { "false".to_owned() } else { self.condition(selectors) }
        );
        let name = match kind {
            StatementKind::Kill => "amdgcn.kill",
            _ if self.helper_mode(selectors).is_some() => "genx.GenISA.discard",
            _ => "amdgcn.wqm.demote",
        };
        self.code.call("void", name, &[&condition]);
        self.may_lack_lanes |= kind == StatementKind::Kill;
        Some(())
    }

    /// A DPP move with all rows and banks enabled, and with `bound_ctrl`: a lane with no source
    /// gets zero.
    fn dpp(&mut self, value: &str, control: u32) -> Value {
        self.code.call(
            "i32",
            "amdgcn.update.dpp.i32",
            &["i32 0", &word(value), &word(control), "i32 15", "i32 15", "i1 true"],
        )
    }

    fn derivative(&mut self, selectors: Selectors) -> Value {
        let own = self.defined_word(selectors.first);
        if self.helper_mode(selectors).is_some() {
            let name = format!(
                "genx.GenISA.Gradient{}.f32",
                pick(&["X", "Y", "Xfine", "Yfine"], selectors.form)
            );
            let number = format!("float {}", self.float(&own));
            let slope = self.code.call("float", &name, &[&number]);
            return self.code.value(format!("fptosi float {slope} to i32"));
        }
        let other = self.dpp(&own, pick(&QUAD_SWAPS, selectors.form));
        let difference = self.code.int("sub", &other, &own);
        self.code.call("i32", "amdgcn.wqm.i32", &[&word(difference)])
    }

    fn sample(&mut self, selectors: Selectors, has_whole_quads: bool) -> Value {
        let sources = [
            self.defined_word(selectors.first),
            if has_whole_quads {
                self.defined_word(selectors.second)
            } else {
                self.any(selectors.second)
            },
        ];
        let [u, v] = sources.map(|source| {
            let whole = self.float(&source);
            format!("float {}", self.code.value(format!("fmul float {whole}, 6.25e-2")))
        });
        // `dmask`, the coordinates, the descriptors, `unorm`, `texfailctrl` and the cache policy.
        let arguments = [
            "i32 1",
            &u,
            &v,
            "<8 x i32> %image",
            "<4 x i32> %sampler",
            "i1 false",
            "i32 0",
            "i32 0",
        ];
        let red = self.code.call("float", "amdgcn.image.sample.2d.f32.f32", &arguments);
        self.code.value(format!("bitcast float {red} to i32"))
    }

    /// Lowers a strict WQM region. Its input is a parameter, because such a region cannot extend
    /// back through a phi.
    fn strict_quad(&mut self, selectors: Selectors) -> Value {
        let own = self.code.int(
            "add",
            pick(&["%x", "%y", "%z"], selectors.first),
            selectors.constant as i32,
        );
        let other = self.dpp(&own, pick(&QUAD_SWAPS, selectors.form));
        self.code.call("i32", "amdgcn.strict.wqm.i32", &[&word(other)])
    }

    fn ballot(&mut self, selectors: Selectors) -> Option<Value> {
        self.reserve_cross_lane_op()?;
        let condition = format!(
            "i1 {}",
            if selectors.second.is_multiple_of(5) {
                "true".to_owned()
            } else {
                self.condition(selectors)
            }
        );
        if let Some(mode) = self.helper_mode(selectors) {
            return Some(self.code.call("i32", "genx.GenISA.WaveBallot", &[&condition, &mode]));
        }
        if self.dialect.lanes < 64 {
            return Some(self.code.call("i32", "amdgcn.ballot.i32", &[&condition]));
        }
        let mask = self.code.call("i64", "amdgcn.ballot.i64", &[&condition]);
        let kept = if (selectors.form / 2).is_multiple_of(2) {
            mask
        } else {
            self.code.call("i64", "ctpop.i64", &[&format!("i64 {mask}")])
        };
        Some(self.code.value(format!("trunc i64 {kept} to i32")))
    }

    pub(crate) fn first_lane(&mut self, value: &str) -> Option<Value> {
        self.reserve_cross_lane_op()?;
        Some(self.code.call("i32", "amdgcn.readfirstlane", &[&word(value)]))
    }

    fn reduce(&mut self, selectors: Selectors) -> Option<Value> {
        self.reserve_cross_lane_op()?;
        let value = word(if selectors.second.is_multiple_of(4) {
            "3".to_owned()
        } else {
            self.defined_word(selectors.first)
        });
        if let Some(mode) = self.helper_mode(selectors) {
            // GenISA numbers its nine integer operations first.
            let operation = format!("i8 {}", selectors.form % 9);
            return Some(match selectors.form / 9 % 3 {
                0 => self.code.call(
                    "i32",
                    "genx.GenISA.WavePrefix.i32",
                    &[&value, &operation, "i1 true", "i1 true", &mode],
                ),
                _ => self.code.call(
                    "i32",
                    "genx.GenISA.WaveAll.i32",
                    &[&value, &operation, "i1 true", &mode],
                ),
            });
        }
        let operation = match self.dialect.llvm {
            ..17 => return None,
            17..21 => pick(&["umin", "umax"], selectors.form),
            _ => pick(&["umin", "umax", "add", "xor", "or", "min"], selectors.form),
        };
        Some(self.code.call(
            "i32",
            &format!("amdgcn.wave.reduce.{operation}.i32"),
            &[&value, "i32 0"],
        ))
    }

    /// Lowers a cross-lane move, often followed by arithmetic that the compiler may fold it into.
    fn shuffle(&mut self, selectors: Selectors) -> Option<Value> {
        self.reserve_cross_lane_op()?;
        let (own, other) =
            (self.defined_word(selectors.first), self.defined_word(selectors.second));
        let (source, chip) = (word(&own), self.dialect.chip);
        let moved = match (self.helper_mode(selectors), selectors.form % 8) {
            (Some(_), 0..3) => self.code.call(
                "i32",
                "genx.GenISA.simdShuffleDown.i32",
                &[&source, "i32 9", "i32 1"],
            ),
            (Some(mode), _) => self.code.call(
                "i32",
                "genx.GenISA.WaveShuffleIndex.i32",
                &[&source, &word(selectors.constant % 4), &mode],
            ),
            (_, 0) if chip.has_dpp8 => {
                self.code.call("i32", "amdgcn.mov.dpp8.i32", &[&source, &word(PAIR_SWAP)])
            }
            (_, 1) if chip.has_permlane16 => {
                // Four bits a lane: both halves of a row read its first eight lanes, pairs swapped.
                let selects = word(0x6745_2301);
                self.code.call(
                    "i32",
                    "amdgcn.permlane16",
                    &[&word(&other), &source, &selects, &selects, "i1 false", "i1 true"],
                )
            }
            // The swizzle XORs the lane number with 1.
            (_, 2) => self.code.call("i32", "amdgcn.ds.swizzle", &[&source, &word(0x041f)]),
            (_, 3) => {
                // The byte address of one of the first eight lanes.
                let address = self.code.int("and", &other, 28);
                self.code.call("i32", "amdgcn.ds.bpermute", &[&word(address), &source])
            }
            (_, 4 | 5) => self.dpp(&own, pick(&ROW_MOVES, selectors.form / 8)),
            _ => self.dpp(&own, pick(&QUAD_SWAPS, selectors.form / 8)),
        };
        Some(match selectors.form / 32 % 5 {
            0 => self.code.int("sub", &other, moved),
            1 => self.code.int("sub", &moved, other),
            2 => self.code.int("xor", &moved, other),
            _ => moved,
        })
    }

    /// Lowers one or two steps of a prefix sum in whole-wave mode.
    fn whole_wave(&mut self, selectors: Selectors) -> Option<Value> {
        self.reserve_cross_lane_op()?;
        let mut sum = self.code.call(
            "i32",
            "amdgcn.set.inactive.i32",
            &[&word(self.defined_word(selectors.first)), "i32 0"],
        );
        for shift in 1..=1 + selectors.form as u32 % 2 {
            // `row_shr` by `shift`.
            let earlier = self.dpp(&sum, 0x110 + shift);
            sum = self.code.int("add", &sum, earlier);
        }
        if selectors.second.is_multiple_of(2) {
            sum = self.code.call("i32", "amdgcn.readlane", &[&word(sum), "i32 3"]);
        }
        Some(self.code.call("i32", "amdgcn.strict.wwm.i32", &[&word(sum)]))
    }

    /// Lowers a dual-source export. Target 21 carries both colours of the even pixel of each pair,
    /// and target 22 those of the odd pixel.
    pub(crate) fn export_pair(&mut self, first: &str, second: &str) {
        self.code.feature = "dual-source";
        let is_odd = self.code.value(format!("trunc i32 {} to i1", self.lane));
        let [their_first, their_second] =
            [first, second].map(|colour| self.dpp(colour, QUAD_SWAPS[0]));
        for (target, odd, even) in [(21, &their_second[..], first), (22, second, &their_first[..])]
        {
            let bits = self.code.value(format!("select i1 {is_odd}, i32 {odd}, i32 {even}"));
            let red = format!("float {}", self.code.value(format!("bitcast i32 {bits} to float")));
            let (none, done) = ("float undef", format!("i1 {}", target == 22));
            self.code.call(
                "void",
                "amdgcn.exp.f32",
                &[&word(target), "i32 1", &red, none, none, none, &done, "i1 true"],
            );
        }
    }
}
