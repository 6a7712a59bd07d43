//! A draw or dispatch on its way from the processor to whatever runs it.

use quadwave_isa::Chip;
use quadwave_memory::AddressSpace;
use quadwave_pipeline::{Job, Totals};

use crate::cause::{Cause, malformed, unsupported};
use crate::decode::dispatch::dispatch;
use crate::decode::draw::draw;
use crate::error::Error;
use crate::gpu::Gpu;
use crate::packet::PacketLocation;
use crate::registers::file::RegisterFile;
use crate::request::Request;

/// One draw or dispatch in the hardware's own terms. With the memory that it touches, these fields
/// are all that it takes to run it again.
pub struct Launch<'a> {
    /// The packet that began it.
    pub packet: PacketLocation,
    /// That packet's operands.
    pub request: Request,
    /// The queue's registers.
    pub registers: &'a RegisterFile,
    pub(crate) gpu: Gpu,
}

impl Launch<'_> {
    /// Decodes the registers. It fails if they ask for something that is not modelled.
    pub fn job(&self) -> Result<Job, Cause> {
        match self.request {
            Request::Dispatch(ends) => dispatch(self.gpu, self.registers, ends).map(Job::Dispatch),
            Request::Draw(request) => {
                draw(self.gpu, self.registers, request).map(|draw| Job::Draw(Box::new(draw)))
            }
        }
    }
}

/// The job of a launch that was saved as its request and its registers'
/// [contents](RegisterFile::contents).
pub fn saved_job(
    chip: &'static Chip,
    contents: &[(u32, u32)],
    request: Request,
) -> Result<Job, Cause> {
    let gpu = Gpu::new(chip).map_err(|_| unsupported!("the registers of {chip}"))?;
    if request.is_empty() {
        return Err(malformed!("it launches nothing"));
    }
    let mut registers = RegisterFile::new(gpu.encoding.map);
    contents.iter().for_each(|&(address, value)| registers.write(address, value));
    Launch { packet: PacketLocation::default(), request, registers: &registers, gpu }.job()
}

/// Whatever runs a processor's launches. It may also watch or record them.
pub trait Launcher {
    /// Runs a launch to its end. An error ends the submission.
    fn launch(&mut self, launch: &Launch, memory: &AddressSpace) -> Result<Totals, Error>;
}
