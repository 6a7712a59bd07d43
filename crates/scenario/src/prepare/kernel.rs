//! What a runtime puts in memory and SGPRs for a kernel: its arguments and the dispatch packet.

use quadwave_loader::{Argument, ArgumentKind, HiddenArgument, Kernel, KernelSgprs};
use quadwave_memory::{
    Access, Contents, PRIVATE_APERTURE, SHARED_APERTURE, Snapshot, SnapshotRegion,
};
use quadwave_pipeline::{Dispatch, Sgpr};
use quadwave_wave::scratch_descriptor;

/// One or more explicit arguments of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct KernelArgument {
    /// The value, little-endian.
    pub bytes: Vec<u8>,
    /// Its alignment in bytes, for where the metadata gives no offset.
    pub alignment: u32,
}

/// The most bytes of arguments, far above any runtime's limit. It keeps a damaged descriptor from
/// asking for gigabytes.
const MAX_SEGMENT: usize = 1 << 24;

/// Scalar loads fetch up to this much at once, and compilers count on the segment's padding.
const WIDEST_LOAD: usize = 64;

/// A dispatch of a kernel, with the values of its arguments.
pub(super) struct KernelLaunch<'a> {
    pub kernel: &'a Kernel,
    /// Already validated, so that the size of its grid cannot overflow.
    pub dispatch: &'a Dispatch,
    pub arguments: Vec<KernelArgument>,
    /// The bytes of LDS that the file states. The rest of the dispatch's is dynamic LDS.
    pub static_lds_size: u32,
}

