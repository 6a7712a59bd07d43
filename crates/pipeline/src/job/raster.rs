//! The fixed-function state between the vertex shader and the pixel shader.

use super::samples::Multisample;

/// How primitives are clipped, culled and turned into pixels.
#[derive(Clone, Debug)]
pub struct Raster {
    /// From 1 to 16 viewports. A primitive whose viewport index is out of range uses the first.
    pub viewports: Vec<Viewport>,
    /// PA_CL_CLIP_CNTL.
    pub clip: Clip,
    /// Exported positions hold x/w, y/w, z/w and 1/w (VTX_XY_FMT and VTX_Z_FMT, without VTX_W0_FMT).
    pub positions_are_divided: bool,
    /// Every primitive is dropped after the vertex shader (DX_RASTERIZATION_KILL).
    pub discard: bool,
    /// Triangles that are clockwise on the screen, with y down, face the front (FACE).
    pub front_is_clockwise: bool,
    /// How triangles that face the front are drawn.
    pub front: FaceState,
    /// How triangles that face the back are drawn.
    pub back: FaceState,
    /// The depth bias of point and line primitives (POLY_OFFSET_PARA_ENABLE).
    pub point_and_line_bias: Option<DepthBias>,
    /// A primitive's last vertex supplies its flat attributes, layer and viewport
    /// (PROVOKING_VTX_LAST). Otherwise its first does.
    pub provoking_vertex_is_last: bool,
    /// Vertices are snapped to this many fractional bits of a pixel, from 4 to 12 (QUANT_MODE).
    pub subpixel_bits: u8,
    /// Pixel centres have whole coordinates, not halves (PIX_CENTER is clear).
    pub integer_pixel_centers: bool,
    /// Points, lines and rectangles own the pixel centres on their bottom edge instead of their
    /// top edge, as OpenGL windows ask through PA_SC_EDGERULE.
    pub bottom_edge_rule: bool,
    /// The size of points.
    pub points: PointState,
    /// The shape of lines.
    pub lines: LineState,
    /// Rectangles that pixels must lie inside or outside of.
    pub clip_rects: Option<ClipRects>,
    /// The samples of each pixel.
    pub multisample: Multisample,
}

impl Raster {
    /// Vulkan's rules, with filled triangles and no culling.
    pub fn new(viewport: Viewport) -> Self {
        Self {
            viewports: vec![viewport],
            clip: Clip::default(),
            positions_are_divided: false,
            discard: false,
            front_is_clockwise: false,
            front: FaceState::default(),
            back: FaceState::default(),
            point_and_line_bias: None,
            provoking_vertex_is_last: false,
            subpixel_bits: 8,
            integer_pixel_centers: false,
            bottom_edge_rule: false,
            points: PointState::default(),
            lines: LineState::default(),
            clip_rects: None,
            multisample: Multisample::default(),
        }
    }
}

/// The map from normalised device coordinates to the framebuffer. A term that PA_CL_VTE_CNTL
/// disables has scale 1 or offset 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// PA_CL_VPORT_XSCALE, YSCALE and ZSCALE.
    pub scale: [f32; 3],
    /// PA_CL_VPORT_XOFFSET, YOFFSET and ZOFFSET.
    pub offset: [f32; 3],
    /// The least and greatest depth of a pixel (PA_SC_VPORT_ZMIN and ZMAX). They are infinite if
    /// the clamp is disabled.
    pub depth_clamp: [f32; 2],
    /// The intersection of every scissor that applies. As on hardware, only this keeps a primitive
    /// inside the viewport.
    pub scissor: Rect,
}

impl Viewport {
    /// The whole of a framebuffer of this width and height, with depths from 0 to 1.
    pub fn spanning((width, height): (u32, u32)) -> Self {
        let [x, y] = [width, height].map(|length| length as f32 / 2.0);
        Self {
            scale: [x, y, 1.0],
            offset: [x, y, 0.0],
            depth_clamp: [0.0, 1.0],
            scissor: Rect { left: 0, top: 0, right: width, bottom: height },
        }
    }
}

/// A rectangle of pixels. It is empty unless `left < right` and `top < bottom`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    /// The first column.
    pub left: u32,
    /// The first row.
    pub top: u32,
    /// The column after the last.
    pub right: u32,
    /// The row after the last.
    pub bottom: u32,
}

impl Rect {
    /// The pixels that lie in both rectangles.
    pub fn intersection(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.left >= self.right || self.top >= self.bottom
    }

