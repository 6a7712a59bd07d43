//! Parses types, constants and operands.

use super::parser::{ParseResult, Parser};
use super::tokens::TokenKind;
use crate::attributes::Attributes;
use crate::bits::ones;
use crate::float_format::FloatFormat;
use crate::module::{Operand, ParseError, Value};
use crate::scalar::{LaneValue, Scalar};
use crate::types::Type;

/// The most scalars in one value.
const LARGEST: usize = 1 << 16;

#[rustfmt::skip]
const BEGINNINGS: &[&str] = &[
    "void", "half", "bfloat", "float", "double", "fp128", "x86_fp80", "ptr", "label", "metadata", "token",
    "true", "false", "null", "undef", "poison", "zeroinitializer", "none", "splat", "asm",
];
const EXPRESSIONS: &[&str] =
    &["getelementptr", "bitcast", "addrspacecast", "inttoptr", "ptrtoint", "trunc", "add", "sub"];

fn integer_width(word: &str) -> Option<u32> {
    word.strip_prefix('i')?.parse().ok()
}

pub(super) fn begins_type_or_value(word: &str) -> bool {
    BEGINNINGS.contains(&word) || EXPRESSIONS.contains(&word) || integer_width(word).is_some()
}

impl Parser<'_, '_> {
    pub(super) fn value_type(&mut self) -> ParseResult<Type> {
        // A typed pointer's named pointee is skipped: it does not matter, and may be recursive.
        let start = (self.rest, self.end);
        let is_pointee = self.peek().is_some_and(|token| token.kind == TokenKind::Local)
            && self.take().is_ok()
            && (self.is_at("*") || self.is_at("addrspace"));
        let mut parsed = Type::Void;
        if !is_pointee {
            (self.rest, self.end) = start;
            parsed = self.nested(Self::plain_type)?;
        }
        loop {
            if self.is_at("(") {
                self.skip()?;
            } else if self.is_at("*") || self.is_at("addrspace") {
                parsed = Type::Pointer(self.address_space()?);
                self.expect("*")?;
            } else {
                return Ok(parsed);
            }
        }
    }

    fn plain_type(&mut self) -> ParseResult<Type> {
        let (refusal, token) = (self.expected("a type that is supported"), self.take()?);
        Ok(match token.text {
            "void" | "label" | "metadata" | "token" | "opaque" => Type::Void,
            "half" => Type::Float(FloatFormat::Half),
            "bfloat" => Type::Float(FloatFormat::Bfloat),
            "float" => Type::Float(FloatFormat::Float),
            "double" => Type::Float(FloatFormat::Double),
            "ptr" => match self.address_space()? {
                7 => Type::FatPointer,
                9 => return Err(refusal),
                space => Type::Pointer(space),
            },
            "{" => Type::Struct(self.list("}", Self::value_type)?, false),
            "<" if self.eat("{") => {
                let fields = self.list("}", Self::value_type)?;
                self.expect(">").map(|()| Type::Struct(fields, true))?
            }
            "<" | "[" => {
                let count = self.number()?;
                self.expect("x")?;
                let element = Box::new(self.value_type()?);
                self.take()?;
                match token.text {
                    "[" => Type::Array(count, element),
                    _ if (1..=1024).contains(&count)
                        && element.count() == 1
                        && element.bits() > 0 =>
                    {
                        Type::Vector(count, element)
                    }
                    _ => return Err(refusal),
                }
            }
            _ if token.kind == TokenKind::Local => self.named_type(token)?,
            word => Type::Int(
                integer_width(word).filter(|bits| (1..=128).contains(bits)).ok_or(refusal)?,
            ),
        })
    }

    /// Parses a type that is small enough for an SSA value.
    pub(super) fn small_type(&mut self) -> ParseResult<Type> {
        let (refusal, parsed) =
            (self.expected(&format!("a type of at most {LARGEST} elements")), self.value_type()?);
        if parsed.count() > LARGEST { Err(refusal) } else { Ok(parsed) }
    }

    pub(super) fn operand(&mut self) -> ParseResult<Operand> {
        let value_type = self.small_type()?;
        self.value(value_type)
    }

