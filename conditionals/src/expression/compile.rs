//! Checks an expression, and takes it apart into what depends on the region, on the server, and on
//! both. Each part can then be evaluated once for each distinct input.

use std::{fmt, str::FromStr, sync::Arc};

use balancer_core::did_you_mean;
use cel::common::ast::{CallExpr, Expr, IdedExpr, LiteralValue, SourceInfo, operators};
use regex_lite::Regex;
use serde::Deserialize;

use super::attribute::{Attribute, OfRegion, OfServer};
use super::types::{FUNCTIONS, Type};

const MAX_LENGTH: usize = 2000;
const MAX_DEPTH: u16 = 32;
const MAX_PATTERN_BYTES: usize = 20_000;
/// The parser recurses deeply even for little nesting, and a caller's stack may be small.
const PARSER_STACK_BYTES: usize = 64 << 20;

/// The function that takes the place of `matches`, with the number of a compiled pattern.
pub(super) const MATCHES: &str = "matches_pattern";

/// A boolean expression in CEL, over a `region` and a `server`. It has no loops and no I/O.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Expression(pub(super) Arc<Compiled>);

#[derive(Debug, Default)]
pub(super) struct Compiled {
    source: String,
    pub(super) of_region: Part<OfRegion>,
    pub(super) of_server: Part<OfServer>,
    /// The whole, with variables in place of the terms of both parts.
    pub(super) rest: IdedExpr,
    pub(super) patterns: Vec<Regex>,
    /// The nodes of the whole: what one evaluation costs at most.
    pub(super) size: usize,
    /// The text and the numbers in it.
    literals: (Vec<String>, Vec<f64>),
}

/// The largest subexpressions that read the region alone, or the server alone. Each attribute and
/// each term comes with the variable that stands for it.
#[derive(Debug)]
pub(super) struct Part<A> {
    pub(super) attributes: Vec<(String, A)>,
    pub(super) terms: Vec<(String, IdedExpr)>,
}

impl<A> Default for Part<A> {
    fn default() -> Self {
        Self { attributes: Vec::new(), terms: Vec::new() }
    }
}

/// What a subexpression reads.
#[derive(Clone, Copy, Default, PartialEq)]
struct Reads {
    region: bool,
    server: bool,
}

struct Compiler<'a> {
    places: &'a SourceInfo,
    compiled: Compiled,
}

impl Expression {
    pub(crate) fn reads_rates(&self) -> bool {
        self.0.of_region.attributes.iter().any(|(_, attribute)| attribute.is_rate())
    }

    /// The text in it, and the numbers.
    pub fn literals(&self) -> (&[String], &[f64]) {
        (&self.0.literals.0, &self.0.literals.1)
    }

    /// The labels that it reads.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.0.of_server.attributes.iter().filter_map(|(_, attribute)| match attribute {
            OfServer::Label(label) | OfServer::HasLabel(label) => Some(label.as_str()),
            _ => None,
        })
    }

    /// The named loads that it reads.
    pub fn loads(&self) -> impl Iterator<Item = &str> {
        self.0.of_region.attributes.iter().filter_map(|(_, attribute)| match attribute {
            OfRegion::NamedLoad(load) => Some(load.as_str()),
            _ => None,
        })
    }
}

impl FromStr for Expression {
    type Err = String;

    fn from_str(source: &str) -> Result<Self, String> {
        if source.len() > MAX_LENGTH {
            return Err(format!("the expression is longer than the limit of {MAX_LENGTH} bytes"));
        }
        let compiled = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new()
                .stack_size(PARSER_STACK_BYTES)
                .spawn_scoped(scope, || compile(source));
            let thread =
                thread.map_err(|cause| format!("the expression can't be compiled: {cause}"))?;
            thread.join().unwrap_or_else(|_| Err("the expression is not valid CEL".into()))
        });
        compiled.map(|compiled| Self(Arc::new(compiled)))
    }
}

impl TryFrom<String> for Expression {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        source.parse()
    }
}

/// On one line, and with no control character.
impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words: Vec<_> = self.0.source.split_whitespace().collect();
        for character in words.join(" ").chars() {
            match character {
                '\'' | '"' | '\\' => write!(f, "{character}")?,
                _ => write!(f, "{}", character.escape_debug())?,
            }
        }
        Ok(())
    }
}

fn compile(source: &str) -> Result<Compiled, String> {
    let parser = cel::parser::Parser::new().max_recursion_depth(MAX_DEPTH);
    let (mut whole, places) =
        parser.parse_with_source_info(source).map_err(|errors| match errors.errors.first() {
            Some(error) => at_place(
                error.pos.0,
                error.pos.1,
                &error.msg.escape_debug().to_string().replace("\\'", "'"),
            ),
            None => "the expression is not valid CEL".into(),
        })?;
    let mut compiler = Compiler {
        places: &places,
        compiled: Compiled { source: source.into(), ..Compiled::default() },
    };
    let (found, reads) = compiler.check(&mut whole, 0)?;
    if found != Type::Bool {
        return Err(format!("`when` must be true or false, but this is a {found}"));
    }
    compiler.extract(&mut whole, reads);
    Ok(Compiled { rest: whole, ..compiler.compiled })
}

