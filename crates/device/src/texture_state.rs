//! What a launch tells the texture unit, beyond the shader's descriptors.

use crate::surface::tiling::AddrConfig;

/// The state of the texture unit during one launch. The default is a scenario's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TextureState {
    /// The addressing with which a driver laid out its images, or `None` if they are packed. A
    /// descriptor cannot tell: both a packed image and a linear one have SW_MODE 0.
    pub addr_config: Option<AddrConfig>,
    /// The address of the table of border colours: TA_BC_BASE_ADDR, or TA_CS_BC_BASE_ADDR in a
    /// dispatch.
    pub border_colors: Option<u64>,
}
