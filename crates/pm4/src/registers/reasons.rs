//! The texts that several rows of the register table share.

// Features that make a launch inconclusive.
pub(super) const COMPRESSION: &str = "compressed surfaces";
pub(super) const CONSERVATIVE: &str = "conservative rasterisation";
pub(super) const MESH_SHADERS: &str = "mesh and task shaders";
pub(super) const ORDERED_PIXELS: &str = "primitive-ordered pixel shading";
pub(super) const PRIVILEGED_WAVES: &str = "privileged waves";
pub(super) const SPARSE_TARGETS: &str = "partially resident depth targets";
pub(super) const STEREO: &str = "stereo rendering";
pub(super) const TRAPS: &str = "trap handlers";
pub(super) const VARIABLE_RATE: &str = "variable-rate shading";

// Why a field changes no result.
pub(super) const ADDRESS_WIDTH: &str = "an address has 48 bits";
pub(super) const ALL_VGPRS: &str = "every input VGPR is supplied, wanted or not";
pub(super) const ALLOCATION: &str = "it reserves on-chip space, which never runs out here";
pub(super) const BLEND_HINTS: &str = "it lets the blender skip work whose result the driver knows";
pub(super) const CACHES: &str = "memory has no caches here";
pub(super) const CENTROID: &str =
    "the centroid is always supplied, and is the centre of a fully covered pixel";
pub(super) const COARSE_WHEN_FLAT: &str =
    "drivers force coarse shading only where each pixel of a primitive gets the same colour";
pub(super) const CONTEXT_SAVES: &str =
    "radeonsi sets it on gfx11 so that waves can be preempted, and uses no privileged instruction";
pub(super) const EARLY_CULLING: &str = "it only drops early what a later test would drop";
pub(super) const FULL_RATE: &str = "every source of a coarse shading rate is refused";
pub(super) const GUARD_BAND: &str = "it chooses between clipping and scissoring the same pixels";
pub(super) const IMPLIED: &str = "it follows from the enabled stages and their other registers";
pub(super) const IN_ORDER: &str = "memory instructions complete in order here";
pub(super) const NO_REGISTER: &str =
    "gfx12 has no register there, but RADV writes where older chips keep depth ranges";
pub(super) const NO_TRAP_HANDLER: &str =
    "it acts only with a trap handler, and RADV leaves the VS stage's streamout enables there";
pub(super) const NO_WINDOW_OFFSET: &str = "a window offset is refused";
pub(super) const MIXED_SAMPLES: &str =
    "it acts only with 16 samples or mixed counts, which are refused";
pub(super) const PRIVATE_SCRATCH: &str = "each wave has its own scratch, outside the driver's ring";
pub(super) const PROFILING: &str = "it feeds counters and traces, whose read-out is refused";
pub(super) const SCHEDULING: &str = "it decides only where and when work runs";
pub(super) const STAGE_IS_OFF: &str = "it configures a stage or feature whose enable is refused";
pub(super) const UNCOMPRESSED: &str = "it acts only on compressed surfaces, which are refused";
