//! Guesses the explicit arguments of a kernel.

use quadwave_loader::{ArgumentKind, Kernel, KernelSgprs};

use super::data;
use super::input_source::InputSource;
use super::inputs::{INTEGER, InputBuilder};
use super::uses::summary::Use;
use crate::model::{Data, DataMap};

/// The most words of arguments that are laid out.
const WORDS: u32 = 1 << 22;
/// The most words in one entry of padding.
const ENTRY_WORDS: u32 = 1 << 16;

/// The bytes that each dynamic LDS argument gets.
const DYNAMIC_LDS_BYTES: u32 = 8 << 10;

/// The first SGPR of the address of the argument segment.
pub(crate) fn pointer_sgpr(kernel: &Kernel) -> Option<u8> {
    let position =
        kernel.user_sgprs.iter().position(|&sgprs| sgprs == KernelSgprs::ArgumentsPointer)?;
    Some(kernel.user_sgprs[..position].iter().map(|sgprs| sgprs.count()).sum())
}

/// The arguments in order, with entries for their padding. How the code uses a word takes priority
/// over the metadata's kind, since a structure may hold pointers, and a "buffer" may be a
/// descriptor.
pub(super) fn guess(kernel: &Kernel, static_lds: u32, builder: &mut InputBuilder) -> Vec<Data> {
    let pointer = pointer_sgpr(kernel).map(|sgpr| InputSource::sgpr(sgpr.into()));
    let first = kernel.arguments_offset / 4;
    let explicit = kernel.arguments.iter().flatten();
    let explicit: Vec<_> =
        explicit.filter(|argument| !matches!(argument.kind, ArgumentKind::Hidden(_))).collect();
    let declared_end =
        explicit.last().map(|last| last.offset.saturating_add(last.size).div_ceil(4));
    let end = kernel.arguments.as_ref().map(|_| declared_end.unwrap_or(first).min(WORDS));

    let range = first..end.unwrap_or(WORDS);
    let mut words = pointer
        .as_ref()
        .map_or(DataMap::new(), |pointer| builder.words_within(Some(pointer), range));
    let mut free_lds = static_lds;
    for argument in explicit.into_iter().filter(|argument| argument.offset / 4 < WORDS) {
        let word = argument.offset / 4;
        let is_number = |word: u32| words.get(&word).is_some_and(data::is_numeric);
        let is_free = |word: u32| {
            let before = words.range(..=word).next_back();
            before
                .is_none_or(|(start, data)| start + data::length(data, &builder.resources) <= word)
        };
        match argument.kind {
            ArgumentKind::Buffer
                if argument.size == 8
                    && [word, word + 1].iter().all(|&half| is_number(half) || is_free(half)) =>
            {
                let source = InputSource { pointer: pointer.clone().map(Box::new), index: word };
                words.remove(&(word + 1));
                words.insert(word, builder.data(&source, Use::Pointer));
            }
            ArgumentKind::DynamicLds { .. } if is_number(word) => {
                let start = free_lds.next_multiple_of(256);
                words.insert(word, Data::Words(vec![start]));
                free_lds = start.saturating_add(DYNAMIC_LDS_BYTES);
            }
            // The upper half of a 64-bit integer is zero, to keep the integer small.
            ArgumentKind::Value
                if argument.size == 8
                    && words.get(&(word + 1)) == Some(&Data::Words(vec![INTEGER])) =>
            {
                words.insert(word + 1, Data::Words(vec![0]));
            }
            _ => {}
        }
    }

    let (mut arguments, mut next) = (Vec::new(), first);
    let pad = |arguments: &mut Vec<Data>, from: u32, to: u32| {
        let entry = |start: u32| Data::Words(vec![0; (to - start).min(ENTRY_WORDS) as usize]);
        arguments.extend((from..to).step_by(ENTRY_WORDS as usize).map(entry));
    };
    for (word, data) in words {
        // A scenario aligns an address to eight bytes, so one at an odd word cannot be supplied.
        if word >= next && !(matches!(data, Data::Address(_)) && (word - first) % 2 == 1) {
            pad(&mut arguments, next, word);
            next = word + data::length(&data, &builder.resources);
            arguments.push(data);
        }
    }
    pad(&mut arguments, next, end.unwrap_or(next));
    arguments
}
