//! Reads a capture file, and refuses one that is damaged or past a limit.

use std::collections::HashMap;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use flate2::CrcReader;
use flate2::read::ZlibDecoder;
use quadwave_isa::Chip;
use quadwave_memory::{Contents, PAGE_BYTES};
use quadwave_report::words::mebibytes;
use quadwave_report::{Error, files};

use crate::format::{
    BLOCK_PAGES, Block, FORMAT, HEADER_BYTES, Index, IndexEntry, Launch, MAGIC, PageId,
    TRAILER_BYTES, ZERO_PAGE,
};
use crate::limits;

/// Pages stay decompressed for later launches until there are more than this many.
const CACHED_PAGES: usize = 1 << 15;

/// One launch of a capture, as it ran live.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaunchSummary {
    /// Its number in the program's run.
    pub number: u64,
    /// False for a dispatch.
    pub is_draw: bool,
    /// How many waves ran.
    pub waves: u64,
}

/// An open capture file. Launches and pages are read as they are needed.
pub struct Capture {
    file: PathBuf,
    chip: &'static Chip,
    index: Index,
    source: Mutex<Source>,
}

trait Bytes: Read + Seek + Send {}
impl<T: Read + Seek + Send> Bytes for T {}

struct Source {
    bytes: Box<dyn Bytes>,
    /// The last block of launches that was read, after its number.
    launches: Option<(u32, Vec<u8>)>,
    /// The same for pages.
    page_block: Option<(usize, Vec<u8>)>,
    pages: HashMap<PageId, Contents>,
}

impl Capture {
    /// Whether a file is meant as a capture, by its extension or its first bytes.
    pub fn is_named_by(path: &Path) -> bool {
        let mut start = [0; MAGIC.len()];
        // Reading from a pipe would take bytes away from the next reader.
        files::extension(path) == "qwc"
            || path.is_file()
                && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
                && start == MAGIC
    }

    /// Opens a file, and verifies its checksum.
    pub fn open(path: &Path) -> Result<Self, Error> {
        if files::is_standard_input(path) {
            return Self::from_bytes(path, quadwave_loader::read_bytes(path)?);
        }
        let unreadable = |cause| Error::in_file(path, format!("cannot read: {cause}"));
        if !path.metadata().map_err(unreadable)?.is_file() {
            return Err(Error::in_file(path, "a capture must be a plain file"));
        }
        Self::read(path, Box::new(File::open(path).map_err(unreadable)?))
    }

    /// The same for a file's bytes. `name` stands for it in messages.
    pub fn from_bytes(name: &Path, bytes: Vec<u8>) -> Result<Self, Error> {
        Self::read(name, Box::new(Cursor::new(bytes)))
    }

    fn read(file: &Path, bytes: Box<dyn Bytes>) -> Result<Self, Error> {
        let mut source = Source { bytes, launches: None, page_block: None, pages: HashMap::new() };
        let index = source.read_index().map_err(|cause| Error::in_file(file, cause))?;
        let chip = Chip::named(&index.chip).map_err(|_| {
            let name = String::from_iter(index.chip.escape_default().take(40));
            Error::in_file(file, format!("it was captured on `{name}`, which is unknown"))
                .inconclusive()
        })?;
        Ok(Self { file: file.into(), chip, index, source: source.into() })
    }

    /// The file, as it was named.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// The chip that the launches ran on.
    pub fn chip(&self) -> &'static Chip {
        self.chip
    }

    /// The name of that chip, or of the relative that the driver saw.
    pub(crate) fn board(&self) -> &str {
        &self.index.chip
    }

    /// By rising number.
    pub fn launches(&self) -> impl DoubleEndedIterator<Item = LaunchSummary> + ExactSizeIterator {
        self.index.launches.iter().map(|&IndexEntry { number, is_draw, waves, .. }| LaunchSummary {
            number,
            is_draw,
            waves,
        })
    }

    /// The record of the launch with this number.
    pub(crate) fn launch(&self, number: u64) -> Result<Launch, Error> {
        let found = self.index.launches.binary_search_by_key(&number, |entry| entry.number);
        let entry = self.index.launches[found.map_err(|_| self.lacks(Some(number)))?];
        let launch =
            self.lock().read_launch(&self.index, entry).map_err(|cause| self.error(cause))?;
        launch.check_limits().map_err(|cause| self.error(format!("launch {number} {cause}")))?;
        Ok(launch)
    }

    /// The contents of pages, but for the page of zeros.
    pub(crate) fn pages(&self, mut ids: Vec<PageId>) -> Result<HashMap<PageId, Contents>, Error> {
        // In this order, each block is decompressed at most once.
        ids.sort_unstable();
        ids.dedup();
        let mut source = self.lock();
        let stored = ids.into_iter().filter(|&id| id != ZERO_PAGE);
        let pages: io::Result<HashMap<_, _>> =
            stored.map(|id| Ok((id, source.read_page(&self.index, id)?))).collect();
        let pages = pages.map_err(|cause| self.error(cause))?;
        if source.pages.len() > CACHED_PAGES {
            source.pages.clone_from(&pages);
        }
        Ok(pages)
    }

    /// The error for a launch that is not in the file or, with no number, for having none.
    pub(crate) fn lacks(&self, number: Option<u64>) -> Error {
        let launches = &self.index.launches;
        self.error(match (number, launches.first().zip(launches.last())) {
            (Some(number), Some((first, last))) => {
                format!("there is no launch {number}; it holds {}..{}", first.number, last.number)
            }
            _ => "it holds no launch".to_owned(),
        })
    }

    /// The error for contents that no recorder writes.
    pub(crate) fn damaged(&self, cause: impl Display) -> Error {
        self.error(damaged(cause))
    }

    pub(crate) fn error(&self, cause: impl ToString) -> Error {
        Error::in_file(&self.file, cause)
    }

    fn lock(&self) -> MutexGuard<'_, Source> {
        self.source.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn damaged(cause: impl Display) -> io::Error {
    io::Error::other(format!("the capture is damaged: {cause}"))
}

