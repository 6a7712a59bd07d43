//! The model's parameters. `machines.ron` has their values.

use std::ops::RangeInclusive;

/// The greatest depth that a machine file may give a queue.
pub(crate) const MAX_QUEUE_DEPTH: usize = 64;

const QUEUE: RangeInclusive<u32> = 1..=MAX_QUEUE_DEPTH as u32;
const CYCLES: RangeInclusive<u32> = 0..=60_000;
const PASSES: RangeInclusive<u32> = 1..=256;
const BYTES: RangeInclusive<u32> = 0..=1 << 29;
const RATE: RangeInclusive<u32> = 1..=1 << 20;
const FLAG: RangeInclusive<u32> = 0..=1;

/// Defines [`Subsystem`] and [`Param`] from each parameter's description and range.
macro_rules! params {
    ($($part:ident { $($(#[doc = $doc:literal])+ $name:ident: $range:expr,)+ })+) => {
        /// A group of parameters. `time` lists the assumed ones of the groups that a launch used.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
        #[strum(serialize_all = "kebab-case")]
        #[allow(missing_docs, reason = "each groups some figures")]
        pub enum Subsystem { $($part),+ }

        /// One parameter of a machine. Its name is part of the file format.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[derive(serde::Deserialize, strum::IntoStaticStr)]
        #[serde(rename = "Figure", rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        pub enum Param { $($($(#[doc = $doc])+ $name,)+)+ }

        impl Param {
            /// Every parameter, in the order of `param as usize`.
            pub const ALL: &[Self] = &[$($(Self::$name,)+)+];

            /// The subsystem that the parameter belongs to.
            pub fn part(self) -> Subsystem {
                match self { $($(Self::$name)|+ => Subsystem::$part,)+ }
            }

            /// The values that the model can work with.
            pub fn range(self) -> RangeInclusive<u32> {
                match self { $($(Self::$name => $range,)+)+ }
            }

            /// Its comment in a machine file, which begins with a space.
            pub(crate) fn description(self) -> &'static str {
                match self { $($(Self::$name => concat!($($doc),+),)+)+ }
            }
        }
    };
}

params! {
    Launch {
        /// Compute units that a launch is spread over.
        ComputeUnits: 1..=512,
        /// SIMDs in a compute unit. They share its LDS and its memory unit.
        Simds: 1..=8,
        /// Waves that a SIMD can hold.
        WaveSlots: QUEUE,
        /// A SIMD's vector registers, in rows of 32 lanes.
        Vgprs: 1..=1 << 20,
        /// The rows that are allotted at a time.
        VgprGranule: PASSES,
        /// LDS of a compute unit.
        LdsBytes: 1..=1 << 20,
        /// Compute units in a work-group processor. They share its scalar and instruction caches.
        ProcessorUnits: 1..=2,
        /// Workgroups of several waves that a compute unit can hold.
        Barriers: 1..=512,
        /// Shader engines. Each launches waves and rasterises at its own rate.
        ShaderEngines: 1..=64,
        /// The shader clock, in MHz.
        ClockMhz: 1..=60_000,
        /// From one wave's launch to the next on a compute unit.
        LaunchInterval: CYCLES,
        /// From one wave's launch to the next in a shader engine.
        WaveInterval: CYCLES,
        /// From one workgroup's launch to the next in a shader engine.
        GroupInterval: CYCLES,
    }
    Issue {
        /// From one instruction of a wave to its next.
        IssueInterval: PASSES,
        /// From an instruction that goes to a pipe to a wait, `s_nop` or `s_clause`.
        ControlDelay: CYCLES,
    }
    Branch {
        /// From a branch to the next instruction, if it is not taken.
        BranchNotTaken: CYCLES,
        /// The same, if it is.
        BranchTaken: CYCLES,
        /// Bytes that a branch can go without leaving the wave's instruction buffer.
        BranchReach: CYCLES,
        /// What a branch beyond that adds.
        BranchRefill: CYCLES,
        /// What a branch waits longer than other users of a scalar result.
        BranchCondition: CYCLES,
    }
    Barrier {
        /// From the last arrival at a barrier to the release.
        Barrier: CYCLES,
        /// From one wave's arrival to the next on a SIMD.
        BarrierInterval: CYCLES,
        /// Arrivals that a SIMD can have on their way.
        BarrierQueue: QUEUE,
        /// From an arrival until its place among them is free.
        BarrierRelease: CYCLES,
    }
    Scalar {
        /// From issue to execution, for an instruction that reads no register.
        ScalarDelay: CYCLES,
        /// What reading a register adds.
        ScalarRead: CYCLES,
        /// From one execution to that of a dependent instruction.
        ScalarLatency: CYCLES,
        /// From execution until other pipes can use the result.
        ScalarRetire: CYCLES,
        /// Instructions that the pipe holds.
        ScalarQueue: QUEUE,
        /// From execution until an instruction's place in it is free.
        ScalarRelease: CYCLES,
        /// Banks of SGPRs, which are interleaved in fours. 0 means no conflicts.
        ScalarBanks: 0..=64,
        /// Cycles for which a 32-bit scalar multiplication has the pipe.
        ScalarMultiplyPasses: PASSES,
        /// The same, for 64 bits.
        ScalarMultiply64Passes: PASSES,
        /// From the execution of a scalar float operation to that of a dependent instruction.
        ScalarFloatLatency: CYCLES,
    }
    Vector {
        /// From issue to execution, for an instruction that reads no register.
        VectorDelay: CYCLES,
        /// What reading a VGPR adds.
        VectorRead: CYCLES,
        /// What the first vector instruction of a wave adds to that.
        FirstRead: CYCLES,
        /// For how long after a result is ready it can be used with no read.
        Forwarding: CYCLES,
        /// From one execution to that of a dependent instruction.
        VectorLatency: CYCLES,
        /// The same, for a dot product.
        DotLatency: CYCLES,
        /// The same, for a read or write of one lane.
        LaneLatency: CYCLES,
        /// How long before a queued result is ready `s_delay_alu` lets go.
        DelayLead: CYCLES,
        /// From the end of that latency until memory instructions can use the result.
        VectorRetire: CYCLES,
        /// From execution until the scalar pipe and branches can use an SGPR that it wrote.
        MaskRetire: CYCLES,
        /// Vector instructions of a SIMD that can be on their way to write an SGPR.
        MaskQueue: QUEUE,
        /// From execution until an instruction's place among them is free.
        MaskRelease: CYCLES,
        /// Instructions that can issue while one waits for such a place, itself included.
        MaskStage: QUEUE,
        /// From issue until the scalar pipe may overwrite an SGPR that it read.
        ScalarSource: CYCLES,
        /// Instructions that the pipe holds.
        VectorQueue: QUEUE,
        /// From execution until an instruction's place in it is free.
        VectorRelease: CYCLES,
        /// Instructions of several passes that it holds.
        SlowQueue: QUEUE,
        /// From the first pass of such an instruction until its place is free.
        SlowRelease: CYCLES,
        /// How long before its execution an instruction may read a bank. 0 means no conflicts.
        BankLookahead: CYCLES,
        /// From the last use of a line of a bank's operand cache until another register can be used
        /// from it.
        OperandRelease: CYCLES,
        /// For how long the pipe has been idle when an instruction's operands bypass those caches.
        OperandBypass: CYCLES,
        /// 1 if a wave waits for its operands before it issues, and 0 if `s_delay_alu` has to say
        /// so.
        Interlocks: FLAG,
        /// Passes of a wave64 instruction.
        Wave64Passes: PASSES,
        /// 1 if common f32 operations of wave64 take one pass.
        SinglePass: FLAG,
        /// Passes of a 64-bit shift or comparison.
        Shift64Passes: PASSES,
        /// Passes of an operation with DPP8.
        Dpp8Passes: PASSES,
        /// Passes of a 32-bit integer multiplication.
        MultiplyPasses: PASSES,
    }
    Transcendental {
        /// Passes of a reciprocal, root, logarithm, exponential or sine.
        TranscendentalPasses: PASSES,
        /// From its execution to that of a dependent instruction.
        TranscendentalLatency: CYCLES,
    }
    Double {
        /// Passes of an f64 operation.
        DoublePasses: PASSES,
        /// From its last pass to the execution of a dependent instruction.
        DoubleLatency: CYCLES,
    }
    Matrix {
        /// Passes of a 16-bit matrix product.
        MatrixPasses: PASSES,
        /// The same, for 8 bits.
        Matrix8Passes: PASSES,
        /// The same, for 4 bits.
        Matrix4Passes: PASSES,
        /// Matrix products in flight at which a wave stops issuing.
        MatrixQueue: 1..=16,
        /// From the last pass of one until it no longer counts.
        MatrixRelease: CYCLES,
    }
    Memory {
        /// From the issue of a memory, LDS or export instruction to the read of its first VGPR.
        /// Each takes a cycle.
        BusDelay: CYCLES,
        /// From the read of its last until the wave's vector instructions go on.
        BusRelease: CYCLES,
        /// From its issue to the cycle in which it takes its first VGPR's bank from the vector
        /// pipe.
        BusBank: CYCLES,
        /// Such instructions of a SIMD that can wait for their read.
        MemoryQueue: QUEUE,
        /// From the read of its first VGPR until an instruction's place among them is free.
        MemoryRelease: CYCLES,
    }
    Lds {
        /// From an LDS instruction's last pass until its counter falls. Each word of an element
        /// after the first adds one.
        LdsLatency: CYCLES,
        /// What a store or atomic adds.
        LdsStore: CYCLES,
        /// What a permute adds.
        LdsPermute: CYCLES,
        /// Banks of one word. Lanes that meet in one take turns.
        LdsBanks: 1..=64,
        /// Instructions that can wait for the LDS before the bus stalls.
        LdsQueue: QUEUE,
    }
    ScalarMemory {
        /// From the issue of a scalar load until its counter falls, if the line is cached.
        ScalarCache: CYCLES,
        /// The scalar cache of a work-group processor.
        ScalarCacheBytes: BYTES,
        /// What a kernel's first scalar load adds, since its arguments lie in the host's memory.
        ArgumentLatency: CYCLES,
    }
    Fetch {
        /// The instruction cache of a work-group processor.
        InstructionCacheBytes: BYTES,
        /// The bytes of code that arrive with the first miss of a launch.
        CodePrefetch: BYTES,
        /// The bytes that each later miss brings.
        FetchBytes: 16..=4096,
    }
    Caches {
        /// Bytes in a cache line.
        LineBytes: 16..=4096,
        /// The vector cache of a compute unit.
        L0Bytes: 1..=1 << 20,
        /// The cache of a shader array. 0 if there is none.
        L1Bytes: BYTES,
        /// Shader arrays.
        ShaderArrays: 1..=128,
        /// All of L2.
        L2Bytes: 1..=1 << 28,
        /// The parts of L2, of which a compute unit uses one.
        L2Partitions: 1..=64,
        /// The Infinity Cache. 0 if there is none.
        InfinityBytes: BYTES,
        /// From a vector access's last cycle in the memory unit until its counter falls, on a hit
        /// in L0.
        L0Latency: CYCLES,
        /// The same, from L1.
        L1Latency: CYCLES,
        /// The same, from L2.
        L2Latency: CYCLES,
        /// The same, from the Infinity Cache.
        InfinityLatency: CYCLES,
        /// The same, from DRAM.
        MemoryLatency: CYCLES,
        /// What each line of a load or store takes of the memory unit.
        LineInterval: CYCLES,
        /// Bytes a cycle from a shader array's L1.
        L1Bandwidth: RATE,
        /// Bytes a cycle from all of L2.
        L2Bandwidth: RATE,
        /// Bytes a cycle from the Infinity Cache.
        InfinityBandwidth: RATE,
        /// Gigabytes a second from DRAM.
        MemoryBandwidth: RATE,
        /// The bytes that one address translation covers.
        PageBytes: 4096..=1 << 30,
        /// What the first access to a page adds.
        TranslationLatency: CYCLES,
        /// Instructions that can wait for the memory unit before the bus stalls.
        AccessQueue: QUEUE,
        /// Lines that a compute unit can have on their way to or from L2.
        MissQueue: 1..=4096,
        /// 1 if a compute unit's loads return in order, whichever waves they belong to.
        OrderedReturns: FLAG,
        /// What an image load or store of 32 lanes, or any access of several words a lane, takes of
        /// the memory unit.
        TexelInterval: CYCLES,
    }
    Sample {
        /// What a bilinear sample or a gather of 32 lanes takes of the memory unit.
        SampleInterval: CYCLES,
        /// The largest texel that is loaded and filtered at the full rate.
        FilterBytes: 1..=16,
        /// What filtering adds to the latency of the cache.
        SampleLatency: CYCLES,
    }
    Parameter {
        /// From the issue of a parameter load until its counter falls.
        ParameterLatency: CYCLES,
    }
    Export {
        /// What an export of four VGPRs and 32 lanes takes of the export unit. One of up to two
        /// takes half.
        ExportInterval: CYCLES,
        /// From then until its counter falls.
        ExportLatency: CYCLES,
    }
    Raster {
        /// From one primitive to the next in a shader engine.
        PrimitiveInterval: CYCLES,
        /// Pixels a cycle that a shader engine rasterises, in whole quads.
        RasterPixels: RATE,
        /// Pixels a cycle that all render backends write.
        BackendPixels: RATE,
        /// The largest pixel that they write at that rate.
        BackendBytes: 1..=16,
        /// The largest pixel that they blend at that rate.
        BlendBytes: 1..=16,
    }
}

impl Param {
    /// Whether the value differs between the cards of one generation.
    pub(crate) fn is_of_card(self) -> bool {
        use Param::*;
        matches!(
            self,
            ComputeUnits
                | ShaderEngines
                | ShaderArrays
                | ClockMhz
                | Vgprs
                | VgprGranule
                | ArgumentLatency
                | L2Bytes
                | L2Partitions
                | InfinityBytes
                | L2Latency
                | InfinityLatency
                | MemoryLatency
                | L2Bandwidth
                | InfinityBandwidth
                | MemoryBandwidth
                | TranslationLatency
                | BackendPixels
        )
    }
}
