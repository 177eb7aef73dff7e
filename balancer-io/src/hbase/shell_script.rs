//! A plan as commands for `hbase shell`.

use std::fmt::{self, Write as _};
use std::io::{self, Write};

use balancer_core::Plan;

use super::server_name::ServerName;

/// Writes a `move` command for each move of `plan`, wave by wave, for `hbase shell -n < FILE`.
/// The script checks each move, and stops where it would be unsafe to go on.
pub fn write_shell_script(plan: &Plan, out: &mut (impl Write + ?Sized)) -> io::Result<()> {
    if plan.moves.is_empty() {
        return writeln!(out, "# No moves.");
    }
    out.write_all(include_bytes!("move_script.rb"))?;
    for wave in plan.moves.chunk_by(|a, b| a.wave == b.wave) {
        writeln!(out, "\n# Wave {}", wave[0].wave)?;
        for step in wave {
            // The master moves only a region that is open.
            if step.from.is_none() {
                writeln!(out, "assign {}", Ruby(&step.region))?;
            }
            writeln!(out, "move {}, {}", Ruby(&step.region), Ruby(&step.to))?;
        }
        writeln!(out, "end_wave")?;
    }
    Ok(())
}

/// What someone who runs the script for `plan` should know, and the script does not show.
pub fn shell_script_warnings(plan: &Plan) -> Vec<String> {
    let foreign = plan.moves.iter().find(|step| ServerName::parse(&step.to).is_none());
    let foreign = foreign.map(|step| {
        format!("The shell can't move to {:?}: it needs a name as host,port,startcode.", step.to)
    });
    let idle = plan.moves.is_empty().then(|| format!("No moves: {}", plan.why));
    let unmet =
        plan.unmet.iter().map(|unmet| format!("{} stays broken: {}", unmet.rule, unmet.why));
    foreign.into_iter().chain(idle).chain(unmet).collect()
}

/// A Ruby string literal in printable ASCII, which means the same under any locale and terminal.
struct Ruby<'a>(&'a str);

impl fmt::Display for Ruby<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plain = |byte: u8| matches!(byte, b' '..=b'~') && !b"'\"\\#".contains(&byte);
        if self.0.bytes().all(plain) {
            return write!(f, "'{}'", self.0);
        }
        f.write_char('"')?;
        for byte in self.0.bytes() {
            if plain(byte) { f.write_char(byte.into())? } else { write!(f, "\\x{byte:02X}")? }
        }
        f.write_char('"')
    }
}

#[cfg(test)]
mod tests {
    use balancer_core::RegionMove;

    use super::*;

    #[test]
    fn moves_come_wave_by_wave() {
        let step = |region: &str, from: Option<&str>, wave| RegionMove {
            region: region.into(),
            from: from.map(Into::into),
            to: "b,16020,7".into(),
            wave,
            ..RegionMove::default()
        };
        let moves = vec![step("0a", None, 0), step("0b", Some("a"), 0), step("0c", Some("a"), 1)];
        let (mut plan, mut script) = (Plan::default(), Vec::new());
        plan.moves = moves;
        write_shell_script(&plan, &mut script).unwrap();
        let expected = "\n# Wave 0\nassign '0a'\nmove '0a', 'b,16020,7'\nmove '0b', 'b,16020,7'\n\
                        end_wave\n\n# Wave 1\nmove '0c', 'b,16020,7'\nend_wave\n";
        assert!(script.ends_with(expected.as_bytes()), "{}", script.escape_ascii());
    }

    #[test]
    fn a_name_can_neither_end_its_string_nor_run_code() {
        let quoted = Ruby("a'\"\\#{x}\né").to_string();
        assert_eq!(quoted, r#""a\x27\x22\x5C\x23{x}\x0A\xC3\xA9""#);
    }
}
