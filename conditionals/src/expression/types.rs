//! The types of CEL's operators and functions, as far as expressions may use them.

use std::fmt;

use cel::common::ast::operators as op;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Type {
    Bool,
    Int,
    Double,
    String,
    List(Box<Type>),
}

pub(super) const FUNCTIONS: [&str; 9] =
    ["contains", "startsWith", "endsWith", "matches", "size", "int", "double", "string", "has"];

impl Type {
    fn is_number(&self) -> bool {
        matches!(self, Self::Int | Self::Double)
    }

    pub(super) fn is_comparable_with(&self, other: &Self) -> bool {
        self == other || (self.is_number() && other.is_number())
    }

    /// The result of a call, if it takes such arguments. A method's receiver is the first.
    pub(super) fn of_call(function: &str, arguments: &[Self]) -> Option<Self> {
        use Type::{Bool, Double, Int, List, String};
        Some(match (function, arguments) {
            (op::LOGICAL_AND | op::LOGICAL_OR, [Bool, Bool]) | (op::LOGICAL_NOT, [Bool]) => Bool,
            (op::CONDITIONAL, [Bool, then, otherwise]) if then == otherwise => then.clone(),
            (op::EQUALS | op::NOT_EQUALS, [a, b]) if a.is_comparable_with(b) => Bool,
            (
                op::LESS | op::LESS_EQUALS | op::GREATER | op::GREATER_EQUALS,
                [a @ (Int | Double | String), b],
            ) if a.is_comparable_with(b) => Bool,
            (op::IN, [item, List(items)]) if item.is_comparable_with(items) => Bool,
            (op::ADD, [String, String]) => String,
            (op::ADD | op::SUBSTRACT | op::MULTIPLY | op::DIVIDE, [a, b])
                if a == b && a.is_number() =>
            {
                a.clone()
            }
            (op::MODULO, [Int, Int]) | ("size", [String | List(_)]) => Int,
            (op::NEGATE, [number @ (Int | Double)]) => number.clone(),
            ("contains" | "startsWith" | "endsWith" | "matches", [String, String]) => Bool,
            ("int", [Int | Double | String]) => Int,
            ("double", [Int | Double | String]) => Double,
            ("string", [Int | Double | String]) => String,
            _ => return None,
        })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Double => "double",
            Self::String => "string",
            Self::List(items) => return write!(f, "list of {items}"),
        })
    }
}