impl Source {
    fn read_index(&mut self) -> io::Result<Index> {
        let size = self.bytes.seek(SeekFrom::End(0))?;
        self.check_header(size)?;
        let index_end = size - TRAILER_BYTES;
        let offset = u64::from_le_bytes(self.read_at(index_end)?);
        let checksum = u32::from_le_bytes(self.read_at(index_end + 8)?);
        if !(HEADER_BYTES..index_end).contains(&offset) {
            return Err(damaged("its end is missing, so it may be cut off"));
        }
        self.bytes.rewind()?;
        let mut summed = CrcReader::new(self.bytes.by_ref().take(index_end + 8));
        io::copy(&mut summed, &mut io::sink())?;
        if summed.crc().sum() != checksum {
            return Err(damaged("its checksum is wrong"));
        }
        let index =
            self.inflate(Block { offset, size: index_end - offset }, limits::BLOCK_BYTES)?;
        let index: Index = rmp_serde::from_slice(&index).map_err(damaged)?;
        if index.launches.len() > limits::LAUNCHES {
            return Err(io::Error::other(format!(
                "it is past the limit of {} launches",
                limits::LAUNCHES
            )));
        }
        match index.launches.is_sorted_by(|earlier, later| earlier.number < later.number) {
            true => Ok(index),
            false => Err(damaged("its launches are out of order")),
        }
    }

    fn check_header(&mut self, size: u64) -> io::Result<()> {
        let refused = |cause: String| Err(io::Error::other(cause));
        if size < MAGIC.len() as u64 || self.read_at(0)? != MAGIC {
            return refused("this is not a capture; `quadwave exec --capture` writes one".into());
        }
        if size < HEADER_BYTES + TRAILER_BYTES {
            return Err(damaged("it is cut off"));
        }
        match u32::from_le_bytes(self.read_at(MAGIC.len() as u64)?) {
            FORMAT if size <= limits::FILE_BYTES => Ok(()),
            FORMAT => {
                refused(format!("the file is past the limit of {}", mebibytes(limits::FILE_BYTES)))
            }
            other => refused(format!(
                "this capture has format {other}, and this quadwave reads only format {FORMAT}"
            )),
        }
    }

    fn read_at<const N: usize>(&mut self, offset: u64) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.bytes.seek(SeekFrom::Start(offset))?;
        self.bytes.read_exact(&mut bytes).map(|()| bytes)
    }

    /// Decompresses a block, and stops as soon as it has more than `limit` bytes.
    fn inflate(&mut self, block: Block, limit: usize) -> io::Result<Vec<u8>> {
        self.bytes.seek(SeekFrom::Start(block.offset)).map_err(damaged)?;
        let (decoder, mut bytes) =
            (ZlibDecoder::new(self.bytes.by_ref().take(block.size)), Vec::new());
        decoder.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(damaged)?;
        if bytes.len() > limit {
            return Err(damaged(format_args!("a block has more than the limit of {limit} bytes")));
        }
        Ok(bytes)
    }

    fn read_launch(&mut self, index: &Index, entry: IndexEntry) -> io::Result<Launch> {
        let missing = || damaged(format_args!("launch {} is missing", entry.number));
        let bytes = match self.launches.take() {
            Some((block, bytes)) if block == entry.block => bytes,
            _ => {
                let block = index.launch_blocks.get(entry.block as usize).ok_or_else(missing)?;
                self.inflate(*block, limits::BLOCK_BYTES)?
            }
        };
        let (_, bytes) = self.launches.insert((entry.block, bytes));
        rmp_serde::from_slice(bytes.get(entry.offset as usize..).ok_or_else(missing)?)
            .map_err(damaged)
    }

    fn read_page(&mut self, index: &Index, id: PageId) -> io::Result<Contents> {
        if let Some(page) = self.pages.get(&id) {
            return Ok(page.clone());
        }
        let missing = || damaged(format_args!("page {id} is missing"));
        let (number, place) = ((id as usize - 1) / BLOCK_PAGES, (id as usize - 1) % BLOCK_PAGES);
        let bytes = match self.page_block.take() {
            Some((block, bytes)) if block == number => bytes,
            _ => {
                let block = index.page_blocks.get(number).ok_or_else(missing)?;
                self.inflate(*block, BLOCK_PAGES * PAGE_BYTES)?
            }
        };
        let (_, bytes) = self.page_block.insert((number, bytes));
        let page =
            Contents::from(bytes.chunks_exact(PAGE_BYTES).nth(place).ok_or_else(missing)?.to_vec());
        self.pages.insert(id, page.clone());
        Ok(page)
    }
}
