//! What an instruction reads and writes, and where it may branch.

use crate::{Body, Instruction, Operand, Registers, ScalarAlu, Target, VectorAlu, slot};

/// State that an instruction reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// Scalar slots.
    Scalar(Registers),
    /// VGPRs.
    Vector(Registers),
    /// The scalar condition code.
    Scc,
}

#[derive(Default)]
struct Locations(Vec<Location>);

impl Locations {
    fn operands(&mut self, operands: impl IntoIterator<Item = Operand>) {
        self.0.extend(operands.into_iter().filter_map(|operand| match operand {
            Operand::Scalar(registers) => Some(Location::Scalar(registers)),
            Operand::Vector(registers) => Some(Location::Vector(registers)),
            Operand::Special(crate::Special::Scc) => Some(Location::Scc),
            _ => None,
        }));
    }

    fn vectors(&mut self, runs: impl IntoIterator<Item = Registers>) {
        self.0.extend(runs.into_iter().map(Location::Vector));
    }

    fn vgprs(&mut self, numbers: impl IntoIterator<Item = u8>) {
        self.vectors(numbers.into_iter().map(|first| Registers { first, count: 1 }));
    }

    fn scalar_if(&mut self, condition: bool, first: u8, count: u8) {
        self.0.extend(condition.then_some(Location::Scalar(Registers { first, count })));
    }
}

/// The second word of a name, such as `and` in `s_and_b32`.
fn verb(name: &str) -> &str {
    name.split('_').nth(1).unwrap_or(name)
}

fn rewrites_exec(name: &str) -> bool {
    name.contains("_saveexec_") || name.contains("_wrexec_")
}

/// How many words of EXEC a scalar instruction works on.
fn exec_words(name: &str) -> u8 {
    if name.ends_with("_b64") { 2 } else { 1 }
}

impl Instruction {
    /// Where it goes if it is a branch or call with a fixed target, given its own offset.
    pub fn branch_target(&self, own_offset: u32) -> Option<u32> {
        let Body::Scalar(alu) = &self.body else { return None };
        let name = self.opcode.operation;
        let is_indirect = matches!(name, "s_cbranch_g_fork" | "s_cbranch_join");
        (matches!(verb(name), "branch" | "cbranch" | "call" | "subvector") && !is_indirect).then(
            || {
                own_offset
                    .wrapping_add(4)
                    .wrapping_add_signed(4 * i32::from(alu.immediate.cast_signed()))
            },
        )
    }

    /// Whether it does nothing while EXEC is empty.
    pub fn needs_a_lane(&self) -> bool {
        let ignores_exec = ["v_readlane_b32", "v_writelane_b32", "v_readfirstlane_b32", "v_nop"];
        self.is_per_lane()
            && !matches!(self.body, Body::Export(_))
            && !ignores_exec.contains(&self.opcode.operation)
    }

    /// Whether EXEC decides which lanes it works for.
    pub fn is_per_lane(&self) -> bool {
        !matches!(self.body, Body::Scalar(_) | Body::ScalarMemory(_))
    }

    /// What it reads, apart from EXEC as the mask of a per-lane instruction, MODE, and the bits of
    /// a destination that it keeps.
    pub fn reads(&self, target: Target) -> Vec<Location> {
        let name = self.opcode.operation;
        let mut all = Locations::default();
        let takes_data = name.contains("_store") || name.contains("_atomic");
        match &self.body {
            Body::Scalar(alu) => scalar_reads(name, alu, target, &mut all),
            Body::Vector(alu) => vector_reads(name, alu, &mut all),
            Body::Dual(halves) => halves
                .iter()
                .for_each(|half| vector_reads(half.opcode.operation, &half.alu, &mut all)),
            Body::Parameter(load) => {
                all.operands(load.sources.iter().flatten().map(|source| source.operand));
                all.vgprs((name == "v_interp_p2_f32").then_some(load.destination));
                all.scalar_if(true, slot::M0, 1);
            }
            Body::ScalarMemory(access) => {
                all.operands(
                    [access.base, access.scalar_offset, access.data.filter(|_| takes_data)]
                        .into_iter()
                        .flatten(),
                );
            }
            Body::Buffer(access) => {
                all.operands(access.resource.into_iter().chain(access.scalar_offset));
                all.vgprs(access.index.into_iter().chain(access.vector_offset));
                all.vectors(access.data.filter(|_| takes_data));
                all.scalar_if(access.lds, slot::M0, 1);
            }
            Body::Flat(access) => {
                all.operands(access.scalar_address);
                all.vectors(access.vector_address.into_iter().chain(access.data));
                all.scalar_if(access.lds, slot::M0, 1);
            }
            Body::Lds(access) => {
                all.vgprs(access.address);
                all.vectors(access.data.into_iter().flatten());
                // Whether `ds_append` and `ds_consume` add M0 is open, and ACO does not set it.
                all.scalar_if(name.contains("addtid"), slot::M0, 1);
            }
            Body::Image(access) => {
                all.operands(std::iter::once(access.resource).chain(access.sampler));
                all.vgprs(access.address.iter().copied());
                all.vectors(access.data.filter(|_| takes_data));
            }
            Body::Export(export) => {
                let bits: [u8; 4] = if export.compressed { [3, 12, 0, 0] } else { [1, 2, 4, 8] };
                all.vgprs(
                    export
                        .sources
                        .into_iter()
                        .zip(bits)
                        .filter(|it| export.enabled & it.1 != 0)
                        .map(|it| it.0),
                );
            }
        }
        all.0
    }