fn at_place(line: isize, column: isize, message: &str) -> String {
    let line = if line > 1 { format!("line {line}, ") } else { String::new() };
    format!("`when`, {line}column {}: {}", column.max(1), message.trim_end_matches('.'))
}

/// The names of `a.b['c']`, if the expression is of that form.
fn path(expression: &Expr) -> Option<Vec<&str>> {
    let (operand, last) = match expression {
        Expr::Ident(name) => return Some(vec![name]),
        Expr::Select(select) => (&*select.operand, select.field.as_str()),
        Expr::Call(call) if call.func_name == operators::INDEX => {
            (call.args.first()?, text(call.args.get(1)?)?)
        }
        _ => return None,
    };
    Some([path(&operand.expr)?, vec![last]].concat())
}

/// The place where a path starts.
fn first_id(path: &IdedExpr) -> u64 {
    match &path.expr {
        Expr::Select(select) => first_id(&select.operand),
        _ => path.id,
    }
}

fn text(expression: &IdedExpr) -> Option<&str> {
    match &expression.expr {
        Expr::Literal(LiteralValue::String(text)) => Some(text.inner()),
        _ => None,
    }
}

/// The attribute that the expression is, if it is one.
fn attribute(expression: &Expr) -> Option<Result<Attribute, String>> {
    let has_label = |label: &str| Ok(Attribute::Server(OfServer::HasLabel(label.into())));
    match expression {
        Expr::Select(select) if select.test => Some(match path(expression).as_deref() {
            Some(["server", "labels", label]) => has_label(label),
            _ => Err("`has` is for labels, as in `has(server.labels.disk)`".into()),
        }),
        Expr::Call(call)
            if call.func_name == operators::IN
                && path(&call.args.get(1)?.expr)? == ["server", "labels"] =>
        {
            Some(has_label(text(call.args.first()?)?))
        }
        _ => Some(Attribute::at(&path(expression)?)),
    }
}

