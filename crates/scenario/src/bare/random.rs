//! Random changes to the inputs of a guess.

use fastrand::Rng;

use super::data;
use crate::model::{Data, DataMap, Launch, Resource, Scenario};

/// How many words at the start of a buffer get random values.
const FILLED_WORDS: u64 = 512;

struct Randomiser {
    random: Rng,
    one_in: u32,
}

/// A copy of the guess in which each input has changed with a chance of one in `one_in`. Floats
/// are sixteenths, so that most arithmetic on them is exact, and integers are small.
pub fn vary(guess: &Scenario, seed: u64, one_in: u32) -> Scenario {
    let (mut varied, mut source) =
        (guess.clone(), Randomiser { random: Rng::with_seed(seed), one_in });
    varied.sgprs.values_mut().for_each(|data| source.refill(data));
    for resource in varied.resources.values_mut() {
        if let Resource::Buffer(buffer) = resource {
            buffer.data.values_mut().for_each(|data| source.refill(data));
            if source.random.u32(..one_in.min(2)) == 0 {
                let words = buffer.size.map_or(0, |bytes| bytes / 4).min(FILLED_WORDS) as u32;
                source.fill_gaps(&mut buffer.data, words, &guess.resources);
            }
        }
    }
    match &mut varied.launch {
        Launch::Draw(draw) => {
            let (moves, size) = (source.changes(), [draw.size.0, draw.size.1]);
            let is_integer = |channel: usize| {
                draw.vertices
                    .iter()
                    .all(|vertex| !vertex.attributes.as_flattened()[channel].is_normal())
            };
            let integers: Vec<_> =
                (0..4 * draw.vertices[0].attributes.len()).map(is_integer).collect();
            for vertex in &mut draw.vertices {
                for (position, pixels) in vertex.position.iter_mut().zip(size).filter(|_| moves) {
                    *position += source.random.i32(-8..=8) as f32 / 2.0 / pixels as f32;
                }
                let channels = vertex.attributes.as_flattened_mut().iter_mut().zip(&integers);
                channels
                    .filter(|(_, is_integer)| !**is_integer)
                    .for_each(|(channel, _)| source.refill_float(channel));
            }
        }
        Launch::Wave(wave) => {
            if source.changes() {
                // Bits 32 and up would not fit a wave32.
                let width = [2, 4, 8, 32][source.random.usize(..4)];
                let lanes = (source.random.u64(..) >> (64 - width)).max(1);
                let is_wide =
                    wave.vgprs.values().any(|data| data::length(data, &guess.resources) > 32);
                wave.exec = Some(if is_wide && width == 32 {
                    lanes.rotate_right(7) | lanes
                } else {
                    lanes
                });
            }
            wave.vgprs.values_mut().for_each(|data| source.refill(data));
        }
        Launch::Dispatch(dispatch) => dispatch.args.iter_mut().for_each(|data| source.refill(data)),
    }
    varied
}

impl Randomiser {
    fn changes(&mut self) -> bool {
        self.random.u32(..self.one_in) == 0
    }

    fn float(&mut self) -> f32 {
        self.random.i32(-16..32) as f32 / 16.0
    }

    fn refill_float(&mut self, float: &mut f32) {
        if self.changes() {
            *float = self.float();
        }
    }

    fn refill(&mut self, data: &mut Data) {
        match data {
            Data::Floats(floats) => floats.iter_mut().for_each(|float| self.refill_float(float)),
            Data::Words(words) if words.len() == 1 && words[0] != 0 && self.changes() => {
                words[0] = self.random.u32(..4) * [1, 4][self.random.usize(..2)];
            }
            Data::Ramp { count, .. } if self.changes() && self.random.bool() => {
                *data = Data::Words((0..*count).map(|_| self.random.u32(..6)).collect());
            }
            _ => {}
        }
    }

    /// Fills the unset words among a buffer's first `words`, unless the buffer holds addresses or
    /// descriptors.
    fn fill_gaps(&mut self, map: &mut DataMap, words: u32, resources: &data::Resources) {
        if !map.values().all(data::is_numeric) {
            return;
        }
        let taken = map.iter().map(|(&at, data)| (at / 4, at / 4 + data::length(data, resources)));
        let taken: Vec<_> = taken.chain([(words, words)]).collect();
        let (kind, mut next) = (self.random.u32(..4), 0);
        for (start, end) in taken {
            let gap = next..start.min(words);
            if !gap.is_empty() {
                let data = match kind {
                    0 => Data::Words(gap.collect()),
                    1 => Data::Words(gap.map(|_| self.random.u32(..6)).collect()),
                    _ => Data::Floats(gap.map(|_| self.float()).collect()),
                };
                map.insert(4 * next, data);
            }
            next = next.max(end);
        }
    }
}