    /// What it writes, before any relative indexing.
    pub fn writes(&self, target: Target) -> Vec<Location> {
        let name = self.opcode.operation;
        let mut all = Locations::default();
        let loads = !name.contains("_store") && !name.contains("_atomic");
        // A compare-and-swap returns one value for the two that it takes.
        let result = |data: Registers| {
            if name.contains("cmpswap") {
                Registers { count: data.count.div_ceil(2), ..data }
            } else {
                data
            }
        };
        match &self.body {
            Body::Scalar(alu) => {
                all.operands(alu.destination);
                all.scalar_if(rewrites_exec(name), slot::EXEC, exec_words(name));
                all.scalar_if(
                    name.starts_with("s_set_gpr_idx") && !name.ends_with("off"),
                    slot::M0,
                    1,
                );
                all.0.extend(writes_scc(name).then_some(Location::Scc));
            }
            Body::Vector(alu) => {
                all.operands(
                    alu.destination.map(|it| it.operand).into_iter().chain(alu.mask_destination),
                );
                all.operands(
                    alu.sources[0].filter(|_| verb(name).starts_with("swap")).map(|it| it.operand),
                );
                all.scalar_if(verb(name) == "cmpx", slot::EXEC, target.wave_size.mask_dwords());
            }
            Body::Dual(halves) => {
                all.operands(halves.iter().filter_map(|half| Some(half.alu.destination?.operand)))
            }
            Body::Parameter(load) => all.vgprs([load.destination]),
            Body::ScalarMemory(access) => all.operands(access.data.filter(|_| loads)),
            Body::Buffer(access) => {
                all.vectors(access.data.filter(|_| loads || access.returns).map(result))
            }
            Body::Flat(access) => all.vectors(access.destination),
            Body::Lds(access) => all.vectors(access.destination),
            Body::Image(access) => {
                all.vectors(access.data.filter(|_| loads || access.returns).map(result))
            }
            Body::Export(_) => {}
        }
        all.0
    }
}

fn scalar_reads(name: &str, alu: &ScalarAlu, target: Target, all: &mut Locations) {
    let verb = verb(name);
    all.operands(alu.sources.iter().flatten().map(|source| source.0));
    let updates =
        matches!(verb, "addk" | "mulk" | "bitset0" | "bitset1" | "fmac" | "cmov" | "cmovk");
    all.operands(alu.destination.filter(|_| updates));
    let mask = target.wave_size.mask_dwords();
    all.scalar_if(rewrites_exec(name), slot::EXEC, exec_words(name));
    all.scalar_if(name.starts_with("s_cbranch_exec"), slot::EXEC, mask);
    all.scalar_if(name.starts_with("s_cbranch_vcc"), slot::VCC, mask);
    all.scalar_if(verb.starts_with("movrel"), slot::M0, 1);
    let uses_scc = matches!(verb, "addc" | "subb" | "cselect" | "cmov" | "cmovk")
        || name.starts_with("s_cbranch_scc");
    all.0.extend(uses_scc.then_some(Location::Scc));
}

fn vector_reads(name: &str, alu: &VectorAlu, all: &mut Locations) {
    all.operands(alu.sources.iter().flatten().map(|source| source.operand).chain(alu.mask_source));
    let updates = verb(name).starts_with("swap") || verb(name) == "swmmac";
    all.operands(alu.destination.filter(|_| updates).map(|it| it.operand));
    all.scalar_if(verb(name).starts_with("movrel") || verb(name) == "swaprel", slot::M0, 1);
}

fn writes_scc(name: &str) -> bool {
    match verb(name) {
        "cmp" | "cmpk" | "bitcmp0" | "bitcmp1" => true,
        "add" | "sub" | "min" | "max" => name.ends_with("_i32") || name.ends_with("_u32"),
        "addc" | "subb" | "addk" | "abs" | "absdiff" | "bfe" | "bcnt0" | "bcnt1" | "wqm"
        | "quadmask" => true,
        "and" | "or" | "xor" | "nand" | "nor" | "xnor" | "not" | "ashr" | "lshr" => true,
        verb => verb.starts_with("lshl") || name == "s_barrier_signal_isfirst",
    }
}
