//! `hbase-site.xml` as a config file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use balancer_core::Config;

use super::properties::{self, Entry, Property};
use super::values::{Reader, Settings};
use super::{apply::Surroundings, keys};
use crate::config_file::ConfigFile;
use crate::error::Error;
use crate::format::Format;
use crate::source::Source;
use crate::text::read_text;

/// The most files that one site file may bring in, itself included. It also ends a cycle.
const MAX_FILES: usize = 100;

/// Whether a config file is named like an `hbase-site.xml`, or a copy such as `hbase-site.xml.1`.
pub fn is_site(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    Format::of(file).is_none() && name.contains(".xml")
}

/// Lays the settings in an `hbase-site.xml` over `base`. `hour` is the hour at the master.
pub fn read_site(file: &Path, base: Config, hour: Option<u32>) -> Result<ConfigFile, Error> {
    SiteFile::read(file)?.config(base, hour)
}

/// An `hbase-site.xml` as it was read. What it means depends on the profile and the hour.
#[derive(Debug, Clone)]
pub struct SiteFile {
    file: PathBuf,
    settings: Settings,
    rules: Option<String>,
    warnings: Vec<Error>,
}

impl SiteFile {
    /// A heterogeneous rules file is read from its local path, or else from beside `file`.
    pub fn read(file: &Path) -> Result<Self, Error> {
        let mut site = Site::default();
        site.read(file)?;
        let settings: Settings = site.pairs.into_iter().collect();
        let named = Reader::new(&settings).text(keys::RULES_FILE);
        let named = named.map_err(|error| Source::opaque(file).blame(&error))?;
        let rules = named.map(|named| read_rules(file, &named)).transpose()?;
        Ok(Self { file: file.to_owned(), settings, rules, warnings: site.warnings })
    }

    /// Lays the settings over `base`. `hour` is the hour at the master.
    pub fn config(&self, base: Config, hour: Option<u32>) -> Result<ConfigFile, Error> {
        let source = Source::opaque(&self.file);
        let surroundings = Surroundings { hour, rules_file: self.rules.as_deref() };
        let mapped =
            self.settings.apply(base, surroundings).map_err(|error| source.blame(&error))?;
        let mut warnings = self.warnings.clone();
        warnings.extend(mapped.warnings.into_iter().map(|warning| Error::new(&self.file, warning)));
        Ok(ConfigFile { config: mapped.config, source, warnings })
    }
}

fn read_rules(site: &Path, named: &str) -> Result<String, Error> {
    let local = local_path(site, named);
    let copy = site.with_file_name(local.file_name().unwrap_or_default());
    let Some(found) = [&local, &copy].into_iter().find(|path| path.is_file()) else {
        let problem = format!(
            "{}: the rules file {named:?} is not on this machine, and without it every server \
             would get an equal share. Copy it to {copy:?}.",
            keys::RULES_FILE
        );
        return Err(Error::new(site, problem));
    };
    read_text(found)
}

fn local_path(site: &Path, named: &str) -> PathBuf {
    let path = named.strip_prefix("file://").or(named.strip_prefix("file:")).unwrap_or(named);
    site.parent().unwrap_or(site).join(path)
}

#[derive(Default)]
struct Site {
    pairs: Vec<(String, String)>,
    /// Keys marked `final`, which no later property changes.
    fixed: BTreeSet<String>,
    files: usize,
    warnings: Vec<Error>,
}

impl Site {
    fn read(&mut self, file: &Path) -> Result<(), Error> {
        self.files += 1;
        if self.files > MAX_FILES {
            let problem = format!("more than {MAX_FILES} includes. Does a file include itself?");
            return Err(Error::new(file, problem));
        }
        self.take(file, properties::parse(file, &read_text(file)?)?)
    }

    fn take(&mut self, file: &Path, entries: Vec<Entry>) -> Result<(), Error> {
        for entry in entries {
            match entry {
                Entry::Property(property) => self.set(file, property),
                Entry::Include { href, fallback } => {
                    let included = local_path(file, &href);
                    match fallback {
                        Some(fallback) if !included.exists() => self.take(file, fallback)?,
                        _ => self.read(&included)?,
                    }
                }
            }
        }
        Ok(())
    }

    fn set(&mut self, file: &Path, Property { name, value, is_final }: Property) {
        match value {
            Some(value) if !self.fixed.contains(&name) => self.pairs.push((name.clone(), value)),
            None if keys::concerns_balancing(&name) => {
                let warning =
                    format!("{name:?} has no <value>, so it is ignored, here and in HBase");
                self.warnings.push(Error::new(file, warning));
            }
            _ => {}
        }
        if is_final {
            self.fixed.insert(name);
        }
    }
}
