//! A GPU with toy hardware, and processes that call it.

use std::collections::VecDeque;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use bytemuck::Pod;
use quadwave_amdgpu::uapi::{self, command, *};
use quadwave_amdgpu::{
    Caller, Errno, Gpu, GpuFile, Hardware, Incident, IndirectBuffer, Progress, Ring, Settings,
};
use quadwave_isa::Chip;
use quadwave_memory::AddressSpace;

pub(crate) type Result<T> = std::result::Result<T, Errno>;

pub(crate) const PAGE: u64 = 4096;
/// The GPU address of each process's first page.
pub(crate) const HOME: u64 = 1 << 32;
pub(crate) const NEVER: i64 = i64::MAX;

/// Toy packets have three words: an opcode, a GPU address and a value.
pub(crate) type Packet = [u64; 3];
pub(crate) const STORE: u64 = 1;
pub(crate) const AWAIT: u64 = 2;

struct Toy;

impl Hardware for Toy {
    /// The addresses of the packets that remain.
    type Queue = VecDeque<u64>;

    fn create_queue(&mut self, _: Ring) -> Self::Queue {
        VecDeque::new()
    }

    fn submit(&mut self, queue: &mut Self::Queue, buffers: &[IndirectBuffer]) {
        for &IndirectBuffer { address, words } in buffers {
            queue.extend(
                (0..u64::from(words / 6).min(64)).map(|index| address.wrapping_add(24 * index)),
            );
        }
    }

    fn advance(&mut self, queue: &mut Self::Queue, memory: &AddressSpace) -> Progress {
        let Some(&next) = queue.front() else { return Progress::Finished };
        let (mut packet, mut found) = ([0_u64; 3], [0; 8]);
        if memory.read(next, bytemuck::bytes_of_mut(&mut packet)).is_err() {
            return Progress::Failed;
        }
        match packet {
            [STORE, address, value] if memory.write(address, &value.to_le_bytes()).is_ok() => {}
            [AWAIT, address, value] if memory.read(address, &mut found).is_ok() => {
                if found != value.to_le_bytes() {
                    return Progress::Blocked(format!("{address:#x} must become {value}"));
                }
            }
            _ => return Progress::Failed,
        }
        queue.pop_front();
        Progress::Paused
    }
}

pub(crate) struct Rig {
    pub gpu: Arc<Gpu>,
    incidents: Arc<Mutex<Vec<Incident>>>,
    thread: Option<JoinHandle<()>>,
}

impl Rig {
    pub(crate) fn new() -> Self {
        Self::with_wait_limit(Duration::from_secs(60))
    }

    pub(crate) fn with_wait_limit(wait_limit: Duration) -> Self {
        let incidents = Arc::<Mutex<Vec<_>>>::default();
        let log = Arc::clone(&incidents);
        let on_incident = Box::new(move |incident| log.lock().unwrap().push(incident));
        let board = &Chip::DEFAULT.devices[0];
        let gpu = Arc::new(
            Gpu::new(Settings { board, clock: || 77, clock_khz: 1, wait_limit, on_incident })
                .unwrap(),
        );
        let runner = Arc::clone(&gpu);
        Self { gpu, incidents, thread: Some(std::thread::spawn(move || runner.run(&mut Toy))) }
    }

    pub(crate) fn incidents(&self) -> Vec<Incident> {
        self.incidents.lock().unwrap().clone()
    }

    /// Opens the node, and makes a context and a page at [`HOME`]. Each has the handle 1.
    pub(crate) fn open(&self) -> Process {
        let mut process = Process::new(Arc::clone(&self.gpu), self.gpu.open());
        assert_eq!(process.create_context(), 1);
        assert_eq!(process.create_at(HOME, PAGE), 1);
        process
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.gpu.stop();
        self.thread.take().unwrap().join().unwrap();
    }
}

/// Its addresses index `memory`, and its descriptors `files`. Descriptor 0 is the node.
#[derive(Clone)]
pub(crate) struct Process {
    gpu: Arc<Gpu>,
    pub memory: Vec<u8>,
    pub files: Vec<GpuFile>,
    /// Makes every wait give up.
    pub is_impatient: bool,
    /// The offset in the home page of the next packet. The first half is for data.
    next_packet: u64,
}

