//! Values for what the user leaves out. Names are the only clue to what a value is for.

use crate::spirv::types::{Number, Shape};

/// One set of defaults. A check tries each, since a finding may need a branch to go another way.
#[derive(Clone, Copy)]
pub(crate) struct Guess {
    /// Half of each side of the first is odd, so a branch at the middle splits quads.
    pub size: (u32, u32),
    /// Pixels by which varyings are moved. One pixel moves any threshold to the other kind of
    /// boundary: within quads, or between them.
    pub shift: f64,
    /// Scales times, and the floats that have no telling name.
    pub scale: f64,
    /// For booleans, and for the integers that may choose a mode.
    pub switch: f64,
    /// Textures have transparent parts.
    pub has_holes: bool,
    /// Compute waves have 32 lanes, so that a workgroup of 64 needs its barriers.
    pub prefers_wave32: bool,
    /// The driver may not flatten branches, which would hide a derivative in one.
    pub keeps_branches: bool,
}

const FIRST: Guess = Guess {
    size: (66, 66),
    shift: 0.0,
    scale: 1.0,
    switch: 1.0,
    has_holes: false,
    prefers_wave32: false,
    keeps_branches: false,
};

pub(crate) const GUESSES: [Guess; 6] = [
    FIRST,
    Guess { shift: 1.0, prefers_wave32: true, ..FIRST },
    Guess { size: (71, 67), scale: 0.3, switch: 0.0, has_holes: true, ..FIRST },
    Guess { size: (77, 69), scale: 5.0, switch: 2.0, has_holes: true, ..FIRST },
    Guess { keeps_branches: true, ..FIRST },
    Guess { shift: 1.0, keeps_branches: true, ..FIRST },
];

/// The lower-case words of a path's last name: `light` and `count` for `ubo.lightCount[2]`.
struct Words(Vec<String>);

impl Words {
    fn of(path: &str) -> Self {
        let (mut spaced, mut previous) = (String::new(), ' ');
        for letter in path.rsplit('.').next().unwrap_or(path).chars() {
            spaced.extend((previous.is_lowercase() && letter.is_uppercase()).then_some(' '));
            spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
            previous = letter;
        }
        Self(spaced.split_whitespace().map(String::from).collect())
    }

    /// `listed` has words with spaces between them.
    fn any(&self, listed: &str) -> bool {
        listed.split(' ').any(|word| self.0.iter().any(|own| own == word))
    }
}

const SIZE_WORDS: &str = "resolution res size viewport screen window extent dim dims dimensions";
const INDEX_WORDS: &str =
    "index idx id offset base first start begin frame layer level lod counter";
const COUNT_WORDS: &str = "n num count size len length total elements samples steps iterations";

fn identity(shape: Shape) -> Vec<f64> {
    let cell = |index: u32| f64::from(index / shape.rows == index % shape.rows);
    (0..shape.rows * shape.columns).map(cell).collect()
}

/// What defaults may depend on.
#[derive(Clone, Copy)]
pub(super) struct Defaults {
    pub guess: Guess,
    /// The picture, or the first two sides of a dispatch in invocations.
    pub size: (u32, u32),
    /// How many invocations a dispatch has.
    pub invocations: Option<u64>,
}

impl Defaults {
    pub(super) fn uniform(&self, path: &str, shape: Shape) -> Vec<f64> {
        let words = Words::of(path);
        let values = match shape.scalar.number {
            _ if shape.columns > 1 => return identity(shape),
            Number::Float => self.floats(&words, shape.rows),
            _ => self.integers(&words, shape.rows),
        };
        let fitting = |&value: &f64| if shape.scalar.holds(value) { value } else { 1.0 };
        values[..shape.count()].iter().map(fitting).collect()
    }

