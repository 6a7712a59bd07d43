//! Writes a capture file. A thread of its own compresses the blocks, so that launches need not wait.

use std::collections::HashMap;
use std::io::{self, Write};
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};

use flate2::write::ZlibEncoder;
use flate2::{Compression, CrcWriter};
use quadwave_memory::{PAGE_BYTES, Page};
use quadwave_report::words::mebibytes;
use quadwave_report::{Error, files};
use twox_hash::XxHash3_128;

use crate::format::{
    BLOCK_PAGES, Block, FORMAT, HEADER_BYTES, Index, IndexEntry, Launch, MAGIC, PageId, Request,
    TRAILER_BYTES, ZERO_PAGE,
};
use crate::limits;

/// A block of launches ends with the one that takes it past this many bytes.
const LAUNCH_BLOCK_BYTES: usize = 256 << 10;
/// How many blocks may wait to be compressed.
const QUEUED_BLOCKS: usize = 16;

enum Message {
    Pages(Vec<u8>),
    Launches(Vec<u8>),
    /// The index, but for its blocks.
    End(Index),
}

/// A capture in the making. Unless it is finished, no file appears.
pub(crate) struct Writer {
    path: PathBuf,
    sender: SyncSender<Message>,
    thread: JoinHandle<Result<(), Error>>,
    /// The thread has failed, and its result says why.
    is_broken: bool,
    index: Index,
    /// By the hash of a page's contents.
    page_ids: HashMap<u128, PageId>,
    /// The unfinished blocks.
    pages: Vec<u8>,
    launches: Vec<u8>,
    launch_blocks: u32,
}

impl Writer {
    /// Fails at once if the file cannot be created.
    pub(crate) fn create(path: &Path, chip: String) -> Result<Self, Error> {
        let (sender, messages) = mpsc::sync_channel(QUEUED_BLOCKS);
        let (say_open, is_open) = mpsc::channel();
        let own_path = path.to_owned();
        let thread = thread::Builder::new().name("capture".into()).spawn(move || {
            files::write_atomically(&own_path, move |out| {
                let _ = say_open.send(());
                write_file(out, &messages)
            })
        });
        let writer = Self {
            path: path.into(),
            sender,
            thread: thread
                .map_err(|cause| Error::in_file(path, format!("cannot write: {cause}")))?,
            is_broken: is_open.recv().is_err(),
            index: Index { chip, ..Index::default() },
            page_ids: HashMap::new(),
            pages: Vec::new(),
            launches: Vec::new(),
            launch_blocks: 0,
        };
        match writer.is_broken {
            true => Err(writer.finish().expect_err("the file was never opened")),
            false => Ok(writer),
        }
    }

    /// Whether writing has failed, so that further work is lost.
    pub(crate) fn is_broken(&self) -> bool {
        self.is_broken
    }

    /// Stores a page, unless one with the same contents is stored already.
    pub(crate) fn add_page(&mut self, page: &Page) -> Result<PageId, Error> {
        let bytes: &[u8] = bytemuck::cast_slice(page);
        if bytes == [0; PAGE_BYTES] {
            return Ok(ZERO_PAGE);
        }
        let next = self.page_ids.len() as PageId + 1;
        let id = *self.page_ids.entry(XxHash3_128::oneshot(bytes)).or_insert(next);
        if id as usize > limits::PAGES {
            return Err(self.past_limit(&format!(
                "{} of pages",
                mebibytes((limits::PAGES * PAGE_BYTES) as u64)
            )));
        }
        if id == next {
            self.pages.extend_from_slice(bytes);
            if self.pages.len() == BLOCK_PAGES * PAGE_BYTES {
                self.end_page_block();
            }
        }
        Ok(id)
    }

    pub(crate) fn add_launch(
        &mut self,
        number: u64,
        waves: u64,
        launch: &Launch,
    ) -> Result<(), Error> {
        let refused = |cause| {
            Error::in_file(&self.path, format!("cannot capture launch {number}, which {cause}"))
        };
        launch.check_limits().map_err(refused)?;
        if self.index.launches.len() == limits::LAUNCHES {
            return Err(self.past_limit(&format!("{} launches", limits::LAUNCHES)));
        }
        let is_draw = matches!(launch.request, Request::Draw { .. });
        let (block, offset) = (self.launch_blocks, self.launches.len() as u32);
        self.index.launches.push(IndexEntry { number, is_draw, waves, block, offset });
        rmp_serde::encode::write(&mut self.launches, launch).expect("a vector takes any record");
        if self.launches.len() >= LAUNCH_BLOCK_BYTES {
            self.end_launch_block();
        }
        Ok(())
    }

    /// Makes the file appear, and returns how many launches it has.
    pub(crate) fn finish(mut self) -> Result<usize, Error> {
        self.end_page_block();
        self.end_launch_block();
        let index = mem::take(&mut self.index);
        let count = index.launches.len();
        self.send(Message::End(index));
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        Ok(count)
    }

    fn end_page_block(&mut self) {
        if !self.pages.is_empty() {
            let pages = mem::take(&mut self.pages);
            self.send(Message::Pages(pages));
        }
    }

    fn end_launch_block(&mut self) {
        if !self.launches.is_empty() {
            let launches = mem::take(&mut self.launches);
            self.send(Message::Launches(launches));
            self.launch_blocks += 1;
        }
    }

    fn send(&mut self, message: Message) {
        self.is_broken |= self.sender.send(message).is_err();
    }

    fn past_limit(&self, limit: &str) -> Error {
        Error::in_file(&self.path, past_limit(limit))
    }
}

fn past_limit(limit: &str) -> String {
    format!("the capture is past the limit of {limit}; choose fewer with --launches")
}

fn write_file(out: &mut dyn Write, messages: &Receiver<Message>) -> io::Result<()> {
    let mut out = CrcWriter::new(out);
    out.write_all(&MAGIC)?;
    out.write_all(&FORMAT.to_le_bytes())?;
    let mut end = HEADER_BYTES;
    let mut write_block = |bytes: &[u8]| {
        let compressed = compress(bytes)?;
        let block = Block { offset: end, size: compressed.len() as u64 };
        end += block.size;
        if end + TRAILER_BYTES > limits::FILE_BYTES {
            return Err(io::Error::other(past_limit(&mebibytes(limits::FILE_BYTES))));
        }
        out.write_all(&compressed).map(|()| block)
    };
    let (mut page_blocks, mut launch_blocks) = (Vec::new(), Vec::new());
    let index = loop {
        match messages.recv().map_err(io::Error::other)? {
            Message::Pages(bytes) => page_blocks.push(write_block(&bytes)?),
            Message::Launches(bytes) => launch_blocks.push(write_block(&bytes)?),
            Message::End(index) => break Index { page_blocks, launch_blocks, ..index },
        }
    };
    let index = write_block(&rmp_serde::to_vec(&index).map_err(io::Error::other)?)?;
    out.write_all(&index.offset.to_le_bytes())?;
    let checksum = out.crc().sum();
    out.write_all(&checksum.to_le_bytes())
}

fn compress(bytes: &[u8]) -> io::Result<Vec<u8>> {
    if bytes.len() > limits::BLOCK_BYTES {
        let limit = mebibytes(limits::BLOCK_BYTES as u64);
        return Err(io::Error::other(past_limit(&format!("{limit} in one record"))));
    }
    // Higher levels take several times as long on pictures, and save little.
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(3));
    encoder.write_all(bytes)?;
    encoder.finish()
}