impl Caller for Process {
    fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<()> {
        bytes.copy_from_slice(self.bytes(address, bytes.len())?);
        Ok(())
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        self.bytes(address, bytes.len())?.copy_from_slice(bytes);
        Ok(())
    }

    fn file(&mut self, descriptor: i32) -> Result<GpuFile> {
        self.files.get(descriptor as usize).cloned().ok_or(Errno::BADF)
    }

    fn install(&mut self, file: GpuFile) -> Result<i32> {
        self.files.push(file);
        Ok(self.files.len() as i32 - 1)
    }

    fn has_left(&mut self) -> bool {
        self.is_impatient
    }
}

/// One submission. By default it goes to the graphics ring of context 1.
#[derive(Default)]
pub(crate) struct Work<'a> {
    pub packets: &'a [Packet],
    pub on_compute: bool,
    pub context: Option<u32>,
    pub chunks: &'a [Chunk],
}

impl Process {
    fn new(gpu: Arc<Gpu>, node: GpuFile) -> Self {
        Self {
            gpu,
            memory: vec![0; 8],
            files: vec![node],
            is_impatient: false,
            next_packet: PAGE / 2,
        }
    }

    fn bytes(&mut self, address: u64, length: usize) -> Result<&mut [u8]> {
        self.memory
            .get_mut(address as usize..)
            .and_then(|rest| rest.get_mut(..length))
            .ok_or(Errno::FAULT)
    }

    /// Puts a value in the process's memory, and returns its address.
    pub(crate) fn put<T: Pod>(&mut self, values: &[T]) -> u64 {
        self.memory.extend_from_slice(bytemuck::cast_slice(values));
        (self.memory.len() - size_of_val(values)) as u64
    }

    pub(crate) fn get<T: Pod>(&mut self, address: u64) -> T {
        bytemuck::pod_read_unaligned(self.bytes(address, size_of::<T>()).unwrap())
    }

    /// Makes an ioctl on a descriptor, and returns the start of its argument afterwards.
    pub(crate) fn call_on<T: Pod>(
        &mut self,
        descriptor: i32,
        command: u16,
        input: impl Pod,
    ) -> Result<T> {
        let number = IOCTL_HAS_INPUT
            | IOCTL_HAS_OUTPUT
            | (size_of_val(&input) as u32) << 16
            | u32::from(command);
        let (address, file) = (self.put(&[input]), self.file(descriptor)?);
        Arc::clone(&self.gpu).ioctl(&file, number, address, self)?;
        Ok(self.get(address))
    }

    pub(crate) fn call<T: Pod>(&mut self, command: u16, input: impl Pod) -> Result<T> {
        self.call_on(0, command, input)
    }

    pub(crate) fn info<T: Pod>(&mut self, query: u32) -> Result<T> {
        let answer = self.put(&[T::zeroed()]);
        self.call::<()>(
            command::INFO,
            Info { answer, answer_size: size_of::<T>() as u32, query, operands: [0; 4] },
        )?;
        Ok(self.get(answer))
    }

    pub(crate) fn create_context(&mut self) -> u32 {
        self.call(command::CTX, Ctx { operation: uapi::CTX_ALLOC, ..Ctx::default() }).unwrap()
    }

    pub(crate) fn is_lost(&mut self, context: u32) -> bool {
        let request = Ctx { operation: uapi::CTX_QUERY_STATE2, context, ..Ctx::default() };
        self.call::<u32>(command::CTX, request).unwrap() & uapi::CTX_QUERY2_RESET != 0
    }

    pub(crate) fn create(&mut self, size: u64) -> Result<u32> {
        self.call(
            command::GEM_CREATE,
            GemCreate { size, domains: uapi::DOMAIN_VRAM, ..GemCreate::default() },
        )
    }

    pub(crate) fn create_at(&mut self, address: u64, size: u64) -> u32 {
        let handle = self.create(size).unwrap();
        self.change(uapi::VA_MAP, handle, address, size).unwrap();
        handle
    }

    /// Changes a writable mapping. Handle 0 means a sparse range.
    pub(crate) fn change(
        &mut self,
        operation: u32,
        handle: u32,
        address: u64,
        size: u64,
    ) -> Result<()> {
        let flags = if handle == 0 { uapi::PAGE_PRT } else { uapi::PAGE_WRITEABLE };
        self.call(
            command::GEM_VA,
            GemVa { handle, operation, flags, address, size, ..GemVa::default() },
        )
    }

