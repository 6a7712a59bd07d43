//! Packs fields into instruction words and back, by `tables/layouts.txt`.

use strum::{EnumString, IntoStaticStr};

use super::field::{Field, Fields};
use crate::Chip;

/// The words of the longest instruction.
pub(crate) type EncodedWords = [u32; 5];

/// An encoding, named as the ISA guides name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[allow(missing_docs, reason = "named as the ISA guides name them")]
#[rustfmt::skip]
pub enum Family {
    Sopp, Sopc, Sop1, Sopk, Sop2, Smem, Vop1, Vopc, Vop2,
    #[strum(serialize = "VOP3P")]
    Vop3p,
    Vop3, VopdX, VopdY, Vintrp, Vinterp, Ldsdir, Ds, Flat, Scratch, Global,
    Mubuf, Mtbuf, Vbuffer, Mimg, Vimage, Vsample, Exp,
}

impl Family {
    /// The family's name in the tables.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// SOP1, SOP2, SOPC, SOPK or SOPP.
    pub fn is_scalar_alu(self) -> bool {
        matches!(self, Self::Sopp | Self::Sopc | Self::Sop1 | Self::Sopk | Self::Sop2)
    }

    /// An encoding of vector arithmetic.
    pub fn is_vector_alu(self) -> bool {
        use Family::{Vinterp, Vintrp, Vop3, Vop3p, VopdX, VopdY};
        self.is_short_vector() || matches!(self, Vop3 | Vop3p | VopdX | VopdY | Vintrp | Vinterp)
    }

    /// VOP1, VOP2 or VOPC.
    pub fn is_short_vector(self) -> bool {
        matches!(self, Self::Vop1 | Self::Vop2 | Self::Vopc)
    }

    pub(crate) fn is_flat(self) -> bool {
        matches!(self, Self::Flat | Self::Scratch | Self::Global)
    }

    pub(crate) fn is_buffer(self) -> bool {
        matches!(self, Self::Mubuf | Self::Mtbuf | Self::Vbuffer)
    }

    /// MIMG, VIMAGE or VSAMPLE.
    pub fn is_image(self) -> bool {
        matches!(self, Self::Mimg | Self::Vimage | Self::Vsample)
    }
}

/// What extra words add to a family's encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs, reason = "named as the ISA guides name them")]
pub enum Form {
    Plain,
    Dpp,
    Dpp8,
    Sdwa,
    Nsa,
}

#[derive(Clone, Copy, Debug)]
enum Piece {
    /// A range of bits within one word.
    Bits {
        low: usize,
        width: u32,
        inverted: bool,
    },
    Constant(bool),
}

impl Piece {
    fn parse(text: &str) -> Self {
        if let "+" | "_" = text {
            return Self::Constant(text == "+");
        }
        let range = text.trim_start_matches('!');
        let (high, low) = range.split_once(':').unwrap_or((range, range));
        let [high, low] = [high, low].map(|bit| bit.parse::<usize>().expect("a bit number"));
        Self::Bits { low, width: (high - low + 1) as u32, inverted: text != range }
    }

    fn width(self) -> u32 {
        if let Self::Bits { width, .. } = self { width } else { 1 }
    }

    fn mask(self) -> u32 {
        (1 << self.width()) - 1
    }

    fn read(self, words: &EncodedWords) -> u32 {
        match self {
            Self::Bits { low, inverted, .. } => {
                (words[low / 32] >> (low % 32) ^ u32::from(inverted)) & self.mask()
            }
            Self::Constant(bit) => bit.into(),
        }
    }

    fn write(self, words: &mut EncodedWords, value: u32) {
        if let Self::Bits { low, inverted, .. } = self {
            words[low / 32] |= ((value ^ u32::from(inverted)) & self.mask()) << (low % 32);
        }
    }
}

/// One form of one family.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The encoding.
    pub family: Family,
    /// The variant of the encoding, such as DPP.
    pub form: Form,
    /// The length in dwords, without a literal.
    pub words: usize,
    fixed: Vec<(Piece, u32)>,
    fields: Vec<(Field, Vec<Piece>)>,
}