    pub(crate) fn contains(self, (x, y): (u32, u32)) -> bool {
        (self.left..self.right).contains(&x) && (self.top..self.bottom).contains(&y)
    }
}

/// The planes that primitives are clipped to, besides the vertex shader's clip distances.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clip {
    /// Nothing clips, not even clip distances (CLIP_DISABLE).
    pub disabled: bool,
    /// The near plane is z = -w, as in OpenGL, instead of z = 0 (DX_CLIP_SPACE_DEF is clear).
    pub near_is_minus_w: bool,
    /// ZCLIP_NEAR_DISABLE.
    pub near_disabled: bool,
    /// ZCLIP_FAR_DISABLE.
    pub far_disabled: bool,
    /// The enabled user clip planes (PA_CL_UCP), at most six. A position is inside a plane if
    /// their dot product is not negative.
    pub user_planes: Vec<[f32; 4]>,
}

/// How the triangles that face one way are drawn (PA_SU_SC_MODE_CNTL).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FaceState {
    /// CULL_FRONT or CULL_BACK.
    pub culled: bool,
    /// POLYMODE_FRONT_PTYPE or POLYMODE_BACK_PTYPE.
    pub polygon_mode: PolygonMode,
    /// Present with POLY_OFFSET_FRONT_ENABLE or POLY_OFFSET_BACK_ENABLE.
    pub depth_bias: Option<DepthBias>,
}

/// Which parts of a triangle are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PolygonMode {
    /// Its interior.
    #[default]
    Fill,
    /// Each edge whose edge flag is set.
    Lines,
    /// Each vertex that begins such an edge.
    Points,
}

/// An offset to a primitive's depth: `slope * the greatest depth slope + constant * unit`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthBias {
    /// The factor on the depth's change per pixel: a sixteenth of PA_SU_POLY_OFFSET_*_SCALE.
    pub slope: f32,
    /// PA_SU_POLY_OFFSET_*_OFFSET.
    pub constant: f32,
    /// A positive value is the greatest offset, and a negative one the least. Zero is no limit.
    pub clamp: f32,
    /// The unit is 2 to this power (POLY_OFFSET_NEG_NUM_DB_BITS).
    pub unit_exponent: i8,
    /// The exponent of the primitive's greatest depth is added to that power
    /// (POLY_OFFSET_DB_IS_FLOAT_FMT).
    pub is_float: bool,
}

/// Sizes in pixels. The registers hold half of each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PointState {
    /// The width and height of a point whose vertex exports no size (PA_SU_POINT_SIZE).
    pub size: [f32; 2],
    /// The least and greatest exported size (PA_SU_POINT_MINMAX).
    pub size_range: [f32; 2],
}

impl Default for PointState {
    fn default() -> Self {
        Self { size: [1.0; 2], size_range: [0.0, 8192.0] }
    }
}

/// PA_SU_LINE_CNTL and PA_SC_LINE_CNTL.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LineState {
    /// The width in pixels. The register holds half of it.
    pub width: f32,
    /// A line is a rectangle (PERPENDICULAR_ENDCAP_ENA). Otherwise it is a parallelogram whose
    /// ends lie along its minor axis.
    pub perpendicular_ends: bool,
    /// A parallelogram's width is measured across the line, not along its minor axis
    /// (EXPAND_LINE_WIDTH).
    pub expands_width: bool,
    /// The diamond-exit rule decides a parallelogram's first and last pixel (DX10_DIAMOND_TEST_ENA).
    pub diamond_exit: bool,
    /// A parallelogram includes the pixel that it ends in (LAST_PIXEL).
    pub last_pixel: bool,
    /// Present with LINE_STIPPLE_ENABLE.
    pub stipple: Option<LineStipple>,
}

impl Default for LineState {
    fn default() -> Self {
        Self {
            width: 1.0,
            perpendicular_ends: false,
            expands_width: false,
            diamond_exit: false,
            last_pixel: false,
            stipple: None,
        }
    }
}

/// PA_SC_LINE_STIPPLE.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineStipple {
    /// Which pixels are drawn, from bit 0.
    pub pattern: u16,
    /// How many pixels each bit stands for: REPEAT_COUNT + 1.
    pub repeat: u16,
    /// The pattern runs on through a strip (AUTO_RESET_CNTL is 2). Otherwise each line restarts it.
    pub continues: bool,
}

/// PA_SC_CLIPRECT_0 to 3, and their rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClipRects {
    /// The rectangles.
    pub rects: [Rect; 4],
    /// A pixel is drawn if bit n is set, where n has a bit for each rectangle that holds the pixel.
    pub rule: u16,
}