    /// The file and the offset that `mmap` would give for a buffer.
    fn mapped(&mut self, handle: u32) -> (File, u64) {
        let offset = self.call(command::GEM_MMAP, u64::from(handle)).unwrap();
        let (file, offset) = self.gpu.map(&self.files[0], offset, PAGE).unwrap();
        (file.try_clone_to_owned().unwrap().into(), offset)
    }

    pub(crate) fn load(&mut self, handle: u32, offset: u64) -> u64 {
        let ((file, start), mut bytes) = (self.mapped(handle), [0; 8]);
        file.read_exact_at(&mut bytes, start + offset).unwrap();
        u64::from_le_bytes(bytes)
    }

    pub(crate) fn store(&mut self, handle: u32, offset: u64, values: &[u64]) {
        let (file, start) = self.mapped(handle);
        file.write_all_at(bytemuck::cast_slice(values), start + offset).unwrap();
    }

    pub(crate) fn chunk<T: Pod>(&mut self, id: u32, values: &[T]) -> Chunk {
        Chunk { id, words: size_of_val(values) as u32 / 4, data: self.put(values) }
    }

    /// The argument of a CS ioctl.
    pub(crate) fn prepare(&mut self, work: Work) -> Cs {
        let (offset, bytes) = (self.next_packet, size_of_val(work.packets) as u32);
        self.store(1, offset, work.packets.as_flattened());
        self.next_packet += u64::from(bytes);
        let queue = QueueName { ip_type: work.on_compute.into(), ..QueueName::default() };
        let ib = self.chunk(
            uapi::CHUNK_IB,
            &[IbChunk { address: HOME + offset, bytes, queue, ..IbChunk::default() }],
        );
        let pointers =
            Vec::from_iter([ib].iter().chain(work.chunks).map(|&chunk| self.put(&[chunk])));
        let (context, chunk_count) = (work.context.unwrap_or(1), pointers.len() as u32);
        Cs { context, chunk_count, chunks: self.put(&pointers), ..Cs::default() }
    }

    pub(crate) fn submit(&mut self, work: Work) -> Result<WaitCs> {
        let queue = QueueName { ip_type: work.on_compute.into(), ..QueueName::default() };
        let request = self.prepare(work);
        let sequence = self.call(command::CS, request)?;
        Ok(WaitCs { sequence, deadline: NEVER, queue, context: request.context })
    }

    pub(crate) fn start(&mut self, packets: &[Packet]) -> WaitCs {
        self.submit(Work { packets, ..Work::default() }).unwrap()
    }

    pub(crate) fn finish(&mut self, fence: WaitCs) {
        assert_eq!(self.call(command::WAIT_CS, fence), Ok(0_u64));
    }

    pub(crate) fn run(&mut self, packets: &[Packet]) {
        let fence = self.start(packets);
        self.finish(fence);
    }

    pub(crate) fn create_syncobj(&mut self) -> u32 {
        self.call(command::SYNCOBJ_CREATE, SyncobjCreate::default()).unwrap()
    }

    /// Waits for handles and points, and returns the index of the first that is signalled.
    pub(crate) fn wait(&mut self, points: &[(u32, u64)], flags: u32, deadline: i64) -> Result<u32> {
        let (handles, points): (Vec<_>, Vec<_>) = points.iter().copied().unzip();
        let options =
            WaitOptions { deadline, count: handles.len() as u32, flags, ..WaitOptions::default() };
        let request =
            TimelineWait { handles: self.put(&handles), points: self.put(&points), options };
        self.call(command::SYNCOBJ_TIMELINE_WAIT, request)
            .map(|answer: TimelineWait| answer.options.first_signalled)
    }

    /// A timeline ioctl on one object. Returns the point afterwards.
    pub(crate) fn on_timeline(&mut self, command: u16, handle: u32, point: u64, flags: u32) -> u64 {
        let request = TimelineArray {
            handles: self.put(&[handle]),
            points: self.put(&[point]),
            count: 1,
            flags,
        };
        self.call::<()>(command, request).unwrap();
        self.get(request.points)
    }
}
