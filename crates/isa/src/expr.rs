//! Integer expressions, with the operators and precedence of LLVM's assembler.

use crate::AsmError;
use crate::text::lexer::{Cursor, Kind, Token, tokenize};

/// The deepest nesting of parentheses and unary operators.
const MAX_DEPTH: usize = 64;

/// An expression over integers and symbols.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expr(Node);

/// A symbol in an [`Expr`]. The current address is the symbol `.`; `1b` and `1f` are symbols too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// The name, without quotes.
    pub name: String,
    /// What follows the first `@`, in lower case, such as `rel32@lo`.
    pub relocation: Option<String>,
}

/// Why an [`Expr`] has no value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EvalError {
    /// The caller knows no value for this symbol.
    #[error("`{0}` is not defined")]
    Undefined(String),
    /// The right side of `/` or `%` is zero.
    #[error("division by zero")]
    DivisionByZero,
    /// A function other than `max`, `or` and `alignto`.
    #[error("the function `{0}` cannot be evaluated")]
    UnknownFunction(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Node {
    Number(i64),
    Symbol(Symbol),
    Binary(&'static str, Box<[Node; 2]>),
    Call(String, Vec<Node>),
}

/// Binary operators, loosest first.
const PRECEDENCE: [&[&str]; 5] = [
    &["&&"],
    &["==", "!=", "<", "<=", ">", ">="],
    &["+", "-"],
    &["|", "^", "&"],
    &["*", "/", "%", "<<", ">>"],
];

impl Expr {
    /// Parses the whole of `text`.
    pub fn parse(text: &str) -> Result<Self, AsmError> {
        let tokens = tokenize(text)?;
        let mut cursor = Cursor::new(&tokens);
        let expr = Self::take(&mut cursor)?;
        if cursor.at_end() { Ok(expr) } else { Err(cursor.expected("an operator")) }
    }

    /// The value, with wrapping arithmetic. `symbols` applies any relocation.
    pub fn evaluate(&self, symbols: &dyn Fn(&Symbol) -> Option<i64>) -> Result<i64, EvalError> {
        self.0.evaluate(symbols)
    }

    /// Every symbol in the expression, from left to right.
    pub fn symbols(&self) -> Vec<&Symbol> {
        let (mut found, mut pending) = (Vec::new(), vec![&self.0]);
        while let Some(node) = pending.pop() {
            match node {
                Node::Number(_) => {}
                Node::Symbol(symbol) => found.push(symbol),
                Node::Binary(_, sides) => pending.extend(sides.iter().rev()),
                Node::Call(_, arguments) => pending.extend(arguments.iter().rev()),
            }
        }
        found
    }

    pub(crate) fn take(cursor: &mut Cursor) -> Result<Self, AsmError> {
        binary(cursor, 0, 0).map(Self)
    }

    /// Takes no binary operator outside parentheses, so that `|1|` can be an absolute value.
    pub(crate) fn take_primary(cursor: &mut Cursor) -> Result<Self, AsmError> {
        primary(cursor, 0).map(Self)
    }
}

impl Node {
    fn evaluate(&self, symbols: &dyn Fn(&Symbol) -> Option<i64>) -> Result<i64, EvalError> {
        match self {
            Self::Number(value) => Ok(*value),
            Self::Symbol(symbol) => {
                symbols(symbol).ok_or_else(|| EvalError::Undefined(symbol.name.clone()))
            }
            Self::Binary(operator, sides) => {
                apply(operator, sides[0].evaluate(symbols)?, sides[1].evaluate(symbols)?)
            }
            Self::Call(name, arguments) => {
                let values = arguments.iter().map(|argument| argument.evaluate(symbols));
                call(name, &values.collect::<Result<Vec<_>, _>>()?)
            }
        }
    }
}

fn apply(operator: &str, a: i64, b: i64) -> Result<i64, EvalError> {
    let shift = u32::try_from(b).unwrap_or(u32::MAX);
    Ok(match operator {
        "/" | "%" if b == 0 => return Err(EvalError::DivisionByZero),
        "/" => a.wrapping_div(b),
        "%" => a.wrapping_rem(b),
        "*" => a.wrapping_mul(b),
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "<<" => a.unbounded_shl(shift),
        ">>" => (a as u64).unbounded_shr(shift) as i64,
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "||" => i64::from(a != 0 || b != 0),
        "&&" => i64::from(a != 0 && b != 0),
        "!" => i64::from(b == 0),
        // A true comparison has every bit set.
        "==" => -i64::from(a == b),
        "!=" => -i64::from(a != b),
        "<" => -i64::from(a < b),
        "<=" => -i64::from(a <= b),
        ">" => -i64::from(a > b),
        _ => -i64::from(a >= b),
    })
}

fn call(name: &str, arguments: &[i64]) -> Result<i64, EvalError> {
    match (name, arguments) {
        ("max", _) => Ok(arguments.iter().fold(i64::MIN, |a, &b| a.max(b))),
        // With accumulator registers, the total depends on the chip.
        ("totalnumvgprs", &[0, vgprs]) => Ok(vgprs),
        ("or", _) => Ok(arguments.iter().fold(0, |a, b| a | b)),
        ("alignto", &[value, step]) => {
            Ok(apply("/", value.wrapping_add(step).wrapping_sub(1), step)?.wrapping_mul(step))
        }
        _ => Err(EvalError::UnknownFunction(name.to_owned())),
    }
}

/// The next binary operator with its level. `||` is two tokens, as `|v0||` never occurs.
fn operator(cursor: &Cursor) -> Option<(usize, &'static str)> {
    if cursor.peek().is("|") && cursor.ahead(1).is("|") {
        return Some((0, "||"));
    }
    let text = cursor.peek().text;
    (1..).zip(PRECEDENCE).find_map(|(level, all)| Some((level, *all.iter().find(|o| **o == text)?)))
}

fn binary(cursor: &mut Cursor, loosest: usize, depth: usize) -> Result<Node, AsmError> {
    let mut left = primary(cursor, depth)?;
    while let Some((level, operator)) = operator(cursor).filter(|&(level, _)| level >= loosest) {
        if !cursor.eat_pair("|", "|") {
            cursor.take();
        }
        left = Node::Binary(operator, Box::new([left, binary(cursor, level + 1, depth)?]));
    }
    Ok(left)
}

fn primary(cursor: &mut Cursor, depth: usize) -> Result<Node, AsmError> {
    let before = *cursor;
    let token = cursor.take();
    if depth == MAX_DEPTH {
        return Err(token.error(format!("an expression may nest at most {MAX_DEPTH} deep")));
    }
    let mut unary = |operator, left| {
        Ok(Node::Binary(operator, Box::new([Node::Number(left), primary(cursor, depth + 1)?])))
    };
    match (token.kind, token.text) {
        (_, "-") => unary("-", 0),
        (_, "+") => unary("+", 0),
        (_, "!") => unary("!", 0),
        (_, "~") => unary("^", -1),
        (_, "(") => {
            let inner = binary(cursor, 0, depth + 1)?;
            cursor.expect(")").map(|()| inner)
        }
        (Kind::Number, text) if !is_numbered_label(text) => integer(token).map(Node::Number),
        (Kind::Name, name) if cursor.eat("(") => {
            let mut arguments = vec![binary(cursor, 0, depth + 1)?];
            while cursor.eat(",") {
                arguments.push(binary(cursor, 0, depth + 1)?);
            }
            cursor.expect(")").map(|()| Node::Call(name.to_owned(), arguments))
        }
        (Kind::Name | Kind::Quoted | Kind::Number, name) => {
            let relocated = cursor.peek().kind == Kind::Relocation;
            let relocation = relocated.then(|| cursor.take().text[1..].to_ascii_lowercase());
            Ok(Node::Symbol(Symbol { name: name.trim_matches('"').to_owned(), relocation }))
        }
        _ => Err(before.expected("an integer or a symbol")),
    }
}

fn is_numbered_label(text: &str) -> bool {
    text.strip_suffix(['b', 'f']).is_some_and(|digits| digits.bytes().all(|b| b.is_ascii_digit()))
}

fn integer(token: Token) -> Result<i64, AsmError> {
    let (digits, radix) = match token.text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&token.text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&token.text[2..], 2),
        [b'0', ..] => (token.text, 8),
        _ => (token.text, 10),
    };
    u64::from_str_radix(digits, radix)
        .map(u64::cast_signed)
        .map_err(|_| token.error(format!("`{}` is not an integer of up to 64 bits", token.text)))
}
