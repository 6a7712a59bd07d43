//! Takes a capture apart and puts it together again, so that damage gets past its checksum.

use std::io::{Read, Write};

use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use flate2::{Compression, Crc};
use quadwave::{Capture, Options, Scenario};
use serde_json::{Value, json};

/// A capture with one block of launches, which follows its pages.
pub(crate) struct CaptureFile {
    /// The header and the blocks of pages.
    pub start: Vec<u8>,
    /// The block of launches, decompressed.
    pub launches: Vec<u8>,
    pub old_index: Value,
}

fn inflate(stream: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    ZlibDecoder::new(stream).read_to_end(&mut bytes).unwrap();
    bytes
}

fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

impl CaptureFile {
    pub(crate) fn sample() -> Self {
        let file = std::fs::read("shaders/format-1.qwc").unwrap();
        let offset = u64::from_le_bytes(file[file.len() - 12..][..8].try_into().unwrap());
        let old_index: Value = rmp_serde::from_slice(&inflate(&file[offset as usize..])).unwrap();
        let (start, launches) = file.split_at(old_index[2][0][0].as_u64().unwrap() as usize);
        Self { start: start.into(), launches: inflate(launches), old_index }
    }

    /// The index that fits, before compression.
    pub(crate) fn index(&self) -> Vec<u8> {
        let mut index = self.old_index.clone();
        index[2] = json!([[self.start.len(), deflate(&self.launches).len()]]);
        rmp_serde::to_vec(&index).unwrap()
    }

    /// The file's bytes, with this index and a checksum that holds.
    pub(crate) fn sealed_with(&self, index: &[u8]) -> Vec<u8> {
        let blocks = [&self.start[..], &deflate(&self.launches)].concat();
        let mut file =
            [&blocks[..], &deflate(index), &(blocks.len() as u64).to_le_bytes()].concat();
        let mut checksum = Crc::new();
        checksum.update(&file);
        file.extend(checksum.sum().to_le_bytes());
        file
    }

    /// The sample with only its first launch, after `edit` has changed that launch's record.
    fn with_first_launch(edit: impl FnOnce(&mut Value)) -> Self {
        let mut file = Self::sample();
        let mut launch = rmp_serde::from_slice(&file.launches).unwrap();
        edit(&mut launch);
        file.launches = rmp_serde::to_vec(&launch).unwrap();
        file.old_index[3].as_array_mut().unwrap().truncate(1);
        file
    }

    /// What checking the file says, as an error or as a report.
    fn outcome(&self) -> String {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, self.sealed_with(&self.index())).unwrap();
        let scenario = Capture::open(&file)
            .and_then(|capture| Scenario::of_capture(&capture, &Options::default()));
        scenario
            .and_then(|scenario| scenario.check())
            .map_or_else(|error| error.to_string(), |report| report.to_string())
    }
}

/// The places of fields in a launch's record, and in a buffer's.
const ENDING: usize = 4;
const BUFFERS: usize = 5;
const SIZE: usize = 0;
const PAGES: usize = 2;

#[test]
fn a_capture_past_a_limit_is_refused() {
    assert_eq!(CaptureFile::with_first_launch(|_| {}).outcome(), "pass");
    let huge_buffer =
        CaptureFile::with_first_launch(|launch| launch[BUFFERS][0][SIZE] = json!(1_u64 << 46));
    assert!(huge_buffer.outcome().contains("launch 0 uses buffers of more than the limit"));

    // Each step names the next page, with the same contents.
    let mut many_pages =
        CaptureFile::with_first_launch(|launch| launch[BUFFERS][0][PAGES] = json!("here"));
    let place = many_pages.launches.windows(5).position(|bytes| bytes == b"\xa4here").unwrap();
    let steps = [&[0xdd, 0, 0x10, 0, 1][..], &[0x93, 1, 0, 0xc2].repeat(0x10_0001)].concat();
    many_pages.launches.splice(place..place + 5, steps);
    assert!(many_pages.outcome().contains("launch 0 touches more than the limit"));

    let mut bomb = CaptureFile::sample();
    bomb.old_index[1][0] = json!([bomb.start.len(), 1 << 20]);
    bomb.start.extend(deflate(&[1; 1 << 20]));
    assert!(bomb.outcome().contains("a block has more than the limit of 262144 bytes"));
}

#[test]
fn a_replay_that_differs_from_the_live_run_is_inconclusive() {
    let outcome =
        CaptureFile::with_first_launch(|launch| launch[ENDING] = json!({"Finished": 1})).outcome();
    assert!(
        outcome.contains("other bytes than the live launch") && outcome.ends_with("inconclusive")
    );
}
