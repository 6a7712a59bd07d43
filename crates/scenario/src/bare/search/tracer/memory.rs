//! Adds what loads and interpolations read to the graph, and remembers what was stored.

use quadwave_isa::{
    Body, Class, ImageAccess, ImageOp, Op, Operand, Parameter, Payload, RegisterHalf, Registers,
};
use quadwave_wave::{AccessKind, Effects, Located, MemoryAccess, Space, Wave};

use super::state::{Register, Tracer};
use crate::bare::data::Field;
use crate::bare::search::graph::Output;
use crate::bare::search::input::Input;
use crate::bare::search::sources::count_in_table;

/// How many nodes behind an address are searched for guessed data.
const ADDRESS_SLICE: usize = 256;

impl Tracer<'_> {
    /// Reads the operands that the instruction may overwrite.
    pub(super) fn before_access(&mut self, at: &Located, wave: &Wave) {
        let op = at.instruction.op();
        match &at.instruction.body {
            Body::Image(ImageAccess { resource: Operand::Scalar(slots), .. }) => {
                self.image_word = wave.sgpr(slots.first);
            }
            Body::Lds(access) if op.info().cross_lane().is_some() => {
                let source = access.data[0].map(|data| data.first).or(access.address);
                if let Some((source, destination)) = source.zip(access.destination) {
                    let from = self.vectors[usize::from(source)];
                    self.results.push((Register::Vector(destination.first.into()), from));
                }
            }
            Body::Lds(access)
                if access.data[0].is_some()
                    && !self.trace.data_dependent_lds_stores.contains(&at.index)
                    && access.address.is_some_and(|vgpr| self.holds_guessed_data(vgpr)) =>
            {
                self.trace.data_dependent_lds_stores.insert(at.index);
            }
            _ => {}
        }
    }

    fn holds_guessed_data(&self, vgpr: u8) -> bool {
        let (graph, Some(from)) = (&self.trace.graph, self.vectors[usize::from(vgpr)]) else {
            return false;
        };
        let slice = graph.slice(&[from.node], ADDRESS_SLICE, |_| true);
        slice
            .into_iter()
            .any(|node| graph.leaf(node).is_some_and(|leaf| !leaf.input.is_system_value()))
    }

    pub(super) fn after_access(&mut self, at: &Located, wave: &Wave, effects: &Effects) {
        let op = at.instruction.op();
        let vector = |vgprs: Option<Registers>| vgprs.map(Operand::Vector);
        let (loaded, data) = match &at.instruction.body {
            Body::Parameter(parameter) => return self.attribute(op, parameter, wave),
            Body::Image(access) => return self.texels(op, access, wave, effects),
            Body::ScalarMemory(access) => (access.data, [None; 2]),
            Body::Buffer(access) if op.info().is_store() => (None, [access.data, None]),
            Body::Buffer(access) => {
                let returns = access.returns || op.info().atomic().is_none();
                (vector(access.data.filter(|_| returns)), [None; 2])
            }
            Body::Flat(access) => (vector(access.destination), [access.data, None]),
            Body::Lds(access) => (vector(access.destination), access.data),
            _ => return,
        };
        let is_traced = |access: &MemoryAccess, lane: usize| {
            access.lane.is_none_or(|own| usize::from(own) == lane)
        };
        let data: Vec<_> = data.into_iter().flatten().flat_map(Registers::indices).collect();
        for access in &effects.accesses {
            for word in 0..access.size.div_ceil(4) {
                let place = (access.space, access.address + 4 * u64::from(word));
                let index = usize::from(access.word) + word as usize;
                if access.kind == AccessKind::Write {
                    // If the traced lane ran the store too, the words that other lanes stored count
                    // as its own.
                    let from = data.get(index).and_then(|&vgpr| self.vectors[vgpr]);
                    self.stored
                        .insert(place, from.filter(|_| effects.exec.contains(self.witness.lane)));
                } else if is_traced(access, self.witness.lane) {
                    let (register, value) = match loaded {
                        Some(Operand::Scalar(slots)) if index < slots.count.into() => {
                            let slot = usize::from(slots.first) + index;
                            (Register::Scalar(slot), wave.sgpr(slot as u8))
                        }
                        Some(Operand::Vector(vgprs)) if index < vgprs.count.into() => {
                            let vgpr = usize::from(vgprs.first) + index;
                            (Register::Vector(vgpr), self.vector(vgpr as u8, wave).bits)
                        }
                        _ => continue,
                    };
                    let from = match self.stored.get(&place) {
                        Some(&stored) => stored,
                        None => self.memory_leaf(op, access, word, value, effects),
                    };
                    self.results.push((register, from));
                }
            }
        }
    }

    /// The input behind one word of an access.
    fn memory_leaf(
        &mut self,
        op: Op,
        access: &MemoryAccess,
        word: u32,
        value: u32,
        effects: &Effects,
    ) -> Option<Output> {
        if access.space != Space::Global {
            return None;
        }
        let address = |access: &MemoryAccess| access.address + 4 * u64::from(word);
        let locate = |access| self.sources.locate(address(access), self.argument_segment);
        let Some((region, offset)) = locate(access) else {
            let in_table =
                self.count_table.and_then(|table| count_in_table(table, address(access)));
            let hidden = self.sources.group_count(address(access), self.argument_segment);
            return self.leaf(in_table.or(hidden)?, value);
        };
        let field = Field {
            bits: 8 * access.size.min(4),
            is_signed: matches!(op.info().payload(), Some(Payload::Raw(data)) if data.is_signed),
            register_shift: if op.info().d16_half() == Some(RegisterHalf::High) && access.size < 4 {
                16
            } else {
                0
            },
        };
        // Two loads of one address must be one leaf, whatever their other lanes read.
        let key = Input::Memory { region: region.clone(), offsets: vec![offset], field };
        if let Some(&known) = self.leaves.get(&key) {
            return Some(known);
        }
        let others = effects.accesses.iter().filter(|other| other.word == access.word);
        let others = others.filter_map(locate).filter(|other| other.0 == region);
        let mut offsets: Vec<_> = [offset].into_iter().chain(others.map(|other| other.1)).collect();
        offsets.dedup();
        let leaf = self.trace.graph.add_leaf(Input::Memory { region, offsets, field }, value);
        self.leaves.insert(key, leaf);
        Some(leaf)
    }

    fn attribute(&mut self, op: Op, parameter: &Parameter, wave: &Wave) {
        let lane = match op {
            Op::V_INTERP_P2_F32 | Op::V_INTERP_MOV_F32 => self.witness.lane,
            // The first lane of a quad gets the value at the first vertex.
            _ if op.class() == Class::ParameterLoad => self.witness.lane & !3,
            _ => return,
        };
        let (number, channel) = (parameter.attribute.into(), parameter.channel.into());
        let value = wave.vgpr(parameter.destination)[lane];
        let from = self.leaf(Input::Attribute { number, channel }, value);
        self.mark_float(from.filter(|_| op == Op::V_INTERP_P2_F32));
        self.results.push((Register::Vector(parameter.destination.into()), from));
    }

    fn texels(&mut self, op: Op, access: &ImageAccess, wave: &Wave, effects: &Effects) {
        let Some(image_op) = op.info().image() else { return };
        let is_gather = matches!(image_op, ImageOp::Gather(_) | ImageOp::GatherHorizontal);
        let is_sampled = is_gather || matches!(image_op, ImageOp::Sample(_));
        let compares = image_op.sample_address().has_reference;
        let reads_texels = is_sampled && !compares || op.info().is_load() || access.returns;
        let (Some(data), Some(image)) = (access.data, self.sources.image(self.image_word)) else {
            return;
        };
        if !reads_texels || access.d16 || !effects.exec.contains(self.witness.lane) {
            return;
        }
        let channels = (0..4).filter(|channel| access.channel_mask >> channel & 1 != 0);
        let channels = channels.flat_map(|channel| vec![channel; if is_gather { 4 } else { 1 }]);
        let read: Vec<(usize, usize)> = data.indices().zip(channels).collect();
        let mut color = [0; 4];
        for &(vgpr, channel) in &read {
            color[channel] = self.vector(vgpr as u8, wave).bits;
        }
        for (vgpr, channel) in read {
            let texel = |color| Input::Texel { image: image.into(), channel, color, is_sampled };
            let graph = &mut self.trace.graph;
            let leaf = *self
                .leaves
                .entry(texel([0; 4]))
                .or_insert_with(|| graph.add_leaf(texel(color), color[channel]));
            self.results.push((Register::Vector(vgpr), Some(leaf)));
        }
    }
}
