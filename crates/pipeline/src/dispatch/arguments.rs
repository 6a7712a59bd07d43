//! What the runtime puts in memory for a kernel: its arguments and the dispatch packet.

use quadwave_device::{PRIVATE_APERTURE, SHARED_APERTURE};
use quadwave_loader::{Argument, ArgumentKind, HiddenArgument, Kernel};

use super::Dispatch;
use crate::launch::require;
use crate::{Error, Launch};

/// One or more explicit arguments of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelArgument {
    /// The value, little-endian.
    pub bytes: Vec<u8>,
    /// Where the metadata does not place it, it starts at a multiple of this.
    pub alignment: u32,
}

/// Far above any runtime's limit. It keeps a damaged descriptor from asking for gigabytes.
const MAX_SEGMENT: usize = 1 << 24;

/// Scalar loads fetch up to this much at once, and compilers count on the segment's padding.
const WIDEST_LOAD: usize = 64;

impl Dispatch {
    /// The kernel's argument segment.
    pub(super) fn segment(
        &self,
        kernel: &Kernel,
        launch: &Launch,
        queue: u64,
    ) -> Result<Vec<u8>, Error> {
        let declared = kernel.arguments.as_deref().unwrap_or_default();
        let explicit: Vec<_> =
            declared.iter().filter(|it| !matches!(it.kind, ArgumentKind::Hidden(_))).collect();
        let end_of = |argument: &Argument| argument.offset as usize + argument.size as usize;
        let size = declared.iter().map(end_of).fold(kernel.arguments_size as usize, usize::max);
        require!(
            size <= MAX_SEGMENT,
            "the kernel has {size} bytes of arguments; the limit is {MAX_SEGMENT}"
        );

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
            require!(
                kernel.arguments.is_none() || end == needed.next_multiple_of(4),
                "the arguments given fill {end} bytes, but the kernel's fill {needed}: {}",
                describe(&explicit)
            );
        }
        for argument in declared {
            if let ArgumentKind::Hidden(hidden) = &argument.kind {
                put(&mut segment, argument, &self.hidden(hidden, launch, queue).to_le_bytes());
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

    /// What precedes the arguments of a kernel for no particular runtime.
    fn legacy_header(&self) -> Vec<u8> {
        bytemuck::cast_slice(&[self.grid_groups(), self.grid_size(), self.group_size]).to_vec()
    }

    fn hidden(&self, argument: &HiddenArgument, launch: &Launch, queue: u64) -> u64 {
        match *argument {
            HiddenArgument::BlockCount(axis) => self.grid_groups()[axis].into(),
            HiddenArgument::GroupSize(axis) => self.group_size[axis].into(),
            HiddenArgument::GridDimensions => self.dimensions().into(),
            HiddenArgument::DynamicLdsSize => {
                launch.lds_size.saturating_sub(self.abi.lds_size.unwrap_or(0)).into()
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
    pub(super) fn packet(&self, launch: &Launch, arguments: u64) -> [u32; 16] {
        const KERNEL_DISPATCH: u32 = 2;
        let [width, height, depth] = self.group_size;
        let mut packet = [0; 16];
        packet[..3].copy_from_slice(&[
            KERNEL_DISPATCH | self.dimensions() << 16,
            width | height << 16,
            depth,
        ]);
        packet[3..6].copy_from_slice(&self.grid_size());
        packet[6..8].copy_from_slice(&[launch.scratch_size, launch.lds_size]);
        packet[10..12].copy_from_slice(&[arguments as u32, (arguments >> 32) as u32]);
        packet
    }

    /// Work-items along each axis.
    fn grid_size(&self) -> [u32; 3] {
        std::array::from_fn(|axis| self.grid_groups()[axis] * self.group_size[axis])
    }

    fn dimensions(&self) -> u32 {
        self.grid_size().iter().rposition(|&items| items > 1).map_or(1, |axis| axis as u32 + 1)
    }
}

/// The runtime's queue, of which compiled code reads only the two apertures.
pub(super) fn queue() -> [u32; 64] {
    let mut queue = [0; 64];
    queue[16..18].copy_from_slice(&[SHARED_APERTURE, PRIVATE_APERTURE].map(|it| (it >> 32) as u32));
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
