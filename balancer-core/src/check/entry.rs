use crate::model::Move;

/// A move, with what its plan says of it.
#[derive(Clone, Copy)]
pub(crate) struct Checked {
    pub(crate) step: Move,
    pub(crate) wave: u32,
    /// Its reason is a rule. It may then make room for another move, and lower no count itself.
    pub(crate) is_for_a_rule: bool,
}