impl KernelLaunch<'_> {
    /// Refuses a workgroup that the kernel was not compiled for.
    pub(super) fn check_group_size(&self, required: Option<[u32; 3]>) -> Result<(), String> {
        let size = self.dispatch.group_size;
        let items: u32 = size.iter().product();
        match (required, self.kernel.max_group_size) {
            (Some(compiled), _) if compiled != size => {
                Err(format!("the kernel was compiled for workgroups of {compiled:?}, not {size:?}"))
            }
            (_, Some(most)) if items > most => Err(format!(
                "the kernel was compiled for workgroups of at most {most} work-items, not {items}"
            )),
            _ => Ok(()),
        }
    }

    /// Maps what the kernel's user SGPRs point at, and returns those SGPRs.
    pub(super) fn map(&self, memory: &mut Snapshot) -> Result<Vec<(u8, Sgpr)>, String> {
        let mut map = |name: &str, contents: Contents| {
            let (size, access) = (contents.size(), Access::ReadOnly);
            let address = memory.next_address(name, size).map_err(|error| error.to_string())?;
            let pieces = vec![(0, contents)];
            let region = SnapshotRegion { name: name.into(), address, size, access, pieces };
            memory.add(region).map_err(|error| error.to_string()).map(|()| address)
        };
        let queue = map("the queue", Contents::of_words(&queue()))?;
        let segment = map("the kernel's arguments", self.segment(queue)?.into())?;
        let packet = map("the dispatch packet", Contents::of_words(&self.packet(segment)))?;
        let shader = &self.dispatch.shader;
        let pointer = |address: u64| vec![address as u32, (address >> 32) as u32];
        let words = |sgprs: &KernelSgprs| match sgprs {
            KernelSgprs::PrivateSegmentBuffer => scratch_descriptor(shader.target).into(),
            KernelSgprs::DispatchPointer => pointer(packet),
            KernelSgprs::QueuePointer => pointer(queue),
            KernelSgprs::ArgumentsPointer => pointer(segment),
            KernelSgprs::DispatchId | KernelSgprs::FlatScratchInit => pointer(0),
            KernelSgprs::PrivateSegmentSize => vec![shader.scratch_size],
        };
        Ok((0..).zip(self.kernel.user_sgprs.iter().flat_map(words).map(Sgpr::Word)).collect())
    }

    /// The kernel's argument segment.
    fn segment(&self, queue: u64) -> Result<Vec<u8>, String> {
        let kernel = self.kernel;
        let declared = kernel.arguments.as_deref().unwrap_or_default();
        let explicit: Vec<_> = declared
            .iter()
            .filter(|argument| !matches!(argument.kind, ArgumentKind::Hidden(_)))
            .collect();
        let end_of = |argument: &Argument| argument.offset as usize + argument.size as usize;
        let size = declared.iter().map(end_of).fold(kernel.arguments_size as usize, usize::max);
        if size > MAX_SEGMENT {
            return Err(format!(
                "the kernel has {size} bytes of arguments; the limit is {MAX_SEGMENT}"
            ));
        }

        let mut segment = vec![0; size];
        if kernel.arguments_offset != 0 {
            segment.splice(..size.min(36), self.legacy_header());
        }
        if self.matches_one_to_one(&explicit) {
            for (given, argument) in self.arguments.iter().zip(&explicit) {
                put(&mut segment, argument, &given.bytes);
            }
        } else {
            let end = self.pack(&mut segment, kernel.arguments_offset as usize);
            let needed = explicit.last().map_or(0, |last| end_of(last));
            if kernel.arguments.is_some() && end != needed.next_multiple_of(4) {
                return Err(format!(
                    "the arguments given fill {end} bytes, but the kernel's fill {needed}: {}",
                    describe(&explicit)
                ));
            }
        }
        for argument in declared {
            if let ArgumentKind::Hidden(hidden) = &argument.kind {
                put(&mut segment, argument, &self.hidden(hidden, queue).to_le_bytes());
            }
        }
        segment.resize(segment.len().next_multiple_of(WIDEST_LOAD) + WIDEST_LOAD, 0);
        Ok(segment)
    }

    /// Whether each value given is one declared argument. One word can stand for a narrower one,
    /// and three elements for a vector that is padded to four.
    fn matches_one_to_one(&self, explicit: &[&Argument]) -> bool {
        let fits = |(given, declared): (&KernelArgument, &&Argument)| {
            let (given, declared) = (given.bytes.len(), declared.size as usize);
            given == declared.next_multiple_of(4) || 4 * given == 3 * declared
        };
        self.arguments.len() == explicit.len() && self.arguments.iter().zip(explicit).all(fits)
    }

    /// Lays the values out at their own alignments, and returns where they end.
    fn pack(&self, segment: &mut Vec<u8>, start: usize) -> usize {
        let mut end = 0;
        for KernelArgument { bytes, alignment } in &self.arguments {
            let offset = usize::next_multiple_of(end, *alignment as usize);
            end = offset + bytes.len();
            segment.resize(segment.len().max(start + end), 0);
            segment[start + offset..start + end].copy_from_slice(bytes);
        }
        start + end
    }

    /// The 36 bytes of grid sizes that precede the arguments when the triple names no OS.
    fn legacy_header(&self) -> Vec<u8> {
        bytemuck::cast_slice(&[self.grid_groups(), self.grid_size(), self.dispatch.group_size])
            .to_vec()
    }

    fn hidden(&self, argument: &HiddenArgument, queue: u64) -> u64 {
        match *argument {
            HiddenArgument::BlockCount(axis) => self.grid_groups()[axis].into(),
            HiddenArgument::GroupSize(axis) => self.dispatch.group_size[axis].into(),
            HiddenArgument::GridDimensions => self.dimensions().into(),
            HiddenArgument::DynamicLdsSize => {
                self.dispatch.shader.lds_size.saturating_sub(self.static_lds_size).into()
            }
            HiddenArgument::PrivateBase => PRIVATE_APERTURE >> 32,
            HiddenArgument::SharedBase => SHARED_APERTURE >> 32,
            HiddenArgument::QueuePointer => queue,
            HiddenArgument::Remainder(_)
            | HiddenArgument::GlobalOffset(_)
            | HiddenArgument::Other(_) => 0,
        }
    }

    /// HSA's kernel dispatch packet.
    fn packet(&self, arguments: u64) -> [u32; 16] {
        const KERNEL_DISPATCH: u32 = 2;
        let [width, height, depth] = self.dispatch.group_size;
        let mut packet = [0; 16];
        packet[..3].copy_from_slice(&[
            KERNEL_DISPATCH | self.dimensions() << 16,
            width | height << 16,
            depth,
        ]);
        packet[3..6].copy_from_slice(&self.grid_size());
        packet[6..8]
            .copy_from_slice(&[self.dispatch.shader.scratch_size, self.dispatch.shader.lds_size]);
        packet[10..12].copy_from_slice(&[arguments as u32, (arguments >> 32) as u32]);
        packet
    }

    /// Workgroups along each axis, including those before the first that runs.
    fn grid_groups(&self) -> [u32; 3] {
        std::array::from_fn(|axis| self.dispatch.first_group[axis] + self.dispatch.groups[axis])
    }

    /// Work-items along each axis.
    fn grid_size(&self) -> [u32; 3] {
        std::array::from_fn(|axis| self.grid_groups()[axis] * self.dispatch.group_size[axis])
    }

    fn dimensions(&self) -> u32 {
        self.grid_size().iter().rposition(|&items| items > 1).map_or(1, |axis| axis as u32 + 1)
    }
}

/// The runtime's queue, of which compiled code reads only the two apertures.
fn queue() -> [u32; 64] {
    let mut queue = [0; 64];
    queue[16..18]
        .copy_from_slice(&[SHARED_APERTURE, PRIVATE_APERTURE].map(|base| (base >> 32) as u32));
    queue
}

fn put(segment: &mut [u8], argument: &Argument, bytes: &[u8]) {
    let length = bytes.len().min(argument.size as usize);
    segment[argument.offset as usize..][..length].copy_from_slice(&bytes[..length]);
}

fn describe(arguments: &[&Argument]) -> String {
    let one = |argument: &&Argument| {
        let name = argument.name.as_ref().or(argument.type_name.as_ref());
        let name = name.map(|name| format!("`{name}` in ")).unwrap_or_default();
        format!("{name}{} bytes at {}", argument.size, argument.offset)
    };
    match arguments {
        [] => "it has none".to_owned(),
        _ => arguments.iter().map(one).collect::<Vec<_>>().join(", "),
    }
}