impl Layout {
    /// The layouts of a chip, each family's plain one after its other forms.
    pub fn all(chip: &'static Chip) -> Vec<Self> {
        let number = chip.generation.number();
        let mut layouts: Vec<Self> = Vec::new();
        for line in content_lines(include_str!("../../tables/layouts.txt")) {
            let columns: Vec<_> = line.split_whitespace().collect();
            let (first, last) = columns[0].split_once('-').unwrap_or((columns[0], columns[0]));
            let [first, last] = [first, last].map(|n| n.parse::<u8>().expect("a generation"));
            for family in columns[1].split(',').filter(|_| (first..=last).contains(&number)) {
                let family = family.parse().expect("a family");
                let plain =
                    layouts.iter().position(|l| l.family == family && l.form == Form::Plain);
                let empty =
                    Self { family, form: Form::Plain, words: 0, fixed: vec![], fields: vec![] };
                let layout = plain.map_or(empty, |at| layouts[at].clone()).with(&columns[2..]);
                layouts.insert(plain.unwrap_or(layouts.len()), layout);
            }
        }
        layouts
    }

    fn with(mut self, columns: &[&str]) -> Self {
        self.form = columns[0].parse().expect("a form");
        self.words = columns[1].parse().expect("a length");
        for column in &columns[2..] {
            let (name, value) = column.split_once('=').expect("an assignment");
            if let Some(digits) = value.strip_prefix("0x") {
                let value = u32::from_str_radix(digits, 16).expect("a number");
                self.fixed.push((Piece::parse(name), value));
            } else {
                let field = name.parse().expect("a field");
                self.fields.retain(|&(other, _)| other != field);
                self.fields.push((field, value.split(',').map(Piece::parse).collect()));
            }
        }
        self
    }

    /// How many bits the field has here; zero if it is absent.
    pub fn width(&self, field: Field) -> u32 {
        let pieces = self.fields.iter().filter(|entry| entry.0 == field).flat_map(|entry| &entry.1);
        pieces.map(|piece| piece.width()).sum()
    }

    /// The fields of this layout.
    pub fn fields(&self) -> impl Iterator<Item = Field> {
        self.fields.iter().map(|entry| entry.0)
    }

    /// Whether the words have this layout's fixed bits.
    pub fn matches(&self, words: &EncodedWords) -> bool {
        self.fixed.iter().all(|&(piece, value)| piece.read(words) == value)
    }

    /// The value of each field.
    pub fn unpack(&self, words: &EncodedWords) -> Fields {
        let mut fields = Fields::default();
        for (field, pieces) in &self.fields {
            fields[*field] = pieces.iter().fold(0, |high, p| high << p.width() | p.read(words));
        }
        fields
    }

    /// The words with these field values. Bits that do not fit their field are dropped, and fields
    /// that overlap are ORed.
    pub fn pack(&self, fields: &Fields) -> EncodedWords {
        let mut words = EncodedWords::default();
        self.fixed.iter().for_each(|&(piece, value)| piece.write(&mut words, value));
        for (field, pieces) in &self.fields {
            let mut rest = fields[*field];
            for piece in pieces.iter().rev() {
                piece.write(&mut words, rest);
                rest >>= piece.width();
            }
        }
        words
    }

    /// Whether the field can hold this value.
    pub(crate) fn holds(&self, field: Field, value: u32) -> bool {
        let mut rest = value;
        let pieces = self.fields.iter().filter(|entry| entry.0 == field).flat_map(|entry| &entry.1);
        for piece in pieces.rev() {
            if matches!(piece, Piece::Constant(bit) if u32::from(*bit) != rest & 1) {
                return false;
            }
            rest >>= piece.width();
        }
        rest == 0
    }
}

/// The first words of `bytes`, padded with zeros.
pub fn words_of(bytes: &[u8]) -> EncodedWords {
    let (words, _) = bytes.as_chunks();
    std::array::from_fn(|index| words.get(index).map_or(0, |word| u32::from_le_bytes(*word)))
}

/// The lines of a table that are neither blank nor comments.
pub(super) fn content_lines(text: &'static str) -> impl Iterator<Item = &'static str> {
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}