    /// An operand of a call.
    pub(super) fn argument(&mut self) -> ParseResult<(Attributes, Operand)> {
        let is_metadata = self.is_at("metadata");
        let value_type = self.small_type()?;
        let start = self.end;
        if is_metadata {
            while !self.is_at(",") && !self.is_at(")") {
                self.skip()?;
            }
            let (value, span) = (Value::Elements(LaneValue::new()), start..self.end);
            return Ok((Attributes::default(), Operand { value_type, value, span }));
        }
        Ok((self.attributes()?, self.value(value_type)?))
    }

    pub(super) fn value(&mut self, value_type: Type) -> ParseResult<Operand> {
        let start = self.peek().map_or(self.end, |token| token.span.start);
        let value = self.nested(|parser| parser.plain_value(&value_type))?;
        let count = match &value {
            Value::Aggregate(members) => {
                members.iter().map(|member| member.value_type.count()).sum()
            }
            Value::Elements(elements) => elements.len(),
            _ => value_type.count(),
        };
        if count != value_type.count() {
            return Err(ParseError {
                span: start..self.end,
                message: "this constant does not fit its type".to_owned(),
            });
        }
        Ok(Operand { value_type, value, span: start..self.end })
    }

    fn plain_value(&mut self, value_type: &Type) -> ParseResult<Value> {
        if self.peek().is_some_and(|token| EXPRESSIONS.contains(&token.text)) {
            return Ok(Value::Expression(self.operation(true)?.into()));
        }
        let (refusal, token) = (self.expected("a value"), self.take()?);
        Ok(match (token.kind, token.text) {
            (TokenKind::Local, _) => Value::Local(self.values.number(token.name())),
            (TokenKind::Global, _) => Value::Global(self.resolved(token).to_owned()),
            (TokenKind::Number, text) => {
                Value::Splat(number(text, value_type).ok_or(refusal)?.into())
            }
            (TokenKind::Text, text) => Value::Elements(string(text).ok_or(refusal)?),
            (_, "true") => Value::Splat(true.into()),
            (_, "false" | "null" | "zeroinitializer" | "none") => Value::Splat(false.into()),
            (_, "undef" | "poison") => Value::Splat(Scalar::UNDEFINED),
            (_, "splat") => {
                self.expect("(")?;
                Value::Aggregate(vec![
                    self.list(")", Self::operand)?.pop().ok_or(refusal)?;
                    value_type.count()
                ])
            }
            (_, "<") if self.eat("{") => {
                let members = self.list("}", Self::operand)?;
                self.expect(">").map(|()| Value::Aggregate(members))?
            }
            (_, "<") => Value::Aggregate(self.list(">", Self::operand)?),
            (_, "[") => Value::Aggregate(self.list("]", Self::operand)?),
            (_, "{") => Value::Aggregate(self.list("}", Self::operand)?),
            _ => return Err(refusal),
        })
    }
}

fn number(text: &str, value_type: &Type) -> Option<u128> {
    let hexadecimal = text.split_once("0x").map(|parts| parts.1);
    match (value_type.float_format(), hexadecimal) {
        (Some(_), Some(digits)) if digits.starts_with(['H', 'R']) => {
            u128::from_str_radix(&digits[1..], 16).ok()
        }
        (Some(format), Some(digits)) => {
            Some(format.narrowed(u64::from_str_radix(digits, 16).ok()?))
        }
        (Some(format), None) => Some(format.encode(text.parse().ok()?)),
        // In an `s0x` literal, the highest set bit is the sign.
        (None, Some(digits)) => u128::from_str_radix(digits, 16).ok().map(|bits| {
            match text.starts_with('s') && bits != 0 {
                true => bits | !ones(128 - bits.leading_zeros()),
                false => bits,
            }
        }),
        (None, None) => {
            text.parse().ok().or(text.parse::<i128>().ok().map(|number| number as u128))
        }
    }
    .map(|bits| bits & ones(value_type.bits()))
}

fn string(text: &str) -> Option<LaneValue> {
    let (mut rest, mut bytes) = (text.strip_prefix("c\"")?.strip_suffix('"')?, Vec::new());
    while let Some((plain, escape)) = rest.split_once('\\') {
        let (byte, length) = if escape.starts_with('\\') {
            (b'\\', 1)
        } else {
            (u8::from_str_radix(escape.get(..2)?, 16).ok()?, 2)
        };
        bytes.extend(plain.bytes().chain([byte]));
        rest = &escape[length..];
    }
    Some(bytes.into_iter().chain(rest.bytes()).map(Scalar::from).collect())
}
