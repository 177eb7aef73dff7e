//! The properties in one of Hadoop's XML files. As in Hadoop, it does not matter what elements
//! stand around them, or whether any do.

use std::path::Path;

use quick_xml::Reader;
use quick_xml::errors::SyntaxError;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};

use crate::error::Error;
use crate::hbase::xml::line_at;

/// What a file holds, in its order.
pub(super) enum Entry {
    Property(Property),
    /// `xi:include`, with the entries of its fallback if it has one.
    Include {
        href: String,
        fallback: Option<Vec<Entry>>,
    },
}

#[derive(Default)]
pub(super) struct Property {
    pub(super) name: String,
    pub(super) value: Option<String>,
    pub(super) is_final: bool,
}

/// A fallback may hold an include with a fallback of its own.
const MAX_INCLUDE_DEPTH: usize = 100;

pub(super) fn parse(file: &Path, text: &str) -> Result<Vec<Entry>, Error> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut parser = Parser::default();
    let refuse = |offset: u64, problem: String| {
        let line = line_at(text.trim_end(), offset as usize);
        Error::at(file, line, format!("{problem}. Copy the whole of the master's hbase-site.xml."))
    };
    loop {
        let taken = match reader.read_event() {
            Ok(Event::Eof) => break,
            Ok(event) => parser.take(event),
            Err(quick_xml::Error::Syntax(cause)) if cause != SyntaxError::InvalidBangMarkup => {
                return Err(refuse(reader.error_position(), CUT_OFF.to_owned()));
            }
            Err(cause) => {
                let problem = format!("this XML can't be read: {cause}");
                return Err(refuse(reader.error_position(), problem));
            }
        };
        taken.map_err(|problem| refuse(reader.buffer_position(), problem))?;
    }
    if parser.depth > 0 {
        return Err(refuse(reader.buffer_position(), CUT_OFF.to_owned()));
    }
    if parser.entries.is_empty() && !parser.has_configuration {
        let problem = "this is no hbase-site.xml: it has no <configuration> and no <property>";
        return Err(Error::new(file, problem));
    }
    Ok(parser.entries)
}

const CUT_OFF: &str = "it is cut off: the XML ends before its last closing tag";

#[derive(Default)]
struct Parser {
    entries: Vec<Entry>,
    /// The includes that are open, the innermost last.
    includes: Vec<(String, Option<Vec<Entry>>)>,
    property: Option<Property>,
    /// The text since the last `<name>`, `<value>` or `<final>`.
    text: String,
    depth: usize,
    has_configuration: bool,
}

impl Parser {
    fn take(&mut self, event: Event<'_>) -> Result<(), String> {
        match event {
            Event::Start(tag) => {
                self.depth += 1;
                self.start(&tag)?;
            }
            Event::End(tag) => {
                self.depth -= 1;
                self.end(tag.local_name().into_inner());
            }
            Event::Text(text) => self.text.push_str(&text),
            Event::CData(text) => self.text.push_str(&text),
            Event::GeneralRef(entity) => self.entity(&entity)?,
            _ => {}
        }
        Ok(())
    }

    fn start(&mut self, tag: &BytesStart<'_>) -> Result<(), String> {
        match tag.local_name().into_inner() {
            "configuration" => self.has_configuration = true,
            "property" => {
                self.property = Some(Property {
                    name: attribute(tag, "name")?.unwrap_or_default(),
                    value: attribute(tag, "value")?,
                    is_final: attribute(tag, "final")?.is_some_and(|is_final| is_final == "true"),
                });
            }
            "name" | "value" | "final" => self.text.clear(),
            "include" if self.includes.len() == MAX_INCLUDE_DEPTH => {
                return Err(format!("includes are nested more than {MAX_INCLUDE_DEPTH} deep"));
            }
            "include" => self.includes.push((attribute(tag, "href")?.unwrap_or_default(), None)),
            "fallback" => {
                if let Some((_, fallback)) = self.includes.last_mut() {
                    fallback.get_or_insert_default();
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, element: &str) {
        match (element, &mut self.property) {
            ("name", Some(property)) => self.text.trim().clone_into(&mut property.name),
            ("value", Some(property)) => property.value = Some(self.text.clone()),
            ("final", Some(property)) => property.is_final = self.text.trim() == "true",
            ("property", _) => {
                if let Some(property) = self.property.take().filter(|p| !p.name.is_empty()) {
                    self.add(Entry::Property(property));
                }
            }
            ("include", _) => {
                if let Some((href, fallback)) = self.includes.pop().filter(|i| !i.0.is_empty()) {
                    self.add(Entry::Include { href, fallback });
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, entry: Entry) {
        match self.includes.last_mut() {
            Some((_, Some(fallback))) => fallback.push(entry),
            _ => self.entries.push(entry),
        }
    }

    fn entity(&mut self, entity: &BytesRef<'_>) -> Result<(), String> {
        let name: &str = entity;
        if let Ok(Some(character)) = entity.resolve_char_ref() {
            self.text.push(character);
        } else if let Some(text) = resolve_xml_entity(name) {
            self.text.push_str(text);
        } else if self.property.is_some() {
            // It is an error only in a value that is read, and that error will show it.
            self.text.extend(["&", name, ";"]);
        } else {
            return Err(format!("the entity &{name}; may hold properties, and is not followed"));
        }
        Ok(())
    }
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Result<Option<String>, String> {
    let unreadable = |cause: quick_xml::Error| format!("this XML can't be read: {cause}");
    match tag.try_get_attribute(name).map_err(|cause| unreadable(cause.into()))? {
        Some(found) => {
            let value = found.normalized_value(quick_xml::XmlVersion::Implicit1_0);
            Ok(Some(value.map_err(unreadable)?.into_owned()))
        }
        None => Ok(None),
    }
}
