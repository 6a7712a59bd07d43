//! Saves a wave's launch state, so that the wave can be run a second time.

use crate::program::Program;
use crate::scratch::Scratch;
use crate::wave::Wave;

/// The registers and scratch that a wave was launched with.
#[derive(Default)]
pub struct Checkpoint {
    /// The VGPRs that the wave's programs may write.
    vectors: Vec<u32>,
    scalars: Vec<u32>,
    mode: u32,
    scratch: Scratch,
}

impl Checkpoint {
    /// Saves the state of a wave that has not started running.
    pub fn save(&mut self, wave: &Wave, program: &Program) {
        self.vectors.clear();
        self.extend(wave, program);
        wave.registers.scalars[..].clone_into(&mut self.scalars);
        self.mode = wave.mode();
        self.scratch.clone_from(&wave.memory.scratch);
    }

    /// Also saves the VGPRs that only `program` may write, which the saved wave is about to enter.
    pub fn extend(&mut self, wave: &Wave, program: &Program) {
        let saved = self.vectors.len() / wave.lanes();
        for vector in wave.registers.vectors[..program.written_vgprs].iter().skip(saved) {
            self.vectors.extend_from_slice(&vector[..wave.lanes()]);
        }
    }

    /// Returns the saved wave to its start. Its writes to memory and LDS are not undone.
    pub fn restore(&self, wave: &mut Wave, program: &Program) {
        let saved = self.vectors.chunks(wave.lanes());
        for (vector, words) in wave.registers.vectors.iter_mut().zip(saved) {
            vector[..words.len()].copy_from_slice(words);
        }
        wave.registers.scalars.copy_from_slice(&self.scalars);
        wave.set_mode(self.mode);
        wave.rewind(program);
        wave.memory.scratch.clone_from(&self.scratch);
    }
}