impl Compiler<'_> {
    fn error(&self, id: u64, message: &str) -> String {
        let offset = self.places.offset_for(id).map_or(0, |(start, _)| start as usize);
        let before = self.compiled.source.get(..offset).unwrap_or_default();
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count();
        at_place(1 + before.matches('\n').count() as isize, 1 + column as isize, message)
    }

    /// Finds the type, and puts variables in place of attributes and of terms.
    fn check(&mut self, node: &mut IdedExpr, depth: u16) -> Result<(Type, Reads), String> {
        self.compiled.size += 1;
        if depth > MAX_DEPTH {
            return Err(self.error(
                node.id,
                &format!("the expression nests deeper than the limit of {MAX_DEPTH}"),
            ));
        }
        if let Some(attribute) = attribute(&node.expr) {
            let attribute = attribute.map_err(|why| self.error(first_id(node), &why))?;
            return Ok(self.bind(node, attribute));
        }
        let id = node.id;
        match &mut node.expr {
            Expr::Literal(literal) => Ok((self.literal(id, literal)?, Reads::default())),
            Expr::Call(call) => self.call(id, call, depth),
            Expr::List(list) => {
                let (types, reads) = self.operands(list.elements.iter_mut().collect(), depth)?;
                match types
                    .first()
                    .filter(|first| types.iter().all(|other| other.is_comparable_with(first)))
                {
                    Some(items) => Ok((Type::List(Box::new(items.clone())), reads)),
                    None => Err(self.error(id, "a list needs items, all of one type")),
                }
            }
            Expr::Comprehension(_) => {
                Err(self.error(id, "loops are not allowed. Use `in`, `&&` or `||`"))
            }
            _ => Err(self.error(id, "maps, and fields of other values, are not supported")),
        }
    }

    fn bind(&mut self, node: &mut IdedExpr, attribute: Attribute) -> (Type, Reads) {
        let Compiled { of_region, of_server, .. } = &mut self.compiled;
        let variable = format!("a{}", of_region.attributes.len() + of_server.attributes.len());
        node.expr = Expr::Ident(variable.clone());
        let found = (
            attribute.value_type(),
            Reads {
                region: matches!(attribute, Attribute::Region(_)),
                server: matches!(attribute, Attribute::Server(_)),
            },
        );
        match attribute {
            Attribute::Region(attribute) => of_region.attributes.push((variable, attribute)),
            Attribute::Server(attribute) => of_server.attributes.push((variable, attribute)),
        }
        found
    }

    fn literal(&mut self, id: u64, literal: &LiteralValue) -> Result<Type, String> {
        let (texts, numbers) = &mut self.compiled.literals;
        match literal {
            LiteralValue::Boolean(_) => Ok(Type::Bool),
            LiteralValue::Int(number) => {
                numbers.push(*number.inner() as f64);
                Ok(Type::Int)
            }
            LiteralValue::Double(number) => {
                numbers.push(*number.inner());
                Ok(Type::Double)
            }
            LiteralValue::String(text) => {
                texts.push(text.inner().into());
                Ok(Type::String)
            }
            _ => Err(self.error(id, "use text, a number, true or false. An absent label is ''")),
        }
    }

    fn call(&mut self, id: u64, call: &mut CallExpr, depth: u16) -> Result<(Type, Reads), String> {
        let name = call.func_name.clone();
        let is_method = matches!(name.as_str(), "contains" | "startsWith" | "endsWith");
        if name.starts_with(char::is_alphabetic) && !FUNCTIONS.contains(&name.as_str()) {
            let fix = did_you_mean(&name, FUNCTIONS)
                .unwrap_or(format!("There are {}", FUNCTIONS.join(", ")));
            return Err(self.error(id, &format!("there is no function {name:?}. {fix}")));
        } else if is_method && call.target.is_none() {
            return Err(self.error(id, &format!("write it as `TEXT.{name}(OTHER)`")));
        } else if !is_method && let Some(receiver) = call.target.take() {
            call.args.insert(0, *receiver);
        }
        let operands = call.target.as_deref_mut().into_iter().chain(&mut call.args).collect();
        let (types, reads) = self.operands(operands, depth)?;
        let Some(result) = Type::of_call(&name, &types) else {
            let words: Vec<_> = types.iter().map(Type::to_string).collect();
            let hint = if types.contains(&Type::Int) && types.contains(&Type::Double) {
                ". Write a whole number as in 2.0"
            } else {
                ""
            };
            let name = name.replace(['_', '@'], "");
            return Err(
                self.error(id, &format!("`{name}` can't take {}{hint}", words.join(" and ")))
            );
        };
        if name == "matches" {
            self.compile_pattern(id, call)?;
        }
        Ok((result, reads))
    }

    /// The interpreter would compile the pattern anew for every region.
    fn compile_pattern(&mut self, id: u64, call: &mut CallExpr) -> Result<(), String> {
        let pattern = text(&call.args[1])
            .ok_or_else(|| self.error(id, "the pattern must be plain text in quotes"))?;
        let compiled = regex_lite::RegexBuilder::new(pattern).size_limit(MAX_PATTERN_BYTES).build();
        let compiled = compiled.map_err(|cause| {
            self.error(id, &format!("{pattern:?} is not a regular expression: {cause}"))
        })?;
        self.compiled.size += pattern.len() / 4;
        call.args[1].expr =
            Expr::Literal(LiteralValue::Int((self.compiled.patterns.len() as i64).into()));
        call.func_name = MATCHES.into();
        self.compiled.patterns.push(compiled);
        Ok(())
    }

    /// Where operands together read both the region and the server, each that reads one is a term.
    fn operands(
        &mut self,
        mut operands: Vec<&mut IdedExpr>,
        depth: u16,
    ) -> Result<(Vec<Type>, Reads), String> {
        let (mut found, mut all) = (Vec::new(), Reads::default());
        for operand in &mut operands {
            let (value_type, reads) = self.check(operand, depth + 1)?;
            all = Reads { region: all.region || reads.region, server: all.server || reads.server };
            found.push((value_type, reads));
        }
        for (operand, (value_type, reads)) in
            operands.into_iter().zip(&found).filter(|_| all.region && all.server)
        {
            match (&mut operand.expr, value_type) {
                // A term is one plain value, so a list's items become terms each.
                (Expr::List(list), _) => {
                    for item in &mut list.elements {
                        self.extract(item, *reads);
                    }
                }
                (_, Type::List(_)) => {
                    return Err(self.error(operand.id, "write the list as `[A, B]`"));
                }
                _ => self.extract(operand, *reads),
            }
        }
        Ok((found.into_iter().map(|(value_type, _)| value_type).collect(), all))
    }

    fn extract(&mut self, node: &mut IdedExpr, reads: Reads) {
        let Compiled { of_region, of_server, .. } = &mut self.compiled;
        let variable = format!("t{}", of_region.terms.len() + of_server.terms.len());
        let terms = match reads {
            Reads { region: true, server: false } => &mut of_region.terms,
            Reads { region: false, server: true } => &mut of_server.terms,
            _ => return,
        };
        let term =
            std::mem::replace(node, IdedExpr { id: node.id, expr: Expr::Ident(variable.clone()) });
        terms.push((variable, term));
    }
}
