//! PNG textures of every colour type and depth give the texels that their samples mean.

use png::{BitDepth, ColorType};
use quadwave::{Options, Scenario, Verdict};

const PALETTE: [[u8; 4]; 2] = [[10, 20, 30, 40], [250, 128, 0, 255]];

/// Two pixels side by side.
struct Texture {
    color: ColorType,
    depth: u8,
    samples: Vec<u16>,
    /// A `tRNS` chunk makes the first pixel transparent, or gives the palette its alpha.
    has_transparency: bool,
}

impl Texture {
    fn new(color: ColorType, depth: u8, has_transparency: bool) -> Self {
        let pattern = [0x1234, 0x5678, 0x7abc, 0x6ef0, 0xfedc, 0xba98, 0xc654, 0x8210];
        let pixels = pattern.chunks(4).flat_map(|pixel| &pixel[..color.samples()]);
        let samples = match color {
            ColorType::Indexed => vec![0, 1],
            _ => pixels.map(|sample| sample >> (16 - depth)).collect(),
        };
        Self { color, depth, samples, has_transparency }
    }

    fn file(&self) -> Vec<u8> {
        let (mut file, depth) = (Vec::new(), usize::from(self.depth));
        let mut encoder = png::Encoder::new(&mut file, 2, 1);
        encoder.set_color(self.color);
        encoder.set_depth(BitDepth::from_u8(self.depth).unwrap());
        let mut transparency = Vec::from_iter(
            self.samples[..self.color.samples()].iter().flat_map(|sample| sample.to_be_bytes()),
        );
        if self.color == ColorType::Indexed {
            encoder.set_palette(PALETTE.map(|[r, g, b, _]| [r, g, b]).concat());
            transparency = PALETTE.map(|entry| entry[3]).into();
        }
        if self.has_transparency {
            encoder.set_trns(transparency);
        }
        let bits = self.samples.len() * depth;
        let row = self.samples.iter().fold(0, |row, &sample| row << depth | u128::from(sample));
        let row = (row << (128 - bits)).to_be_bytes();
        encoder.write_header().unwrap().write_image_data(&row[..bits.div_ceil(8)]).unwrap();
        file
    }

    fn texel(&self, x: usize) -> [f32; 4] {
        let most = ((1u32 << self.depth) - 1) as f32;
        let samples = self.samples.chunks(self.color.samples()).nth(x).unwrap();
        let alpha = if self.has_transparency && x == 0 { 0.0 } else { 1.0 };
        match Vec::from_iter(samples.iter().map(|&sample| f32::from(sample) / most))[..] {
            _ if self.color == ColorType::Indexed => {
                let [r, g, b, a] = PALETTE[x].map(|channel| f32::from(channel) / 255.0);
                [r, g, b, if self.has_transparency { a } else { 1.0 }]
            }
            [grey] => [grey, grey, grey, alpha],
            [grey, alpha] => [grey, grey, grey, alpha],
            [r, g, b] => [r, g, b, alpha],
            ref rgba => rgba.try_into().unwrap(),
        }
    }

    fn assert_loads(&self) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a texture.png");
        std::fs::write(&path, self.file()).unwrap();
        let channels = String::from_iter([0, 1, 2, 3].map(|channel| {
            format!("{}: Floats({:?}),", 4 + channel, [0, 1].map(|x| self.texel(x)[channel]))
        }));
        let text = format!(
            r#"(
                shader: (code: "image_load v[4:7], v[0:1], s[0:7] dmask:15 dim:SQ_RSRC_IMG_2D\ns_waitcnt 0\ns_endpgm"),
                resources: {{"t": Image(file: {path:?})}},
                sgprs: {{0: Descriptor("t")}},
                launch: Wave(exec: 3, vgprs: {{0: Words([0, 1]), 1: Words([0, 0])}}),
                expect: [Registers(vgprs: {{{channels}}})],
            )"#
        );
        let report = Scenario::parse(&text, &Options::default()).unwrap().check().unwrap();
        assert_eq!(report.verdict(), Verdict::Pass, "{:?} {}: {report}", self.color, self.depth);
    }
}

#[test]
fn every_colour_type_and_depth_loads() {
    for (color, depths, transparencies) in [
        (ColorType::Grayscale, &[1, 2, 4, 8, 16][..], &[false, true][..]),
        (ColorType::Indexed, &[1, 2, 4, 8], &[false, true]),
        (ColorType::Rgb, &[8, 16], &[false, true]),
        (ColorType::GrayscaleAlpha, &[8, 16], &[false]),
        (ColorType::Rgba, &[8, 16], &[false]),
    ] {
        for &depth in depths {
            transparencies.iter().for_each(|&has_transparency| {
                Texture::new(color, depth, has_transparency).assert_loads()
            });
        }
    }
}