    fn floats(&self, words: &Words, count: u32) -> [f64; 4] {
        let (width, height) = (f64::from(self.size.0), f64::from(self.size.1));
        let scaled = |values: [f64; 4]| values.map(|value| value * self.guess.scale);
        let is_size = words.any(SIZE_WORDS);
        match count {
            1 if words.any("delta dt") => [1.0 / 60.0; 4],
            1 if words.any("fps") || words.any("frame") && words.any("rate") => [60.0; 4],
            1 if words.any("sample") && words.any("rate") => [44_100.0; 4],
            1 if words.any("time") => scaled([1.0; 4]),
            1 if words.any("width") => [width; 4],
            1 if words.any("height") => [height; 4],
            1 if words.any("aspect") => [width / height; 4],
            1 if words.any("near") => [0.1; 4],
            1 if words.any("far") => [100.0; 4],
            1 if words.any("gamma") => [2.2; 4],
            1 => scaled([0.5; 4]),
            _ if words.any("texel") || is_size && words.any("inv inverse rcp pixel") => {
                [1.0 / width, 1.0 / height, width, height]
            }
            _ if is_size => [width, height, 1.0, 1.0],
            // Shadertoy's is zero until the first click, and its shaders expect that.
            4 if words.any("mouse") => [0.0; 4],
            _ if words.any("mouse") => [width / 2.0, height / 2.0, 0.0, 0.0],
            _ if words.any("date") => [2000.0, 0.0, 1.0, 1.0],
            _ if words.any("offset") => [0.0; 4],
            _ if words.any("scale") => [1.0; 4],
            _ => scaled([0.25, 0.5, 0.75, 1.0]),
        }
    }

    fn integers(&self, words: &Words, count: u32) -> [f64; 4] {
        let (width, height) = (f64::from(self.size.0), f64::from(self.size.1));
        let value = match self.invocations {
            _ if count > 1 && words.any(SIZE_WORDS) => return [width, height, 1.0, 1.0],
            _ if words.any(INDEX_WORDS) => 0.0,
            _ if words.any("width w pitch") => width,
            _ if words.any("height h") => height,
            _ if words.any("stride step") => 1.0,
            _ if words.any("radius") => 2.0,
            _ if words.any("mode type flag flags enable enabled use") => self.guess.switch,
            // Most kernels begin by comparing their index with a count, whatever its name.
            Some(invocations) => invocations as f64,
            None if words.any(COUNT_WORDS) => 4.0,
            None => self.guess.switch,
        };
        [value; 4]
    }

    /// The elements of a runtime array or a texel buffer.
    pub(super) fn array_length(&self) -> u64 {
        let pixels = u64::from(self.size.0) * u64::from(self.size.1);
        self.invocations.map_or(pixels, |invocations| 4 * invocations).max(1024)
    }

    /// Each component of a varying.
    pub(super) fn varying(&self, path: &str, shape: Shape) -> Vec<Varying> {
        use Varying::{Constant, U, V};
        let words = Words::of(path);
        let components = match shape.scalar.number {
            _ if shape.columns > 1 => return identity(shape).into_iter().map(Constant).collect(),
            Number::Float if words.any("tangent") => [1.0, 0.0, 0.0, 1.0].map(Constant),
            Number::Float if words.any("bitangent binormal") => [0.0, 1.0, 0.0, 1.0].map(Constant),
            Number::Float => [U, V, Constant(0.5), Constant(1.0)],
            _ if words.any(INDEX_WORDS) => [Constant(0.0); 4],
            _ => [Constant(self.guess.switch); 4],
        };
        components[..shape.count()].into()
    }
}

/// A component of a varying. `U` runs from 0 to 1 across the picture, and `V` down it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Varying {
    U,
    V,
    Constant(f64),
}

/// The `index`th number of an array in a storage buffer. No two integers are equal, so as indices
/// they cause no race.
pub(super) fn datum(number: Number, index: u64) -> f64 {
    if number == Number::Float { (index * 37 % 64 + 1) as f64 / 64.0 } else { index as f64 }
}

/// How [`datum`] is printed.
pub(super) fn describe_data(number: Number) -> &'static str {
    if number == Number::Float { "numbers from 1/64 to 1" } else { "0,1,2 and so on" }
}

/// The colour of a texture at coordinates from 0 to 1.
pub(super) fn texel(guess: Guess, [u, v, w]: [f32; 3]) -> [f32; 4] {
    let is_light = ((8.0 * u) as u32 + (8.0 * v) as u32).is_multiple_of(2);
    let blue = if is_light { 1.0 - w / 4.0 } else { w / 4.0 };
    [u, v, blue, if guess.has_holes && !is_light { 0.0 } else { 1.0 }]
}

/// Values as `--uniform` takes them.
pub(super) fn spell(values: &[f64]) -> String {
    let spell = |&value: &f64| match value.fract() == 0.0 {
        true => value.to_string(),
        false => (value as f32).to_string(),
    };
    Vec::from_iter(values.iter().map(spell)).join(",")
}
