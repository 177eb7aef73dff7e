//! A trace of loads: a row for each region, and a column for each interval.

use std::{fs::File, io::Read, path::Path};

use balancer_core::MAX_AMOUNT;
use balancer_io::{Error, read_text};
use flate2::read::MultiGzDecoder;
use thousands::Separable;

/// A trace may have any unit. Its mean region serves this many reads a second.
const MEAN_RATE: f64 = 1000.0;
/// A region with more than this share of a mean server's load needs a split, and no move helps.
const LARGEST_SHARE: f64 = 0.5;
const MAX_VALUES: usize = 100_000_000;
const MAX_UNZIPPED_BYTES: u64 = 1 << 30;
const SHAPE: &str = "A trace has a row of numbers for each region, with commas, semicolons or tabs \
                     between them, and no heading or names.";

/// At least one row. All have one length, and some have load.
#[derive(Debug)]
pub(crate) struct Trace {
    rows: Vec<Row>,
}

#[derive(Debug)]
struct Row {
    mean: f64,
    loads: Vec<f64>,
}

impl Trace {
    pub(crate) fn is_named_like_one(file: &Path) -> bool {
        has_extension(file, "csv") || has_extension(file, "gz")
    }

    pub(crate) fn read(file: &Path) -> Result<Self, Error> {
        let text = if has_extension(file, "gz") { unzip(file)? } else { read_text(file)? };
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(separator(&text))
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let (mut rows, mut record) = (Vec::<Row>::new(), csv::StringRecord::new());
        while reader.read_record(&mut record).map_err(|it| Error::new(file, it.to_string()))? {
            // A spreadsheet may write commas after the last number, and for an empty row.
            let empty_at_end =
                record.iter().rev().take_while(|cell| cell.trim().is_empty()).count();
            record.truncate(record.len() - empty_at_end);
            if record.is_empty() {
                continue;
            }
            let refuse = |problem| {
                let read = text.as_bytes().split_at(reader.position().byte() as usize).0;
                let breaks = read.trim_ascii_end().iter().filter(|&&byte| byte == b'\n').count();
                Error::at(file, breaks + 1, problem)
            };
            if (rows.len() + 1) * record.len() > MAX_VALUES {
                let limit = MAX_VALUES.separate_with_commas();
                return Err(refuse(format!("the numbers pass the limit of {limit}")));
            }
            let row = Row::parse(&record).map_err(refuse)?;
            if let Some(first) = rows.first().filter(|first| first.loads.len() != record.len()) {
                let (here, first) = (record.len(), first.loads.len());
                return Err(refuse(format!(
                    "this row has {here} numbers, and the first has {first}"
                )));
            }
            rows.push(row);
        }
        if rows.iter().all(|row| row.mean == 0.0) {
            return Err(Error::new(file, format!("it has no load.\n{SHAPE}")));
        }
        Ok(Self { rows })
    }

    /// Leaves out the regions that are too large for so many servers, and says how many they were.
    /// The rest are scaled to reads a second.
    pub(crate) fn fit(&mut self, servers: usize) -> Result<usize, String> {
        let mut means: Vec<f64> = self.rows.iter().map(|row| row.mean).collect();
        means.sort_by(f64::total_cmp);
        // From the smallest up, as subtracting the largest would leave mostly rounding error.
        let (mut total, mut kept) = (0.0, None);
        for (index, &mean) in means.iter().enumerate() {
            total += mean;
            if mean > 0.0 && mean <= LARGEST_SHARE * total / servers as f64 {
                kept = Some((index + 1, mean, total));
            }
        }
        let Some((count, largest, total)) = kept else {
            return Err(format!(
                "the trace has too few regions with load for {servers} servers: each would take \
                 over half a server. Use fewer servers."
            ));
        };
        self.rows.retain(|row| row.mean <= largest);
        let scale = MEAN_RATE * count as f64 / total;
        for row in &mut self.rows {
            row.mean *= scale;
            row.loads.iter_mut().for_each(|load| *load *= scale);
        }
        Ok(means.len() - count)
    }

    pub(crate) fn regions(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn intervals(&self) -> usize {
        self.rows[0].loads.len()
    }

    pub(crate) fn mean(&self, row: usize) -> f64 {
        self.rows[row].mean
    }

    /// A region's load in one interval, over its mean.
    pub(crate) fn factor(&self, row: usize, interval: usize) -> f64 {
        let Row { mean, loads } = &self.rows[row];
        if *mean > 0.0 { loads[interval] / mean } else { 0.0 }
    }
}

impl Row {
    fn parse(record: &csv::StringRecord) -> Result<Self, String> {
        let mut loads = Vec::with_capacity(record.len());
        for (cell, column) in record.iter().zip(1..) {
            match cell.trim().parse::<f64>() {
                Ok(load) if (0.0..=MAX_AMOUNT).contains(&load) => loads.push(load),
                _ => {
                    let start: String = cell.chars().take(40).collect();
                    return Err(format!(
                        "{start:?} in column {column} is no number from 0 to {MAX_AMOUNT:e}.\n{SHAPE}"
                    ));
                }
            }
        }
        Ok(Self { mean: loads.iter().sum::<f64>() / loads.len() as f64, loads })
    }
}

/// Spreadsheets also save with semicolons or tabs.
fn separator(text: &str) -> u8 {
    let first_row = text.trim_start().lines().next().unwrap_or("");
    match first_row {
        row if row.contains(';') => b';',
        row if row.contains('\t') && !row.contains(',') => b'\t',
        _ => b',',
    }
}

fn has_extension(file: &Path, extension: &str) -> bool {
    file.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

fn unzip(file: &Path) -> Result<String, Error> {
    let zipped = File::open(file).map_err(|cause| Error::io(file, "read", &cause))?;
    let mut text = String::new();
    (MultiGzDecoder::new(zipped).take(MAX_UNZIPPED_BYTES + 1).read_to_string(&mut text))
        .map_err(|cause| Error::io(file, "unzip", &cause))?;
    if text.len() as u64 > MAX_UNZIPPED_BYTES {
        return Err(Error::new(file, "unzipped, it is over the limit of 1 GiB"));
    }
    Ok(text)
}
