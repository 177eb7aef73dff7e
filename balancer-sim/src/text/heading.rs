//! The first lines of every answer: which cluster it is about.

use std::io::{self, Write};

use balancer_view::{cluster_size, supposition};

use crate::case::Case;

pub(super) fn write(out: &mut dyn Write, case: &Case) -> io::Result<()> {
    writeln!(out, "{}: {}", case.source, cluster_size(&case.snapshot))?;
    if let Some(supposition) = supposition(&case.supposed) {
        writeln!(out, "{supposition}")?;
    }
    writeln!(out)
}
