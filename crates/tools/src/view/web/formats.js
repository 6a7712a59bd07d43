// Writes registers as numbers. The names of the formats are those of `operands.rs`.

const scratchView = new DataView(new ArrayBuffer(8));

/** @type {(word: number) => number} */
function toFloat(word) {
  scratchView.setUint32(0, word);
  return scratchView.getFloat32(0);
}

/** @type {(bits: number) => number} */
function toHalf(bits) {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  const size = exponent === 31 ? (fraction ? NaN : Infinity) : exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24;
  return bits & 0x8000 ? -size : size;
}

/**
 * A float always has a point, an exponent or a name, so it never looks like an integer.
 * @type {(value: number) => string}
 */
function spellFloat(value) {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "NaN" : value > 0 ? "inf" : "-inf";
  if (value === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  if (Math.abs(value) >= 1e9 || Math.abs(value) < 1e-4) return value.toExponential().replace("+", "");
  return Number.isInteger(value) ? value.toFixed(1) : String(value);
}

/**
 * The fewest digits, from six, that give the same bits back.
 * @type {(word: number) => string}
 */
function spellSingle(word) {
  const value = toFloat(word);
  for (let digits = 6; value !== 0 && digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return spellFloat(short);
  }
  return spellFloat(value);
}

/** @type {(value: number) => string} */
const spellShort = (value) => spellFloat(value === 0 ? value : Number(value.toPrecision(5)));
/** @type {(word: number) => string} */
const hexDigits = (word) => word.toString(16).padStart(8, "0");
/** @type {(format: string) => (word: number) => string} */
const bothHalves = (format) => (word) => `${SPELLINGS[format](word)} | ${SPELLINGS[format](word >>> 16)}`;

/** @type {Record<string, (word: number) => string>} */
const SPELLINGS = {
  hex: (word) => `0x${hexDigits(word)}`,
  int: (word) => String(word | 0),
  uint: String,
  int16: (word) => String((word << 16) >> 16),
  uint16: (word) => String(word & 0xffff),
  float: spellSingle,
  half: (word) => spellShort(toHalf(word)),
  bfloat: (word) => spellShort(toFloat(word << 16)),
  ints: bothHalves("int16"),
  uints: bothHalves("uint16"),
  halves: bothHalves("half"),
  bfloats: bothHalves("bfloat"),
};

/**
 * One register, or a pair with its low word first.
 * @type {(words: number[], format: string) => string}
 */
export function spell([low, high], format) {
  if (high === undefined) return SPELLINGS[format](low);
  scratchView.setUint32(0, high);
  scratchView.setUint32(4, low);
  if (format === "float") return spellFloat(scratchView.getFloat64(0));
  if (format === "int") return String(scratchView.getBigInt64(0));
  if (format === "uint") return String(scratchView.getBigUint64(0));
  return format === "hex" ? `0x${hexDigits(high)}${hexDigits(low)}` : [low, high].map(SPELLINGS[format]).join(" | ");
}

/**
 * One format for words that no instruction gives a type.
 * @type {(words: number[]) => string}
 */
export function guessFormat(words) {
  /** @type {(word: number) => boolean} */
  const isOrdinary = (word) => Math.abs(toFloat(word)) > 1e-12 && Math.abs(toFloat(word)) < 1e12;
  /** @type {(word: number) => boolean} */
  const isSpecial = (word) => [0, 0x7f800000, 0x7fc00000].includes(word & 0x7fffffff);
  if (words.every((word) => Math.abs(word | 0) < 2 ** 23)) return "int";
  return words.some(isOrdinary) && words.every((word) => isOrdinary(word) || isSpecial(word)) ? "float" : "hex";
}
